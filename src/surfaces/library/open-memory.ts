import type { Memory, OpenOptions } from "../../features/api.ts";
import { operationsOf } from "../../features/operations.ts";
import { openForLibrary } from "./open-for-library.ts";

/** Opens the memory of the project that `folder` is in. Call `close` when you are done. */
export async function openMemory(folder: string = process.cwd(), options: OpenOptions = {}): Promise<Memory> {
  return operationsOf(await openForLibrary("openMemory", folder, options));
}
