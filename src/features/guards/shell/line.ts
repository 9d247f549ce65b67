// What a shell line runs. parse.ts makes this, and is loaded only when there is a line to read.

export interface ShellCommand {
  program: string;
  /** Without their quotes. A commit's message and the like is hidden. */
  args: string[];
  /** Those that the line sets for it, as in `CI=1`. */
  variables: string[];
  /** What a regular expression is tried on: the command and its redirections, with any quoted phrase hidden. */
  text: string;
  /** For the first command of a pipeline, the same text for all of it. */
  pipeline?: string;
  /** The command as a person would read it. */
  written: string;
  /** Where it runs, as the line's `cd` commands and `git -C` say. It is "." if the line does not say. */
  folder: string;
  /** The files that its output is redirected to. */
  outputs: string[];
  /** The commands of the same line that must have succeeded for this one to run. */
  after: Passed;
}

/** A list of commands that have succeeded, latest first. Lists share their earlier parts, so a long chain stays cheap. */
export type Passed = { command: ShellCommand; earlier: Passed } | undefined;

export interface ShellLine {
  commands: ShellCommand[];
  /** The commands that must have succeeded if the whole line did. In `npm test | tail`, that is only `tail`. */
  passed: Passed;
}

/** Programs that only read, and git's commands that leave the working tree as it is. */
const READING =
  /^(?:cat|cd|diff|echo|file|gh|grep|head|jq|ls|memslip|nl|printf|pwd|rg|sleep|sort|stat|tail|tree|true|uniq|wc|which|find(?!.* -delete)|sed -n|git (?:add|blame|branch|commit|diff|fetch|grep|log|ls-files|push|remote|rev-parse|show|status))(?: |$)/;
const CHECKING_OUT = /^git (?:checkout|cherry-pick|merge|pull|rebase|reset|restore|revert|stash|switch)(?: |$)/;
const EDITING = /^(?:mv|rm|tee|git (?:mv|rm)) |^(?:g?sed|perl) (?:.* )?(?:-[a-z]?i|--in-place)| --(?:write|fix)(?: |$)/;
const TESTING = /^(?:\S+ ){0,2}(?:test|test:\S+|pytest|vitest|jest)(?: |$)/;

export function commandsIn(passed: Passed): ShellCommand[] {
  const commands: ShellCommand[] = [];
  for (let each = passed; each; each = each.earlier) commands.push(each.command);
  return commands;
}

const isReading = ({ text, outputs }: ShellCommand): boolean => !outputs.length && READING.test(text);

/** The words of a command that may name a file which it changes. Most programs change files that they do not name. */
export function namedTargets({ text, args, outputs }: ShellCommand): string[] {
  return [...outputs, ...(EDITING.test(text) ? args.filter((arg) => !arg.startsWith("-")) : [])];
}

export function onlyReads({ commands }: ShellLine): boolean {
  return commands.every(isReading);
}

/** Whether it is worth asking git what a line changed. Tests seldom change source, so that waits for the turn's end. */
export function mayWriteFiles({ commands }: ShellLine): boolean {
  return commands.some((command) => !isReading(command) && (command.outputs.length > 0 || !TESTING.test(command.text)));
}

/** Whether all that a line changes comes out of git, and so may be anyone's work. */
export function onlyChecksOut({ commands }: ShellLine): boolean {
  const writing = commands.filter((command) => !isReading(command));
  return writing.length > 0 && writing.every(({ text }) => CHECKING_OUT.test(text));
}

/** Whether a line can succeed although its real work failed, as `npm test | tail` can. */
export function hidesFailure({ commands, passed }: ShellLine): boolean {
  const shown = new Set(commandsIn(passed));
  return commands.some((command) => !isReading(command) && !shown.has(command));
}

const SHIPPING = {
  commit: /^git (?:-\w \S+ )*commit(?: |$)/,
  push: /^git (?:-\w \S+ )*push(?: |$)/,
  "pull request": /^(?:gh pr|glab mr|tea pr|az repos pr) create(?: |$)/,
};
/** With one of these, nothing is shipped. */
const SHIPS_NOTHING = /^(?:--(?:dry-run|help|delete)|-h)$/;

export type Shipping = keyof typeof SHIPPING;

export function commitIn({ commands }: ShellLine): ShellCommand | undefined {
  return commands.find(({ text }) => SHIPPING.commit.test(text));
}

/** The first command of a line that commits, pushes or opens a pull request. */
export function shippingIn({ commands }: ShellLine): { sort: Shipping; command: ShellCommand } | undefined {
  for (const command of commands) {
    const sort = (Object.keys(SHIPPING) as Shipping[]).find((each) => SHIPPING[each].test(command.text));
    if (sort && !command.args.some((arg) => SHIPS_NOTHING.test(arg))) return { sort, command };
  }
  return undefined;
}
