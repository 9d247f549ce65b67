// The summary as it stands. Its lines are checked against their sources each time, so it cannot drift between runs.
import type { SummaryEntry } from "../../context/summary.ts";
import { isLive } from "../../records/record.ts";
import { parseSummary, type SummaryLine } from "../../records/summary.ts";
import { textIfPlain } from "../../store/files/read-file.ts";
import { withSlashes } from "../../store/places.ts";
import type { Project, Reader } from "../project/project.ts";
import { subjectsOf } from "./rivals.ts";

const MAX_SOURCES = 4;

/** Outside the memory folders, or its lines would be found and recalled whatever had become of their sources. */
export function summaryPath({ places, config }: Project): string {
  return `${withSlashes(places.home)}/summaries/${config.projectId}.md`;
}

export interface CheckedLine extends SummaryLine, SummaryEntry {
  instantMs: number;
  /** The sources that are not here, if that is all that keeps it back. */
  missing: string[];
}

/** A task may have been written down, and even finished, since the line was. A person's line cites what they chose. */
function withSubjects(reader: Reader, line: SummaryLine): SummaryLine {
  const { text, sources, isEdited } = line;
  if (isEdited) return line;
  const subjects = subjectsOf(reader, text, sources[0]).filter((id) => !sources.includes(id));
  return { ...line, sources: [...sources, ...subjects].slice(0, MAX_SOURCES) };
}

export function checkedLines(reader: Reader, written: readonly SummaryLine[]): CheckedLine[] {
  const lines = written.map((line) => withSubjects(reader, line));
  const ids = lines.flatMap(({ sources }) => sources);
  const records = new Map(
    (ids.length ? reader.select({ ids, withoutBody: true }) : []).map((record) => [record.id, record]),
  );
  return lines.map((line) => {
    const first = records.get(line.sources[0] ?? "");
    const ended = line.sources.map((id) => records.get(id)).find((record) => record && !isLive(record.status));
    const missing = ended ? [] : line.sources.filter((id) => !records.has(id));
    return {
      ...line,
      missing,
      date: first?.created?.slice(0, 10),
      instantMs: first?.instantMs ?? 0,
      withheld: ended
        ? `${ended.kind} ${ended.id} is ${ended.status}`
        : missing[0] && `${missing[0]} is forgotten, or not on this branch`,
    };
  });
}

export function summaryEntries(project: Project, reader: Reader): SummaryEntry[] {
  return checkedLines(reader, parseSummary(textIfPlain(summaryPath(project)) ?? ""));
}
