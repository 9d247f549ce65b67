// The summary as it stands. Its lines are checked against their sources each time, so it cannot drift between runs.
import type { SummaryEntry } from "../../context/summary.ts";
import { isLive } from "../../records/record.ts";
import { parseSummary, type SummaryLine } from "../../records/summary.ts";
import { textIfPlain } from "../../store/files/read-file.ts";
import { withSlashes } from "../../store/places.ts";
import type { Project, Reader } from "../project/project.ts";

/** Outside the memory folders, or its lines would be found and recalled whatever had become of their sources. */
export function summaryPath({ places, config }: Project): string {
  return `${withSlashes(places.home)}/summaries/${config.projectId}.md`;
}

export function checkedLines(
  { select }: Reader,
  lines: readonly SummaryLine[],
): (SummaryLine & SummaryEntry & { instantMs: number })[] {
  const ids = lines.flatMap(({ sources }) => sources);
  const records = new Map((ids.length ? select({ ids, withoutBody: true }) : []).map((record) => [record.id, record]));
  const fault = (id: string): string[] => {
    const record = records.get(id);
    if (!record) return [`${id} is forgotten, or not on this branch`];
    return isLive(record.status) ? [] : [`${record.kind} ${id} is ${record.status}`];
  };
  return lines.map((line) => {
    const first = records.get(line.sources[0] ?? "");
    return {
      ...line,
      date: first?.created?.slice(0, 10),
      instantMs: first?.instantMs ?? 0,
      withheld: line.sources.flatMap(fault)[0],
    };
  });
}

export function summaryEntries(project: Project, reader: Reader): SummaryEntry[] {
  return checkedLines(reader, parseSummary(textIfPlain(summaryPath(project)) ?? ""));
}
