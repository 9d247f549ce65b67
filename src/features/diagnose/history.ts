// Reads a whole transcript in one pass, for `why`, `sessions` and `status`. The text that it holds is bounded, however long that is.

import { MARK } from "../../core/budget/entries.ts";
import type { Step } from "../../core/hosts/steps.ts";
import { clip, copyText } from "../../core/records/lines.ts";
import type { Meter } from "../../core/store/topics.ts";
import { withoutPunctuation } from "../../core/text/compare.ts";
import { isQuestion, sentencesOf } from "../../core/text/prose.ts";
import { bestMention, type Subject } from "../../core/text/subject.ts";
import { advance, type ConversationPoint, currentPoint, newMeter, tokensIn } from "../sessions/meter.ts";
import { rewoundFrom } from "../sessions/own-words.ts";

const MAX_KEPT = 2000;
const SOURCES: Partial<Record<Step["type"], string>> = {
  result: "tool output",
  agent: "the agent's answers",
  person: "your messages",
  injected: "hooks' text",
};

export interface PastPrompt extends ConversationPoint {
  id: string | undefined;
  step: number;
  /** Its start, on one line. */
  text: string;
  /** The compaction, from 1, that discarded it. */
  discardedBy?: number;
}

/** A tool call that ran a command, or tried to. */
export interface PastCommand {
  id: string | undefined;
  message: number;
  step: number;
  /** The step that has its output. */
  resultStep?: number;
  /** `declined`: the person did not let it run. */
  ending?: "failed" | "declined";
}

export interface Arrival extends ConversationPoint {
  step: number;
  text: string;
  isCut: boolean;
}

/** A place where the subject was in front of the model. */
export interface Sighting extends ConversationPoint {
  source: "person" | "agent" | "memory" | "file" | "summary" | "tool";
  quote: string;
  /** Set if the message goes straight on with a denial, so that the quote alone may not be what was meant. */
  isQualified?: boolean;
  id?: string | undefined;
  /** The instruction file. */
  path?: string;
  /** The tokens up to this point, by their source. */
  sizes: Record<string, number>;
  discardedBy?: number;
}

export interface History {
  session: string | undefined;
  startedMs: number | undefined;
  endedMs: number | undefined;
  meter: Meter;
  /** How many steps there are. Each `step` in a history is the number of one, from 1. */
  steps: number;
  /** The first step of each message. */
  messageStarts: number[];
  /** The step of each tool call, by the host's id for it. */
  calls: Map<string, { step: number; command: PastCommand | undefined }>;
  commands: PastCommand[];
  /** Messages with text of their own. */
  counts: { person: number; agent: number };
  prompts: PastPrompt[];
  arrivals: Arrival[];
  compactions: {
    afterMessage: number;
    step: number;
    tokens: number | undefined;
    atMs: number | undefined;
    hasSummary: boolean;
  }[];
  /** The size of each request. */
  usage: { message: number; step: number; tokens: number }[];
  loadedFiles: string[];
  sightings: Sighting[];
  /** The sightings that a rewind took back. */
  rewound: Sighting[];
  /** The commands and answers that break the watched guard. */
  breaches: { message: number; breach: string }[];
  sizes: Record<string, number>;
}

/** The subject to look for in a transcript. */
export interface Watch {
  subject: Subject;
  /** The ids of the record that says it. In memslip's own texts, no other record's entry counts. */
  ids: readonly string[];
  /** Set if the subject is that record's title, word for word. */
  isTitle?: boolean;
  /** Set if a record was asked for by its id, so that its title alone is not enough. */
  needsBody?: boolean;
  /** For a guard: says how a step breaks it, if it does. */
  breachIn?: ((step: Step) => string | undefined) | undefined;
}

/** A question about a subject does not say it, unless it is a polite request or the very words that are looked for. */
function canSay(sentence: string, { written }: Subject): boolean {
  const isRequest =
    /\b(?:can|could|would|will) (?:you|we)\b|\bplease\b|能不能|可以|请/i.test(sentence) &&
    !/\bwhy\b|为什么/i.test(sentence);
  const bare = (text: string): string => withoutPunctuation(text).toLowerCase();
  return !isQuestion(sentence) || isRequest || bare(written).includes(bare(sentence));
}

/** The sentence or line of a text that says the subject. A question about it does not say it. */
export function mentionIn(subject: Subject, text: string): string | undefined {
  if (!subject.shareIn(text)) return undefined;
  const lines = text.split("\n").map((line) => sentencesOf(line).filter((sentence) => canSay(sentence, subject)));
  const pairs = lines.flatMap((sentences) =>
    sentences.slice(1).map((second, index) => `${sentences[index]} ${second}`),
  );
  const quote = bestMention(
    subject,
    [...lines.flat(), ...pairs].filter((part) => !part.includes("memslip why")),
  );
  return quote?.replace(/^(?:[-*+]|\d+[.)]) +/, "");
}

/** Finds in one of memslip's texts the watched record's entry, or a quote of the person's, that holds the subject. */
function entryIn(text: string, { subject, ids, isTitle, needsBody }: Watch): string | undefined {
  const entries = text.split(/\n(?![ \n])/).filter((entry) => {
    const [, id = "", personsWords] =
      /^- (?:\[([\w.:-]+)\] )?(?:"(.*)"(?: \((?:said|refusing) .*\))?$)?/m.exec(entry) ?? [];
    // An entry with another title was sent before the record was reworded.
    if (ids.includes(id)) return !isTitle || !subject.differsFrom(entry.split("\n", 1)[0]?.slice(id.length + 4) ?? "");
    return personsWords !== undefined && !subject.differsFrom(personsWords);
  });
  return entries.find((entry) => subject.shareIn(entry) && !(needsBody && /title only\)$/m.test(entry)));
}

function findSighting(
  step: Step,
  watch: Watch,
): Pick<Sighting, "source" | "quote" | "id" | "path" | "isQualified"> | undefined {
  const { subject, ids } = watch;
  if (!("text" in step)) return undefined;
  if (step.type === "injected") {
    const entry = step.text.includes(MARK) ? entryIn(step.text, watch) : undefined;
    return entry ? { source: "memory", quote: clip(entry, 400) } : undefined;
  }
  if (step.type === "result") {
    const isLookUp = ids.some((id) => step.text.includes(/^[\d.]+$/.test(id) ? `[${id}]` : id));
    const quote = isLookUp ? bestMention(subject, step.text.split(/\n(?![ \n])/)) : undefined;
    return quote ? { source: "tool", quote: clip(quote, 400) } : undefined;
  }
  const quote = mentionIn(subject, step.text);
  if (!quote) return undefined;
  if (step.type === "instructions") return { source: "file", quote: clip(quote, 400), path: step.path };
  const rest = step.text.slice(step.text.indexOf(quote) + quote.length);
  const isQualified = /^\W*(?:no\b|not\b|don['’]?t|do not|never mind|不要|别)/i.test(rest);
  return { source: step.type, quote: clip(quote, 400), isQualified, id: "id" in step ? step.id : undefined };
}

/** Keeps the first few and the latest many. */
function pushBounded<Item>(items: Item[], item: Item): void {
  if (items.push(item) > 2 * MAX_KEPT) items.splice(100, MAX_KEPT);
}

function discard(history: History, { keptIds = [], keptTexts = [] }: Extract<Step, { type: "compaction" }>): void {
  const kept = keptTexts.map((text) => clip(text, 100_000));
  const isKept = (id: string | undefined, text: string): boolean =>
    keptIds.includes(id ?? "") || kept.some((each) => each.includes(text.replace(/…$/, "")));
  const count = history.compactions.length;
  for (const prompt of history.prompts)
    if (!prompt.discardedBy && !isKept(prompt.id, prompt.text)) prompt.discardedBy = count;
  for (const each of history.sightings) {
    if (!each.discardedBy && !(each.source === "person" && isKept(each.id, each.quote))) each.discardedBy = count;
  }
}

/** Where the conversation stood just before one of the person's messages. */
interface TurnStart extends ConversationPoint {
  id: string | undefined;
}

/** Puts the window back as it was at a turn's start. Messages keep their numbers. */
function rewindTo(history: History, { message, compactions, position }: TurnStart): void {
  Object.assign(history.meter, { compactions, measured: position, estimated: 0 });
  history.compactions.length = compactions;
  history.rewound.push(...history.sightings.filter((each) => each.message > message));
  history.sightings = history.sightings.filter((each) => each.message <= message);
  history.prompts = history.prompts.filter((each) => each.message <= message);
  for (const each of [...history.prompts, ...history.sightings])
    if ((each.discardedBy ?? 0) > compactions) delete each.discardedBy;
}

function noteCall(history: History, { id, command: words }: Extract<Step, { type: "tool" }>): void {
  const { steps: step, meter } = history;
  const command = words ? { id, message: meter.messages, step } : undefined;
  if (command) history.commands.push(command);
  history.calls.set(copyText(id ?? ""), { step, command });
}

function noteResult(history: History, { id, failed, isRefused }: Extract<Step, { type: "result" }>): void {
  const command = history.calls.get(id ?? "")?.command;
  if (!command || command.resultStep) return;
  command.resultStep = history.steps;
  if (isRefused) command.ending = "declined";
  else if (failed) command.ending = "failed";
}

export function historyOf(steps: Iterable<Step>, watch?: Watch): History {
  const history: History = {
    session: undefined,
    startedMs: undefined,
    endedMs: undefined,
    meter: newMeter(),
    steps: 0,
    messageStarts: [],
    calls: new Map(),
    commands: [],
    counts: { person: 0, agent: 0 },
    prompts: [],
    arrivals: [],
    compactions: [],
    usage: [],
    loadedFiles: [],
    sightings: [],
    rewound: [],
    breaches: [],
    sizes: {},
  };
  const { meter, counts, sizes, compactions } = history;
  const turns: TurnStart[] = [];
  let agentId: string | undefined;
  for (const step of steps) {
    const number = ++history.steps;
    history.startedMs ??= step.atMs;
    history.endedMs = step.atMs ?? history.endedMs;
    if (step.type === "compaction") {
      compactions.push({
        afterMessage: meter.messages,
        step: number,
        tokens: meter.tokens,
        atMs: step.atMs,
        hasSummary: false,
      });
      discard(history, step);
    }
    if (step.type === "person" && !step.isRefusal) turns.push({ ...currentPoint(meter), id: step.id });
    if (step.type === "rewind") {
      const from = rewoundFrom(turns, step);
      const [first] = from < 0 ? [] : turns.splice(from);
      if (first) rewindTo(history, first);
    }
    if (step.type === "usage" && step.tokens !== meter.tokens)
      pushBounded(history.usage, { message: meter.messages, step: number, tokens: step.tokens });
    advance(meter, step);
    while (history.messageStarts.length < meter.messages) history.messageStarts.push(number);
    const place = currentPoint(meter);
    const source = SOURCES[step.type];
    if (source) sizes[source] = (sizes[source] ?? 0) + tokensIn(step);
    const seen = watch && findSighting(step, watch);
    if (seen) pushBounded(history.sightings, { ...place, ...seen, quote: copyText(seen.quote), sizes: { ...sizes } });
    const breach = watch?.breachIn?.(step);
    if (breach) pushBounded(history.breaches, { message: place.message, breach: copyText(breach) });

    if (step.type === "opening") history.session ??= step.session;
    else if (step.type === "person" && !step.isCommand) {
      counts.person++;
      pushBounded(history.prompts, { ...place, id: step.id, step: number, text: copyText(clip(step.text, 1000)) });
    } else if (step.type === "agent") {
      if (!step.id || step.id !== agentId) counts.agent++;
      agentId = step.id;
    } else if (step.type === "injected" && step.text.includes(MARK))
      pushBounded(history.arrivals, {
        ...place,
        step: number,
        text: copyText(step.text.slice(0, 12_000)),
        isCut: step.isCut,
      });
    else if (step.type === "instructions" && !history.loadedFiles.includes(step.path))
      pushBounded(history.loadedFiles, step.path);
    else if (step.type === "tool") noteCall(history, step);
    else if (step.type === "result") noteResult(history, step);
    else if (step.type === "summary") Object.assign(compactions.at(-1) ?? {}, { hasSummary: Boolean(step.text) });
  }
  return history;
}
