// What a model reads in a tool's result. Each is bounded, and says what it left out.

import { entry, inert, labelsOf } from "../../core/budget/entries.ts";
import { clip, oneLine } from "../../core/records/lines.ts";
import { MemoryError, messageOf } from "../../core/records/memory-error.ts";
import type { MemoryRecord, WholeRecord } from "../../core/records/record.ts";
import type { Written } from "../../core/records/written.ts";
import type { Hit } from "../../features/search/api.ts";
import { claimText } from "../../features/tasks/task-order.ts";

export const PAGE_CHARS = 8000;
const PAGE_TASKS = 40;
const TOOL_NAMES: Readonly<Record<string, string>> = { rule: "remember", decide: "remember", list: "search" };

/** The core words its advice for the command line. */
function forTools(advice: string): string {
  return advice
    .replace(/See `memslip [\w ]+ --help`\./, "Correct the arguments, and call it again.")
    .replace(/ or `memslip list --all`/, "")
    .replace(
      /`memslip (search|show|list|task|rule|decide|remember|handoff)\b[^`]*`/g,
      (_, name: string) => `the ${TOOL_NAMES[name] ?? name} tool`,
    )
    .replace(/memslip decide TEXT --why TEXT --supersedes (\w+)/, 'remember with kind "decision" and supersedes ["$1"]')
    .replace(/memslip task (start|done|drop|release) (\w+)/g, 'task with action "$1" and task "$2"')
    .replace("memslip task next --claim", 'task with action "claim"')
    .replace(/Try: memslip handoff .*/, "Give now and next.")
    .replace(/run the command again with --supersedes (\w+)/, 'call it again with supersedes ["$1"]')
    .replace("Give --private to", "Give private: true to")
    .replace(/--tag (\S+) --tag ([\w-]+)/, 'tags ["$1", "$2"]');
}

export function errorText(error: unknown): string {
  return inert(
    error instanceof MemoryError
      ? `${error.message} ${forTools(error.hint)}`
      : `${messageOf(error)} Tell the user if it happens again.`,
  );
}

export function writtenText(verb: string, { changed, kind, id, title, scope, hints }: Written): string {
  return inert(
    [
      `${changed ? verb : "Unchanged"} ${kind} ${id}: ${clip(title, 100)}${scope === "shared" ? "" : ` (${scope})`}`,
      ...hints.map(({ message }) => `hint: ${forTools(message)}`),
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
    parent ? `step of ${parent}` : undefined,
    ...labelsOf(record),
  ];
}

/** `hits` has one more than `most` if there are more. */
export function hitsText(hits: readonly Hit[], most: number): string {
  if (!hits.length) return "Nothing matches. Try other words, or all: true for retired records.";
  const corrections = Object.entries(hits[0]?.corrected ?? {}).map(([from, to]) =>
    inert(`Nothing has "${from}", so "${to}" was searched for.\n`),
  );
  const lines = hits.slice(0, most).map((hit) => {
    const place = hit.lines && `${hit.path}:${hit.lines.from}-${hit.lines.to}`;
    return entry(
      hit.id,
      clip(hit.title, 140),
      [...labels(hit), place, hit.replaces && `replaces ${hit.replaces}`, `${hit.tokens} tokens`],
      hit.snippet === hit.title ? "" : hit.snippet,
    );
  });
  return `${[...corrections, ...lines].join("")}These are fragments: show reads one whole.${hits.length > most ? " More matches were left out: narrow the query." : ""}`;
}

export function wholeText(record: WholeRecord, offset = 0, pageChars = PAGE_CHARS): string {
  const { id, title, body, tags, path } = record;
  const from = Math.max(0, Math.floor(Number(offset)) || 0);
  const end = from + pageChars;
  const head = entry(
    id,
    clip(title, 2000),
    [...labels(record), tags.length > 0 && clip(`tags: ${tags.join(", ")}`, 300), oneLine(path)],
    body.slice(from, end),
  );
  return end < body.length
    ? `${head}A fragment: ${body.length - end} more characters were left out. Call again with offset ${end}.`
    : head.trimEnd();
}

export function tasksText(tasks: readonly MemoryRecord[], offset = 0): string {
  const end = offset + PAGE_TASKS;
  const lines = tasks.slice(offset, end).map((task) => entry(task.id, clip(task.title, 140), labels(task).slice(1)));
  const more = tasks.length > end ? `${tasks.length - end} more were left out. Call again with offset ${end}.` : "";
  return (lines.join("") + more).trimEnd() || "No unfinished tasks.";
}
