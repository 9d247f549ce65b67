// Work that can take seconds runs as memslip's own command, in a process of its own, and the server goes on answering.

import { execFile } from "node:child_process";
import type { Project } from "../../core/project/project.ts";
import { objectOf, parseIfJson, stringOf } from "../../core/records/loose-json.ts";
import { MemoryError } from "../../core/records/memory-error.ts";

/** How to run memslip's command. `signal` ends a run that is still going when the server stops. */
export interface Program {
  path: string;
  signal: AbortSignal;
}

/** Resolves to what the command prints with `--json`. */
export function runCommand<Result>(
  { places, caller }: Project,
  { path, signal }: Program,
  command: string,
  args: readonly string[] = [],
): Promise<Result> {
  // Nobody is watching the terminal, where git would ask for a password.
  const env = { ...caller.env, GIT_TERMINAL_PROMPT: "0" };
  const options = { cwd: places.root, env, signal, maxBuffer: Number.POSITIVE_INFINITY, windowsHide: true };
  return new Promise((resolve, reject) => {
    // Some commands exit with 1 for what they find, so only the output tells whether one ran.
    execFile(process.execPath, [path, ...command.split(" "), "--json", ...args], options, (_, output) => {
      const result = parseIfJson(output);
      const { error } = objectOf(result);
      if (result && typeof result === "object" && !error) return resolve(result as Result);
      const { code, message } = objectOf(error);
      reject(
        new MemoryError(stringOf(code) ?? "failed", stringOf(message) ?? `\`memslip ${command}\` did not finish.`, {
          hint: `Run \`memslip ${command}\` in a terminal.`,
        }),
      );
    });
  });
}
