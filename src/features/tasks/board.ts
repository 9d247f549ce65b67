// Tasks as a board: each piece of work once, with its steps under it.
import { hasEndedAtSource } from "../../core/records/copied-tasks.ts";
import { isFinished, type MemoryRecord } from "../../core/records/record.ts";
import { byPriority, waitingOn } from "./task-order.ts";

export interface Card extends MemoryRecord {
  steps: Card[];
  /** The unfinished tasks that it comes after. */
  waitsFor: { id: string; title: string }[];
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

/** Takes all tasks in the order they were written. For each lane it returns the first `most` cards, and the total. */
export function boardOf(
  tasks: readonly MemoryRecord[],
  most: number,
  nowMs: number,
): Record<BoardColumn, { cards: Card[]; total: number }> {
  const waits = waitingOn(tasks);
  const cards = new Map(tasks.map((task): [string, Card] => [task.id, { ...task, steps: [], waitsFor: [] }]));
  const tops: Card[] = [];
  for (const card of cards.values()) {
    if (!isFinished(card.status)) card.waitsFor = waits(card).map((id) => ({ id, title: cards.get(id)?.title ?? id }));
    (cards.get(card.parent ?? "")?.steps ?? tops).push(card);
  }
  const lanes = tops.map((card) => laneOf(card, nowMs));
  const lane = (name: BoardColumn) => {
    const all = tops.filter((_, index) => lanes[index] === name);
    const latestFirst = (a: Card, b: Card): number => (b.completed ?? "").localeCompare(a.completed ?? "");
    const sorted = name === "done" ? all.reverse().sort(latestFirst) : all.sort(byPriority);
    return { cards: sorted.slice(0, name === "done" ? Math.ceil(most / 3) : most), total: all.length };
  };
  return {
    "in-progress": lane("in-progress"),
    blocked: lane("blocked"),
    next: lane("next"),
    backlog: lane("backlog"),
    done: lane("done"),
  };
}
