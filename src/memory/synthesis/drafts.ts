// Drafts: what someone stated and nobody saved. They wait in this clone's state for a person's word.

import { MemoryError, usageError } from "../../memory-error.ts";
import { derivedId } from "../../records/hash.ts";
import { clip } from "../../records/lines.ts";
import type { CachedRecord } from "../../store/cache/queries.ts";
import { writeFailure } from "../../store/files/write-file.ts";
import { type Entry, type State, topic } from "../../store/state.ts";
import type { Claim, DraftKind } from "../../synthesis/claim.ts";
import { claimGists, masked, repeats } from "../../synthesis/gist.ts";
import type { Written } from "../api.ts";
import { flag, optionalText, parseInput, text, texts } from "../project/input.ts";
import type { Project, Reader } from "../project/project.ts";
import { readSwept } from "../project/read.ts";
import { endInstruction } from "../sessions/instructions.ts";
import type { AcceptOptions, Draft } from "./api.ts";
import { isSaved, noteSettled } from "./known.ts";

/** An accepted one stays until it expires, so that the command can be run again with `--supersedes`. */
const drafts = topic<Draft & { isAccepted?: true }>("drafts");

/** Returns a function that adds a draft, unless one says the same. With `improves`, it then takes that one's place. */
export function drafter(
  state: State,
  nowMs: number,
  improves: boolean,
): (claim: Claim & { kind: DraftKind }, source: CachedRecord) => string | undefined {
  const waiting = drafts
    .list(state)
    .map(({ key, value }) => ({ id: key, quote: value.quote, gists: claimGists(value) }));
  return ({ kind, title, why, quote, statement }, source) => {
    const gists = claimGists({ title, quote });
    const twin = waiting.find((each) => each.gists.some((known) => gists.some((gist) => repeats(gist, known))));
    if (twin && !(improves && twin.quote === quote)) return undefined;
    const id = twin?.id ?? derivedId(`${source.id}\n${title}`);
    const about = {
      source: source.id,
      sourceKind: source.kind === "log" ? "log" : "chat",
      date: source.created?.slice(0, 10) ?? null,
    } as const;
    drafts.set(state, id, { id, kind, title, ...(why && { why }), quote, saidBy: statement.by, ...about }, nowMs);
    waiting.push({ id, quote, gists });
    return twin ? undefined : id;
  };
}

/** Newest first. One whose source is gone, or that has been saved since, no longer waits. */
export function waitingDrafts(reader: Reader, state: State): Draft[] {
  const all = drafts.list(state).flatMap(({ value: { isAccepted, ...draft } }) => (isAccepted ? [] : [draft]));
  const sources = new Map(
    reader
      .select({ ids: all.map(({ source }) => source), withoutBody: true })
      .map(({ id, instantMs }) => [id, instantMs]),
  );
  return all
    .filter((draft) => sources.has(draft.source) && !isSaved(reader, draft))
    .sort((a, b) => (sources.get(b.source) ?? 0) - (sources.get(a.source) ?? 0));
}

export function listDrafts(project: Project): Promise<Draft[]> {
  return readSwept(project, (reader) => project.withState((state) => waitingDrafts(reader, state)));
}

function findDraft(state: State, ref: string): Entry<Draft & { isAccepted?: true }> {
  const [first, ...others] = drafts.list(state, ref.toLowerCase());
  const hint = "See them with `memslip drafts`.";
  if (!first) throw new MemoryError("not-found", `No draft has the id "${clip(ref, 40)}".`, { hint });
  if (others.length)
    throw new MemoryError("ambiguous", `"${ref}" starts the ids of ${others.length + 1} drafts.`, {
      hint: `Give more of it. ${hint}`,
    });
  return first;
}

/** The brief carries a person's unsaved instructions and asks the agent to save them. This one has had its answer. */
function settle(project: Project, state: State, draft: Draft): void {
  noteSettled(state, "draft", draft.id, claimGists(draft).map(masked), project.nowMs());
  endInstruction(state, draft.quote);
}

export async function acceptDraft(project: Project, ref: string, options?: AcceptOptions): Promise<Written> {
  const shape = { id: text, text: optionalText, private: flag, supersedes: texts };
  const { id, supersedes, ...wishes } = parseInput("drafts accept", shape, { ...options, id: ref });
  const { value: draft } = project.withState((state) => findDraft(state, id));
  if (wishes.private && draft.kind !== "fact")
    throw usageError(
      `${draft.id} is a ${draft.kind}, and only a fact can be private.`,
      "Accept it without --private, or reject it.",
    );
  const { decide, remember, rule } = await import("../save/standing.ts");
  const asPerson: Project = { ...project, caller: { ...project.caller, by: "person" } };
  const input = { text: wishes.text || draft.title, supersedes };
  const written = await (draft.kind === "decision"
    ? decide(asPerson, { ...input, why: draft.why ?? `No reason was given. The words were: "${draft.quote}"` })
    : draft.kind === "rule"
      ? rule(asPerson, input)
      : remember(asPerson, { ...input, private: wishes.private }));
  project.withState((state) => {
    drafts.update(state, draft.id, { ...draft, isAccepted: true });
    settle(project, state, draft);
  });
  return written;
}

export async function rejectDraft(project: Project, ref: string): Promise<Draft> {
  const { id } = parseInput("drafts reject", { id: text }, { id: ref });
  return project.withState((state, isKept) => {
    if (!isKept) throw writeFailure(project.places.stateDir, "it is read-only here");
    const { isAccepted, ...draft } = findDraft(state, id).value;
    if (isAccepted)
      throw new MemoryError("already-accepted", `${draft.id} has been accepted, and is a ${draft.kind} now.`, {
        hint: "Find it with `memslip search`, then forget or supersede it.",
      });
    settle(project, state, draft);
    drafts.delete(state, draft.id);
    return draft;
  });
}
