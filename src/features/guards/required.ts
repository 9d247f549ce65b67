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
  /** The files that git ignores. An edit of one is no reason to run anything. */
  ignoredAmong(paths: readonly string[]): string[];
}

export interface Edit {
  path: string;
  /** By the clock of files, which is that of `Date.now`. */
  editedMs: number;
  isDeleted?: boolean | undefined;
}

export const requiring = (guards: readonly Guard[]): Guard[] => guards.filter((guard) => guard.require);

const passKey = (worktree: string, pattern: string): string => `${worktree}/${derivedId(pattern)}`;

/** A time from a clock that has since been put back would outlast every run. */
const isPast = (atMs: number): boolean => atMs <= Date.now() + SKEW_MS;

export function noteEdits({ state, worktree, nowMs }: Ledger, guards: readonly Guard[], edits: readonly Edit[]): void {
  const waiting = requiring(guards);
  for (const { path, editedMs, isDeleted } of waiting.length ? edits : []) {
    if (!guardsFor(waiting, path).length) continue;
    const key = `${worktree}/${path}`;
    const known = guardedEdits.get(state, key);
    // A deleted file has only its folder's time, which moves on for other reasons.
    const isKnown = known && isPast(known.editedMs) && (known.editedMs >= editedMs || (known.isDeleted && isDeleted));
    if (!isKnown) guardedEdits.set(state, key, { path, editedMs, isDeleted }, nowMs);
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
    commands.some((command) => runsHere(command) && !command.args.includes("--help")) ? pattern : [],
  );
}

export function notePassed({ state, worktree, nowMs }: Ledger, patterns: readonly string[]): void {
  // Files' times have fractions of a millisecond, and a command such as a formatter changes files to its very end.
  for (const pattern of patterns) passedCommands.set(state, passKey(worktree, pattern), Date.now() + 1, nowMs);
}

/** What a guard still waits for. `command` is the one that would run now, or `undefined` at the end of a turn. */
export function unmet(
  { state, worktree, ignoredAmong }: Ledger,
  guard: Guard,
  command: ShellCommand | undefined,
  matcher: Matcher,
): Extract<Breach, { sort: "required" }> | undefined {
  const { id, require = [] } = guard;
  const runFirst = matchCommands(require, commandsIn(command?.after), matcher);
  const passedMs = (pattern: string): number => {
    const atMs = passedCommands.get(state, passKey(worktree, pattern)) ?? 0;
    return isPast(atMs) ? atMs : 0;
  };
  const notRunFirst = require.filter((pattern) => !runFirst.has(pattern));
  const oldestMs = Math.min(...notRunFirst.map(passedMs));
  const edits = guardedEdits
    .list(state, `${worktree}/`)
    .map(({ value }) => value)
    .filter(({ path, editedMs }) => editedMs > oldestMs && isPast(editedMs) && guardsFor([guard], path).length)
    .sort((a, b) => b.editedMs - a.editedMs);
  const ignored = new Set(edits.length ? ignoredAmong(edits.map(({ path }) => path)) : []);
  const edit = edits.find(({ path }) => !ignored.has(path));
  if (!edit) return undefined;
  const missing = notRunFirst.filter((pattern) => passedMs(pattern) < edit.editedMs);
  return { id, sort: "required", missing, command: command?.written, path: edit.path, editedMs: edit.editedMs };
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
