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
import { commandsIn, type Passed, type ShellCommand, type ShellLine } from "./shell/line.ts";

/** Edits and commands count for their worktree, whichever session or subagent made them. */
export interface Ledger {
  state: State;
  worktree: string;
  nowMs: number;
  /** Whether a command runs in this repository. One in a scratch repository neither waits nor counts. */
  runsHere(command: ShellCommand): boolean;
  /** The files of the project that a command names and changes. */
  editedBy(command: ShellCommand): string[];
  /** The nearest package around the folder that a command runs in. */
  packageOf(command: ShellCommand): string;
  /** Whether a run in a package says anything of a file. */
  covers(packageName: string, path: string): boolean;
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

const passKey = (worktree: string, pattern: string): string => `${worktree}/${derivedId(pattern)}/`;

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

/** A run of a required command. */
interface Run {
  pattern: string;
  packageName: string;
}

/** The last of some commands that changes a file for which a guard requires a run. */
function lastEditAmong(
  { editedBy, ignoredAmong }: Ledger,
  commands: readonly ShellCommand[],
  guards: readonly Guard[],
): { index: number; path: string } | undefined {
  const edits = commands.flatMap((command, index) =>
    editedBy(command).flatMap((path) => (guardsFor(guards, path).length ? { index, path } : [])),
  );
  const ignored = edits.length ? ignoredAmong(edits.map(({ path }) => path)) : [];
  return edits.findLast(({ path }) => !ignored.includes(path));
}

/** The runs among the commands that `passed`. One that an edit follows in the same line does not count. */
function runsAmong(
  ledger: Ledger,
  commands: readonly ShellCommand[],
  passed: Passed,
  guards: readonly Guard[],
  matcher: Matcher,
): Run[] {
  const patterns = guards.flatMap(({ require = [] }) => require);
  return [...matchCommands(patterns, commandsIn(passed), matcher)].flatMap(([pattern, matched]) => {
    const waiting = guards.filter(({ require }) => require?.includes(pattern));
    const fromIndex = lastEditAmong(ledger, commands, waiting)?.index ?? 0;
    return matched
      .filter((each) => commands.includes(each, fromIndex) && ledger.runsHere(each) && !each.args.includes("--help"))
      .map((each) => ({ pattern, packageName: ledger.packageOf(each) }));
  });
}

/** The required commands that a line has shown to succeed, if the line did. */
export function requiredIn(ledger: Ledger, line: ShellLine, guards: readonly Guard[], matcher: Matcher): Run[] {
  return runsAmong(ledger, line.commands, line.passed, guards, matcher);
}

export function notePassed({ state, worktree, nowMs }: Ledger, runs: readonly Run[]): void {
  // Files' times have fractions of a millisecond, and a command such as a formatter changes files to its very end.
  for (const { pattern, packageName } of runs)
    passedCommands.set(state, passKey(worktree, pattern) + packageName, Date.now() + 1, nowMs);
}

/** What a guard still waits for. `call` has the command that would run now, and is absent at the end of a turn. */
export function unmet(
  ledger: Ledger,
  guard: Guard,
  matcher: Matcher,
  call?: { line: ShellLine; command: ShellCommand },
): Extract<Breach, { sort: "required" }> | undefined {
  const { state, worktree, covers, ignoredAmong } = ledger;
  const { id, require = [] } = guard;
  const earlier = call?.line.commands.slice(0, call.line.commands.indexOf(call.command)) ?? [];
  const passes = [
    ...runsAmong(ledger, earlier, call?.command.after, [guard], matcher).map((run) => ({ ...run, atMs: Infinity })),
    ...require.flatMap((pattern) => {
      const prefix = passKey(worktree, pattern);
      const past = passedCommands.list(state, prefix).filter(({ value }) => isPast(value));
      return past.map(({ key, value }) => ({ pattern, packageName: key.slice(prefix.length), atMs: value }));
    }),
  ];
  const missingFor = ({ path, editedMs }: Edit): string[] =>
    require.filter(
      (pattern) =>
        !passes.some((pass) => pass.pattern === pattern && pass.atMs >= editedMs && covers(pass.packageName, path)),
    );
  const inLine = lastEditAmong(ledger, earlier, [guard]);
  const edits = guardedEdits
    .list(state, `${worktree}/`)
    .map(({ value }) => value)
    .filter(({ path, editedMs }) => isPast(editedMs) && guardsFor([guard], path).length)
    .concat(inLine ? { path: inLine.path, editedMs: Number.MAX_SAFE_INTEGER } : [])
    .filter((edit) => missingFor(edit).length)
    .sort((a, b) => b.editedMs - a.editedMs);
  const ignored = new Set(edits.length ? ignoredAmong(edits.map(({ path }) => path)) : []);
  const edit = edits.find(({ path }) => !ignored.has(path));
  if (!edit) return undefined;
  const { path, editedMs } = edit;
  return { id, sort: "required", missing: missingFor(edit), command: call?.command.written, path, editedMs };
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
