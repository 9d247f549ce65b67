// Finds the commands of a shell line that a guard's patterns name.

import { commandWords, isRegex } from "../../core/records/guard.ts";
import type { Guard } from "../../core/store/cache/guards.ts";
import type { Breach } from "./breach.ts";
import type { Matcher } from "./matcher.ts";
import type { ShellCommand } from "./shell/line.ts";
import { programName } from "./shell/wrappers.ts";
import { spellerFor } from "./spellings.ts";

/** Short options that are written together, as in `-rf`. A longer word, such as find's `-delete`, is one option. */
const SHORT_OPTIONS = /^-[A-Za-z]{1,4}$/;

/** A command's arguments, with `-rf` also as `-r` and `-f`, and `--env=prod` also as `--env` and `prod`. */
function wordsOf(args: readonly string[]): string[] {
  return args.flatMap((arg) => {
    if (SHORT_OPTIONS.test(arg)) return [...arg.slice(1)].map((letter) => `-${letter}`);
    return /^(--[^=]+)=(.*)/.exec(arg)?.slice(1) ?? [arg];
  });
}

function isNamedBy(command: ShellCommand, { variables, words }: ReturnType<typeof commandWords>): boolean {
  const [program = "", ...wanted] = words;
  if (command.program !== programName(program)) return false;
  const spelled = spellerFor(command);
  const given = new Set(wordsOf(command.args).flatMap((word) => [word, ...spelled(word)]));
  return (
    wordsOf(wanted)
      .flatMap(spelled)
      .every((word) => given.has(word)) && variables.every((each) => command.variables.includes(each))
  );
}

/** For each pattern that matches, the commands that it does. */
export function matchCommands(
  patterns: readonly string[],
  commands: readonly ShellCommand[],
  matcher: Matcher,
): Map<string, ShellCommand[]> {
  const matched = new Map<string, ShellCommand[]>();
  const programs = [...new Set(commands.map(({ program }) => program))];
  // Most patterns name another program, and are not worth splitting.
  const mayMatch = (pattern: string): boolean => programs.some((program) => pattern.includes(program));
  for (const pattern of patterns.filter((each) => mayMatch(each) && !isRegex(each))) {
    const named = commandWords(pattern);
    const found = commands.filter((command) => isNamedBy(command, named));
    if (found.length) matched.set(pattern, found);
  }

  const texts = commands.flatMap((command) =>
    [command.text, command.pipeline ?? []].flat().map((text) => ({ command, text })),
  );
  const inTexts = matcher.find(
    patterns.filter(isRegex),
    texts.map(({ text }) => text),
  );
  for (const [pattern, matches] of inTexts) {
    const found = [...matches.keys()].flatMap((index) => texts[index] ?? []);
    const alone = found.filter(({ command, text }) => text === command.text).map(({ command }) => command);
    // A match that takes a whole pipeline is shown with all of it.
    matched.set(pattern, alone.length ? alone : found.map(({ command, text }) => ({ ...command, written: text })));
  }
  return matched;
}

export function judgeCommands(commands: readonly ShellCommand[], guards: readonly Guard[], matcher: Matcher): Breach[] {
  const matched = matchCommands(
    guards.flatMap(({ forbidCommand = [] }) => forbidCommand),
    commands,
    matcher,
  );
  if (!matched.size) return [];
  return guards.flatMap(({ id, forbidCommand = [] }) =>
    forbidCommand.flatMap((pattern): Breach[] => {
      // A wrapper comes before the command that it runs, so the last match is the plainest.
      const command = matched.get(pattern)?.at(-1);
      return command ? [{ id, sort: "command", pattern, command: command.written }] : [];
    }),
  );
}
