// What forgetting takes away besides a record's file, so that it can be put back: rows of the state, and summary lines.

import { allForgotten } from "../../core/project/forgotten/notes.ts";
import { inEveryState, privateNamesOf } from "../../core/project/forgotten/reach.ts";
import { purgedBlanker } from "../../core/project/forgotten/steps.ts";
import type { Project } from "../../core/project/project.ts";
import { spliceLines, splitLines } from "../../core/records/lines.ts";
import { mapStrings, parseIfJson } from "../../core/records/loose-json.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import type { MemoryRecord } from "../../core/records/record.ts";
import { applyChange } from "../../core/store/changes.ts";
import { textIfPlain } from "../../core/store/files/read-file.ts";
import { summaryFileOf } from "../../core/store/places.ts";
import type { State } from "../../core/store/state.ts";
import { putRow, rowsOf, type StateRow } from "../../core/store/state-rows.ts";
import * as topics from "../../core/store/topics.ts";
import { parseSummary } from "../learn/summary-file.ts";

// Only the topics that `forget` changes are compared, since a hook may be writing to the others at the same time.
const RECORD_TOPICS = [
  topics.drafts,
  topics.settledDrafts,
  topics.branchLessons,
  topics.notedInstructions,
  topics.writtenSummaryLines,
];
const CHAT_TOPICS = [
  ...RECORD_TOPICS,
  topics.checkpoints,
  topics.progress,
  topics.sessions,
  topics.guardEvents,
  topics.conversations,
  topics.conversationTexts,
  topics.conversationPages,
  topics.chatHeads,
  topics.chatLogs,
];

export interface Traces {
  /** By the path of each state, then by topic and key. */
  rows: Map<string, Map<string, StateRow>>;
  /** The text of each summary, by its path. */
  summaries: Map<string, string>;
}

/** The record that is forgotten. `ids` has its own id, or those of all the parts of a chat. */
export type Forgetting = Pick<MemoryRecord, "kind" | "scope"> & { ids: readonly string[] };

function rowsIn(state: State, { kind, ids }: Forgetting): Map<string, StateRow> {
  const names = (kind === "chat" ? CHAT_TOPICS : RECORD_TOPICS).map(({ name }) => name);
  return rowsOf(state, names, ids);
}

/** A state that cannot be written is passed over: `forget` cannot change it either, and reports that. */
function inWritableStates(project: Project, { scope }: Forgetting, work: (state: State) => void): void {
  try {
    inEveryState(project, scope, work);
  } catch (error) {
    if (!(error instanceof MemoryError && error.code === "write-failed")) throw error;
  }
}

export function readTraces(project: Project, forgetting: Forgetting): Traces {
  const { places } = project;
  const rows: Traces["rows"] = new Map();
  inWritableStates(project, forgetting, (state) => rows.set(state.path, rowsIn(state, forgetting)));
  const paths = privateNamesOf(places, forgetting.scope).map((name) => summaryFileOf(places.home, name));
  return { rows, summaries: new Map(paths.map((path) => [path, textIfPlain(path) ?? ""])) };
}

/** Puts each line that `before` has and `after` lacks back in its place in `file`. */
function withLostLines(file: string, before: string, after: string, isPurged: (text: string) => boolean): string {
  const present = new Set([...parseSummary(after), ...parseSummary(file)].map(({ id }) => id));
  const lost = parseSummary(before).filter(({ id, text }) => !present.has(id) && !isPurged(text));
  return lost.reduce(
    (text, { index, count }) => spliceLines(text, index, 0, splitLines(before).slice(index, index + count)),
    file,
  );
}

/**
 * Undoes the changes between `before` and `after`, which were read around a forgetting at `forgottenMs`. A row that has
 * changed again since is left as it is, and the words of a record that was purged since do not come back.
 */
export function restoreTraces(
  project: Project,
  forgetting: Forgetting,
  { before, after, forgottenMs }: { before: Traces; after: Traces; forgottenMs: number },
): void {
  const blank = purgedBlanker(allForgotten(project));
  const isPurged = (value: unknown): boolean =>
    JSON.stringify(mapStrings(value, (text) => blank(text, forgottenMs))) !== JSON.stringify(value);
  inWritableStates(project, forgetting, (state) => {
    const now = rowsIn(state, forgetting);
    for (const [name, row] of before.rows.get(state.path) ?? []) {
      const left = after.rows.get(state.path)?.get(name)?.value;
      if (left !== row.value && left === now.get(name)?.value && !isPurged(parseIfJson(row.value))) putRow(state, row);
    }
  });
  for (const [path, text] of before.summaries) {
    const left = after.summaries.get(path) ?? "";
    if (left !== text && textIfPlain(path) !== undefined)
      applyChange(project.places, { edit: path, apply: (file) => withLostLines(file, text, left, isPurged) });
  }
}
