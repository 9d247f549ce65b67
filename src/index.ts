export type { Receipt } from "./context/receipt.ts";
export type { Memory } from "./memory/api.ts";
export { openMemory } from "./memory/open-memory.ts";
export { MemoryError } from "./memory-error.ts";
export type { MemoryRecord } from "./records/record.ts";
