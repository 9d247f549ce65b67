import { type Cost, type Part, partOf, place, type Section, type Slot } from "./place.ts";
import type { Assembly, Receipt, ReceiptItem } from "./receipt.ts";
import { countTokens } from "./tokens.ts";

export interface Budget {
  tokens: number;
  maxBytes?: number | undefined;
  /** Counts tokens in place of the usual estimate. */
  count?: Cost | undefined;
}

export interface Layout {
  moment: string;
  intro: string;
  sections: Section[];
  /** Lines at the end, before the one that says what was left out. */
  notes?: readonly string[];
  /** The command with which the reader can find what was left out. */
  lookUp?: string;
  /** What the last line calls the records that had no room. The default is "Left out". */
  leftOutLabel?: string;
  /** Whether to send nothing at all if no candidate has room. */
  isOptional?: boolean;
}

export interface Fitted extends Assembly {
  /** By id: what was sent of each candidate. */
  entries: ReadonlyMap<string, string>;
}

/** One measure for both limits, so that whatever fits the tokens also fits the bytes. */
function costFor({ tokens, maxBytes, count = countTokens }: Budget): Cost {
  const perByte = maxBytes ? tokens / maxBytes : 0;
  // Counting a huge record would be slow, and no estimate could make it fit.
  return (text) =>
    text.length > tokens * 16
      ? Math.ceil(text.length / 4)
      : Math.max(count(text), Math.ceil(Buffer.byteLength(text) * perByte));
}

function itemsOf(section: Section, slot: Slot, cost: Cost, count: Cost): ReceiptItem[] {
  return slot.group.map((candidate, index) => {
    const { id, whole, line } = candidate;
    const placed = slot.form?.outcome ?? "dropped";
    const shortened = placed !== "whole" && (whole || placed === "dropped");
    const outcome = placed === "whole" && candidate.isPart ? "fragment" : placed;
    const text = slot.form?.texts[index] ?? (line ?? whole)?.() ?? "";
    const shortage = outcome === "dropped" ? "no room left" : "no room for all of it";
    const reason = shortened ? `over budget: ${shortage}` : candidate.reason;
    return {
      id,
      outcome,
      tokens: text.length > 100_000 ? cost(text) : count(text),
      cause: shortened ? "over-budget" : "chosen",
      reason,
      section: section.name,
    };
  });
}

function closingLines(
  { notes = [], lookUp, sections, leftOutLabel = "Left out" }: Layout,
  leftOut: readonly string[],
): string {
  const advice = lookUp ? ` Use \`${lookUp}\`.` : "";
  const lines = [...notes, ...(leftOut.length ? [`${leftOutLabel}: ${leftOut.join(", ")}.${advice}`] : [])];
  const gap = sections.some(({ heading }) => heading.startsWith("\n")) ? "\n" : "";
  return lines.length ? `${gap}${lines.join("\n")}\n` : "";
}

/** Returns the byte limit if the text would reach it before, or at about the same time as, the limit in tokens. */
function byteLimitOf(text: string, usedTokens: number, { tokens, maxBytes }: Budget): Receipt["byteLimit"] {
  const usedBytes = Buffer.byteLength(text);
  return maxBytes && (1.05 * usedBytes) / maxBytes > usedTokens / tokens ? { maxBytes, usedBytes } : undefined;
}

/**
 * Lays sections out within a budget. Pinned candidates go in first. Then each section gets its weight's share of the
 * room, and what the modest ones leave goes to the others. Every candidate gets exactly one outcome in the receipt.
 */
export function fit(layout: Layout, budget: Budget): Fitted {
  const { moment, intro, sections } = layout;
  const cost = costFor(budget);
  const count = budget.count ?? countTokens;
  const parts = sections.map((section) => partOf(section, cost));
  const leftOut = ({ section, slots }: Part): number =>
    (section.beyond ?? 0) + slots.reduce((sum, { form, group }) => sum + (form ? 0 : group.length), 0);
  const closing = (): string =>
    closingLines(
      layout,
      parts.filter(leftOut).map((part) => part.section.counted(leftOut(part))),
    );
  // Nothing is placed yet, so this is the longest that the closing line can be.
  place(parts, budget.tokens - cost(intro) - cost(closing()), cost);

  const bodies = parts.map(({ section, slots }) =>
    slots.some(({ form }) => form)
      ? section.heading +
        slots
          .toSorted((a, b) => (a.group[0]?.position ?? 0) - (b.group[0]?.position ?? 0))
          .flatMap(({ form }) => form?.texts ?? [])
          .join("")
      : "",
  );
  const isEmpty = layout.isOptional && bodies.every((body) => !body);
  const text = isEmpty ? "" : (intro + bodies.join("") + closing()).trimEnd();
  const usedTokens = text ? count(text) : 0;
  const byteLimit = byteLimitOf(text, usedTokens, budget);
  const receipt = {
    moment,
    budgetTokens: budget.tokens,
    usedTokens,
    ...(byteLimit && { byteLimit }),
    items: parts.flatMap(({ section, slots }) => slots.flatMap((slot) => itemsOf(section, slot, cost, count))),
    sections: parts.map((part, index) => ({
      name: part.section.name,
      tokens: count(bodies[index] ?? ""),
      leftOut: leftOut(part),
    })),
  };
  const entries = parts
    .flatMap(({ slots }) => slots)
    .flatMap(({ group, form }) => (form ? group.map(({ id }, index) => [id, form.texts[index] ?? ""] as const) : []));
  return { text, receipt, entries: new Map(entries) };
}
