import { randomUUID } from "node:crypto";
import { openProject, type Project } from "../../core/project/project.ts";
import { usageError } from "../../core/records/memory-error.ts";
import type { Problem } from "../../core/records/record.ts";
import type { OpenOptions } from "../../features/api.ts";

function emitWarning({ path, message, fix }: Problem): void {
  process.emitWarning(`${path}: ${message} ${fix}`, "MemslipWarning");
}

/**
 * Opens a project for a program that uses the library. `opener` names the function that the program called, for errors.
 */
export async function openForLibrary(opener: string, folder: string, options: OpenOptions): Promise<Project> {
  if (typeof folder !== "string")
    throw usageError(`${opener} takes a folder's path.`, `Call it as ${opener}("path/to/project").`);
  const { create, by, session = randomUUID(), onWarning = emitWarning } = options;
  if (create) (await import("../../features/setup/scaffold.ts")).ensureProject(folder, process.env);
  return openProject(folder, { env: process.env, by: by === "person" ? by : "agent", session, onWarning });
}
