import type { Message } from "../../sessions/digest.ts";

/** One chat of an export. */
export interface Conversation {
  id: string | undefined;
  title: string | undefined;
  createdMs: number | undefined;
  messages: Message[];
}

export type Fields = Readonly<Record<string, unknown>>;

export function fieldsOf(value: unknown): Fields {
  return value && typeof value === "object" ? (value as Fields) : {};
}

export function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function wordingOf(value: unknown): string | undefined {
  return (typeof value === "string" && value.trim()) || undefined;
}

export function paragraphs(values: readonly unknown[]): string {
  return values.flatMap((value) => wordingOf(value) ?? []).join("\n\n");
}

/** From seconds, milliseconds or an ISO time: exports have used all three. */
export function instantOf(value: unknown): number | undefined {
  const atMs = typeof value === "number" ? value * (value < 1e11 ? 1000 : 1) : Date.parse(wordingOf(value) ?? "");
  return atMs > 0 && atMs < 1e14 ? Math.floor(atMs) : undefined;
}
