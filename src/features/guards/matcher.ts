// Finds guards' patterns in lines of text. Regular expressions come with a clone, so they run under a time limit.

import { isRegex, regexOf } from "../../core/records/guard.ts";
import { finishesIn } from "../../core/store/time-limit.ts";

/** How long one expression may take on a short text. Each one that runs out of time halves this for the next. */
const LIMIT_MS = 200;
const LEAST_LIMIT_MS = 10;
const CHARS_PER_MS = 20_000;
/** After this many slow expressions, no other is tried. */
const MAX_SLOW = 50;

export const SLOW_FIX = "Simplify it. The usual cause is a repeat inside a repeat, as in (a+)+.";

/** For each line that a pattern matches, by its index: how many times. */
export type Matches = Map<number, number>;

export interface Matcher {
  /** The result has only the patterns that match. */
  find(patterns: Iterable<string>, lines: readonly string[]): Map<string, Matches>;
  /** The expressions that ran out of time. They match nothing from then on. */
  slow: Set<string>;
}

/** Typographic quotes and runs of spaces differ between writers, and never in meaning. */
function evened(text: string): string {
  return text
    .normalize("NFC")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[ \t\xa0]{2,}|[\t\xa0]/g, " ");
}

function countIn(lines: readonly string[], count: (line: string) => number): Matches {
  const matches: Matches = new Map();
  for (let index = 0; index < lines.length; index++) {
    const times = count(lines[index] ?? "");
    if (times) matches.set(index, times);
  }
  return matches;
}

/** Plain text ignores case unless it holds a capital. */
function findPlain(patterns: readonly string[], lines: readonly string[], found: Map<string, Matches>): void {
  const text = patterns.length ? evened(lines.join("\n")) : "";
  const lowerText = text.toLowerCase();
  for (const pattern of patterns) {
    const wanted = /^[!-~]+(?: [!-~]+)*$/.test(pattern) ? pattern : evened(pattern);
    const searched = wanted === wanted.toLowerCase() ? lowerText : text;
    if (!searched.includes(wanted)) continue;
    found.set(
      pattern,
      countIn(searched.split("\n"), (line) => line.split(wanted).length - 1),
    );
  }
}

function findRegexes(
  patterns: readonly string[],
  lines: readonly string[],
  found: Map<string, Matches>,
  slow: Set<string>,
): void {
  const textMs = lines.reduce((chars, line) => chars + line.length + 1, 0) / CHARS_PER_MS;
  let next = 0;
  const tryRest = (): void => {
    for (; next < patterns.length; next++) {
      const pattern = patterns[next] ?? "";
      const regex = regexOf(pattern);
      const matches = countIn(lines, (line) => line.match(regex)?.length ?? 0);
      if (matches.size) found.set(pattern, matches);
    }
  };
  while (next < patterns.length) {
    const first = next;
    const limitMs = Math.max(LEAST_LIMIT_MS, LIMIT_MS / 2 ** slow.size) + textMs;
    if (slow.size < MAX_SLOW && finishesIn(limitMs, tryRest)) return;
    // An expression is blamed only if it had the whole time to itself. Otherwise it starts the next round.
    if (next === first) slow.add(patterns[next++] ?? "");
  }
}

export function createMatcher(): Matcher {
  const slow = new Set<string>();
  return {
    slow,
    find(patterns, lines) {
      const found = new Map<string, Matches>();
      const all = lines.length ? [...new Set(patterns)] : [];
      const plain = all.filter((pattern) => !isRegex(pattern));
      const regexes = all.filter((pattern) => isRegex(pattern) && !slow.has(pattern));
      findPlain(plain, lines, found);
      findRegexes(regexes, lines, found, slow);
      return found;
    },
  };
}

/** Whether an expression runs out of time on a long run of one of its own characters, as `/(a+)+$/` does. */
export function isSlow(pattern: string): boolean {
  if (!isRegex(pattern)) return false;
  const runs = [...new Set(`a0 ${pattern}`)].map((character) => `${character.repeat(48)}\0`);
  const matcher = createMatcher();
  matcher.find([pattern], runs);
  return matcher.slow.size > 0;
}
