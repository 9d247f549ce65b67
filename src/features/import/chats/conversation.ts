import { trimmedTextOf } from "../../../core/records/loose-json.ts";
import type { ChatMessage } from "../../sessions/digest.ts";
import type { Passage } from "./artifacts.ts";

/** One chat of an export. */
export interface ExportedChat {
  id: string | undefined;
  title: string | undefined;
  createdMs: number | undefined;
  /** When it last changed, in any branch. */
  updatedMs: number | undefined;
  /** Those of the branch that the person last saw. */
  messages: ChatMessage[];
  /** Set where the export lists all branches' messages together, so that an earlier copy may hold them all. */
  messagesInAllBranches?: number;
}

/** The nodes from the root to `leaf`. A damaged export may link them in a circle. */
export function branchTo<Node>(leaf: Node | undefined, parentOf: (node: Node) => Node | undefined): Node[] {
  const branch = new Set<Node>();
  for (let node = leaf; node !== undefined && !branch.has(node); node = parentOf(node)) branch.add(node);
  return [...branch].reverse();
}

export function messagesOf(turns: readonly { isPerson: boolean; time: unknown; passages: Passage[] }[]): ChatMessage[] {
  return turns.flatMap(({ isPerson, time, passages }) => {
    const text = paragraphs(passages.map((passage) => passage.text));
    return text ? [{ by: isPerson ? "person" : "agent", text, atMs: parseExportTime(time) }] : [];
  });
}

export function latestTime(times: readonly unknown[]): number | undefined {
  return times.reduce<number>((latest, time) => Math.max(latest, parseExportTime(time) ?? 0), 0) || undefined;
}

export function paragraphs(values: readonly unknown[]): string {
  return values.flatMap((value) => trimmedTextOf(value) ?? []).join("\n\n");
}

/** Reads a time given in seconds, in milliseconds or as ISO text, since exports have used all three. */
export function parseExportTime(value: unknown): number | undefined {
  const atMs = typeof value === "number" ? value * (value < 1e11 ? 1000 : 1) : Date.parse(trimmedTextOf(value) ?? "");
  return atMs > 0 && atMs < 1e14 ? Math.floor(atMs) : undefined;
}
