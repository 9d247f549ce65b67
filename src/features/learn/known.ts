// Checks whether memory already holds a claim, or has settled it before.

import { allForgotten, bringsBack, forgottenRecords, noteForgotten } from "../../core/project/forgotten/notes.ts";
import { PURGED } from "../../core/project/forgotten/phrases.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { type Kind, STATEMENT_KINDS } from "../../core/records/record.ts";
import { type CachedRecord, contentsOf, type Filter } from "../../core/store/cache/queries.ts";
import type { State } from "../../core/store/state.ts";
import { oldSettledClaims } from "../../core/store/topics.ts";
import { hashed, type KeyWords, keyWordsOf, repeats, shareIn } from "../../core/text/compare.ts";
import { sentencesOf } from "../../core/text/prose.ts";
import { termsOf } from "../../core/text/terms.ts";
import { rankingForTerms, retrieve } from "../search/retrieve.ts";
import type { Claim } from "./claim.ts";
import { claimWords } from "./claim.ts";

const MAX_SIMILAR = 20;
/** A record that says a claim has its rarer words too, so in a large memory only those are looked up. */
const RARE_POSTINGS = 1000;
/** The kinds of record in which a claim counts as saved. A log or a hand-off that mentions a rule does not make it one. */
const SAVED_KINDS: readonly Kind[] = [...STATEMENT_KINDS, "context", "knowledge"];

/** Returns the records that share most words with a text, retired ones too, each with the passage that matched. */
export function findSimilar(
  reader: Reader,
  { terms }: KeyWords,
  filter: Filter,
  maxPostings?: number,
): { record: CachedRecord; text: string }[] {
  const ranking = rankingForTerms(reader, terms.slice(0, 24));
  return retrieve(reader, ranking, { count: MAX_SIMILAR, filter, maxPostings }).flatMap(({ key, part }) =>
    reader
      .select({ keys: [key], withoutBody: Boolean(part) })
      .map((record) => ({ record, text: part?.text ?? record.body })),
  );
}

function statementsIn({ kind, title }: CachedRecord, text: string): string[] {
  const whole = STATEMENT_KINDS.includes(kind) ? [`${title}\n${text}`] : [];
  return [title, ...whole, ...text.split("\n").flatMap(sentencesOf)];
}

/** Whether a record says what the claim says, or did until it was retired. */
function isSaved(reader: Reader, { title, quote }: Pick<Claim, "title" | "quote">): boolean {
  const claimed = claimWords({ title, quote });
  // Comparing statements is slow, and a text that lacks half of a claim's terms cannot repeat it.
  const mayRepeat = (text: string): boolean => {
    const known = { terms: termsOf(text), denied: [] };
    return claimed.some((words) => [words, words.wording ?? words].some((each) => shareIn(each, known) >= 0.5));
  };
  return findSimilar(reader, keyWordsOf(title), { kinds: SAVED_KINDS }, RARE_POSTINGS)
    .filter(({ record, text }) => mayRepeat(`${record.title}\n${text}`))
    .flatMap(({ record, text }) => statementsIn(record, text))
    .some((statement) => mayRepeat(statement) && claimed.some((words) => repeats(words, keyWordsOf(statement))));
}

let remembered = { contents: "", answers: new Map<string, boolean>() };

/** `isSaved`, with its answers kept until a file changes. Each is a search, and the page asks about every draft often. */
export function savedTest(reader: Reader): (claim: Pick<Claim, "title" | "quote">) => boolean {
  const contents = reader.cache.path + contentsOf(reader.cache);
  if (remembered.contents !== contents || !reader.isComplete)
    remembered = { contents: reader.isComplete ? contents : "", answers: new Map() };
  const { answers } = remembered;
  return (claim) => {
    const key = `${claim.title}\n${claim.quote}`;
    const answer = answers.get(key) ?? isSaved(reader, claim);
    answers.set(key, answer);
    return answer;
  };
}

type ClaimUse = "draft" | "summary";

/** Notes a draft that was accepted or rejected, or a summary line that was deleted or reworded. `statements` are hashed. */
export function noteSettled(project: Project, use: ClaimUse, id: string, statements: KeyWords[]): void {
  noteForgotten(project, "private", { id, kind: use, atMs: project.nowMs(), statements });
}

function settledKeyWords(project: Project, state: State, use: ClaimUse): KeyWords[] {
  const notes = allForgotten(project).filter(({ kind }) => kind === use);
  return [
    ...oldSettledClaims.list(state, `${use}/`).flatMap(({ value }) => value),
    ...notes.flatMap(({ statements = [] }) => statements),
  ];
}

/** A test of whether a claim is worth anyone's attention. `summary` is the summary's lines. */
export function noveltyTest(
  project: Project,
  reader: Reader,
  state: State,
  summary: readonly string[],
): (claim: Claim) => boolean {
  const drafts = settledKeyWords(project, state, "draft");
  const lines = settledKeyWords(project, state, "summary");
  const forgotten = forgottenRecords(project, state);
  return (claim) => {
    const keyWords = claimWords(claim);
    const isLine = claim.kind === "summary";
    if (!keyWords[0]?.terms.length) return false;
    const settled = isLine ? [...drafts, ...lines] : drafts;
    if (settled.some((known) => keyWords.some((words) => repeats(hashed(words), known)))) return false;
    if (summary.some((line) => keyWords.some((words) => repeats(words, keyWordsOf(line))))) return false;
    if (claim.quote.includes(PURGED) || bringsBack(forgotten, claim.title, claim.remark.atMs)) return false;
    return !isSaved(reader, claim);
  };
}
