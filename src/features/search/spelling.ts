import type { Reader } from "../../core/project/project.ts";
import { parseCached } from "../../core/store/cache/cache.ts";
import { allPools, anyOf, corpusFor, matchPassages, termsLike } from "../../core/store/cache/word-queries.ts";
import { commonRank } from "../../core/text/common-terms.ts";
import { nearestWord, nearStems } from "../../core/text/spelling.ts";
import { isDense, termsOfWord, wordsOf } from "../../core/text/terms.ts";

const MAX_CORRECTIONS = 3;
const STEMS_TRIED = 6;

/** How records really spell a stem. The index keeps stems only, so this reads a few of the records. */
function spellingsOf({ cache, select }: Reader, stem: string): string[] {
  const words = matchPassages(cache, anyOf([stem]), 3).flatMap(({ record: key, part }) => {
    const [record] = select({ keys: [key], withoutBody: Boolean(part) });
    if (!record) return [];
    const text = part ? parseCached<{ text: string }>(part).text : record.body;
    return wordsOf([record.title, record.tags, record.paths, text].join(" "));
  });
  const forms = words
    .filter((word) => termsOfWord(word).includes(stem))
    .flatMap((word) => [word, ...word.split(/_|(?<=[a-z])(?=[A-Z])/)]);
  return [...new Set(forms.map((form) => form.toLowerCase()))]
    .filter((form) => termsOfWord(form).includes(stem))
    .sort();
}

function nearestIndexed(reader: Reader, word: string): string | undefined {
  // After one typing error, some of the first three letters are still in place, or one place away.
  const [first, second, third] = word;
  const globs = [`${first}*`, `${second}[${first}${third}]*`, `?${second}${third}*`, `?${first}${second}*`];
  const stems = nearStems(word, termsLike(reader.cache, globs, Math.max(3, word.length - 7), word.length + 2));
  const spellings = stems.slice(0, STEMS_TRIED).flatMap((stem) => spellingsOf(reader, stem));
  const near = nearestWord(word, spellings);
  if (near) return near;
  const [longer] = termsLike(reader.cache, [`${word}*`], word.length, 40).sort((a, b) => b.passages - a.passages);
  return longer && spellingsOf(reader, longer.term)[0];
}

/** Maps each word that has no hits to the nearest word that has. A common word is left alone if any other word matches. */
export function correctionsFor(reader: Reader, text: string): Record<string, string> {
  const words = [...new Set(wordsOf(text))];
  const { counts } = corpusFor(
    reader.cache,
    words.flatMap((word) => termsOfWord(word)),
    allPools(reader.cache),
  );
  const isUnknown = (word: string): boolean => {
    const terms = termsOfWord(word);
    const isMeant = counts.size > 0 && commonRank(terms.at(-1) ?? "") !== undefined;
    return terms.length > 0 && !isMeant && terms.every((term) => !counts.has(term));
  };
  const suspects = words.filter((word) => word.length >= 4 && !/[\d_]/.test(word) && !isDense(word) && isUnknown(word));
  const pairs = suspects.slice(0, MAX_CORRECTIONS).map((word) => [word, nearestIndexed(reader, word.toLowerCase())]);
  return Object.fromEntries(pairs.filter(([, nearest]) => nearest));
}
