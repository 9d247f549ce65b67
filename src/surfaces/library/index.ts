import type { Memory, OpenOptions } from "../../features/api.ts";
import { operationsOf } from "../../features/operations.ts";
import { openForLibrary } from "./open-for-library.ts";

export type { Receipt } from "../../core/budget/receipt.ts";
export type { Action } from "../../core/records/action.ts";
export { MemoryError } from "../../core/records/memory-error.ts";
export type { MemoryRecord } from "../../core/records/record.ts";
export type { Memory } from "../../features/api.ts";

/** Opens the memory of the project that `folder` is in. Call `close` when you are done. */
export async function openMemory(folder: string = process.cwd(), options: OpenOptions = {}): Promise<Memory> {
  return operationsOf(await openForLibrary("openMemory", folder, options));
}
