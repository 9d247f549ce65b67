// What the commands share: how one is declared, and how it reaches the memory and prints.

import type { Command } from "commander";
import { whoIsCalling } from "../../core/hosts/hosts.ts";
import { type Caller, openProject, type Project } from "../../core/project/project.ts";
import { requireText } from "../../core/records/encoding.ts";
import { codeOf, usageError } from "../../core/records/memory-error.ts";
import { isTerminal, readStdin } from "../../core/store/stdio.ts";
import type { Memory } from "../../features/api.ts";
import { operationsOf } from "../../features/operations.ts";
import type { ProjectOrFolder } from "../../features/sessions/transcripts.ts";
import { print, printAside, printJson, printWarning, progressBar } from "./terminal.ts";

const MAX_WARNINGS = 20;

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function defineCommand(parent: Command, usage: string, summary: string, examples: readonly string[]): Command {
  return parent
    .command(usage)
    .description(summary)
    .option("--json", "print the result as JSON")
    .addHelpText("after", `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`);
}

export function terminalCaller(): Caller {
  let warnings = 0;
  const who = whoIsCalling(process.env);
  return {
    env: process.env,
    ...who,
    ownsProcess: true,
    canWait: who.by === "person",
    onProgress: progressBar(),
    onWarning(problem) {
      if (++warnings <= MAX_WARNINGS) printWarning(problem);
      else if (warnings === MAX_WARNINGS + 1)
        printAside("More files have problems. They are named as these are put right.");
    },
  };
}

export function output<Result>(command: Command, result: Result, asText: (result: Result) => string): void {
  if (command.optsWithGlobals().json) printJson(result);
  else print(asText(result));
}

/** A list that is longer than the terminal goes to a pager. An agent's terminal has nobody to press a key. */
async function outputPaged<Result>(
  command: Command,
  result: Result,
  asText: (result: Result) => string,
): Promise<void> {
  const isForPerson = isTerminal("stdout") && process.stdin.isTTY && whoIsCalling(process.env).by === "person";
  if (!Array.isArray(result) || command.optsWithGlobals().json || !isForPerson) return output(command, result, asText);
  const text = asText(result);
  const isLong = text.split("\n").length >= (process.stdout.rows || 24);
  if (!isLong || !(await import("./programs.ts")).inPager(`${text}\n`)) print(text);
}

/** Runs an operation on the project around the current folder, and prints its result. */
export async function run<Result>(
  command: Command,
  operation: (memory: Memory, project: Project) => Promise<Result>,
  asText: (result: Result) => string,
): Promise<void> {
  const project = await openProject(process.cwd(), terminalCaller());
  const memory = operationsOf(project);
  try {
    await outputPaged(command, await operation(memory, project), asText);
  } finally {
    await memory.close();
  }
}

export const isOutsideProject = (error: unknown): boolean => codeOf(error) === "not-initialised";

/** Runs a question against the project. Outside any project, it uses the hosts' transcripts and git alone. */
export async function ask<Result>(
  command: Command,
  question: (place: ProjectOrFolder) => Promise<Result>,
  asText: (result: Result) => string,
): Promise<void> {
  try {
    await run(command, (_, project) => question(project), asText);
  } catch (error) {
    if (!isOutsideProject(error)) throw error;
    output(command, await question({ folder: process.cwd(), env: process.env, onProgress: progressBar() }), asText);
  }
}

/** Replaces the one value that is `-` with standard input. */
export function withStdin<Input extends object>(input: Input): Input {
  const [name, second] = Object.entries(input).flatMap(([key, value]) => (value === "-" ? [key] : []));
  if (!name) return input;
  if (second) throw usageError("Only one value can come from standard input.", 'Give "-" once.');
  return { ...input, [name]: requireText(readStdin(), "Standard input") };
}
