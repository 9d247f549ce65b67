// Turns what happened in a session into the chart's marks.
import { plural } from "../../../../core/records/lines.ts";
import type { SessionDetail } from "../../../../features/diagnose/api.ts";
import { BREACH_OUTCOMES, type Lane, laneOf, momentName } from "../shared/moments.ts";

export type Sent = SessionDetail["sent"][number];

export interface Mark {
  /** Its name in the page's address. */
  key: string;
  lane: Lane;
  step: number;
  label: string;
  /** The look of its dot. */
  look: "" | "cut" | "lost" | "refused" | "failed";
  /** The text that memslip sent: the mark's whole subject, or what its breach or failure drew. */
  sent?: Sent | undefined;
  discard?: SessionDetail["discards"][number];
  breach?: SessionDetail["breaches"][number];
  failure?: SessionDetail["failures"][number];
}

const atMessage = (message: number): string => (message ? `at message ${message}` : "at the start");

const isLost = ({ arrived }: Sent): boolean => arrived === "cut" || arrived === "missing";

/** In the order in which they happened. */
export function marksOf({ sent, discards, breaches, failures }: SessionDetail): Mark[] {
  const byCall = new Map(sent.map((each) => [`${each.call} ${each.receipt.moment}`, each]));
  const drawnBy = (call: string | null, moment: string): Sent | undefined =>
    call ? byCall.get(`${call} ${moment}`) : undefined;
  const events = [
    ...discards.map(
      (discard, index): Mark => ({
        key: `compaction-${index + 1}`,
        lane: "Compaction",
        step: discard.step,
        label: discard.afterMessage ? `Compaction after message ${discard.afterMessage}` : "Compaction at the start",
        look: "cut",
        discard,
      }),
    ),
    ...breaches.map((breach, index): Mark => {
      const { outcome, step, message, call } = breach;
      const isRefused = outcome === "stopped" || outcome === "asked";
      const moment = outcome === "stopped" ? "guard" : "breach";
      return {
        key: `breach-${index + 1}`,
        lane: isRefused ? "Refusal" : "Breach",
        step,
        label: `${BREACH_OUTCOMES[outcome].event} ${atMessage(message)}`,
        look: "refused",
        breach,
        sent: outcome === "stopped" || outcome === "slipped" ? drawnBy(call, moment) : undefined,
      };
    }),
    ...failures.map((failure, index): Mark => {
      const { step, message, call, isDeclined } = failure;
      const recalled = drawnBy(call, "failure");
      const what = isDeclined ? "Command that you declined" : "Failed command";
      return {
        key: `failure-${index + 1}`,
        lane: isDeclined ? "Refusal" : "Failure",
        step,
        label: `${what} ${atMessage(message)}${recalled ? ", with a recall" : ""}`,
        look: recalled ? "" : "failed",
        failure,
        sent: recalled,
      };
    }),
  ];
  const shown = new Set(events.map((mark) => mark.sent));
  const texts = sent.flatMap((each, index): Mark | [] => {
    const { moment, usedTokens } = each.receipt;
    if (shown.has(each)) return [];
    return {
      key: `sent-${index + 1}`,
      lane: laneOf(moment),
      step: each.step,
      label: `${momentName(moment)} ${atMessage(each.message)}, ${plural(usedTokens, "token")}`,
      look: laneOf(moment) === "Refusal" ? "refused" : "",
      sent: each,
    };
  });
  return [...events, ...texts]
    .map((mark): Mark => (mark.sent && isLost(mark.sent) ? { ...mark, look: "lost" } : mark))
    .sort((a, b) => a.step - b.step);
}

/** A link to a text also finds the breach or the failure that drew it. */
export function findMark(marks: readonly Mark[], { sent }: SessionDetail, key = ""): Mark | undefined {
  const text = sent[Number(/^sent-(\d+)$/.exec(key)?.[1]) - 1];
  return marks.find((mark) => mark.key === key || (text && mark.sent === text)) ?? marks[0];
}
