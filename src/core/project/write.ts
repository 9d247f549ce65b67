// The one write path: secrets are redacted, the lock is taken, files change, and the views follow.

import { MEMORY_FOLDER } from "../records/layout.ts";
import { MAX_RECORD_BYTES } from "../records/limits.ts";
import { plural } from "../records/lines.ts";
import { MemoryError } from "../records/memory-error.ts";
import { redact } from "../records/secrets/secrets.ts";
import type { Hint, Written } from "../records/written.ts";
import type { CachedRecord } from "../store/cache/queries.ts";
import { applyChange, type Change, tooLarge } from "../store/changes.ts";
import { WRITER_WAIT_MS, withLock } from "../store/lock.ts";
import type { Project, Reader } from "./project.ts";
import { asRecord, checkAllFiles, warnOfProblems } from "./read.ts";
import { refreshViews } from "./views.ts";

export interface FilePlan {
  changes: Change[];
  hints?: Hint[];
  /** Runs once the files have changed. */
  afterwards?: () => void;
  /** Undoes what the planning did to the state. */
  onFailure?: (() => void) | undefined;
}

export interface Plan extends FilePlan {
  /** The record that the write is about. */
  id: string;
  /** The record as it was, if the write removes it. */
  removed?: CachedRecord;
}

async function redactInput<Input extends object>(input: Input): Promise<{ clean: Input; hints: Hint[] }> {
  const found: string[] = [];
  const visit = async (value: unknown): Promise<unknown> => {
    if (Array.isArray(value)) return Promise.all(value.map(visit));
    if (typeof value !== "string") return value;
    if (value.length > MAX_RECORD_BYTES) throw tooLarge();
    const result = await redact(value);
    found.push(...result.found);
    return result.text;
  };
  const clean = Object.fromEntries(
    await Promise.all(Object.entries(input).map(async ([key, value]) => [key, await visit(value)])),
  );
  const message = `Redacted ${plural(found.length, "secret")} (${[...new Set(found)].join(", ")}). Name where a secret is kept, not its value.`;
  return { clean, hints: found.length ? [{ code: "redacted", message }] : [] };
}

async function runWrite<Input extends object, Planned extends FilePlan, Result>(
  project: Project,
  input: Input,
  plan: (input: Input, reader: Reader) => Planned,
  report: (planned: Planned, hints: Hint[], reader: Reader) => Result,
): Promise<Result> {
  const { clean, hints } = await redactInput(input);
  // The slow check of every file happens before the lock, so that other writers do not wait for it.
  await checkAllFiles(project);
  return withLock(project.places.root, WRITER_WAIT_MS, async () => {
    const planned = await project.read({ depth: "folders" }, (reader) => plan(clean, reader));
    try {
      for (const change of planned.changes) applyChange(project.places, change);
    } catch (error) {
      planned.onFailure?.();
      throw error;
    }
    planned.afterwards?.();
    await refreshViews(project).catch((error: unknown) => {
      if (!(error instanceof MemoryError)) throw error;
      project.warn({
        code: "views-stale",
        path: MEMORY_FOLDER,
        message: `The views are out of date. ${error.message}`,
        fix: error.hint,
      });
    });
    const files = planned.changes.flatMap((change) => ("edit" in change ? [change.edit] : []));
    return project.read({ depth: "folders", files }, (reader) => {
      warnOfProblems(project, reader);
      return report(planned, [...hints, ...(planned.hints ?? [])], reader);
    });
  });
}

/** `plan` sees the input without its secrets and the store under the lock, and says what to change. */
export function write<Input extends object>(
  project: Project,
  input: Input,
  plan: (input: Input, reader: Reader) => Plan,
): Promise<Written> {
  return runWrite(project, input, plan, ({ id, removed, changes }, hints, reader) => {
    const record = removed ?? reader.select({ ids: [id] })[0];
    if (record) return { ...asRecord(record), changed: changes.length > 0, hints };
    throw new MemoryError("changed-meanwhile", `${id} was written, but its file has since gone.`, {
      hint: "Try again.",
    });
  });
}

/** The same for a change to whole files, which may leave several records or none. */
export function writeFiles<Input extends object>(
  project: Project,
  input: Input,
  plan: (input: Input, reader: Reader) => FilePlan,
): Promise<Hint[]> {
  return runWrite(project, input, plan, (_, hints) => hints);
}
