// A copy of a task notes what its original was, so that a change there can be told from a change to the copy.
import { type Action, commandOf } from "../action.ts";
import { derivedId } from "../hash.ts";
import { clip, plural } from "../lines.ts";
import {
  isFinished,
  type MemoryRecord,
  type OriginalNow,
  type ParsedRecord,
  type Problem,
  type TaskStatus,
} from "../record.ts";
import { shownId } from "./tracker-ids.ts";

/** The key of a task file that lists `ID/STATUS/VERSION` for each task that was copied into it. */
export const COPIED_AS_KEY = "imported-as";

const MAX_NAMED = 5;

type Original = Pick<ParsedRecord, "id" | "kind" | "copiedAs" | "status" | "notReady" | "notBefore">;

/** What a file that tasks were copied from says now. */
export interface Originals {
  /** By the ids of their copies. */
  changed: Record<string, OriginalNow>;
  /** For Task Master's file: the tag whose tasks a plain number names. */
  currentTag?: string | undefined;
}

/** What a copy of this task notes as `copiedAs`. */
export function versionOf(task: ParsedRecord): string {
  const { title, body, priority, blocker, parent, after, notReady, notBefore } = task;
  return `${task.status}/${derivedId([title, body, priority, blocker, parent, after, notReady, notBefore].join("\0"))}`;
}

/** The status that the original had when it was copied. A copy that does not say is taken to have been open. */
export function statusWhenCopied({ copiedAs = "open" }: Pick<MemoryRecord, "copiedAs">): string {
  return copiedAs.split("/")[0] ?? "";
}

/** What the original says now, if that is news for the copy. `original` is `undefined` if its file no longer has it. */
function changeSinceCopy(copy: MemoryRecord, original: Original | undefined): OriginalNow | undefined {
  if (original?.kind !== "task") return isFinished(copy.status) ? undefined : { status: "removed" };
  const { status, notReady, notBefore } = original;
  const hasSameText = !copy.copiedAs || copy.copiedAs.split("/")[1] === original.copiedAs?.split("/")[1];
  const isSame = hasSameText && [copy.status, statusWhenCopied(copy)].includes(status);
  if (isSame || (isFinished(copy.status) && isFinished(status))) return undefined;
  return { status: status as TaskStatus, notReady, notBefore };
}

/**
 * The copies whose originals have changed. One counts as removed only if its source `isSound`. A private copy may be of
 * another file with the same name, and a step that was added here never had an original.
 */
export function changedCopies<Copy extends MemoryRecord>(
  copies: readonly Copy[],
  originals: readonly Original[],
  isSound: boolean,
): (Copy & { original: OriginalNow })[] {
  const byId = new Map(originals.map((original) => [original.id, original]));
  return copies.flatMap((copy) => {
    const isComparable = byId.has(copy.id) || (isSound && copy.copiedAs && copy.scope === "shared");
    const original = isComparable && changeSinceCopy(copy, byId.get(copy.id));
    return original ? { ...copy, original } : [];
  });
}

/** One problem for each source, which names its changed tasks. */
export function changeReports(tasks: readonly MemoryRecord[]): Problem[] {
  const changed = tasks.filter(({ original }) => original);
  return [...new Set(changed.map(({ source = "" }) => source))].map((path) => {
    const own = changed.filter(({ source }) => source === path);
    const named = own
      .slice(0, MAX_NAMED)
      .map((task) => `${shownId(task)} "${clip(task.title, 50)}" (${changeText(task)})`);
    const more = own.length > MAX_NAMED ? ` and ${own.length - MAX_NAMED} more` : "";
    const action: Action = { operation: "import", input: { update: true } };
    return {
      code: "task-changed",
      path,
      message: `${plural(own.length, "task")} changed here after being copied: ${named.join(", ")}${more}.`,
      fix: `Bring the copies up to date: ${commandOf(action)}`,
      plain: "Go by the source, or bring the copies up to date.",
      action,
    };
  });
}

/** Whether the original is finished or gone, so that the copy is no work to do. */
export function hasEndedAtSource({ original }: MemoryRecord): boolean {
  return original !== undefined && (original.status === "removed" || isFinished(original.status));
}

/** In a few words, how the original has changed. */
export function changeText(copy: MemoryRecord): string {
  const { status = copy.status, notReady } = copy.original ?? {};
  if (status === "removed") return "removed";
  if (status !== copy.status && status !== statusWhenCopied(copy)) return `now ${status.replace("-", " ")}`;
  return notReady && notReady !== copy.notReady ? `now not ready: ${notReady}` : "changed";
}

/** What a reader must know before acting on a task: that it is not ready, or that it is an outdated copy. */
export function taskWarnings(task: MemoryRecord): (string | false | undefined)[] {
  const {
    status,
    heldAbove,
    notReady = heldAbove?.notReady,
    notBefore = heldAbove?.notBefore,
    original,
    source,
  } = task;
  return [
    status === "open" && notReady && `not ready: ${clip(notReady, 200)}`,
    status === "open" && notBefore && `not before ${notBefore.slice(0, 10)}`,
    original && `OUTDATED copy: ${changeText(task)} in ${source}`,
  ];
}
