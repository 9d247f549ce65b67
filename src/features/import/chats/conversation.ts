import { trimmedTextOf } from "../../../core/records/loose-json.ts";
import type { ChatMessage } from "../../sessions/digest.ts";

/** One chat of an export. */
export interface ExportedChat {
  id: string | undefined;
  title: string | undefined;
  createdMs: number | undefined;
  messages: ChatMessage[];
}

export function paragraphs(values: readonly unknown[]): string {
  return values.flatMap((value) => trimmedTextOf(value) ?? []).join("\n\n");
}

/** Reads a time given in seconds, in milliseconds or as ISO text, since exports have used all three. */
export function parseExportTime(value: unknown): number | undefined {
  const atMs = typeof value === "number" ? value * (value < 1e11 ? 1000 : 1) : Date.parse(trimmedTextOf(value) ?? "");
  return atMs > 0 && atMs < 1e14 ? Math.floor(atMs) : undefined;
}
