import { clip, cut, oneLine } from "../../core/records/lines.ts";
import { headingOf } from "../../core/records/markdown.ts";
import { isDateTerm } from "../../core/text/dates.ts";
import { hasPhrase } from "../../core/text/phrases.ts";
import type { QueryTerm } from "../../core/text/query.ts";
import type { Match } from "../../core/text/rank.ts";
import { fold, isDense, termsOfWord, wordsOf } from "../../core/text/terms.ts";

const SNIPPET_CHARS = 200;
const LEAD_CHARS = 60;

/** A term as a person would write it. A date is a day, a month, or a day of any year, as in "06-15". */
export function writtenTerm({ term, word }: QueryTerm): string {
  if (isDateTerm(term))
    return term
      .slice(1)
      .replace(/^(\d{4}|\d\d)(\d\d)(\d\d)?$/, (_, ...parts) => parts.slice(0, 3).filter(Boolean).join("-"));
  return isDense(term) ? term : word;
}

/** Folding can change a line's length, so an offset into the folded line must be carried back. */
function unfolded(line: string, foldedOffset: number): number {
  let low = 0;
  let high = line.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (fold(line.slice(0, middle)).length < foldedOffset) low = middle + 1;
    else high = middle;
  }
  return low;
}

function offsetOf(line: string, term: string): number {
  const folded = fold(line);
  let at = 0;
  for (const word of wordsOf(line)) {
    at = folded.indexOf(word, at);
    if (termsOfWord(word).includes(term)) return unfolded(line, at + (isDense(word) ? word.indexOf(term) : 0));
    at += word.length;
  }
  return 0;
}

/** Finds the line in which the matched terms are worth most, and the offset of the best term in that line. */
export function bestLine(text: string, matches: readonly Match[]): { index: number; line: string; offset: number } {
  const worth = new Map(matches.map(({ term }) => [term.term, term.weight * term.rarity]));
  let best = { index: 0, line: "", term: "", points: -1 };
  for (const [index, line] of text.split("\n", 5000).entries()) {
    if (!line.trim()) continue;
    const found = new Set<string>();
    for (const word of wordsOf(line)) for (const term of termsOfWord(word)) if (worth.has(term)) found.add(term);
    const ranked = [...found].sort((a, b) => (worth.get(b) ?? 0) - (worth.get(a) ?? 0));
    const points = ranked.reduce((total, term) => total + (worth.get(term) ?? 0), 0) - (headingOf(line) ? 0.01 : 0);
    if (points > best.points) best = { index, line, term: ranked[0] ?? "", points };
  }
  return { index: best.index, line: best.line, offset: best.term ? offsetOf(best.line, best.term) : 0 };
}

function phraseLine(text: string, matches: readonly Match[], phrase: string): { line: string; offset: number }[] {
  const line = text.split("\n", 5000).find((each) => hasPhrase(each, phrase));
  if (line === undefined) return [];
  const at = fold(line).toLowerCase().indexOf(fold(phrase).toLowerCase());
  return [at < 0 ? bestLine(line, matches) : { line, offset: unfolded(line, at) }];
}

/** Returns a short excerpt around one of the phrases, or else around the best match, or else the text's start. */
export function snippetOf(text: string, matches: readonly Match[], phrases: readonly string[] = []): string {
  const { line, offset } = phrases.flatMap((phrase) => phraseLine(text, matches, phrase))[0] ?? bestLine(text, matches);
  if (line.length <= SNIPPET_CHARS || offset <= LEAD_CHARS) return clip(headingOf(line)?.text ?? line, SNIPPET_CHARS);
  const start = cut(line, offset - LEAD_CHARS).replace(/^\S{0,20} /, "");
  return `…${oneLine(clip(start, SNIPPET_CHARS))}`;
}
