// How much a word tells of what a text is about.

import { COMMON_TERMS, commonRank } from "./common-terms.ts";
import { memoised } from "./memoised.ts";
import { isDense, termsOf } from "./terms.ts";

/** Words that are rare in text at large, but that any request to a coding agent may have, whatever it is about. */
const CODING_WORDS = `rename refactor simplify tidy clean cleanup extract inline split merge move delete remove replace revert
  undo redo implement fix debug explain summarise summarize describe review check verify investigate rewrite reword
  function method class variable const constant argument parameter param struct enum type field property string array
  loop condition comment import export module helper util file folder directory dir repo repository code codebase line
  readme doc docs documentation changelog todo typo indentation whitespace unused test failing fail broken bug error
  issue git diff src lib ts tsx js jsx py go rs md c h`;

const termsOfList = memoised((words) => new Set(termsOf(words)));

export function isCodingWord(term: string): boolean {
  return termsOfList(CODING_WORDS).has(term);
}

/** A word at this rank, or not ranked at all, says as much as a word can. */
const RAREST_RANK = COMMON_TERMS;
const CODING_RANK = 30;
const NUMBER_RANK = 2000;

/** How much a term says of a subject, from 0 for the commonest word to 1 for a name that few texts have. */
export function tellingness(term: string): number {
  const general = commonRank(term) ?? (/^\d+$/.test(term) ? NUMBER_RANK : RAREST_RANK);
  const rank = isCodingWord(term) || /^[a-z]$/.test(term) ? Math.min(general, CODING_RANK) : general;
  const worth = Math.log(1 + rank / CODING_RANK) / Math.log(1 + RAREST_RANK / CODING_RANK);
  // Chinese and similar scripts are indexed as overlapping pairs of characters, so each pair counts for less than half.
  return isDense(term) ? worth * 0.4 : worth;
}
