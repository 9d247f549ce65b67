import { reversedLabel } from "../../../core/budget/entries.ts";
import { guardLines, isGuard } from "../../../core/records/guard.ts";
import { clip, oneLine, plural, printable } from "../../../core/records/lines.ts";
import type { MemoryRecord, WholeRecord } from "../../../core/records/record.ts";
import { kindName } from "../../../core/records/record.ts";
import { taskWarnings } from "../../../core/records/tasks/copied-tasks.ts";
import { shownId, shownLink } from "../../../core/records/tasks/tracker-ids.ts";
import { shortTime } from "../../../core/records/times.ts";
import type { Written } from "../../../core/records/written.ts";
import { isDateTerm } from "../../../core/text/dates.ts";
import type { Explanation, Hit } from "../../../features/search/api.ts";
import { claimText, withAncestors } from "../../../features/tasks/task-order.ts";
import { lineWidth, style } from "../terminal.ts";

const BOXES: Readonly<Record<string, string>> = { done: "[x]", dropped: "[-]" };

/** Makes stored text safe to print on one line of a terminal. */
export const shown = (text: string): string => oneLine(printable(text));

/** What a reader must know about a record besides its title. */
function remarksOn(record: MemoryRecord): string {
  const { status, scope, blocker, priority, after, supersededBy, amendedBy, conflictsWith } = record;
  const isPlain = ["active", "open", "done", "dropped"].includes(status);
  const remarks = [
    !isPlain &&
      (supersededBy?.length
        ? `superseded by ${supersededBy.join(", ")}`
        : status.replace("-", " ") + (blocker ? `: ${blocker}` : "")),
    record.claim && claimText(record.claim),
    record.staleCites && `${record.staleCites.join(", ")} has changed`,
    reversedLabel(record),
    record.completed && `done ${record.completed}`,
    priority !== "normal" && priority,
    after?.length && `after ${after.map((id) => shownLink(record, id)).join(", ")}`,
    ...taskWarnings(record),
    scope !== "shared" && scope,
    record.origin && `from ${record.origin}`,
    record.kind === "rule" && record.paths.length > 0 && `for ${record.paths.join(", ")}`,
    record.overriddenIn && `not in ${record.overriddenIn.join(", ")}`,
    isGuard(record) && "guard",
    amendedBy && `amended by ${amendedBy.join(", ")}`,
    conflictsWith && `conflicts with ${conflictsWith.join(", ")}`,
  ].filter(Boolean);
  return remarks.length ? ` (${shown(remarks.join("; "))})` : "";
}

/** Formats a row, and shortens its title so that it fits the terminal. */
function row(id: string, middle: string, record: MemoryRecord): string {
  const remarks = remarksOn(record);
  const room = Math.max(30, lineWidth() - id.length - middle.length - remarks.length - 3);
  return `${style.cyan(id)}  ${style.dim(middle)}${clip(shown(record.title), room)}${style.yellow(remarks)}`;
}

export function recordRow(record: MemoryRecord): string {
  return row(
    shown(shownId(record)).padEnd(record.id.length),
    `${record.kind.padEnd(9)}  ${(record.created?.slice(0, 10) ?? "").padEnd(10)}  `,
    record,
  );
}

export function taskRows(tasks: readonly MemoryRecord[]): string {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const width = tasks.reduce((most, task) => Math.max(most, shownId(task).length), 0);
  return tasks
    .map((task) =>
      row(
        shown(shownId(task)).padEnd(width),
        `${"  ".repeat(withAncestors(task, byId).length - 1)}${BOXES[task.status] ?? "[ ]"} `,
        task,
      ),
    )
    .join("\n");
}

export function writtenText(verb: string, record: Written): string {
  const lead = record.changed ? style.green(verb) : "Unchanged";
  return [
    `${lead} ${kindName(record.kind)} ${style.cyan(shown(shownId(record)))}: ${clip(shown(record.title), 100)}`,
    style.dim(`  ${shown(record.path)}`),
    ...(["supersedes", "amends"] as const).flatMap((link) =>
      verb === "Saved" && record[link].length ? style.dim(`  ${link} ${record[link].join(", ")}`) : [],
    ),
    ...(verb === "Saved" ? guardLines(record).map((line) => style.dim(`  ${printable(line)}`)) : []),
    ...record.hints.map(
      ({ code, message }) => `${style.yellow(code === "guard-tried" ? "tried:" : "hint:")} ${shown(message)}`,
    ),
  ].join("\n");
}

export function wholeText(record: WholeRecord): string {
  const { kind, created, by, path, line, body } = record;
  const about = [
    kindName(kind),
    record.type,
    record.status,
    record.pin && "pinned",
    created && shortTime(created),
    `by ${record.author ?? by}`,
  ].filter(Boolean);
  const lists = {
    tags: record.tags,
    when: record.when,
    paths: record.paths,
    cites: record.cites,
    supersedes: record.supersedes,
    amends: record.amends,
    decisions: record.decisions,
    "step of": record.parent ? [shownLink(record, record.parent)] : [],
    expires: record.expires ? [record.expires] : [],
    file: path ? [line ? `${path}:${line}` : path] : [],
  };
  const details = Object.entries(lists).flatMap(([name, values]) =>
    values?.length ? [`${name}: ${shown(values.join(", "))}`] : [],
  );
  const head = `${style.cyan(shown(shownId(record)))}  ${style.bold(shown(record.title))}${style.yellow(remarksOn(record))}`;
  const fields = [shown(about.join(" · ")), ...guardLines(record).map(printable), ...details];
  return [head, ...fields.map(style.dim), ...(body ? ["", printable(body)] : [])].join("\n");
}

function explanationLines({ terms, closeness, wordOrder, fusion }: Explanation): string[] {
  const line = (points: number, reason: string): string => `  ${points.toFixed(2).padStart(7)}  ${reason}`;
  return [
    ...terms.map(({ term, word, points, passages, in: fields }) => {
      const where = isDateTerm(term) ? "date" : fields.join(", ");
      return line(points, `"${shown(word)}" in ${where}; found in ${plural(passages, "place")}`);
    }),
    ...(terms.length || !fusion ? [line(closeness, "words close together")] : []),
    ...(wordOrder ? [line(wordOrder, "words in the query's order")] : []),
    ...(fusion?.wordRank ? [`  ${`#${fusion.wordRank}`.padStart(7)}  by words`] : []),
    ...(fusion?.meaningRank
      ? [`  ${`#${fusion.meaningRank}`.padStart(7)}  by meaning, with similarity ${fusion.similarity}`]
      : []),
  ];
}

function hitText(hit: Hit & { project?: string }): string {
  const { path, lines, line, snippet, explanation } = hit;
  let place = path;
  if (lines) place = `${path}:${lines.from}-${lines.to}`;
  else if (line) place = `${path}:${line}`;
  const about = [
    hit.project && hit.scope !== "global" && `in ${shown(hit.project)}`,
    shown(place || `by ${hit.author}`),
    plural(hit.tokens, "token"),
    hit.replaces && `replaces ${hit.replaces}, which matched`,
    explanation && `score ${hit.score.toFixed(2)}`,
  ];
  return [
    recordRow(hit),
    ...(snippet && snippet !== hit.title ? [`  ${clip(shown(snippet), lineWidth() - 2)}`] : []),
    style.dim(`  ${about.filter(Boolean).join(" · ")}`),
    ...(explanation ? explanationLines(explanation).map(style.dim) : []),
  ].join("\n");
}

export function hitsText(hits: readonly Hit[]): string {
  const corrections = Object.entries(hits[0]?.corrected ?? {}).map(([from, to]) =>
    style.yellow(shown(`Nothing has "${from}", so "${to}" was searched for.`)),
  );
  return (
    [...corrections, ...hits.map(hitText)].join("\n") ||
    "Nothing matches. Try other words, or --all for retired records."
  );
}
