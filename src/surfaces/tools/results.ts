// What a model reads in a tool's result. Each is bounded, and says what it left out.

import { entry, labelsOf, neutralised } from "../../core/budget/entries.ts";
import { guardLines } from "../../core/records/guard.ts";
import { clip, oneLine } from "../../core/records/lines.ts";
import { MemoryError, messageOf } from "../../core/records/memory-error.ts";
import type { MemoryRecord, Problem, WholeRecord } from "../../core/records/record.ts";
import { shownId, shownLink } from "../../core/records/tasks/tracker-ids.ts";
import type { Written } from "../../core/records/written.ts";
import type { Hit } from "../../features/search/api.ts";
import { claimText } from "../../features/tasks/task-order.ts";
import { adviceForModel, type ToolNamer } from "./advice.ts";

export const PAGE_CHARS = 8000;
const PAGE_TASKS = 40;

export function errorText(error: unknown, nameOf: ToolNamer): string {
  return neutralised(
    error instanceof MemoryError
      ? `${error.message} ${adviceForModel(error.hint, error, nameOf)}`
      : `${messageOf(error)} Tell the user if it happens again.`,
  );
}

export function warningText(problem: Problem, nameOf: ToolNamer): string {
  return neutralised(`warning: ${problem.path}: ${problem.message} ${adviceForModel(problem.fix, problem, nameOf)}`);
}

export function writtenForModel(verb: string, record: Written, nameOf: ToolNamer): string {
  const { changed, kind, title, scope, hints } = record;
  return neutralised(
    [
      `${changed ? verb : "Unchanged"} ${kind} ${shownId(record)}: ${clip(title, 100)}${scope === "shared" ? "" : ` (${scope})`}`,
      ...hints.map((hint) => `hint: ${adviceForModel(hint.message, hint, nameOf)}`),
    ].join("\n"),
  );
}

function labels(record: MemoryRecord): (string | false | undefined)[] {
  const { kind, status, supersededBy, blocker, priority, parent } = record;
  const state = supersededBy?.length ? `superseded by ${supersededBy.join(", ")}` : status !== "active" && status;
  return [
    kind,
    state,
    blocker && clip(blocker, 200),
    record.claim && claimText(record.claim),
    priority !== "normal" && priority,
    parent ? `step of ${shownLink(record, parent)}` : undefined,
    ...labelsOf(record, true),
  ];
}

/** `hits` has one more than `most` if there are more. */
export function hitsForModel(hits: readonly Hit[], most: number): string {
  if (!hits.length) return "Nothing matches. Try other words, or all: true for retired records.";
  const corrections = Object.entries(hits[0]?.corrected ?? {}).map(([from, to]) =>
    neutralised(`Nothing has "${from}", so "${to}" was searched for.\n`),
  );
  const lines = hits.slice(0, most).map((hit) => {
    const place = hit.lines && `${hit.path}:${hit.lines.from}-${hit.lines.to}`;
    return entry(
      shownId(hit),
      clip(hit.title, 140),
      [...labels(hit), place, hit.replaces && `replaces ${hit.replaces}`, `${hit.tokens} tokens`],
      hit.snippet === hit.title ? "" : hit.snippet,
    );
  });
  return `${[...corrections, ...lines].join("")}These are fragments: show reads one whole.${hits.length > most ? " More matches were left out: narrow the query." : ""}`;
}

export function recordForModel(record: WholeRecord, offset = 0, pageChars = PAGE_CHARS): string {
  const { title, body, tags, path } = record;
  const end = offset + pageChars;
  const head = entry(
    shownId(record),
    clip(title, 2000),
    [
      ...labels(record),
      ...guardLines(record).map((line) => clip(line, 300)),
      tags.length > 0 && clip(`tags: ${tags.join(", ")}`, 300),
      oneLine(path),
    ],
    body.slice(offset, end),
  );
  return end < body.length
    ? `${head}A fragment: ${body.length - end} more characters were left out. Call again with offset ${end}.`
    : head.trimEnd();
}

export function tasksText(tasks: readonly MemoryRecord[], offset = 0): string {
  const end = offset + PAGE_TASKS;
  const lines = tasks
    .slice(offset, end)
    .map((task) => entry(shownId(task), clip(task.title, 140), labels(task).slice(1)));
  const more = tasks.length > end ? `${tasks.length - end} more were left out. Call again with offset ${end}.` : "";
  return (lines.join("") + more).trimEnd() || "No unfinished tasks.";
}
