import { termsOf, termsOfWord, wordsOf } from "./terms.ts";

const CLOSE = 0.65;

function dice(a: readonly string[], b: readonly string[]): number {
  const [first, second] = [new Set(a), new Set(b)];
  return (2 * [...first].filter((each) => second.has(each)).length) / (first.size + second.size || 1);
}

/** One token a word, small words included: "Use X for the database" and "Use Y for the database" share a frame. */
function frameOf(text: string): string[] {
  return wordsOf(text).map((word) => termsOfWord(word).at(-1) ?? word.toLowerCase());
}

/** How closely two titles resemble each other, up to 1, or 0 where they are not close. */
export function resemblance(a: string, b: string): number {
  const content = dice(termsOf(a), termsOf(b));
  const score = content < 0.4 ? 0 : Math.max(content, dice(frameOf(a), frameOf(b)));
  return score < CLOSE ? 0 : score;
}

/** Equal for texts that differ only in case, spacing or a full stop. */
export function sameness(text: string): string {
  return text
    .normalize("NFC")
    .toLowerCase()
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[.。!！]$/, "");
}
