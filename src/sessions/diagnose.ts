// Names the first step that failed between something being said and the model giving it weight.

import { fewOf } from "../context/entries.ts";
import { clip, grouped, plural, shellWord } from "../records/lines.ts";
import { isLive, type MemoryRecord } from "../records/record.ts";
import type { Delivery } from "./deliveries.ts";
import type { History, Sighting } from "./history.ts";
import { isNegative } from "./mentions.ts";
import { FAR_BACK_TOKENS, tokensSince } from "./meter.ts";
import { isQuestion } from "./prose.ts";

export type Verdict =
  | "never-stored"
  | "other-branch"
  | "retired"
  | "hook-not-run"
  | "not-matched"
  | "over-budget"
  | "cut-by-host"
  | "compacted"
  | "buried"
  | "in-context";

export interface Finding {
  verdict: Verdict;
  /** The first line says what happened; the others back it up. */
  evidence: string[];
  fix: string;
}

/** Everything that is known about one subject in one session. */
export interface Facts {
  text: string;
  host: string | undefined;
  isInitialised: boolean;
  /** A conversation on the assembler has no host, hooks or compactions: only its latest request. */
  isAssembled: boolean;
  /** The record that says it best, and when that was written. */
  record: (MemoryRecord & { instantMs: number }) | undefined;
  /** The person's own words, where memslip noted them. */
  instruction: { id: string; text: string; date: string; isLapsed: boolean } | undefined;
  forgotten: { id: string; kind: string; date: string } | undefined;
  onOtherBranch: { ref: string; path: string } | undefined;
  /** The title of the record that superseded it. */
  successor: string | undefined;
  /** A message that says part of it, where nothing says it all. */
  nearest: { message: number; text: string } | undefined;
  inEarlierSession: string | undefined;
  inEarlierChat: { id: string; date: string | undefined } | undefined;
  /** An instruction file that says it. `cutAtBytes` is set if it stands past what the host reads. */
  inFile: { path: string; quote: string; isLoaded: boolean; cutAtBytes?: number | undefined } | undefined;
  /** Nothing if there is no transcript. */
  history: History | undefined;
  deliveries: Delivery[];
  /** What the hooks know of the session. Nothing if none ran. */
  hooks: { lastMs: number; compactions: number } | undefined;
}

const NOTHING_TO_FIX = "Memory did its part. Say it again in your next message, or enforce it with a test or a linter.";
const NO_TRANSCRIPT = "No transcript was found, so what was said and what arrived could not be checked.";

const finding = (verdict: Verdict, evidence: readonly (string | false | undefined)[], fix: string): Finding => ({
  verdict,
  evidence: evidence.filter((line): line is string => Boolean(line)),
  fix,
});

const named = ({ kind, id, title }: MemoryRecord): string => `${kind} ${id}, "${clip(title, 100)}"`;

function isComplaint(text: string): boolean {
  return (
    isQuestion(text) ||
    /^(?:it|the agent|you (?!must|should|can|may|need|have to|always|never)\w+)\b|\bagain\W*$|^[它你]又/i.test(text)
  );
}

/** A complaint, or a mention that says the opposite, has the words of what was first said and does not say it. */
function echoesOf(sightings: readonly Sighting[]): Sighting[] {
  const [first] = sightings;
  const isEcho = ({ source, quote }: Sighting): boolean =>
    (source === "person" && isComplaint(quote)) ||
    ((source === "person" || source === "summary") && isNegative(first?.quote ?? "") && !isNegative(quote));
  return sightings.slice(1).filter(isEcho);
}

function saveAsRule({ isInitialised, record }: Facts, words: string): string {
  const replaces =
    record?.kind === "fact" && isLive(record.status) && record.scope === "shared" ? ` --supersedes ${record.id}` : "";
  const isRule = /\S\s+\S|[^ -~]/.test(words) && !isComplaint(words);
  return `${isInitialised ? "" : "memslip init && "}memslip rule ${isRule ? shellWord(words.replace(/^-+|[.。]$/g, "")) : "TEXT"}${replaces}`;
}

function whereSeen({ isAssembled }: Facts, { source, message, prompt, path }: Sighting): string {
  const at = message ? `at message ${message}` : "at the start";
  return {
    person: `you said this in message ${message}${prompt === message ? "" : ` (your prompt no. ${prompt})`}`,
    agent: `the agent said this in message ${message}`,
    memory: `memslip sent it ${at}, and it arrived`,
    file: `the host loaded it from ${path} ${at}`,
    summary: `the summary of the compaction after message ${message} mentions it`,
    tool: `the agent looked it up in message ${message}`,
    ...(isAssembled && {
      person: `you said this in message ${message}`,
      agent: `the model said this in message ${message}`,
      memory: "memslip put it in the latest request",
      file: `this is in ${path}, which every request holds whole`,
      summary: "the summary of the dropped messages mentions it",
    }),
  }[source];
}

function howDropped(
  { isAssembled }: Facts,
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

function inWindow(facts: Facts, history: History, latest: Sighting): Finding {
  const distance = tokensSince(history.meter, latest);
  const isFar = distance >= FAR_BACK_TOKENS;
  const [source = "", size = 0] =
    Object.entries(history.sizes)
      .map(([name, tokens]) => [name, tokens - (latest.sizes[name] ?? 0)] as const)
      .sort(([, a], [, b]) => b - a)[0] ?? [];
  const first = history.sightings.find((each) => each.source === "person");
  const dropper = facts.isAssembled
    ? "the full window"
    : `the compaction after message ${history.compactions[(first?.discardedBy ?? 0) - 1]?.afterMessage}`;
  const evidence = [
    `${whereSeen(facts, latest)}. It is ${isFar ? "still " : ""}in the window, ${isFar ? "but " : ""}about ${grouped(distance)} tokens back.`,
    isFar &&
      size > distance / 10 &&
      !(facts.isAssembled && source.startsWith("hooks")) &&
      `The largest part of what came after it is ${source}: about ${grouped(size)} tokens.`,
    first?.discardedBy !== undefined && `Before that, ${whereSeen(facts, first)}, and ${dropper} dropped that message.`,
  ];
  const isRule = facts.record?.kind === "rule" && !facts.record.paths.length;
  const words =
    facts.record?.title ??
    facts.instruction?.text ??
    (first ?? (latest.source === "agent" ? undefined : latest))?.quote ??
    facts.text;
  const isSaved = isFar ? isRule : facts.record || latest.source === "file";
  const fix = isFar ? "memslip handoff --now TEXT --next TEXT, then start a fresh session" : NOTHING_TO_FIX;
  return finding(isFar ? "buried" : "in-context", evidence, isSaved ? fix : saveAsRule(facts, words));
}

function retired(facts: Facts): Finding | undefined {
  const { record, forgotten } = facts;
  if (!record && forgotten)
    return finding(
      "retired",
      [`${forgotten.kind} ${forgotten.id} said this, and was forgotten on ${forgotten.date}.`],
      saveAsRule(facts, facts.text),
    );
  if (!record || isLive(record.status)) return undefined;
  const [successor] = record.supersededBy ?? [];
  if (record.status === "expired")
    return finding(
      "retired",
      [`${named(record)}, expired on ${record.expires}.`],
      `memslip remember ${shellWord(record.title)}`,
    );
  if (record.kind === "task")
    return finding("retired", [`${named(record)}, is ${record.status}.`], `memslip task start ${record.id}`);
  const command = { decision: `decide ${shellWord(record.title)} --why TEXT`, rule: `rule ${shellWord(record.title)}` }[
    record.kind as string
  ];
  return finding(
    "retired",
    [
      `${named(record)}, was superseded${successor ? ` by ${record.supersededBy?.join(", ")}, "${clip(facts.successor ?? "", 100)}"` : ""}.`,
      "The fix below reverses that.",
    ],
    `memslip ${command ?? `remember ${shellWord(record.title)}`}${successor ? ` --supersedes ${successor}` : ""}`,
  );
}

/** The latest text that had it in, if that did not arrive. */
function lostOnTheWay({ deliveries, host }: Facts, id: string): Finding | undefined {
  const last = deliveries.findLast(
    (each) => !each.agent && each.items.some((item) => item.id === id && item.outcome !== "dropped"),
  );
  if (!last || last.arrived === "unknown" || last.arrived === "whole" || last.arrival?.text.includes(`[${id}]`))
    return undefined;
  const emitted = `memslip emitted ${id} in the ${last.moment} (${plural(last.usedTokens, "token")})`;
  return last.arrived === "missing"
    ? finding(
        "cut-by-host",
        [
          `${emitted}, but the transcript has no trace of that text.`,
          "A host drops a hook's text when the hook times out or fails.",
        ],
        `memslip init --host ${host}`,
      )
    : finding(
        "cut-by-host",
        [`${emitted}, but the host cut that text short, and this part did not arrive.`],
        "Lower budgets.brief in .memory/config.json, or remove whatever adds to memslip's hook output.",
      );
}

function noRoom({ deliveries, record }: Facts, id: string): Finding | undefined {
  const section =
    record && !(record.kind === "rule" && record.paths.length) && record.kind !== "log" ? `${record.kind}s` : "";
  const isShort = ({ items, sections, atMs }: Delivery): boolean => {
    const item = items.find((each) => each.id === id);
    if (item) return item.reason.startsWith("over budget");
    return atMs >= (record?.instantMs ?? 0) && sections.some(({ name, leftOut }) => name === section && leftOut > 0);
  };
  const short = deliveries.findLast((each) => !each.agent && isShort(each));
  if (!short) return undefined;
  const outcome = short.items.find((each) => each.id === id)?.outcome ?? "dropped";
  const largest = short.sections.filter(({ tokens }) => tokens > 0).sort((a, b) => b.tokens - a.tokens);
  const key = { recall: "recall", "look-back": "lookBack", refusal: "lookBack" }[short.moment] ?? "brief";
  return finding(
    "over-budget",
    [
      `${record ? `${named(record)},` : id} ${outcome === "dropped" ? "had no room" : "had room only for its start"} in the ${short.moment}'s ${grouped(short.budgetTokens)} tokens.`,
      largest.length > 0 &&
        `The room went to ${fewOf(
          largest.map(({ name, tokens }) => `${name} (${grouped(tokens)} tokens)`),
          3,
        )}.`,
    ],
    `Raise ${short.moment === "prompt" ? "budgetTokens (for `memslip chat`, model.windowTokens)" : `budgets.${key} in .memory/config.json`}, or retire records that no longer hold: memslip list`,
  );
}

function hookNotRun(
  { hooks, host, history, isAssembled }: Facts,
  record: NonNullable<Facts["record"]>,
): Finding | undefined {
  if (hooks && hooks.lastMs >= record.instantMs) return undefined;
  const stored = `${named(record)}, is stored, but`;
  if (isAssembled)
    return finding("not-matched", [`${stored} it is newer than the latest request.`], "Send another message.");
  if (hooks)
    return finding(
      "hook-not-run",
      [`${stored} no hook has run in this session since it was written.`],
      "Send another prompt, or start a new session. If that changes nothing: memslip init",
    );
  return finding(
    "hook-not-run",
    [
      `${stored} no memslip hook has run in ${history ? "this session" : "this clone"}.`,
      "A host skips hooks that it has not been told to trust, and some skip them when started in a subfolder.",
    ],
    `memslip init${host ? ` --host ${host}` : ""}`,
  );
}

function notMatched(facts: Facts, record: MemoryRecord): Finding {
  const { deliveries } = facts;
  const near = deliveries
    .flatMap(({ items }) => items)
    .findLast(({ id, reason }) => id === record.id && reason.startsWith("too weak"));
  const recalls = deliveries.filter(({ moment }) => moment === "recall").length;
  const isBound = record.kind === "rule" && record.paths.length > 0 && !facts.isAssembled;
  const tried = recalls ? `no prompt was (${recalls} tried)` : "there has been none";
  const reason = isBound
    ? `holds for ${fewOf(record.paths, 3)}, and the session touched no such file`
    : `is sent when a prompt is about it, and ${facts.isAssembled ? "the latest was not" : tried}`;
  return finding(
    "not-matched",
    [`${named(record)}, ${reason}.`, near && `The nearest prompt was ${near.reason}.`],
    isBound ? `${saveAsRule(facts, record.title)} --supersedes ${record.id}` : saveAsRule(facts, facts.text),
  );
}

/** Where the transcript is missing or does not show a text, its receipt is all that there is to go by. */
function byReceipts(facts: Facts, id: string): Finding | undefined {
  const { deliveries, hooks, history } = facts;
  const has = ({ items, agent }: Delivery): boolean =>
    !agent &&
    items.some(
      (item) =>
        item.id === id &&
        item.outcome !== "dropped" &&
        (item.outcome === "whole" || !item.reason.startsWith("over budget")),
    );
  const last = deliveries.findLast((each) => each.arrived === "unknown" && has(each));
  if (!last) return undefined;
  const emitted = `memslip emitted ${id} in the ${last.moment}${history ? ", which this host's transcript does not record" : ""}`;
  return last.compactions === hooks?.compactions
    ? finding("in-context", [`${emitted}, and has seen no compaction since.`], NOTHING_TO_FIX)
    : finding(
        "compacted",
        [`${emitted}, but a compaction came after that, and it was not sent again.`],
        saveAsRule(facts, facts.text),
      );
}

function inInstructionFile(facts: Facts): Finding | undefined {
  if (!facts.inFile) return undefined;
  const { path, quote, isLoaded, cutAtBytes } = facts.inFile;
  const fix = saveAsRule(facts, quote);
  if (facts.isAssembled)
    return finding("not-matched", [`${path} says this, but the assembler sends only what is in memory.`], fix);
  if (!isLoaded)
    return finding("not-matched", [`${path} says this, but the host did not load that file in this session.`], fix);
  if (cutAtBytes)
    return finding(
      "cut-by-host",
      [`${path} says this, but the host reads only its first ${grouped(cutAtBytes)} bytes.`],
      fix,
    );
  const { history } = facts;
  if (history?.loadedFiles.length && !history.sightings.some(({ source }) => source === "file"))
    return finding(
      "not-matched",
      [`${path} says this now, but did not when the host loaded it.`],
      "Start a new session.",
    );
  const distance = history ? tokensSince(history.meter, { compactions: -1, position: 0 }) : 0;
  const evidence = [
    `${path} says this, and the host loads that at the start of each window${history ? `, about ${grouped(distance)} tokens back` : ""}.`,
    history &&
      !history.loadedFiles.length &&
      "This transcript does not record instruction files, so its arrival could not be checked.",
  ];
  return distance >= FAR_BACK_TOKENS
    ? finding("buried", evidence, fix)
    : finding("in-context", evidence, NOTHING_TO_FIX);
}

function notStored(facts: Facts): Finding {
  const { onOtherBranch, instruction, inEarlierChat, inEarlierSession, nearest, history, text } = facts;
  if (onOtherBranch) {
    const { ref, path } = onOtherBranch;
    return finding(
      "other-branch",
      [`${path} says this on ${ref}, which has not been merged here.`],
      `git checkout ${shellWord(ref)} -- ${shellWord(path)}`,
    );
  }
  const said = instruction
    ? `you said this on ${instruction.date}, and nobody saved it${instruction.isLapsed ? ". Unsaved words are shown to three later sessions only" : ""}.`
    : inEarlierChat &&
      `it came up in chat ${inEarlierChat.id}${inEarlierChat.date ? ` on ${inEarlierChat.date}` : ""}, and nobody saved it.`;
  const nowhere = `no record or instruction file says this${history ? `, nor does any of this session's ${plural(history.meter.messages, "message")}` : ""}.`;
  return finding(
    "never-stored",
    [
      said ?? nowhere,
      inEarlierSession &&
        `You did say it in the earlier session ${inEarlierSession}, and a new session starts with nothing.`,
      nearest
        ? `The nearest is message ${nearest.message}: "${clip(nearest.text, 120)}". If that is it, ask in those words.`
        : !said && !inEarlierSession && "Only words are compared, so try those that were used at the time.",
    ],
    saveAsRule(facts, instruction?.text ?? text),
  );
}

function decide(facts: Facts): Finding {
  const { record, instruction, history } = facts;
  const id = record?.id ?? instruction?.id ?? "";
  const all = history?.sightings ?? [];
  // That the agent repeated something says little about whether it was given it.
  const echoes = echoesOf(all.filter(({ source }) => source !== "agent"));
  const given = all.filter((each) => each.source !== "agent" && !echoes.includes(each));
  const sightings = given.length || record || facts.inFile ? given : all;
  const current = sightings.findLast(({ discardedBy }) => !discardedBy);
  const isFileFirst = facts.inFile?.isLoaded && !facts.inFile.cutAtBytes && !facts.isAssembled;
  const ended = retired(facts);
  if (ended && !isFileFirst && (record || current?.source !== "person")) return ended;
  if (history && current) return inWindow(facts, history, current);
  const sure = (isFileFirst ? inInstructionFile(facts) : undefined) ?? lostOnTheWay(facts, id) ?? byReceipts(facts, id);
  if (sure) return sure;

  const unhooked = record && hookNotRun(facts, record);
  const short = noRoom(facts, id);
  const dropped = sightings.findLast(({ source }) => source !== "summary") ?? sightings[0];
  if (history && dropped && !(record && short && dropped.source === "person") && !unhooked) {
    const words =
      record?.title ?? instruction?.text ?? sightings.find(({ source }) => source === "person")?.quote ?? facts.text;
    return finding(
      "compacted",
      [`${whereSeen(facts, dropped)}. ${howDropped(facts, history, dropped)}`, ...(short?.evidence ?? [])],
      short?.fix ?? saveAsRule(facts, words),
    );
  }
  return unhooked ?? short ?? (record ? notMatched(facts, record) : (inInstructionFile(facts) ?? notStored(facts)));
}

export function diagnose(facts: Facts): Finding {
  const found = decide(facts);
  const isUnchecked = !facts.history && found.verdict !== "retired" && found.verdict !== "other-branch";
  const said = facts.history?.sightings.filter(({ source }) => source !== "agent") ?? [];
  const later = echoesOf(said).findLast(({ source, quote }) => source === "person" && !isComplaint(quote));
  const caveat =
    later &&
    `Later, in message ${later.message}, you said: "${clip(later.quote, 120)}". If that took it back, there is nothing to fix.`;
  return finding(found.verdict, [...found.evidence, caveat, isUnchecked && NO_TRANSCRIPT], found.fix);
}
