import { countTokens } from "../../core/budget/tokens.ts";
import { parseDate, parseInput } from "../../core/project/input.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { asRecord, checkAllFiles, warnOfProblems } from "../../core/project/read.ts";
import { foldedId, trackerIdsIn } from "../../core/records/tasks/tracker-ids.ts";
import type { CachedRecord, Filter } from "../../core/store/cache/queries.ts";
import { allPools, anyOf, matchingIds, scanPassages } from "../../core/store/cache/word-queries.ts";
import { isDateTerm } from "../../core/text/dates.ts";
import { TEMPLATE } from "../../core/text/passages.ts";
import { hasPhrase, splitPhrases } from "../../core/text/phrases.ts";
import { parseQuery, shortened } from "../../core/text/query.ts";
import { fold, isDense, termsOf, wordsOf } from "../../core/text/terms.ts";
import type { Explanation, Hit, SearchOptions } from "./api.ts";
import { findCommits, withCommitsBelow } from "./history/commits.ts";
import { SEARCH_INPUT } from "./input.ts";
import { fuseRankings, nearPassages } from "./meaning/fused.ts";
import { meaningFor, type Similarities } from "./meaning/meaning.ts";
import {
  firstOf,
  MAX_POSTINGS,
  namedTasks,
  oncePerRecord,
  type RankedRecord,
  rankingFor,
  recordsOf,
  retrieve,
  type Scored,
  sortPassages,
} from "./retrieve.ts";
import { snippetOf, writtenTerm } from "./snippet.ts";
import { correctionsFor } from "./spelling.ts";

const MIN_CANDIDATES = 50;
const MAX_CANDIDATES = 5000;
const MAX_SCANS = 8;
const VECTORS_MS = 5000;
/** With more terms than this beside it, a quotation is taken for part of a pasted text, and need not match exactly. */
const MAX_TERMS_BESIDE_PHRASE = 6;

const rounded = (value: number): number => Math.round(value * 1000) / 1000;

function explain({ score: { matches, closeness, pairs }, fusion, similarity }: RankedRecord): Explanation {
  const terms = matches
    .toSorted((a, b) => b.points - a.points)
    .map(({ term, inTags, inCues, inTitle, inBody, points }) => ({
      word: writtenTerm(term),
      term: term.term,
      passages: term.passages,
      points: rounded(points),
      in: (["tags", "when", "title", "body"] as const).filter((_, index) => [inTags, inCues, inTitle, inBody][index]),
    }));
  const { wordRank, meaningRank } = fusion ?? {};
  const ranks = {
    ...(wordRank && { wordRank }),
    ...(meaningRank && { meaningRank, similarity: rounded(similarity ?? 0) }),
  };
  return { terms, closeness: rounded(closeness), wordOrder: rounded(pairs), ...(fusion && { fusion: ranks }) };
}

/** The part of a body from which a snippet is taken. */
function snippetSourceOf(kind: CachedRecord["kind"], body: string): string {
  // The headings of logs and hand-offs come from a template, so they make poor snippets.
  if (kind === "log" || kind === "handoff") return body.replace(TEMPLATE, "");
  // A commit's message is wrapped, so one of its lines starts and ends in mid-sentence.
  return kind === "commit" ? body.replace(/(?<=\S) *\n *(?=[^\s*-])/g, " ") : body;
}

function hitOf({ record, part, score, replaces, fusion }: RankedRecord, literals: readonly string[]): Hit {
  const body = part?.text ?? record.body;
  const snippet = snippetOf(snippetSourceOf(record.kind, body), score.matches, literals) || record.title;
  return {
    ...asRecord(record),
    score: rounded(fusion?.points ?? score.total),
    snippet: fusion && !fusion.wordRank ? `(by meaning) ${snippet}` : snippet,
    tokens: countTokens(`${record.title}\n${body}`),
    ...(part && { lines: { from: part.from, to: part.to } }),
    ...(replaces && { replaces }),
  };
}

/** A document is shown by one passage, so if some of its passages have the phrases, its other passages are dropped. */
function withPhrases(passages: Scored[], phrases: readonly string[]): Scored[] {
  if (!phrases.length) return passages;
  const holders = new Set(
    passages.filter(({ part }) => part && phrases.every((phrase) => hasPhrase(part.text, phrase))),
  );
  const documents = new Set([...holders].map(({ key }) => key));
  return passages.filter((passage) => holders.has(passage) || !documents.has(passage.key));
}

interface SearchRequest {
  query: string;
  phrases: string[];
  filter: Filter | undefined;
  tagsOnly: boolean | undefined;
  all: boolean | undefined;
  limit: number;
  near: Similarities | undefined;
}

function find(
  reader: Reader,
  { query, phrases: quoted, filter, tagsOnly, all, limit, near }: SearchRequest,
): { found: RankedRecord[]; literals: string[]; everyId: () => string[] } {
  const parsed = parseQuery(query);
  const pools = allPools(reader.cache);
  const ranking = rankingFor(reader, parsed, pools);
  const { terms, score } = ranking;
  // The index has no small words, punctuation or lone characters of a dense script, so those are looked for as written.
  const isLiteral = !tagsOnly && terms.every(({ term }) => isDense(term) && [...term].length === 1);
  const characters = isLiteral && !quoted.length ? terms.map(({ term }) => term) : [];
  const phrases = isLiteral && !quoted.length && !terms.length ? [query.trim()] : quoted;
  const literals = characters.length ? characters : phrases;
  // A lone character is indexed only as part of its pairs.
  const required = termsOf(phrases.join(" ").replaceAll("_", " ")).filter(
    (term) => !isDense(term) || [...term].length > 1,
  );
  const usable = tagsOnly ? terms.filter(({ term }) => !isDateTerm(term)) : terms;
  const scoreOf: typeof score = tagsOnly ? ({ tags }) => score({ tags, cues: "", title: "", body: "" }) : score;
  const narrow = (any: string): string => {
    const match = [any, ...required.map((term) => anyOf([term], pools))].join(" AND ");
    return tagsOnly ? `tags: (${match})` : match;
  };
  const fetch = (count: number, maxPostings: number): Scored[] => {
    if (!isLiteral)
      return retrieve(reader, { ...ranking, terms: usable, score: scoreOf }, { count, maxPostings, filter, narrow });
    const sought = characters.length ? characters : phrases.slice(0, 1);
    const rows = sought.slice(0, MAX_SCANS).flatMap((each) => scanPassages(reader.cache, each, count, filter));
    return sortPassages(rows, score);
  };
  const hasPhrases = ({ record, part, replaces }: RankedRecord): boolean => {
    const [matched = record] = replaces && phrases.length ? reader.select({ ids: [replaces] }) : [];
    const texts = tagsOnly
      ? matched.tags
      : [matched.title, part?.text ?? matched.body, ...matched.tags, ...(matched.when ?? []), ...matched.paths];
    return phrases.every((phrase) => texts.some((each) => hasPhrase(each, phrase)));
  };
  // The filter saw the record that matched, and its successor can be of another kind.
  const isOfKind = ({ record }: RankedRecord): boolean => filter?.kinds?.includes(record.kind) ?? true;
  const byMeaning = nearPassages(reader, near, score, filter).filter(
    ({ part }) => !part || phrases.every((phrase) => hasPhrase(part.text, phrase)),
  );

  // The index alone cannot tell which records have a phrase.
  const everyId = (): string[] =>
    literals.length || !usable.length
      ? firstOf(
          recordsOf(reader, oncePerRecord(withPhrases(fetch(MAX_CANDIDATES, Number.POSITIVE_INFINITY), phrases)), true),
          MAX_CANDIDATES,
          hasPhrases,
        ).map(({ id }) => id)
      : matchingIds(
          reader.cache,
          narrow(
            anyOf(
              usable.map(({ term }) => term),
              pools,
            ),
          ),
        );

  // Repeated documents, retired records and missing phrases all reduce the candidates, so fetch more until enough are left.
  let count = Math.max(MIN_CANDIDATES, limit * 2);
  let maxPostings = MAX_POSTINGS;
  while (true) {
    const passages = fetch(count, maxPostings);
    const ranked = fuseRankings(withPhrases(passages, phrases), byMeaning, terms.length);
    const found = firstOf(
      recordsOf(reader, oncePerRecord(ranked), all),
      limit,
      (hit) => isOfKind(hit) && hasPhrases(hit),
    );
    const isAll = passages.length < count && usable.reduce((sum, term) => sum + term.passages, 0) <= maxPostings;
    if (found.length === limit || isAll || count >= MAX_CANDIDATES) return { found, literals, everyId };
    count *= 10;
    maxPostings = Number.POSITIVE_INFINITY;
  }
}

interface Extent {
  /** Ranks only these records. */
  ids?: readonly string[] | undefined;
  /** Also names every record that matches, retired or not, however low it ranks. No commits are found then. */
  isWhole?: boolean;
}

export async function search(project: Project, written: string, options?: SearchOptions): Promise<Hit[]> {
  return (await searchWithin(project, written, options)).hits;
}

export async function searchWithin(
  project: Project,
  written: string,
  options: SearchOptions | undefined,
  { ids: within, isWhole = false }: Extent = {},
): Promise<{ hits: Hit[]; matchingIds: string[] }> {
  const {
    kind,
    since,
    limit = 10,
    tagsOnly,
    all,
    ...input
  } = parseInput("search", SEARCH_INPUT, { ...options, query: written });
  const afterMs = since === undefined ? undefined : parseDate(since, project.zone).instantMs - 1;
  const filter =
    kind || since || within ? { kinds: kind && [kind], afterMs, ...(within && { ids: within }) } : undefined;
  const query = shortened(input.query);
  const { phrases: quoted, rest } = splitPhrases(query);
  const phrases = termsOf(rest).length > MAX_TERMS_BESIDE_PHRASE ? [] : quoted;
  await checkAllFiles(project);
  // A person who sees the progress can wait for all the vectors, or stop and lose none.
  const isWatched = project.caller.onProgress && project.caller.by === "person";
  const hasMeaning = !tagsOnly && kind !== "chat" && kind !== "commit" && termsOf(query).length > 0;
  const meaning = hasMeaning ? await meaningFor(project, isWatched ? Number.POSITIVE_INFINITY : VECTORS_MS) : undefined;
  const [near] = (await meaning?.([input.query])) ?? [];
  return project.read({ depth: "none" }, async (reader) => {
    warnOfProblems(project, reader);
    const hasCommits = !tagsOnly && !isWhole && (!kind || kind === "commit");
    const commits = hasCommits ? await findCommits(project, reader, { query, phrases, afterMs, limit }) : [];
    // A word that only a commit has is no mistake.
    const inCommits = new Set(commits.flatMap(({ score }) => score.matches.map(({ term }) => term.word)));
    const corrections = Object.entries(correctionsFor(reader, rest)).filter(([word]) => !inCommits.has(word));
    const corrected = kind === "commit" ? {} : Object.fromEntries(corrections);
    const isCorrected = Object.keys(corrected).length > 0;
    const correct = (word: string): string => (Object.hasOwn(corrected, word) && corrected[word]) || word;
    // A run of letters is several words where scripts meet.
    const correctedQuery = isCorrected
      ? fold(query).replace(/[\p{L}\p{N}\p{M}_]+/gu, (run) => wordsOf(run).map(correct).join(""))
      : query;
    const {
      found: best,
      literals,
      everyId,
    } = find(reader, {
      query: correctedQuery,
      phrases,
      filter,
      tagsOnly,
      all,
      limit,
      near,
    });
    const ids = tagsOnly || (kind && kind !== "task") ? [] : [foldedId(query.trim()), ...trackerIdsIn(query)];
    const named = namedTasks(reader, ids, best[0]?.score.total).filter(({ instantMs }) => instantMs > (afterMs ?? -1));
    const others = best.filter(({ record }) => !named.some(({ id }) => id === record.id));
    const hits = withCommitsBelow([...named, ...others].slice(0, limit), commits, limit).map((found) => ({
      ...hitOf(found, literals),
      ...(isCorrected && { corrected }),
      ...(input.explain && { explanation: explain(found) }),
    }));
    return { hits, matchingIds: isWhole ? everyId() : [] };
  });
}
