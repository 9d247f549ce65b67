// What memory already says about a claim.

import { allForgotten, bringsBack, forgottenRecords, noteForgotten } from "../../core/project/forgotten/notes.ts";
import { PURGED } from "../../core/project/forgotten/phrases.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { type Kind, STATEMENT_KINDS } from "../../core/records/record.ts";
import type { CachedRecord, Filter } from "../../core/store/cache/queries.ts";
import { allPools } from "../../core/store/cache/word-queries.ts";
import type { State } from "../../core/store/state.ts";
import { oldSettledClaims } from "../../core/store/topics.ts";
import { hashed, type KeyWords, keyWordsOf, repeats } from "../../core/text/compare.ts";
import { sentencesOf } from "../../core/text/prose.ts";
import { isAbout } from "../../core/text/subject.ts";
import { rankingForTerms, retrieve } from "../search/retrieve.ts";
import type { Claim } from "./claim.ts";
import { claimWords } from "./claim.ts";

const MAX_RIVALS = 20;
/** Where a person's statement counts as saved. A log or a hand-off that mentions a rule does not make it one. */
const SAVED_KINDS: readonly Kind[] = [...STATEMENT_KINDS, "context", "knowledge"];

/** The records that share most with a statement, retired ones too, each with the text that matched. */
export function rivalsOf(
  reader: Reader,
  { terms }: KeyWords,
  filter: Filter,
): { record: CachedRecord; text: string }[] {
  const ranking = rankingForTerms(reader, terms.slice(0, 24), filter.kinds ? undefined : allPools(reader.cache));
  return retrieve(reader, ranking, { count: MAX_RIVALS, filter }).flatMap(({ key, part }) =>
    reader
      .select({ keys: [key], withoutBody: Boolean(part) })
      .map((record) => ({ record, text: part?.text ?? record.body })),
  );
}

function statementsOf({ kind, title }: CachedRecord, text: string): KeyWords[] {
  const whole = STATEMENT_KINDS.includes(kind) ? [`${title}\n${text}`] : [];
  return [title, ...whole, ...text.split("\n").flatMap(sentencesOf)].map(keyWordsOf);
}

/** Whether a record says it, or said it until it was retired. */
export function isSaved(reader: Reader, { title, quote }: Pick<Claim, "title" | "quote">): boolean {
  const claimed = claimWords({ title, quote });
  return rivalsOf(reader, keyWordsOf(title), { kinds: SAVED_KINDS }).some(({ record, text }) =>
    statementsOf(record, text).some((known) => claimed.some((words) => repeats(words, known))),
  );
}

/** An agent recites in its own words whatever it was sent, so sharing a subject is enough. */
function isLooselyRetold(claim: KeyWords, known: KeyWords): boolean {
  return isAbout(known, claim) || (known.terms.length > 1 && isAbout(claim, known));
}

/** Whether an agent could have had it from memslip: from any record, the summary, or an earlier chat. */
function isRecited(reader: Reader, claim: Claim, source: CachedRecord, summary: readonly string[]): boolean {
  const claimed = claimWords(claim);
  const couldBeSent = ({ id, kind, instantMs }: CachedRecord): boolean =>
    id !== source.id && (SAVED_KINDS.includes(kind) || instantMs < source.instantMs);
  const known = [{ kinds: SAVED_KINDS }, { beforeMs: source.instantMs }]
    .flatMap((filter) => rivalsOf(reader, keyWordsOf(claim.quote), filter))
    .flatMap(({ record, text }) => (couldBeSent(record) ? statementsOf(record, text) : []));
  return [...known, ...summary.map(keyWordsOf)].some((each) => claimed.some((words) => isLooselyRetold(words, each)));
}

type Use = "draft" | "summary";

/** For a draft that was rejected or accepted, or a summary line that was deleted or reworded. `statements` are hashed. */
export function noteSettled(project: Project, use: Use, id: string, statements: KeyWords[]): void {
  noteForgotten(project, "private", { id, kind: use, atMs: project.nowMs(), statements });
}

function settledStatements(project: Project, state: State, use: Use): KeyWords[] {
  const notes = allForgotten(project).filter(({ kind }) => kind === use);
  return [
    ...oldSettledClaims.list(state, `${use}/`).flatMap(({ value }) => value),
    ...notes.flatMap(({ statements = [] }) => statements),
  ];
}

/** A test of whether a claim is worth anyone's attention. `summary` is the summary's lines. */
export function newsTest(
  project: Project,
  reader: Reader,
  state: State,
  summary: readonly string[],
): (claim: Claim, source: CachedRecord) => boolean {
  const drafts = settledStatements(project, state, "draft");
  const lines = settledStatements(project, state, "summary");
  const forgotten = forgottenRecords(project, state);
  return (claim, source) => {
    const statements = claimWords(claim);
    const isLine = claim.kind === "summary";
    // A log reports work, which is bound to share words with its task and its decisions.
    const mayRecite = claim.statement.by === "agent" && !(isLine && source.kind === "log");
    return !(
      (statements[0]?.terms.length ?? 0) < 1 ||
      [...drafts, ...(isLine ? lines : [])].some((known) =>
        statements.some((words) => repeats(hashed(words), known)),
      ) ||
      summary.some((line) => statements.some((words) => repeats(words, keyWordsOf(line)))) ||
      claim.quote.includes(PURGED) ||
      bringsBack(forgotten, claim.title, source.instantMs) ||
      isSaved(reader, claim) ||
      (mayRecite && isRecited(reader, claim, source, summary))
    );
  };
}
