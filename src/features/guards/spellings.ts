// The spellings that mean the same to the programs that guards most often name, so that `git push -f` is `git push --force`.

import type { ShellCommand } from "./shell/line.ts";

/** For each spelling, the words that it stands for. */
type Spellings = Readonly<Record<string, string>>;

const FORCE = { "-f": "--force" };
const PACKAGE_OPTIONS = { ...FORCE, "-g": "--global", "-D": "--save-dev" };

/** By program, or by program and subcommand. */
const OPTIONS: Readonly<Record<string, Spellings>> = {
  "git add": { ...FORCE, "-A": "--all" },
  "git branch": { ...FORCE, "-d": "--delete", "-D": "--delete --force" },
  "git checkout": FORCE,
  "git clean": FORCE,
  "git commit": { "-a": "--all", "-n": "--no-verify" },
  "git push": { ...FORCE, "-d": "--delete" },
  npm: PACKAGE_OPTIONS,
  pnpm: PACKAGE_OPTIONS,
  rm: { ...FORCE, "-r": "--recursive", "-R": "--recursive" },
};

const SUBCOMMANDS: Readonly<Record<string, Spellings>> = {
  npm: { add: "install", i: "install", t: "test" },
  pnpm: { i: "install", t: "test" },
};

/** `git push origin +main` forces, and `git push origin :old` deletes. */
const REFSPEC_MARKS: Spellings = { "+": "--force", ":": "--delete" };

/** A word of a command may be any text, such as "constructor". */
function lookUp<Value>(table: Readonly<Record<string, Value>> | undefined, key: string): Value | undefined {
  return table && Object.hasOwn(table, key) ? table[key] : undefined;
}

/** The options that may stand before a subcommand, and take the next word as their value. */
const WITH_VALUE = /^(?:-[CcFw]|--(?:git-dir|work-tree|prefix|workspace|filter|dir))$/;

/** Returns a function that gives a word in its full spelling, as this command's program would read it. */
export function spellerFor({ program, args }: ShellCommand): (word: string) => string[] {
  const subcommand = args.find((arg, index) => !arg.startsWith("-") && !WITH_VALUE.test(args[index - 1] ?? "")) ?? "";
  const name = `${program} ${subcommand}`;
  const options = lookUp(OPTIONS, name) ?? lookUp(OPTIONS, program);
  const subcommands = lookUp(SUBCOMMANDS, program);
  const full = (word: string): string => lookUp(subcommands, word) ?? word;
  return (word) => {
    const mark = name === "git push" && word.length > 1 && lookUp(REFSPEC_MARKS, word.charAt(0));
    if (mark) return [mark, word.slice(1)];
    if (full(word) === full(subcommand)) return [full(word)];
    return lookUp(options, word)?.split(" ") ?? [word];
  };
}
