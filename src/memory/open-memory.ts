import type { Memory, OpenOptions } from "./api.ts";
import { openForLibrary } from "./open-for-library.ts";
import { operationsOf } from "./operations.ts";

/** Opens the memory of the project that `folder` is in. Call `close` when you are done. */
export async function openMemory(folder: string = process.cwd(), options: OpenOptions = {}): Promise<Memory> {
  return operationsOf(await openForLibrary("openMemory", folder, options));
}
