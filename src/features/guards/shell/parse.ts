// Reads a shell line into the commands that it would run. Nothing is run or expanded, so a variable stays as written.

import {
  type AndOr,
  type Command,
  type CommandArgument,
  forEachChild,
  type If,
  type Pipeline,
  parse,
  type Statement,
  type SyntaxNode,
} from "unbash";
import type { Passed, ShellCommand, ShellLine } from "./line.ts";
import { isShell, programName, scriptIn, wrappedAt } from "./wrappers.ts";

/** How many wrappers and scripts may lie inside each other. */
const MAX_DEPTH = 12;
const MAX_VARIABLES = 50;
const MAX_FOLDER_CHARS = 4096;
/** The options whose value is prose or a search, and says nothing of what the command does. */
const TEXT_OPTION = /^(?:-[a-z]{0,2}m|--(?:message|grep|title|body))$/;
/** Stands for text that a pattern must not look into. */
const HIDDEN = '""';

interface Walk {
  commands: ShellCommand[];
  depth: number;
  shell: Shell;
}

/** What one command can change for the next: the folder, variables, and the options `pipefail` and `errexit`. */
interface Shell {
  folder: string;
  /** As in `CI=1`. */
  variables: string[];
  isPipeChecked: boolean;
  stopsOnFailure: boolean;
}

interface Word {
  value: string;
  isQuoted: boolean;
}

const newShell = (folder: string, variables: string[]): Shell => ({
  folder,
  variables,
  isPipeChecked: false,
  stopsOnFailure: false,
});

function wordOf(argument: CommandArgument): Word {
  const value = argument.type === "Word" ? argument.value : argument.text;
  return { value, isQuoted: /["']/.test(argument.text) };
}

/** A command's arguments, with any that is only text hidden. */
function shownWords(program: string, words: readonly Word[]): string[] {
  return words.map(({ value, isQuoted }, index) => {
    const isProse = (isQuoted || program === "git") && TEXT_OPTION.test(words[index - 1]?.value ?? "");
    return isProse || TEXT_OPTION.test(/^(--\w+)=/.exec(value)?.[1] ?? "") ? HIDDEN : value;
  });
}

function withVariables(known: readonly string[], words: readonly string[]): string[] {
  const assignments = words.filter((word) => /^\w+=/.test(word)).map((word) => word.replace(/["']/g, ""));
  return [...known, ...assignments].slice(-MAX_VARIABLES);
}

/** A folder that a variable names could be any, so it is taken for the one that the line started in. */
function movedTo(folder: string, target = "~"): string {
  if (target.includes("mktemp")) return "/";
  if (/^-$|[$`]/.test(target) || folder.length > MAX_FOLDER_CHARS) return ".";
  return /^(?:[/~]|\w:)/.test(target) ? target : `${folder}/${target}`;
}

/** Leaves out a commit's message and the like, which would push the rest out of sight. */
function writtenWord(value: string, shown: string | undefined): string {
  if (shown === HIDDEN && value) return '"…"';
  return /\s/.test(value) ? `"${value}"` : value;
}

function noteOptions(options: Shell, args: readonly string[]): void {
  if (args.some((arg) => /^-[a-z]*e[a-z]*$|^errexit$/.test(arg))) options.stopsOnFailure = true;
  if (args.includes("pipefail")) options.isPipeChecked = !args.includes("+o");
}

function walkScript(walk: Walk, script: string, passed: Passed, shell = walk.shell): Passed {
  return walkNode({ ...walk, depth: walk.depth + 1, shell }, parse(script), passed);
}

/** Adds one command, and then the command or script that it runs in its turn. */
function addCommand(walk: Walk, words: readonly Word[], node: Command, passed: Passed): Passed {
  const [name, ...rest] = words;
  if (!name || walk.depth > MAX_DEPTH) return passed;
  const program = programName(name.value);
  const values = rest.map(({ value }) => value);
  const args = shownWords(program, rest);
  const redirects = node.redirects.flatMap((each) => (each.type === "Redirect" ? each : []));
  const targets = redirects.flatMap(({ operator, target }) => (target ? [operator, target.value] : []));
  const assigned = node.prefix.flatMap((each) => (each.type === "Assignment" ? each.text : []));
  const variables = withVariables(walk.shell.variables, assigned);
  const command: ShellCommand = {
    program,
    args,
    variables,
    text: [program, ...args, ...targets].map((word) => (/\s/.test(word) ? HIDDEN : word)).join(" "),
    written: words.map(({ value }, index) => writtenWord(value, args[index - 1])).join(" "),
    folder: program === "git" && values[0] === "-C" ? movedTo(walk.shell.folder, values[1]) : walk.shell.folder,
    outputs: redirects.flatMap(({ operator, target }) =>
      /^&?>[>|]?$/.test(operator) && target && target.value !== "/dev/null" ? target.value : [],
    ),
    after: passed,
  };
  walk.commands.push(command);
  const withThis: Passed = { command, earlier: passed };
  if (program === "set") noteOptions(walk.shell, values);
  if (program === "cd" || program === "pushd") walk.shell.folder = movedTo(walk.shell.folder, values.at(-1));
  if (program === "export") walk.shell.variables = withVariables(variables, values);
  if (program === "popd") walk.shell.folder = ".";

  const input = node.redirects.find((each) => each.type !== "Redirect");
  const fed = input?.type === "HereDoc" ? input.body.text : input?.target?.value;
  const readsInput = isShell(program) && values.every((value) => value.startsWith("-"));
  const script = scriptIn(program, values) ?? (readsInput ? fed : undefined);
  if (script !== undefined) {
    const inner = newShell(walk.shell.folder, variables);
    noteOptions(inner, values);
    return walkScript(walk, script, withThis, inner);
  }
  const start = wrappedAt(program, values);
  if (start === undefined) return withThis;
  const shell = { ...walk.shell, variables: withVariables(variables, values.slice(0, start)) };
  return addCommand({ ...walk, depth: walk.depth + 1, shell }, rest.slice(start), node, withThis);
}

function walkChildren(walk: Walk, node: SyntaxNode, passed: Passed): void {
  forEachChild(node, (child) => walkNode(walk, child, passed));
}

function walkList(walk: Walk, statements: readonly Statement[], passed: Passed): Passed {
  let before = passed;
  let after = passed;
  for (const { command, background } of statements) {
    const result = walkNode(walk, command, before);
    after = background ? before : result;
    // `errexit` passes over a failure in the middle of a chain.
    if (walk.shell.stopsOnFailure && command.type !== "AndOr") before = after;
  }
  return after;
}

function walkChain(walk: Walk, { commands, operators }: AndOr, passed: Passed): Passed {
  let sure = passed;
  commands.forEach((command, index) => {
    const isFallback = operators[index - 1] === "||";
    const result = walkNode(walk, command, isFallback ? passed : sure);
    sure = isFallback ? passed : result;
  });
  return sure;
}

function walkPipeline(walk: Walk, { commands, prefixes }: Pipeline, passed: Passed): Passed {
  const stages: ShellCommand[] = [];
  let sure = passed;
  for (const stage of commands) {
    const first = walk.commands.length;
    sure = walkNode(walk, stage, walk.shell.isPipeChecked ? sure : passed);
    const own = walk.commands[first];
    if (own) stages.push(own);
  }
  if (stages[0] && stages.length > 1) stages[0].pipeline = stages.map(({ text }) => text).join(" | ");
  return prefixes.some(({ type }) => type === "Negation") ? passed : sure;
}

function walkIf(walk: Walk, node: If, passed: Passed): void {
  for (const branch of [node, ...node.elif]) walkNode(walk, branch.then, walkNode(walk, branch.clause, passed));
  if (node.else) walkNode(walk, node.else, passed);
}

/** `passed` holds the commands that must have succeeded for the node to run. Returns those that have if it succeeds. */
function walkNode(walk: Walk, node: SyntaxNode, passed: Passed): Passed {
  switch (node.type) {
    case "Script":
    case "CompoundList":
      return walkList(walk, node.commands, passed);
    case "Subshell":
      return walkNode({ ...walk, shell: { ...walk.shell } }, node.body, passed);
    case "CommandExpansion":
      walkChildren({ ...walk, shell: { ...walk.shell } }, node, passed);
      return passed;
    case "BraceGroup":
      return walkNode(walk, node.body, passed);
    case "AndOr":
      return walkChain(walk, node, passed);
    case "Pipeline":
      return walkPipeline(walk, node, passed);
    case "If":
      walkIf(walk, node, passed);
      return passed;
    case "Redirected":
      for (const redirect of node.redirects) walkChildren(walk, redirect, passed);
      return walkNode(walk, node.command, passed);
    case "Command": {
      const result = node.name ? addCommand(walk, [node.name, ...node.args].map(wordOf), node, passed) : passed;
      // Its words may hold substitutions.
      walkChildren(walk, node, passed);
      return result;
    }
    default:
      walkChildren(walk, node, passed);
      return passed;
  }
}

export function parseShell(line: string): ShellLine {
  const walk: Walk = { commands: [], depth: 0, shell: newShell(".", []) };
  const passed = walkScript(walk, line, undefined);
  return { commands: walk.commands, passed };
}
