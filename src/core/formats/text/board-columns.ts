// What the columns of a Backlog.md board mean. A project names them itself, and the last one is finished work.
import type { TaskStatus } from "../../records/record.ts";
import { foldSpelling } from "./entry-text.ts";
import { isPutOff, statusNamed } from "./tracker-words.ts";

export interface Column {
  name: string;
  status: TaskStatus;
}

const squeezed = (name: string): string => foldSpelling(name).replace(/[\s_-]/g, "");

export function columnNamed(columns: readonly Column[], written: string): Column | undefined {
  return columns.find(({ name }) => squeezed(name) === squeezed(written));
}

/** The columns with their meanings. The one for new tasks, `start`, comes first. */
export function columnsOf(names: readonly string[], start: string): Column[] {
  const named = names.map(statusNamed);
  // Columns for blocked or dropped work lie beside the flow, even if they are listed last.
  const isAside = (at: number): boolean =>
    named[at] === "blocked" || named[at] === "dropped" || isPutOff(names[at] ?? "");
  const last = names.findLastIndex((_, at) => !isAside(at));
  const given = names.findIndex((name) => squeezed(name) === squeezed(start));
  const first = given < 0 ? names.findIndex((_, at) => !isAside(at)) : given;
  const firstStarted = named.indexOf("in-progress");
  const statusAt = (at: number): TaskStatus => {
    if (isAside(at)) return named[at] ?? "open";
    if (at === last || squeezed(names[at] ?? "") === "done") return "done";
    if (at <= first && named[at] !== "in-progress") return "open";
    // "Ready for QA" comes after the work has begun, and "Ready" before.
    const isBeforeWork = firstStarted < 0 ? named[at] === "open" : at < firstStarted;
    return isBeforeWork ? "open" : "in-progress";
  };
  const columns = names.map((name, at) => ({ name, status: statusAt(at) }));
  return [...columns.filter((_, at) => at === first), ...columns.filter((_, at) => at !== first)];
}
