// Decides which candidates get room, and in which form. `fit` turns the result into text and a receipt.

import type { Outcome } from "./receipt.ts";

/** A record's forms, each ending in a line break. They are functions because most candidates are never rendered. */
export interface Candidate {
  id: string;
  /** Why it is a candidate. */
  reason: string;
  /** Set if even its largest form is only a part of the record. */
  isPart?: boolean;
  /** Set if it goes in whole before any section gets its share. */
  isPinned?: boolean | undefined;
  /** Where it is shown in its section, if not in the order of worth. */
  position?: number | undefined;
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
  /** A section that takes room is cut only after those that give room have given all of theirs. */
  whenShort?: "takes-room" | "gives-room" | undefined;
  /** The candidates, best first. The members of a group are sent together or not at all. */
  groups: Candidate[][];
  /** Whether every candidate gets its line before any goes in whole. */
  isCrowded?: boolean;
  /** How many records it has beyond its candidates. */
  beyond?: number;
  /** Names a number of its records, as in "212 older logs". */
  counted: (count: number) => string;
}

interface Form {
  outcome: Outcome;
  texts: string[];
  cost: number;
}

export interface Slot {
  group: Candidate[];
  form?: Form | undefined;
  /** Each form is rendered on first use. `null` means that the group has no such form. */
  forms: Partial<Record<"whole" | "line", Form | null>>;
}

export type Cost = (text: string) => number;

/** A section while it is being laid out. */
export interface Part {
  section: Section;
  slots: Slot[];
  /** The slots that compete for the section's share: all but the pinned ones that are already placed. */
  open: Slot[];
  /** What the heading will cost, or 0 if a pinned slot has paid for it. */
  headingCost: number;
  /** What the open slots cost. */
  used: number;
}

export function partOf(section: Section, cost: Cost): Part {
  const slots = section.groups.map((group): Slot => ({ group, forms: {} }));
  return { section, slots, open: slots, headingCost: slots.length ? cost(section.heading) : 0, used: 0 };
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
function fill({ open: slots, section }: Part, room: number, cost: Cost): number {
  const roomForWhole = section.isCrowded ? 0 : room / 3;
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
    const isPlaced = take(slot, whole, isShort ? room : roomForWhole) || take(slot, line, room);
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

/** Places a part's pinned slots whole, and returns the room that is left. One that is too large competes like any other. */
function placePinned(part: Part, room: number, cost: Cost): number {
  let left = room;
  for (const slot of part.slots.filter(({ group }) => group.some(({ isPinned }) => isPinned))) {
    const whole = formOf(slot, "whole", cost);
    if (!whole || whole.cost + part.headingCost > left) continue;
    slot.form = whole;
    left -= whole.cost + part.headingCost;
    part.headingCost = 0;
  }
  part.open = part.slots.filter(({ form }) => !form);
  return left;
}

/** Divides room among parts by their weights, in place of what they had, and returns what is left. */
function share(parts: readonly Part[], room: number, cost: Cost): number {
  const spend = (part: Part, most: number): number => {
    const used = fill(part, most - part.headingCost, cost);
    part.used = used && used + part.headingCost;
    return part.used;
  };
  const claims = parts.map((part) => ({
    part,
    weight: part.section.weight,
    demand: part.headingCost + demandOf(part.open, room, cost),
  }));
  let left = room;
  let weights = claims.reduce((sum, { weight }) => sum + weight, 0);
  for (const { part, weight } of claims.toSorted((a, b) => a.demand / a.weight - b.demand / b.weight)) {
    left -= spend(part, Math.floor((left * weight) / weights));
    weights -= weight;
  }
  for (const { part } of claims.filter(({ part, demand }) => part.used < demand)) {
    const available = left + part.used;
    left = available - spend(part, available);
  }
  return left;
}

/** Gives each slot of the parts its form, or none, so that together they cost no more than `room`. */
export function place(parts: readonly Part[], room: number, cost: Cost): void {
  let left = room;
  for (const part of parts) left = placePinned(part, left, cost);
  left = share(parts, left, cost);

  const isCut = ({ open }: Part): boolean => open.some(({ form }) => form?.outcome !== "whole");
  const takers = parts.filter((part) => part.section.whenShort === "takes-room" && isCut(part));
  if (!takers.length) return;
  const givers = parts.filter(({ section }) => section.whenShort === "gives-room");
  const pool = [...takers, ...givers].reduce((sum, { used }) => sum + used, left);
  share(givers, share(takers, pool, cost), cost);
}
