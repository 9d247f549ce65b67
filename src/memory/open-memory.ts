import { randomUUID } from "node:crypto";
import { usageError } from "../memory-error.ts";
import type { Problem } from "../records/record.ts";
import { findRoot } from "../store/places.ts";
import type { Memory, OpenOptions } from "./api.ts";
import { operationsOf } from "./operations.ts";
import { openProject } from "./project.ts";

function emitWarning({ path, message, fix }: Problem): void {
  process.emitWarning(`${path}: ${message} ${fix}`, "MemslipWarning");
}

/** Opens the memory of the project that `folder` is in. Call `close` when you are done. */
export async function openMemory(folder: string = process.cwd(), options: OpenOptions = {}): Promise<Memory> {
  if (typeof folder !== "string")
    throw usageError("openMemory takes a folder's path.", 'Call it as openMemory("path/to/project").');
  const { create, by = "agent", session = randomUUID(), onWarning = emitWarning } = options;
  if (create && !findRoot(folder)) (await import("./scaffold.ts")).scaffold(folder, {});
  return operationsOf(
    await openProject(folder, { env: process.env, by: by === "person" ? by : "agent", session, onWarning }),
  );
}
