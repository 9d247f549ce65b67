export type { Receipt } from "../../core/budget/receipt.ts";
export type { Action } from "../../core/records/action.ts";
export { MemoryError } from "../../core/records/memory-error.ts";
export type { MemoryRecord } from "../../core/records/record.ts";
export type { Memory } from "../../features/api.ts";
export { openMemory } from "./open-memory.ts";
