// Whether a text says the thing that someone asks about. It needs no index, so it works on transcripts too.
import { commonRank } from "./common-terms.ts";
import { fold, termsOf } from "./terms.ts";

const ENOUGH = 0.6;
/** Words that frame an instruction or a question about one, and are no part of its subject. */
const FRAME = `always never ever forget forgot forgotten remember ignore ignored rule decision instruction agent use must
  said told going forward instead write written make sure keep 以后 永远 不要 记住 一律`;

export interface Subject {
  terms: string[];
  /** The share of it that a text holds, or 0 where that is too little. */
  shareIn(text: string): number;
  /** The same for a text that is known only by its terms. */
  shareAmong(has: (term: string) => boolean): number;
}

export function subjectOf(written: string, enough = ENOUGH): Subject {
  const frame = new Set(termsOf(FRAME));
  const all = [...new Set(termsOf(written.slice(0, 2000)))];
  const own = all.filter((term) => !frame.has(term));
  const terms = own.length ? own : all;
  const weights = terms.map((term) => Math.log((commonRank(term) ?? 20_000) + 100));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const shareAmong: Subject["shareAmong"] = (has) => {
    const share = terms.reduce((sum, term, index) => sum + (has(term) ? (weights[index] ?? 0) : 0), 0) / total;
    return share >= enough ? share : 0;
  };
  return {
    terms,
    shareAmong,
    shareIn(text) {
      // A stem starts as its words do, so most texts are ruled out without being stemmed.
      const lower = fold(text).toLowerCase();
      if (!shareAmong((term) => lower.includes(term.slice(0, Math.max(2, term.length - 2))))) return 0;
      const held = new Set(termsOf(text));
      return shareAmong((term) => held.has(term));
    },
  };
}

/** The part that holds most of a subject; the shortest of several. */
export function bestMention(subject: Subject, parts: readonly string[]): string | undefined {
  return parts
    .map((part) => ({ part, share: subject.shareIn(part) }))
    .filter(({ share }) => share > 0)
    .sort((a, b) => b.share - a.share || a.part.length - b.part.length)[0]?.part;
}

export const isNegative = (text: string): boolean =>
  /\b(?:never|don['’]?t|do not|must not|not|no|stop|avoid|forbid\w*|ban(?:ned|s)?|instead of)\b|不要|不准|不许|别|禁止/i.test(
    text,
  );

/** Whether some records, alone or together, say what an instruction does. */
export function isSaidBy(instruction: string, records: readonly string[]): boolean {
  if (!records.length) return false;
  const subject = subjectOf(instruction);
  const related = records
    .map((text) => ({ text, held: new Set(termsOf(text).filter((term) => subject.terms.includes(term))) }))
    .filter(({ held }) => held.size >= Math.min(2, subject.terms.length));
  const isAlike = related.some(({ text }) => isNegative(text.split("\n", 1)[0] ?? "") === isNegative(instruction));
  // One telling word more, and it may be another instruction.
  return (
    isAlike &&
    subject.terms.every((term) => (commonRank(term) ?? 1000) < 100 || related.some(({ held }) => held.has(term)))
  );
}
