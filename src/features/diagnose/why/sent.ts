// The second question: was it sent, and is it still there?

import { fewOf } from "../../../core/budget/entries.ts";
import { limitText } from "../../../core/budget/receipt.ts";
import type { Action } from "../../../core/records/action.ts";
import { clip, plural, withThousands } from "../../../core/records/lines.ts";
import type { MemoryRecord } from "../../../core/records/record.ts";
import { isBinding } from "../../../core/records/record.ts";
import { FAR_BACK_TOKENS, tokensSince } from "../../sessions/meter.ts";
import type { Delivery } from "../deliveries.ts";
import type { History, Sighting } from "../history.ts";
import { byRunning, type Fix, nothingToFix, saveAsRule, wireHost } from "./fixes.ts";
import { type Judgement, judgement, named, type Observations } from "./judgement.ts";

export function howDropped(
  { isAssembled }: Observations,
  { compactions, sightings }: History,
  { discardedBy = 1 }: Sighting,
): string {
  const { afterMessage, hasSummary } = compactions[discardedBy - 1] ?? {};
  if (isAssembled)
    return `The window was full, so the latest request dropped the oldest ${plural(afterMessage ?? 0, "message")}, and this with them.${hasSummary ? " Their summary does not mention it." : ""}`;
  const last = sightings.findLast((each) => each.source === "summary" && each.compactions >= discardedBy);
  const dropped = `The compaction after message ${afterMessage} dropped it`;
  if (last?.discardedBy)
    return `${dropped}. Its summaries mentioned it until the compaction after message ${compactions[last.discardedBy - 1]?.afterMessage}.`;
  return `${dropped}, and ${hasSummary ? "the summary does not mention it" : "no summary of it can be read"}.`;
}

/** Judges a record whose latest delivery did not arrive. */
export function lostOnTheWay(observed: Observations, id: string): Judgement | undefined {
  const last = observed.deliveries.findLast(
    (each) => !each.agent && each.items.some((item) => item.id === id && item.outcome !== "dropped"),
  );
  if (!last || last.arrived === "unknown" || last.arrived === "whole" || last.arrival?.text.includes(`[${id}]`))
    return undefined;
  const emitted = `memslip emitted ${id} in the ${last.moment} (${plural(last.usedTokens, "token")})`;
  return last.arrived === "missing"
    ? judgement(
        "cut-by-host",
        [
          `${emitted}, but the transcript has no trace of that text.`,
          "A host drops a hook's text when the hook times out or fails.",
        ],
        wireHost(observed),
      )
    : judgement("cut-by-host", [`${emitted}, but the host cut that text short, and this part did not arrive.`], {
        fix: "Lower budgets.brief in .memory/config.json, or remove whatever adds to memslip's hook output.",
      });
}

function makeRoom({ moment, byteLimit }: Delivery): Fix {
  const isRecall = ["recall", "failure", "command", "dependency", "history"].includes(moment);
  const key = isRecall
    ? "recall"
    : ({ words: "words", "look-back": "lookBack", refusal: "lookBack" }[moment] ?? "brief");
  const setting =
    moment === "prompt"
      ? "budgetTokens (for `memslip chat`, model.windowTokens)"
      : `budgets.${key} in .memory/config.json`;
  const plain = byteLimit
    ? "Hosts cut a longer text, so a larger budget would not help. Retire records that no longer hold"
    : `Raise ${setting}, or retire records that no longer hold`;
  return { fix: `${plain}: memslip list`, plain: `${plain}.` };
}

export function noRoom({ deliveries, record }: Observations, id: string): Judgement | undefined {
  const section =
    record && !(record.kind === "rule" && record.paths.length) && record.kind !== "log" ? `${record.kind}s` : "";
  const isShort = ({ items, sections, atMs }: Delivery): boolean => {
    const item = items.find((each) => each.id === id);
    if (item) return item.cause === "over-budget";
    return atMs >= (record?.changedMs ?? 0) && sections.some(({ name, leftOut }) => name === section && leftOut > 0);
  };
  const short = deliveries.findLast((each) => !each.agent && isShort(each));
  if (!short) return undefined;
  const outcome = short.items.find((each) => each.id === id)?.outcome ?? "dropped";
  const largest = short.sections.filter(({ tokens }) => tokens > 0).sort((a, b) => b.tokens - a.tokens);
  return judgement(
    "over-budget",
    [
      `${record ? `${named(record)},` : id} ${outcome === "dropped" ? "had no room" : "had room only for its start"} in the ${short.moment}'s ${limitText(short)}.`,
      largest.length > 0 &&
        `The room went to ${fewOf(
          largest.map(({ name, tokens }) => `${name} (${withThousands(tokens)} tokens)`),
          3,
        )}.`,
    ],
    makeRoom(short),
  );
}

type KnownRecord = NonNullable<Observations["record"]>;

export function hookNotRun(observed: Observations, record: KnownRecord): Judgement | undefined {
  const { hooks, history, isAssembled } = observed;
  if (hooks && hooks.lastMs >= record.changedMs) return undefined;
  const stored = `${named(record)}, is stored, but`;
  if (isAssembled)
    return judgement("not-matched", [`${stored} it is newer than the latest request.`], {
      fix: "Send another message.",
    });
  if (hooks)
    return judgement("hook-not-run", [`${stored} no hook has run in this session since it was written.`], {
      fix: "Send another prompt, or start a new session. If that changes nothing: memslip init",
      plain: "Send another prompt, or start a new session.",
    });
  return judgement(
    "hook-not-run",
    [
      `${stored} no memslip hook has run in ${history ? "this session" : "this clone"}.`,
      "A host skips hooks that it has not been told to trust, and some skip them when started in a subfolder.",
    ],
    wireHost(observed),
  );
}

/** The record was sent, but has been edited since, so the model has its older words. */
export function sentInOtherWords(observed: Observations, record: KnownRecord): Judgement | undefined {
  const sent = observed.deliveries
    .flatMap(({ agent, items }) => (agent ? [] : items))
    .findLast(({ id, outcome }) => id === record.id && outcome !== "dropped");
  if (!sent?.digest || sent.digest === record.digest) return undefined;
  const words = clip(sent.text?.slice(sent.text.indexOf("] ") + 2) ?? "", 160);
  const evidence = [`${named(record)}, has been edited since it was sent.`, words && `The model was sent: "${words}".`];
  const verdict = hookNotRun(observed, record)?.verdict;
  if (verdict) return judgement(verdict, evidence, { fix: "Send another prompt, or start a new session." });
  // Hooks send an edited rule or decision again, unless the agent made the edit itself.
  const isSentAgain = isBinding(record);
  return isSentAgain ? undefined : judgement("not-matched", evidence, { fix: "Start a new session." });
}

/** The transcript shows that hooks ran, but their receipts have expired or were lost. */
export function withoutReceipts({ history, deliveries }: Observations, record: MemoryRecord): Judgement | undefined {
  if (deliveries.length || !history?.arrivals.length) return undefined;
  return judgement(
    "unknown",
    [
      `${named(record)}, is not among what memslip's hooks delivered in this session.`,
      "Their receipts have expired or were lost, so memslip cannot tell why.",
    ],
    { fix: "Ask again about a newer session." },
  );
}

export function notMatched(observed: Observations, record: MemoryRecord): Judgement {
  const { deliveries, isAssembled } = observed;
  const items = deliveries.flatMap((delivery) => delivery.items).filter(({ id }) => id === record.id);
  const byHost = items.findLast(({ cause }) => cause === "loaded-by-host");
  if (byHost)
    return judgement(
      "unknown",
      [`memslip did not send ${named(record)}, because ${byHost.reason}.`, "No transcript shows whether the host did."],
      { fix: "Ask the agent to quote it." },
    );
  if (record.kind === "rule" && !record.paths.length) {
    const wasIndexing = deliveries.some(({ indexIncomplete }) => indexIncomplete);
    const evidence = [
      `${named(record)}, belongs in every brief, but no receipt of this session names it, and memslip cannot tell why.`,
      wasIndexing && "The index was still being built when the session started.",
    ];
    return judgement("unknown", evidence, { fix: "Start a new session." });
  }
  const near = items.findLast(({ cause }) => cause === "weak-match");
  const recalls = deliveries.filter(({ moment }) => moment === "recall").length;
  const tried = recalls ? `no prompt was (${recalls} tried)` : "there has been none";
  const reason =
    record.kind === "rule" && !isAssembled
      ? `holds for ${fewOf(record.paths, 3)}, and the session touched no such file`
      : `is sent when a prompt is about it, and ${isAssembled ? "the latest was not" : tried}`;
  const evidence = [
    `${named(record)}, ${reason}.`,
    near && `The nearest prompt was ${near.reason}.`,
    record.kind === "rule" && !isAssembled && "The fix below makes it hold for every path.",
  ];
  return judgement("not-matched", evidence, saveAsRule(observed));
}

/** Where the transcript is missing or does not show a text, its receipt is all that there is to go by. */
export function byReceipts(observed: Observations, id: string): Judgement | undefined {
  const { deliveries, hooks, history } = observed;
  const has = ({ items, agent }: Delivery): boolean =>
    !agent &&
    items.some(
      (item) =>
        item.id === id && item.outcome !== "dropped" && (item.outcome === "whole" || item.cause !== "over-budget"),
    );
  const last = deliveries.findLast((each) => each.arrived === "unknown" && has(each));
  if (!last) return undefined;
  const emitted = `memslip emitted ${id} in the ${last.moment}${history ? ", which this host's transcript does not record" : ""}`;
  return last.compactions === hooks?.compactions
    ? judgement("in-context", [`${emitted}, and has seen no compaction since.`], nothingToFix(observed))
    : judgement(
        "compacted",
        [`${emitted}, but a compaction came after that, and it was not sent again.`],
        saveAsRule(observed),
      );
}

export function inInstructionFile(observed: Observations): Judgement | undefined {
  if (!observed.inFile) return undefined;
  const { path, quote, isLoaded, isPrivate, changedMs, cutAtBytes } = observed.inFile;
  const fix = saveAsRule(observed, { text: quote, scope: isPrivate ? "private" : "shared" });
  if (observed.isAssembled)
    return judgement("not-matched", [`${path} says this, but the assembler sends only what is in memory.`], fix);
  if (!isLoaded)
    return judgement("not-matched", [`${path} says this, but the host did not load that file in this session.`], fix);
  if (cutAtBytes)
    return judgement(
      "cut-by-host",
      [`${path} says this, but the host reads only its first ${withThousands(cutAtBytes)} bytes.`],
      fix,
    );
  const { history } = observed;
  if (history?.loadedFiles.length && !history.sightings.some(({ source }) => source === "file"))
    return judgement("not-matched", [`${path} says this now, but did not when the host loaded it.`], {
      fix: "Start a new session.",
    });
  const loadedMs = history?.compactions.at(-1)?.atMs ?? history?.startedMs ?? Number.POSITIVE_INFINITY;
  const isNewer = !history?.loadedFiles.length && changedMs > loadedMs;
  const mayLack = "The file has changed since this window began, so the host may have loaded it without these words.";
  if (isNewer && changedMs <= (history?.endedMs ?? 0))
    return judgement("unknown", [`${path} says this now.`, mayLack], { fix: "Start a new session." });
  const distance = history ? tokensSince(history.meter, { compactions: -1, position: 0 }) : 0;
  const evidence = [
    `${path} says this, and the host loads that at the start of each window${history ? `, about ${withThousands(distance)} tokens back` : ""}.`,
    observed.inFile.loadedBy &&
      `That holds only for ${observed.inFile.loadedBy.join(", ")}. No session shows which host you use.`,
    history &&
      !history.loadedFiles.length &&
      "This transcript does not record instruction files, so its arrival could not be checked.",
    isNewer && mayLack,
  ];
  return distance >= FAR_BACK_TOKENS
    ? judgement("buried", evidence, fix)
    : judgement("in-context", evidence, nothingToFix(observed));
}

/** Judges an imported rule that memslip holds back from this host. */
export function heldBack({ record, loadStatus }: Observations): Judgement | undefined {
  if (!record?.source) return undefined;
  const says = `${record.source} says this`;
  if (loadStatus?.is === "excluded")
    return judgement(
      "not-matched",
      [`${says}, but the host's settings exclude that file, so memslip leaves it out too.`],
      {
        fix: "Take the file out of the host's exclusions.",
      },
    );
  if (loadStatus?.is !== "replaced") return undefined;
  const action: Action = { operation: "import", input: { paths: [record.source], allHosts: true } };
  return judgement(
    "not-matched",
    [
      `${says}, but it is written for another host, and this one has ${loadStatus.by}.`,
      `Add it to ${loadStatus.by}, or have all of that file sent to every host with the fix below.`,
    ],
    byRunning(action, "Send that file's rules to every host."),
  );
}
