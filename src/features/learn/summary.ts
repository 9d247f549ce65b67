// The summary as it stands. Its lines are checked against their sources each time, so it cannot drift between runs.

import type { Project, Reader } from "../../core/project/project.ts";
import { NOT_TEXT } from "../../core/records/encoding.ts";
import { isLive, type MemoryRecord, STATEMENT_KINDS } from "../../core/records/record.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { statIfPresent, textIfPlain } from "../../core/store/files/read-file.ts";
import { subjectsOf } from "./subjects.ts";
import { parseSummary, type SummaryLine } from "./summary-file.ts";

const MAX_SUBJECTS = 3;
const MAX_RECENT = 100;

export interface CheckedLine extends SummaryLine, SummaryEntry {
  instantMs: number;
  /** The sources that are missing here, if that is the only reason that the line is withheld. */
  missing: string[];
}

/** Adds to a line's sources the records that it is about. A line that the person edited is left as it is. */
export function withSubjects({ select }: Reader, line: SummaryLine, candidates: readonly MemoryRecord[]): SummaryLine {
  const { text, sources, isEdited } = line;
  if (isEdited || !candidates.length) return line;
  const date = select({ ids: sources.slice(0, 1), withoutBody: true })[0]?.created?.slice(0, 10) ?? "";
  return { ...line, sources: [...new Set([...sources, ...subjectsOf(text, date, candidates).slice(0, MAX_SUBJECTS)])] };
}

/** Returns the recent records that have ended, and those that replaced others. */
export function recentlyEnded({ select }: Reader): CachedRecord[] {
  return [["task"] as const, STATEMENT_KINDS]
    .flatMap((kinds) => select({ kinds, withoutBody: true, limit: MAX_RECENT }))
    .filter(({ status, supersedes }) => !isLive(status) || supersedes.length);
}

export function checkedLines(reader: Reader, lines: readonly SummaryLine[]): CheckedLine[] {
  const ids = lines.flatMap(({ sources }) => sources);
  const records = new Map(
    (ids.length ? reader.select({ ids, withoutBody: true }) : []).map((record) => [record.id, record]),
  );
  return lines.map((line) => {
    const first = records.get(line.sources[0] ?? "");
    const ended = line.sources.map((id) => records.get(id)).find((record) => record && !isLive(record.status));
    const [reversed] = line.isEdited ? [] : (first?.reversed ?? []);
    const missing = ended ? [] : line.sources.filter((id) => !records.has(id));
    return {
      ...line,
      missing,
      date: first?.created?.slice(0, 10),
      instantMs: first?.instantMs ?? 0,
      withheld: ended
        ? `${ended.kind} ${ended.id} is ${ended.status}`
        : (missing[0] && `${missing[0]} is forgotten, or not on this branch`) ||
          (reversed && `decision ${reversed} is superseded`),
    };
  });
}

/** A summary that cannot be read causes a warning, and counts as empty. */
export function summaryText(project: Project, path: string): string {
  const text = textIfPlain(path);
  if (text === undefined && statIfPresent(path)?.isFile()) project.warn({ ...NOT_TEXT, path });
  return text ?? "";
}

export function summaryEntries(project: Project, reader: Reader): SummaryEntry[] {
  const lines = parseSummary(summaryText(project, project.places.summaryFile));
  // A task may have been written down and finished since the last run, which knew all that is older than a line's source.
  const ended = lines.length ? recentlyEnded(reader) : [];
  return checkedLines(reader, lines).flatMap((line) => {
    const since = ended.filter(({ created, instantMs }) => !created || instantMs >= line.instantMs);
    return since.length && !line.withheld ? checkedLines(reader, [withSubjects(reader, line, since)]) : line;
  });
}

export interface SummaryEntry {
  id: string;
  text: string;
  sources: string[];
  isEdited: boolean;
  /** When its first source was written. */
  date?: string | undefined;
  /** Why it is not sent, if it is not. */
  withheld?: string | undefined;
}
