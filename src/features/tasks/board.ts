// Tasks as a board: each piece of work once, with its steps under it.

import { isFinished, type MemoryRecord } from "../../core/records/record.ts";
import { hasEndedAtSource } from "../../core/records/tasks/copied-tasks.ts";
import { shownId } from "../../core/records/tasks/tracker-ids.ts";
import { byPriority, waitingOn, withAncestors } from "./task-order.ts";
import type { TaskVerb } from "./tasks.ts";

type Named = Pick<MemoryRecord, "id" | "title">;

export interface Card extends MemoryRecord {
  steps: Card[];
  /** The unfinished tasks that it comes after. */
  waitsFor: Named[];
  /** The task that it is a step of. */
  above?: Named;
  /** What can be done with it now. */
  verbs: TaskVerb[];
}

export type BoardColumn = "in-progress" | "blocked" | "next" | "backlog" | "done";

const familyOf = (card: Card): Card[] => [card, ...card.steps.flatMap(familyOf)];

function laneOf(card: Card, nowMs: number): BoardColumn {
  const open = familyOf(card).filter(({ status }) => !isFinished(status));
  const leaves = open.filter(({ steps }) => steps.every(({ status }) => isFinished(status)));
  const isHeldUp = ({ status, waitsFor }: Card): boolean => status === "blocked" || waitsFor.length > 0;
  const isPutOff = ({ notReady, notBefore = "" }: Card): boolean => Boolean(notReady) || Date.parse(notBefore) > nowMs;
  if (isFinished(card.status) || hasEndedAtSource(card)) return "done";
  if (card.status === "blocked") return "blocked";
  if (open.some(({ status, claim }) => status === "in-progress" || claim)) return "in-progress";
  if (leaves.every(isHeldUp)) return "blocked";
  return card.priority === "backlog" || isPutOff(card) ? "backlog" : "next";
}

/** In a checklist, a tick covers the steps below it. In a tracker, each task is open until it is closed itself. */
const isTracked = (card: Card): boolean => shownId(card) !== card.id;

function verbsFor(card: Card, cards: ReadonlyMap<string, Card>): TaskVerb[] {
  const { status, claim } = card;
  if (isFinished(status)) return ["reopen"];
  const isCovered = !isTracked(card) && withAncestors(card, cards).some((each) => isFinished(each.status));
  if (isCovered) return ["reopen", "done", "drop"];
  if (status === "blocked") return ["release", "start", "done", "block", "drop"];
  return [status === "in-progress" || claim ? "release" : "start", "done", "block", "drop"];
}

/** Takes all tasks in the order they were written, and returns them by id. */
export function cardsOf(tasks: readonly MemoryRecord[]): Map<string, Card> {
  const waits = waitingOn(tasks);
  const cards = new Map(
    tasks.map((task): [string, Card] => [task.id, { ...task, steps: [], waitsFor: [], verbs: [] }]),
  );
  const named = (id: string): Named => ({ id, title: cards.get(id)?.title ?? id });
  for (const card of cards.values()) {
    card.verbs = verbsFor(card, cards);
    if (!isFinished(card.status)) card.waitsFor = waits(card).map(named);
    const parent = cards.get(card.parent ?? "");
    // Tasks whose parents form a circle stand alone.
    if (!parent || withAncestors(parent, cards).includes(card)) continue;
    card.above = named(parent.id);
    parent.steps.push(card);
  }
  return cards;
}

/** The cards of each lane. A step is listed by itself too where its task's lane would hide how it stands. */
function lanesOf(tops: readonly Card[], nowMs: number): Record<BoardColumn, Card[]> {
  const lanes: Record<BoardColumn, Card[]> = { "in-progress": [], blocked: [], next: [], backlog: [], done: [] };
  const place = (card: Card, laneAbove?: BoardColumn): void => {
    const isBlockedStep = card.status === "blocked" && laneAbove !== "blocked" && laneAbove !== "done";
    const isLeftOpen = laneAbove === "done" && isTracked(card) && !isFinished(card.status);
    const lane = !laneAbove || isBlockedStep || isLeftOpen ? laneOf(card, nowMs) : laneAbove;
    if (lane !== laneAbove) lanes[lane].push(card);
    for (const step of card.steps) place(step, isFinished(card.status) ? "done" : lane);
  };
  for (const card of tops) place(card);
  return lanes;
}

/** For each lane: its total, and its first `most` cards. Beyond those, it has any that holds a task of `keptIds`. */
export function boardOf(
  tasks: readonly MemoryRecord[],
  { most, keptIds }: { most: number; keptIds: readonly string[] },
  nowMs: number,
): Record<BoardColumn, { cards: Card[]; total: number }> {
  const cards = cardsOf(tasks);
  const kept = new Set(keptIds.flatMap((id) => cards.get(id) ?? []).flatMap((card) => withAncestors(card, cards)));
  const tops = [...cards.values()].filter(({ above }) => !above);
  const lanes = lanesOf(tops, nowMs);
  const lane = (name: BoardColumn) => {
    const all = lanes[name];
    const latestFirst = (a: Card, b: Card): number => (b.completed ?? "").localeCompare(a.completed ?? "");
    const sorted = name === "done" ? all.reverse().sort(latestFirst) : all.sort(byPriority);
    const count = name === "done" ? Math.ceil(most / 3) : most;
    return { cards: sorted.filter((card, index) => index < count || kept.has(card)), total: all.length };
  };
  return {
    "in-progress": lane("in-progress"),
    blocked: lane("blocked"),
    next: lane("next"),
    backlog: lane("backlog"),
    done: lane("done"),
  };
}
