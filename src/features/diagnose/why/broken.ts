// Judges whether a guard was followed, from what the hooks saw and what the transcript shows.

import { plural } from "../../../core/records/lines.ts";
import type { GuardEvent } from "../../../core/store/topics.ts";
import type { Verdict } from "../api.ts";
import { type Judgement, judgement, named, type Observations } from "./judgement.ts";

const MAX_OTHERS = 3;
/** With any other verdict the agent did not have the rule, and that is the cause to mend. */
const HAD_IT: readonly Verdict[] = ["in-context", "buried", "unknown"];

type Seen = Pick<GuardEvent, "message" | "breach"> & { outcome?: GuardEvent["outcome"] };

const OUTCOMES = {
  stopped: "The guard stopped it.",
  asked: "The guard put it to you.",
  waived: "It was let through by your waiver.",
  excused: "The agent excused the line with a comment.",
  slipped: "It was found only afterwards.",
} as const;

const FIXES = {
  stopped: { fix: "Nothing more is needed: the guard held." },
  asked: { fix: "If you allowed it and will again, narrow the guard." },
  waived: { fix: "Nothing more is needed: the guard holds again when the waiver ends." },
  excused: { fix: "Review that line, and remove its comment if the exception is not wanted." },
  slipped: {
    fix: "Check that it was mended. For files, `memslip check --base HEAD` shows what is left.",
    plain: "Check that it was mended.",
  },
} as const;

const UNGUARDED_FIX =
  "No hook stopped it. If the guard is older than this, see whether `memslip status` says that hooks run.";

function story({ message, breach, outcome }: Seen): string {
  const what = breach ? `: ${breach.replace(/\.$/, "")}` : "";
  return `in message ${message}${what}.${outcome ? ` ${OUTCOMES[outcome]}` : ""}`;
}

/** Puts a breach of the record's guard in place of a verdict that the record was there, or beside any other. */
export function withBreaches({ record, guardEvents, history }: Observations, found: Judgement): Judgement {
  const all: Seen[] = guardEvents.length ? guardEvents : (history?.breaches ?? []);
  // One that got through matters more than one that was stopped.
  const main = all.findLast(({ outcome }) => outcome !== "stopped") ?? all.at(-1);
  if (!record || !main) return found;
  if (!main.outcome && !HAD_IT.includes(found.verdict))
    return { ...found, evidence: [...found.evidence, `The agent broke it ${story(main)}`] };

  const others = all.filter((each) => each !== main);
  const evidence = [
    `the agent ${main.outcome === "stopped" ? "tried to break" : "broke"} ${named(record)}, ${story(main)}`,
    ...others.slice(-MAX_OTHERS).map((each) => `Also ${story(each)}`),
    others.length > MAX_OTHERS && `And ${plural(others.length - MAX_OTHERS, "earlier time")}.`,
  ];
  return judgement("broken", evidence, main.outcome ? FIXES[main.outcome] : { fix: UNGUARDED_FIX });
}
