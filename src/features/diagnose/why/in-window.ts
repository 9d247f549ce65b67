// The third question: it is in the window, but is it near enough to carry weight?
import { commandOf, placeholder } from "../../../core/records/action.ts";
import { withThousands } from "../../../core/records/lines.ts";
import { FAR_BACK_TOKENS, tokensSince } from "../../sessions/meter.ts";
import type { History, Sighting } from "../history.ts";
import { type Fix, nothingToFix, saveAsRule } from "./fixes.ts";
import { type Judgement, judgement, type Observations, whereSeen } from "./judgement.ts";

function startFresh(): Fix {
  const action = { operation: "handoff", input: { now: placeholder("TEXT"), next: placeholder("TEXT") } } as const;
  return {
    fix: `${commandOf(action)}, then start a fresh session`,
    action,
    plain: "Write a hand-off, then start a fresh session.",
  };
}

export function inWindow(observed: Observations, history: History, latest: Sighting): Judgement {
  const distance = tokensSince(history.meter, latest);
  const isFar = distance >= FAR_BACK_TOKENS;
  const [source = "", size = 0] =
    Object.entries(history.sizes)
      .map(([name, tokens]) => [name, tokens - (latest.sizes[name] ?? 0)] as const)
      .sort(([, a], [, b]) => b - a)[0] ?? [];
  const first = history.sightings.find((each) => each.source === "person");
  const dropper = observed.isAssembled
    ? "the full window"
    : `the compaction after message ${history.compactions[(first?.discardedBy ?? 0) - 1]?.afterMessage}`;
  const evidence = [
    `${whereSeen(observed, latest)}. It is ${isFar ? "still " : ""}in the window, ${isFar ? "but " : ""}about ${withThousands(distance)} token${distance === 1 ? "" : "s"} back.`,
    isFar &&
      size > distance / 10 &&
      !(observed.isAssembled && source.startsWith("hooks")) &&
      `The largest part of what came after it is ${source}: about ${withThousands(size)} tokens.`,
    first?.discardedBy !== undefined &&
      `Before that, ${whereSeen(observed, first)}, and ${dropper} dropped that message.`,
  ];
  const isRule = observed.record?.kind === "rule" && !observed.record.paths.length;
  const isSaved = isFar ? isRule : observed.record || latest.source === "file";
  const fix = isFar ? startFresh() : nothingToFix(observed);
  return judgement(isFar ? "buried" : "in-context", evidence, isSaved ? fix : saveAsRule(observed));
}
