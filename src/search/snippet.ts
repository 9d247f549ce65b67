import { clip, oneLine } from "../records/lines.ts";
import { headingOf } from "../records/markdown.ts";
import type { Match } from "./rank.ts";
import { fold, isDense, termsOfWord, wordsOf } from "./terms.ts";

const SNIPPET_CHARS = 200;
const LEAD_CHARS = 60;

/** The line of a text that the matched terms are worth most in, and where in it the best one stands. */
export function bestLine(text: string, matches: readonly Match[]): { index: number; line: string; offset: number } {
  const worth = new Map(matches.map(({ term }) => [term.term, term.weight * term.rarity]));
  let best = { index: 0, line: "", offset: 0, points: -1 };
  for (const [index, line] of text.split("\n", 5000).entries()) {
    if (!line.trim()) continue;
    const found = new Map<string, string>();
    for (const word of wordsOf(line)) {
      for (const term of termsOfWord(word))
        if (worth.has(term) && !found.has(term)) found.set(term, isDense(word) ? term : word);
    }
    const ranked = [...found].sort(([a], [b]) => (worth.get(b) ?? 0) - (worth.get(a) ?? 0));
    const points = ranked.reduce((total, [term]) => total + (worth.get(term) ?? 0), 0) - (headingOf(line) ? 0.01 : 0);
    if (points > best.points)
      best = { index, line, offset: Math.max(0, fold(line).indexOf(ranked[0]?.[1] ?? "")), points };
  }
  return best;
}

/** A short stretch of a text around its best match; its start if nothing matches. */
export function snippetOf(text: string, matches: readonly Match[]): string {
  const { line, offset } = bestLine(text, matches);
  if (line.length <= SNIPPET_CHARS || offset <= LEAD_CHARS) return clip(line, SNIPPET_CHARS);
  const start = line.slice(offset - LEAD_CHARS).replace(/^\S{0,20} |^[\uDC00-\uDFFF]/, "");
  return `…${oneLine(clip(start, SNIPPET_CHARS))}`;
}
