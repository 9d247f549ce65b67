// Keeps track of edits and of commands that succeeded, for the guards that require one after the other.

import { derivedId } from "../../core/records/hash.ts";
import { SKEW_MS } from "../../core/records/times.ts";
import type { Guard } from "../../core/store/cache/guards.ts";
import type { State } from "../../core/store/state.ts";
import { guardedEdits, passedCommands } from "../../core/store/topics.ts";
import type { Breach } from "./breach.ts";
import { matchCommands } from "./judge-commands.ts";
import { guardsFor } from "./judge-files.ts";
import type { Matcher } from "./matcher.ts";
import { commandsIn, type ShellCommand, type ShellLine } from "./shell/line.ts";

/** Edits and commands count for their worktree, whichever session or subagent made them. */
export interface Ledger {
  state: State;
  worktree: string;
  nowMs: number;
  /** Whether a command runs in this repository. One in a scratch repository neither waits nor counts. */
  runsHere(command: ShellCommand): boolean;
}

export interface Edit {
  path: string;
  /** By the clock of files, which is that of `Date.now`. */
  editedMs: number;
}

export const requiring = (guards: readonly Guard[]): Guard[] => guards.filter((guard) => guard.require);

const passKey = (worktree: string, pattern: string): string => `${worktree}/${derivedId(pattern)}`;

/** A time from a clock that has since been put back would outlast every run. */
const isPast = (atMs: number): boolean => atMs <= Date.now() + SKEW_MS;

function lastEdit(state: State, key: string): Edit | undefined {
  const edit = guardedEdits.get(state, key);
  return edit && isPast(edit.editedMs) ? edit : undefined;
}

export function noteEdits({ state, worktree, nowMs }: Ledger, guards: readonly Guard[], edits: readonly Edit[]): void {
  const waiting = new Set(requiring(guards));
  for (const edit of edits.toSorted((a, b) => b.editedMs - a.editedMs)) {
    for (const guard of guardsFor([...waiting], edit.path)) {
      waiting.delete(guard);
      const key = `${worktree}/${guard.id}`;
      const { path, editedMs } = edit;
      if (editedMs > (lastEdit(state, key)?.editedMs ?? 0)) guardedEdits.set(state, key, { path, editedMs }, nowMs);
    }
  }
}

/** The required commands that a line has shown to succeed, if the line did. */
export function requiredIn(
  { runsHere }: Ledger,
  { passed }: ShellLine,
  guards: readonly Guard[],
  matcher: Matcher,
): string[] {
  const patterns = guards.flatMap(({ require = [] }) => require);
  return [...matchCommands(patterns, commandsIn(passed), matcher)].flatMap(([pattern, commands]) =>
    commands.some(runsHere) ? pattern : [],
  );
}

export function notePassed({ state, worktree, nowMs }: Ledger, patterns: readonly string[]): void {
  // Files' times have fractions of a millisecond, and a command such as a formatter changes files to its very end.
  for (const pattern of patterns) passedCommands.set(state, passKey(worktree, pattern), Date.now() + 1, nowMs);
}

/** What a guard still waits for. `command` is the one that would run now, or `undefined` at the end of a turn. */
export function unmet(
  { state, worktree }: Ledger,
  { id, require = [] }: Guard,
  command: ShellCommand | undefined,
  matcher: Matcher,
): Extract<Breach, { sort: "required" }> | undefined {
  const edit = lastEdit(state, `${worktree}/${id}`);
  if (!edit) return undefined;
  const runFirst = matchCommands(require, commandsIn(command?.after), matcher);
  const hasPassed = (pattern: string): boolean => {
    const passedMs = passedCommands.get(state, passKey(worktree, pattern)) ?? 0;
    return passedMs >= edit.editedMs && isPast(passedMs);
  };
  const missing = require.filter((pattern) => !runFirst.has(pattern) && !hasPassed(pattern));
  return missing.length ? { id, sort: "required", missing, command: command?.written, ...edit } : undefined;
}

/** Each guard that makes one of a line's commands wait, with the first such command. */
export function waitingCommands(
  { runsHere }: Ledger,
  { commands }: ShellLine,
  guards: readonly Guard[],
  matcher: Matcher,
): { guard: Guard; command: ShellCommand }[] {
  const matched = matchCommands(
    guards.flatMap(({ before }) => before ?? []),
    commands,
    matcher,
  );
  return guards.flatMap((guard) => {
    const command = matched.get(guard.before ?? "")?.find(runsHere);
    return command ? { guard, command } : [];
  });
}
