// What a text is about, whichever side it takes. None of this needs an index, so it works on transcripts too.
import { commonRank } from "./common-terms.ts";
import {
  areReversed,
  contradicts,
  FRAMING_WORDS,
  type KeyWords,
  keyWordsOf,
  LIGHT_VERBS,
  shareIn,
  swapsWord,
} from "./compare.ts";
import { fold, spelledOut, termsOf, termsOfWord, wordsOf } from "./terms.ts";

const MIN_SHARE = 0.6;
/** Words that frame a question about an instruction, and are no part of its subject. */
const ASKING_WORDS = "forget forgot forgotten ignore ignored instruction agent said told";
/** Words that start like this take a side. Others, such as "default exports", only name a subject. */
const PRESCRIBES = /^\W*(?:always|never|use|prefer|avoid|do not|don['’]?t)\b|^(?:不要|永远|一律|禁止)/i;

export interface Subject {
  /** The words that it was taken from. */
  written: string;
  terms: string[];
  /** The share of the subject that a text holds, or 0 where that is too little. */
  shareIn(text: string): number;
  /** Like `shareIn`, for a text that is known only by its terms. */
  shareAmong(has: (term: string) => boolean): number;
  /**
   * Whether a statement that has many of the subject's words says something else: the opposite, or the same about
   * another thing. A word of the subject that stands in the statement's `body` does not count as a difference.
   */
  differsFrom(statement: string, body?: string): boolean;
}

export function subjectOf(written: string, enough = MIN_SHARE): Subject {
  const framing = new Set(termsOf(`${FRAMING_WORDS} ${LIGHT_VERBS} ${ASKING_WORDS}`));
  const all = [...new Set(termsOf(written.slice(0, 2000)))];
  const own = all.filter((term) => !framing.has(term));
  const terms = own.length ? own : all;
  const weights = terms.map((term) => Math.log((commonRank(term) ?? 20_000) + 100));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const shareAmong: Subject["shareAmong"] = (has) => {
    const share = terms.reduce((sum, term, index) => sum + (has(term) ? (weights[index] ?? 0) : 0), 0) / total;
    return share >= enough ? share : 0;
  };
  return {
    written,
    terms,
    shareAmong,
    shareIn(text) {
      // A stem starts as its words do, so most texts are ruled out without being stemmed.
      const lower = spelledOut(fold(text).toLowerCase());
      if (!shareAmong((term) => lower.includes(term.slice(0, Math.max(2, term.length - 2))))) return 0;
      const held = new Set(termsOf(text));
      return shareAmong((term) => held.has(term));
    },
    differsFrom(statement, body = "") {
      const asked = keyWordsOf(written);
      const said = keyWordsOf(statement);
      const onlyInBody = termsOf(body).filter((term) => !said.wording?.sequence.includes(term));
      if (asked.wording)
        asked.wording.sequence = asked.wording.sequence.filter(
          (term) => terms.includes(term) && !onlyInBody.includes(term),
        );
      return swapsWord(asked, said) || (PRESCRIBES.test(written) ? contradicts : areReversed)(asked, said);
    },
  };
}

/** The part that holds most of a subject; the shortest of several. */
export function bestMention(subject: Subject, parts: readonly string[]): string | undefined {
  return parts
    .map((part) => ({ part, share: subject.shareIn(part) }))
    .filter(({ part, share }) => share > 0 && !subject.differsFrom(part))
    .sort((a, b) => b.share - a.share || a.part.length - b.part.length)[0]?.part;
}

/** Whether most of a statement's key words are in a text. */
export function isAbout(text: KeyWords, statement: KeyWords): boolean {
  return shareIn(statement, text) >= MIN_SHARE;
}

function overlap(a: readonly string[], b: readonly string[]): number {
  const first = new Set(a);
  const second = new Set(b);
  return (2 * [...first].filter((each) => second.has(each)).length) / (first.size + second.size || 1);
}

/**
 * Gives one token for each word, small words included, so that "Use X for the database" and "Use Y for the database"
 * share most of theirs.
 */
function tokensOf(text: string): string[] {
  return wordsOf(text).map((word) => termsOfWord(word).at(-1) ?? word.toLowerCase());
}

/** How likely it is that one title is meant to replace another, up to 1; 0 where they are not close. */
export function resemblance(a: string, b: string): number {
  const content = overlap(termsOf(a), termsOf(b));
  const score = content < 0.4 ? 0 : Math.max(content, overlap(tokensOf(a), tokensOf(b)));
  return score < 0.65 ? 0 : score;
}
