// Puts what happened in a session in one order. A step is an entry of the transcript, counted from 1.

import type { TopicEntry } from "../../core/store/topic.ts";
import type { GuardEvent } from "../../core/store/topics.ts";
import type { Delivery } from "./deliveries.ts";
import type { History } from "./history.ts";

interface Timeline {
  steps: number;
  /** The step of each delivery, and of each guard's event. */
  deliverySteps: number[];
  eventSteps: number[];
}

/** With no transcript, each thing that the hooks did is a step. */
function byTime(deliveries: readonly Delivery[], events: readonly TopicEntry<GuardEvent>[]): Timeline {
  const times = [...new Set([...deliveries, ...events].map(({ atMs }) => atMs))].sort((a, b) => a - b);
  const steps = new Map(times.map((atMs, index) => [atMs, index + 1]));
  const stepOf = ({ atMs }: { atMs: number }): number => steps.get(atMs) ?? 0;
  return { steps: times.length, deliverySteps: deliveries.map(stepOf), eventSteps: events.map(stepOf) };
}

export function timelineOf(
  history: History | undefined,
  deliveries: readonly Delivery[],
  events: readonly TopicEntry<GuardEvent>[],
): Timeline {
  if (!history) return byTime(deliveries, events);
  const { steps, calls, messageStarts, compactions } = history;
  const startOf = (message: number): number => (message ? (messageStarts[message - 1] ?? steps) : 0);
  const stepOfCall = (call: string | undefined): number | undefined => (call ? calls.get(call)?.step : undefined);
  let latest = 0;
  return {
    steps,
    deliverySteps: deliveries.map(({ arrival, call, message, compactions: count }) => {
      const earliest = Math.max(latest, startOf(message), compactions[count - 1]?.step ?? 0);
      latest = stepOfCall(call) ?? arrival?.step ?? earliest;
      return latest;
    }),
    // A breach that belongs to no call was found as its turn ended.
    eventSteps: events.map(({ value }) => stepOfCall(value.call) ?? startOf(value.message + 1)),
  };
}
