import type { Assembly, Outcome, Receipt, ReceiptItem } from "./receipt.ts";
import { countTokens } from "./tokens.ts";

/** A record's forms, each ending in a line break. They are functions because most candidates are never rendered. */
export interface Candidate {
  id: string;
  /** Why it is a candidate. */
  reason: string;
  /** Set if even its largest form is only a part of the record. */
  isPart?: boolean;
  whole?: (() => string) | undefined;
  /** The largest part that `fits`. */
  fragment?: ((fits: (text: string) => boolean) => string | undefined) | undefined;
  line?: (() => string) | undefined;
}

export interface Section {
  name: string;
  heading: string;
  /** Its share of the room, when every section wants more than it can have. */
  weight: number;
  /** The candidates, best first. The members of a group are sent together or not at all. */
  groups: Candidate[][];
  /** Whether the best is shown last. */
  isReversed?: boolean;
  /** How many records it has beyond its candidates. */
  beyond?: number;
  /** Names a number of its records, as in "212 older logs". */
  counted: (count: number) => string;
}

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
  /** Whether to send nothing at all if no candidate has room. */
  isOptional?: boolean;
}

export interface Fitted extends Assembly {
  /** By id: what was sent of each candidate. */
  entries: ReadonlyMap<string, string>;
}

interface Form {
  outcome: Outcome;
  texts: string[];
  cost: number;
}

interface Slot {
  group: Candidate[];
  form?: Form | undefined;
  /** Each form is rendered on first use. `null` means that the group has no such form. */
  forms: Partial<Record<"whole" | "line", Form | null>>;
}

type Cost = (text: string) => number;

/** One measure for both limits, so that whatever fits the tokens also fits the bytes. */
function costFor({ tokens, maxBytes, count = countTokens }: Budget): Cost {
  const perByte = maxBytes ? tokens / maxBytes : 0;
  // Counting a huge record would be slow, and no estimate could make it fit.
  return (text) =>
    text.length > tokens * 16
      ? Math.ceil(text.length / 4)
      : Math.max(count(text), Math.ceil(Buffer.byteLength(text) * perByte));
}

function formOf(slot: Slot, outcome: "whole" | "line", cost: Cost): Form | undefined {
  if (slot.forms[outcome] === undefined) {
    const texts = slot.group.map((candidate) => candidate[outcome]?.());
    const complete = texts.every((text) => text !== undefined);
    slot.forms[outcome] = complete ? { outcome, texts, cost: texts.reduce((sum, text) => sum + cost(text), 0) } : null;
  }
  return slot.forms[outcome] ?? undefined;
}

function fragmentOf({ group }: Slot, room: number, cost: Cost): Form | undefined {
  const text = group.length === 1 ? group[0]?.fragment?.((each) => cost(each) <= room) : undefined;
  return text ? { outcome: "fragment", texts: [text], cost: cost(text) } : undefined;
}

const MAX_MISSES = 8;

/**
 * Fills slots within `room`, and returns the cost. The best candidates go in whole and the rest as lines. Then lines
 * are replaced by whole records or fragments as far as room allows.
 */
function fill(slots: readonly Slot[], room: number, cost: Cost): number {
  let used = 0;
  const take = (slot: Slot, form: Form | undefined, limit: number): boolean => {
    const extra = (form?.cost ?? 0) - (slot.form?.cost ?? 0);
    if (!form || used + extra > limit) return false;
    slot.form = form;
    used += extra;
    return true;
  };
  for (const slot of slots) slot.form = undefined;
  let misses = 0;
  for (const slot of slots) {
    const whole = formOf(slot, "whole", cost);
    const line = formOf(slot, "line", cost);
    const isShort = !line || (whole && whole.cost <= line.cost);
    const isPlaced = take(slot, whole, isShort ? room : room / 3) || take(slot, line, room);
    if (!isPlaced && ++misses > MAX_MISSES) break;
  }
  for (const slot of slots.filter((each, index) => each.form?.outcome === "line" || (!index && !each.form))) {
    if (!take(slot, formOf(slot, "whole", cost), room))
      take(slot, fragmentOf(slot, room - used + (slot.form?.cost ?? 0), cost), room);
  }
  return used;
}

/** What a section would spend if it had the budget to itself, counted no further than `room`. */
function demandOf(slots: readonly Slot[], room: number, cost: Cost): number {
  let demand = 0;
  for (const slot of slots) {
    demand += (formOf(slot, "whole", cost) ?? formOf(slot, "line", cost))?.cost ?? room;
    if (demand >= room) return room;
  }
  return demand;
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

function closingLines({ notes = [], lookUp, sections }: Layout, leftOut: readonly string[]): string {
  const advice = lookUp ? ` Use \`${lookUp}\`.` : "";
  const lines = [...notes, ...(leftOut.length ? [`Left out: ${leftOut.join(", ")}.${advice}`] : [])];
  const gap = sections.some(({ heading }) => heading.startsWith("\n")) ? "\n" : "";
  return lines.length ? `${gap}${lines.join("\n")}\n` : "";
}

/** Returns the byte limit if the text would reach it before, or at about the same time as, the limit in tokens. */
function byteLimitOf(text: string, usedTokens: number, { tokens, maxBytes }: Budget): Receipt["byteLimit"] {
  const usedBytes = Buffer.byteLength(text);
  return maxBytes && (1.05 * usedBytes) / maxBytes > usedTokens / tokens ? { maxBytes, usedBytes } : undefined;
}

/**
 * Lays sections out within a budget. Each gets its weight's share of the room, and what the modest ones leave goes to
 * the others, so none starves another. Every candidate gets exactly one outcome in the receipt.
 */
export function fit(layout: Layout, budget: Budget): Fitted {
  const { moment, intro, sections } = layout;
  const cost = costFor(budget);
  const count = budget.count ?? countTokens;
  const parts = sections.map((section) => {
    const slots = section.groups.map((group): Slot => ({ group, forms: {} }));
    const size = section.groups.flat().length + (section.beyond ?? 0);
    const headingCost = slots.length ? cost(section.heading) : 0;
    return { section, slots, size, headingCost, demand: headingCost + demandOf(slots, budget.tokens, cost), used: 0 };
  });
  type Part = (typeof parts)[number];
  const leftOut = ({ slots, size }: Part): number =>
    size - slots.reduce((sum, { form }) => sum + (form?.texts.length ?? 0), 0);
  const closing = (): string =>
    closingLines(
      layout,
      parts.filter(leftOut).map((part) => part.section.counted(leftOut(part))),
    );
  const spend = (part: Part, room: number): number => {
    const used = fill(part.slots, room - part.headingCost, cost);
    part.used = used && used + part.headingCost;
    return part.used;
  };

  // Nothing is placed yet, so this is the longest that the closing line can be.
  let room = budget.tokens - cost(intro) - cost(closing());
  let weights = parts.reduce((sum, { section }) => sum + section.weight, 0);
  for (const part of parts.toSorted((a, b) => a.demand / a.section.weight - b.demand / b.section.weight)) {
    room -= spend(part, Math.floor((room * part.section.weight) / weights));
    weights -= part.section.weight;
  }
  for (const part of parts.filter(({ used, demand }) => used < demand)) {
    const available = room + part.used;
    room = available - spend(part, available);
  }

  const bodies = parts.map(({ section, slots, used }) =>
    used
      ? section.heading +
        (section.isReversed ? slots.toReversed() : slots).flatMap(({ form }) => form?.texts ?? []).join("")
      : "",
  );
  const isEmpty = layout.isOptional && parts.every(({ used }) => !used);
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
