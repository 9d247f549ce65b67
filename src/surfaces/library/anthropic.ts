import type { OpenOptions } from "../../features/api.ts";
import type { MemoryTool } from "./memory-tool/api.ts";
import { openHandlers } from "./memory-tool/handlers.ts";

export type { MemoryTool };

/** Handlers for the Anthropic SDK's `betaMemoryTool`, with `/memories` as the project's `.memory/`. Call `close` when you are done. */
export function openMemoryTool(folder: string = process.cwd(), options: OpenOptions = {}): Promise<MemoryTool> {
  return openHandlers(folder, options);
}
