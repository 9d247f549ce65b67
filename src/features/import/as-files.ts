// Renders imported records as memory's own files. It uses no clock or randomness, so two clones write the same bytes.

import { guardKeys } from "../../core/records/guard.ts";
import { CONTEXT_FOLDER, fileNameFor, KIND_FOLDERS, SUPERSEDED_FOLDER } from "../../core/records/layout.ts";
import { clip, oneLine, splitLines } from "../../core/records/lines.ts";
import type { ParsedRecord, Scope } from "../../core/records/record.ts";
import { renderFrontMatter } from "../../core/records/render-fields.ts";
import { COPIED_AS_KEY } from "../../core/records/tasks/copied-tasks.ts";
import { withAncestors } from "../tasks/task-order.ts";

type Copied = Omit<ParsedRecord, "bodyLine"> & { isReplaced?: boolean };

export interface MemoryFile {
  /** The path inside its scope's folder. */
  inner: string;
  scope: Scope;
  text: string;
}

const BOXES: Readonly<Record<string, string>> = { done: "x", dropped: "-" };

function frontMatter(record: Copied, tasks: readonly Copied[] = []): string {
  const { created, by, source, type, tags, paths, supersedes, amends } = record;
  return renderFrontMatter({
    created: created ?? undefined,
    by: by === "agent" ? by : undefined,
    imported: source,
    [COPIED_AS_KEY]: tasks.flatMap(({ id, copiedAs }) => (copiedAs ? `${id}/${copiedAs}` : [])).sort(),
    status: record.status === "superseded" && !record.isReplaced ? record.status : undefined,
    pin: record.pin,
    type,
    expires: record.expires,
    tags,
    when: record.when,
    paths,
    ...guardKeys(record),
    supersedes,
    amends,
  });
}

export function taskLines(task: Copied, indent: string): string[] {
  const {
    id,
    title,
    body,
    status,
    priority,
    blocker,
    completed,
    after = [],
    tags,
    trackerId,
    notReady,
    notBefore,
  } = task;
  const marks = [
    status === "in-progress" && "(IN PROGRESS)",
    status === "blocked" && `(BLOCKER${blocker ? `: ${clip(blocker, 1000).replace(/[()]/g, "")}` : ""})`,
    priority && priority !== "normal" && `(${priority.toUpperCase()})`,
    after.length > 0 && `(AFTER: ${after.join(", ")})`,
    status === "open" && notReady && `(NOT READY: ${oneLine(clip(notReady, 1000)).replace(/[()]/g, "")})`,
    status === "open" && notBefore && `(NOT BEFORE: ${notBefore})`,
    trackerId && `(TRACKER: ${trackerId})`,
    status === "done" && completed && `✅ ${completed.slice(0, 10)}`,
  ];
  // A checkbox in its notes would count as a task, and a fence or comment that is left open would swallow the next ones.
  const notes = splitLines([body, indent && tags.length ? `Tags: ${tags.join(", ")}` : ""].filter(Boolean).join("\n"))
    .filter((line, index) => index || line)
    .map((line) => line && `${indent}  > ${line}`);
  return [
    [`${indent}- [${BOXES[status] ?? " "}]`, oneLine(title), ...marks.filter(Boolean), `<!-- ${id} -->`].join(" "),
    ...notes,
    "",
  ];
}

function taskFiles(tasks: readonly Copied[]): MemoryFile[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const steps = new Map<string, Copied[]>();
  // If tasks' parents form a cycle, each of them counts as a top-level task.
  const isTop = (task: Copied): boolean =>
    !byId.has(task.parent ?? "") || byId.has(withAncestors(task, byId).at(-1)?.parent ?? "");
  for (const task of tasks) {
    if (isTop(task)) continue;
    const parent = task.parent ?? "";
    const siblings = steps.get(parent) ?? [];
    siblings.push(task);
    steps.set(parent, siblings);
  }
  const linesOf = (task: Copied, depth: number): string[] => [
    ...taskLines(task, "  ".repeat(depth)),
    ...(steps.get(task.id) ?? []).flatMap((step) => linesOf(step, depth + 1)),
  ];
  const familyOf = (task: Copied): Copied[] => [task, ...(steps.get(task.id) ?? []).flatMap(familyOf)];
  return tasks.filter(isTop).map((top) => ({
    inner: `${KIND_FOLDERS.task}/${fileNameFor(top.title, top.id)}`,
    scope: top.scope,
    text: frontMatter(top, familyOf(top)) + linesOf(top, 0).join("\n"),
  }));
}

/**
 * Moves "superseded by" and "amended by" links from the older record to the newer one, where memory keeps them. A
 * record that is only partly superseded counts as amended.
 */
export function linkForward(records: readonly Copied[]): void {
  const byId = new Map(records.map((record) => [record.id, record]));
  const named = (ids: readonly string[] = []): Copied[] => ids.flatMap((id) => byId.get(id) ?? []);
  for (const { id, laterLinks } of records) {
    for (const later of named(laterLinks?.supersededBy)) later.supersedes = [...new Set([...later.supersedes, id])];
    for (const later of named(laterLinks?.amendedBy)) {
      later.amends = [...new Set([...later.amends, id])];
      later.supersedes = later.supersedes.filter((each) => each !== id);
    }
  }
  const successors = records.filter(({ kind }) => kind !== "knowledge");
  for (const old of named(successors.flatMap(({ supersedes }) => supersedes))) old.isReplaced = true;
}

export function filesFor(records: readonly Copied[]): MemoryFile[] {
  const others = records.flatMap((record): MemoryFile[] => {
    const { id, kind, scope, title, body, created, isReplaced } = record;
    if (kind === "task" || kind === "commit") return [];
    const month = (kind === "log" || kind === "handoff") && created && created.slice(0, 7);
    const parts = [
      kind === "context" ? CONTEXT_FOLDER : KIND_FOLDERS[kind],
      month,
      kind === "decision" && isReplaced && SUPERSEDED_FOLDER,
      fileNameFor(title, id),
    ];
    return [
      {
        inner: parts.filter(Boolean).join("/"),
        scope,
        text: `${frontMatter(record)}# ${title}\n${body && `\n${splitLines(body).join("\n")}\n`}`,
      },
    ];
  });
  return [...others, ...taskFiles(records.filter(({ kind }) => kind === "task"))];
}
