// Drafts are things that someone stated and nobody saved. They wait in this clone's state to be accepted or rejected.

import { parseInput } from "../../core/project/input.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { checkAllFiles, readFresh } from "../../core/project/read.ts";
import { type Action, commandOf, placeholder } from "../../core/records/action.ts";
import { findByPrefix } from "../../core/records/by-prefix.ts";
import { derivedId } from "../../core/records/hash.ts";
import { MemoryError, usageError } from "../../core/records/memory-error.ts";
import { STATEMENT_KINDS } from "../../core/records/record.ts";
import { formatDate } from "../../core/records/times.ts";
import type { Written } from "../../core/records/written.ts";
import type { CachedRecord } from "../../core/store/cache/queries.ts";
import { textIfPlain } from "../../core/store/files/read-file.ts";
import { writeFailure } from "../../core/store/files/write-file.ts";
import { placeOf } from "../../core/store/places.ts";
import type { State } from "../../core/store/state.ts";
import type { TopicEntry } from "../../core/store/topic.ts";
import { drafts, type SettledDraft, type StoredDraft, settledDrafts } from "../../core/store/topics.ts";
import { hashed, repeats } from "../../core/text/compare.ts";
import { deadLessons, readLessons } from "../branches/lessons.ts";
import { endInstruction } from "../sessions/instructions.ts";
import type { AcceptOptions, Draft } from "./api.ts";
import type { Claim, DraftKind } from "./claim.ts";
import { claimWords } from "./claim.ts";
import { draftLessons } from "./dead-branches.ts";
import { ACCEPT_INPUT, REJECT_INPUT } from "./input.ts";
import { noteSettled, savedTest } from "./known.ts";

const BRANCHES_MS = 10_000;

/** A draft has the scope that its source has now. If the source is gone, the draft is private. */
export function draftOf({ isAccepted, savedAs, ...draft }: StoredDraft, source: CachedRecord | undefined): Draft {
  const isPublic =
    ["commit", "branch"].includes(draft.sourceKind) || (draft.sourceKind === "log" && source?.scope === "shared");
  return { ...draft, private: !isPublic };
}

export function sourceOf(project: Project, { source }: StoredDraft): Promise<CachedRecord | undefined> {
  return readFresh(project, ({ select }) => select({ ids: [source], withoutBody: true })[0]);
}

/** Returns a function that adds a draft unless one already says the same. With `improves`, a draft of the same quote is replaced. */
export function draftAdder(
  project: Project,
  state: State,
  improves: boolean,
): (claim: Claim & { kind: DraftKind }) => string | undefined {
  const waiting = drafts
    .list(state)
    .map(({ key, value }) => ({ id: key, quote: value.quote, keyWords: claimWords(value) }));
  return ({ kind, title, why, quote, remark }) => {
    const keyWords = claimWords({ title, quote });
    const duplicate = waiting.find((each) =>
      each.keyWords.some((known) => keyWords.some((words) => repeats(words, known))),
    );
    if (duplicate && !(improves && duplicate.quote === quote)) return undefined;
    const { source, sourceKind, by: saidBy, atMs } = remark;
    const id = duplicate?.id ?? derivedId(`${source}\n${title}`);
    const about = { saidBy, source, sourceKind, date: atMs ? formatDate(atMs, project.zone) : null };
    drafts.set(state, id, { id, kind, title, ...(why && { why }), quote, ...about }, project.nowMs());
    waiting.push({ id, quote, keyWords });
    return duplicate ? undefined : id;
  };
}

/** Lists the drafts newest first, without those whose source is gone or that have been saved since. */
export function waitingDrafts(reader: Reader, state: State): Draft[] {
  const all = drafts.list(state).flatMap(({ value }) => (value.isAccepted ? [] : [value]));
  if (!all.length) return [];
  const isSaved = savedTest(reader);
  const sources = new Map(
    reader.select({ ids: all.map(({ source }) => source), withoutBody: true }).map((source) => [source.id, source]),
  );
  const instantOf = ({ source, date }: Draft): number =>
    sources.get(source)?.instantMs ?? (Date.parse(date ?? "") || 0);
  const hasSource = ({ source, sourceKind }: Draft): boolean =>
    sources.has(source) || (sourceKind !== "chat" && sourceKind !== "log");
  // Several lessons can rest on one quote, so saving one of those that an agent proposed leaves the others.
  const isUnsaved = ({ title, quote, keys }: Draft): boolean => !isSaved({ title, quote: keys ? title : quote });
  return all
    .map((draft) => draftOf(draft, sources.get(draft.source)))
    .filter((draft) => hasSource(draft) && isUnsaved(draft))
    .sort((a, b) => instantOf(b) - instantOf(a));
}

/** The ids of the records that were saved from drafts of some chats or logs. */
export function savedFrom(state: State, sources: readonly string[]): string[] {
  return drafts.list(state).flatMap(({ value }) => (sources.includes(value.source) && value.savedAs) || []);
}

/** Deletes the matching drafts, and returns how many of them were still waiting. */
export function dropDrafts(state: State, isMeant: (draft: StoredDraft) => boolean): number {
  const meant = drafts.list(state).filter(({ value }) => isMeant(value));
  for (const { key } of meant) drafts.delete(state, key);
  for (const { key, value } of settledDrafts.list(state)) if (isMeant(value.draft)) settledDrafts.delete(state, key);
  return meant.filter(({ value }) => !value.isAccepted).length;
}

export async function listDrafts(project: Project): Promise<Draft[]> {
  await checkAllFiles(project);
  const branches = await readLessons(project, Date.now() + BRANCHES_MS);
  const dead = branches ? deadLessons(project, branches) : [];
  if (branches && dead.length) await draftLessons(project, branches, dead);
  return project.read({ depth: "none" }, (reader) => project.withState((state) => waitingDrafts(reader, state)));
}

function findDraft(state: State, ref: string): TopicEntry<StoredDraft> {
  return findByPrefix(drafts.list(state), ref.toLowerCase(), {
    noun: "draft",
    idsOf: ({ key }) => [key],
    adviceFor: (matches) => ({
      hint: `${matches.length ? "Give more of it. " : ""}See them with \`memslip drafts\`.`,
      plain: "Look at the drafts that wait.",
      action: { operation: "drafts", input: {} },
    }),
  });
}

export function fileHashOf({ places }: Project, { path }: CachedRecord): string {
  return derivedId(textIfPlain(placeOf(places, path)) ?? "");
}

/** Notes that a draft has been accepted or rejected, so that it is not drafted again or sent as an unsaved instruction. */
function settle(project: Project, state: State, entry: TopicEntry<StoredDraft>, saved?: SettledDraft["saved"]): void {
  const { isAccepted, savedAs, ...draft } = entry.value;
  // A draft can be accepted a second time, to share it.
  const earlier = settledDrafts.get(state, draft.id);
  noteSettled(project, "draft", draft.id, claimWords(draft).map(hashed));
  const instructions = [...(earlier?.instructions ?? []), ...endInstruction(state, draft.quote)];
  settledDrafts.set(state, draft.id, { draft, instructions, saved: saved ?? earlier?.saved }, entry.atMs);
}

/** Removes the private record that an earlier acceptance made, now that a shared one says it. */
async function removePrivateCopy(project: Project, id: string): Promise<void> {
  const { writeFiles } = await import("../../core/project/write.ts");
  await writeFiles(project, {}, (_, { select }) => ({
    changes: select({ ids: [id], scope: "private" })
      // A record with links is kept, because other records' statuses depend on it.
      .filter(({ supersedes, supersededBy, amendedBy }) => !supersedes.length && !supersededBy && !amendedBy)
      .map(({ path }) => ({ remove: path })),
  }));
}

/** Saves a record, and counts a draft as accepted by it unless the draft has gone meanwhile. */
export async function saveAsDraft(project: Project, id: string, save: () => Promise<Written>): Promise<Written> {
  const countBefore = await readFresh(project, ({ count }) => count({ kinds: STATEMENT_KINDS }));
  const written = await save();
  // Saving may instead have added to a record that says the same, which undoing must not remove.
  const [created] = await project.read({ depth: "none" }, ({ count, select }) =>
    count({ kinds: STATEMENT_KINDS }) > countBefore ? select({ ids: [written.id], withoutBody: true }) : [],
  );
  project.withState((state) => {
    const [entry] = drafts.list(state, id);
    if (entry?.key !== id) return;
    drafts.update(state, id, { ...entry.value, isAccepted: true, ...(written.changed && { savedAs: written.id }) });
    settle(project, state, entry, created && { id: created.id, fileHash: fileHashOf(project, created) });
  });
  return written;
}

export async function acceptDraft(project: Project, ref: string, options?: AcceptOptions): Promise<Written> {
  const { id, supersedes, ...choices } = parseInput("drafts accept", ACCEPT_INPUT, { ...options, id: ref });
  if ((choices.private || choices.global) && choices.share)
    throw usageError("A draft cannot be both private and shared.", "Give one of them.");
  const { value: kept } = project.withState((state) => findDraft(state, id));
  const draft = draftOf(kept, await sourceOf(project, kept));
  const share: Action = { operation: "drafts.accept", input: { id: draft.id, share: true } };
  const howToRun = (action: Action): string =>
    `${project.caller.by === "agent" && !draft.keys ? "the user can run, in their own terminal" : "run"}: ${commandOf(action)}`;
  // A draft that an agent proposed is in its own words, so sharing it shares nothing of the chat.
  if (choices.share && draft.private && !draft.keys && project.caller.by === "agent")
    throw new MemoryError(
      "needs-person",
      `${draft.id} comes from a private ${draft.sourceKind}, so only a person can share it.`,
      {
        hint: `Accept it without --share to save it privately. To share it, ${howToRun(share)}`,
        plain: "Accept it as a private record, or have the user share it.",
        action: share,
      },
    );
  const staysPrivate = draft.private && !choices.share && !choices.private && !choices.global;
  const [{ decide, rule }, { remember }] = await Promise.all([
    import("../guards/save.ts"),
    import("../save/statements.ts"),
  ]);
  const reason = draft.kind !== "decision" && draft.why ? `\n\nWhy: ${draft.why}` : "";
  const input = {
    ...draft.keys,
    text: (choices.text || draft.title) + reason,
    supersedes: [...supersedes, ...(draft.keys?.supersedes ?? [])],
    private: choices.private || staysPrivate,
    global: choices.global,
  };
  const why = draft.why ?? `No reason was given. The words were: "${draft.quote}"`;
  const save = {
    decision: () => decide(project, { ...input, why }),
    rule: () => rule(project, input),
    fact: () => remember(project, input),
  };
  const written = await saveAsDraft(project, draft.id, save[draft.kind]).catch((error: unknown) => {
    if (!(staysPrivate && error instanceof MemoryError && error.code === "wrong-scope")) throw error;
    const action = { ...share, input: { ...share.input, supersedes: [placeholder("ID")] } };
    throw new MemoryError(error.code, error.message, {
      hint: `This draft comes from a private ${draft.sourceKind}. To replace a shared record with it, ${howToRun(action)}`,
      plain: `This draft comes from a private ${draft.sourceKind}. To replace a shared record with it, share it with the team.`,
      action,
    });
  });
  if (choices.share && kept.savedAs) await removePrivateCopy(project, kept.savedAs);
  if (!staysPrivate) return written;
  const cause = `It comes from a private ${draft.sourceKind}, so it is private too.`;
  const hint = {
    code: "kept-private",
    message: `${cause} To share it with the team, ${howToRun(share)}`,
    plain: `${cause} If the team should have it, share it.`,
    action: share,
  };
  return { ...written, hints: [hint, ...written.hints] };
}

export async function rejectDraft(project: Project, ref: string): Promise<Draft> {
  const { id } = parseInput("drafts reject", REJECT_INPUT, { id: ref });
  const source = await sourceOf(project, project.withState((state) => findDraft(state, id)).value);
  return project.withState((state, isKept) => {
    if (!isKept) throw writeFailure(project.places.stateDir, "it is read-only here");
    const entry = findDraft(state, id);
    const kept = entry.value;
    const draft = draftOf(kept, source);
    if (kept.isAccepted)
      throw new MemoryError("already-accepted", `${draft.id} has been accepted, and is a ${draft.kind} now.`, {
        hint: "Find it with `memslip search`, then forget or supersede it.",
        plain: "To forget or supersede it, first search for it.",
        action: { operation: "search", input: { query: draft.title } },
      });
    settle(project, state, entry);
    drafts.delete(state, draft.id);
    return draft;
  });
}
