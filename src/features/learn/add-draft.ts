// `drafts add`: an agent proposes a lesson, and plain code checks its quote against its source.

import { parseInput } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { readFresh } from "../../core/project/read.ts";
import { findByPrefix } from "../../core/records/by-prefix.ts";
import { derivedId } from "../../core/records/hash.ts";
import { clip } from "../../core/records/lines.ts";
import { MemoryError, usageError } from "../../core/records/memory-error.ts";
import { scrubbed } from "../../core/records/secrets/scrubbed.ts";
import { formatDate } from "../../core/records/times.ts";
import { writeFailure } from "../../core/store/files/write-file.ts";
import { drafts, type StoredDraft } from "../../core/store/topics.ts";
import { checkGuard } from "../guards/save.ts";
import { cleanCues } from "../save/cues.ts";
import { DECIDE_INPUT, REMEMBER_INPUT, RULE_INPUT } from "../save/input.ts";
import { labelFields } from "../save/labels.ts";
import { findCommit } from "../search/history/commits.ts";
import { ownWordsReader, worthKeeping } from "../sessions/own-words.ts";
import { workspaceOf } from "../sessions/transcripts.ts";
import type { Draft, DraftInput } from "./api.ts";
import { comparableQuote, MIN_QUOTE_BYTES, type Remark } from "./claim.ts";
import { draftOf } from "./drafts.ts";
import { DRAFT_INPUT } from "./input.ts";
import { noveltyTest } from "./known.ts";
import { type PastSession, pastSessions } from "./past.ts";
import { remarksOf } from "./remarks.ts";

const INPUTS = { rule: RULE_INPUT, decision: DECIDE_INPUT, fact: REMEMBER_INPUT };
const COMMANDS = { rule: "rule", decision: "decide", fact: "remember" };

/** The person's words, and the commands that failed with their output. The agent's own words prove nothing. */
async function remarksIn({ steps, standing, hostId, ...origin }: PastSession): Promise<Remark[]> {
  const failures: Remark[] = [];
  const { words, add } = ownWordsReader(({ text, atMs = origin.atMs }, command = "") => {
    failures.push({ ...origin, by: "agent", atMs, text: `${command}\n${text}` });
  });
  for (const step of await steps()) add(step);
  const said = (await standing(worthKeeping(words.said))).map(
    ({ text, atMs = origin.atMs }): Remark => ({ ...origin, by: "person", text, atMs }),
  );
  return [...said, ...failures];
}

async function remarksOfSource(project: Project, ref: string): Promise<Remark[]> {
  const sessions = await pastSessions(workspaceOf(project));
  const inStore = await readFresh(project, async (reader) => {
    if (sessions.some(({ source }) => source === ref)) return undefined;
    const [log] = reader.select({ ids: [ref], kinds: ["log"] });
    if (log) return remarksOf(log);
    const commit = await findCommit(project, reader, ref);
    const origin = commit && ({ source: commit.id, sourceKind: "commit", atMs: commit.instantMs } as const);
    return origin && [{ ...origin, by: "person", text: `${commit.title}\n${commit.body}` } as const];
  });
  if (inStore) return inStore;
  const session = findByPrefix(sessions, ref, {
    noun: "session, log or commit",
    idsOf: ({ source, hostId = source }) => [source, hostId],
    adviceFor: () => ({
      hint: "Give the id in brackets before the evidence, which `memslip learn --all` lists.",
      plain: "Give the source of the evidence.",
      action: { operation: "learn", input: { all: true } },
    }),
  });
  return remarksIn(session);
}

async function remarkWith(project: Project, source: string, quote: string): Promise<Remark> {
  const wanted = comparableQuote(quote);
  const remarks = await remarksOfSource(project, source.replace(/^\[|\]$/g, ""));
  for (const remark of remarks) {
    // `learn` shows a text without its secrets, and the quote is taken from that.
    const text = comparableQuote(wanted.includes("redacted") ? await scrubbed(remark.text) : remark.text);
    if (text === wanted || (Buffer.byteLength(wanted) >= MIN_QUOTE_BYTES && text.includes(wanted))) return remark;
  }
  throw new MemoryError("not-in-source", `The quote "${clip(quote, 80)}" is not in ${source}. Nothing was drafted.`, {
    hint: `Copy ${MIN_QUOTE_BYTES} characters or more exactly, from one line of the evidence, and give that line's id.`,
  });
}

export async function addDraft(project: Project, input: DraftInput): Promise<Draft> {
  const { kind, source, quote, text, why, ...given } = parseInput("drafts add", DRAFT_INPUT, input);
  const keys = Object.fromEntries(
    Object.entries({ ...given, when: cleanCues(given.when) }).filter(([, value]) => [value ?? []].flat().length),
  );
  // A draft that could not be accepted is refused now, while the agent is there to correct it.
  const hasGuard = await checkGuard(given);
  if (kind === "fact" && hasGuard)
    throw usageError("A fact cannot have a guard.", "Give --kind rule, or leave the guard out.");
  const hint = `A draft takes the flags of \`memslip ${COMMANDS[kind]}\`.`;
  parseInput("drafts add", INPUTS[kind], { text, ...(kind === "decision" && { why }), ...keys }, hint);
  const { paths } = labelFields(project, given);
  const remark = await remarkWith(project, source, quote);
  const title = await scrubbed(text);
  const draft: StoredDraft = {
    id: derivedId(`${remark.source}\n${title}`),
    kind,
    title,
    ...(why && { why: await scrubbed(why) }),
    quote: await scrubbed(quote),
    saidBy: remark.by,
    source: remark.source,
    sourceKind: remark.sourceKind,
    date: formatDate(remark.atMs, project.zone),
    keys: { ...keys, ...(paths.length > 0 && { paths }) },
  };
  return project.read({ depth: "none" }, (reader) =>
    project.withState((state, isKept) => {
      if (!isKept) throw writeFailure(project.places.stateDir, "it is read-only here");
      if (!noveltyTest(project, reader, state, [])({ kind, title, quote: title, remark }))
        throw new MemoryError("already-settled", "A record says that already, or it was rejected or forgotten.", {
          hint: "Nothing was drafted. Go on with the next lesson.",
        });
      drafts.set(state, draft.id, draft, reader.nowMs);
      return draftOf(draft, reader.select({ ids: [draft.source], withoutBody: true })[0]);
    }),
  );
}
