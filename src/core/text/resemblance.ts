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

const TWIN = 0.8;
const MAX_RIVALS = 30;

/** Pairs whose titles say nearly the same. Each is compared only with those that share one of its rarest terms. */
export function nearTwins<Item extends { title: string }>(items: readonly Item[]): [Item, Item][] {
  const described = items.map((item) => ({
    item,
    terms: [...new Set(termsOf(item.title))],
    numbers: item.title.match(/\d+/g)?.join(),
  }));
  const uses = new Map<string, number>();
  for (const term of described.flatMap(({ terms }) => terms)) uses.set(term, (uses.get(term) ?? 0) + 1);
  const earlier = new Map<string, typeof described>();
  return described.flatMap((each): [Item, Item][] => {
    const rarest = each.terms
      .toSorted((a, b) => (uses.get(a) ?? 0) - (uses.get(b) ?? 0) || (a < b ? -1 : 1))
      .slice(0, 2 + (each.terms.length >> 2));
    const rivals = rarest.flatMap((term) => earlier.get(term)?.slice(-MAX_RIVALS) ?? []);
    for (const term of rarest)
      earlier
        .set(term, earlier.get(term) ?? [])
        .get(term)
        ?.push(each);
    const twin = rivals.find(({ terms, numbers }) => numbers === each.numbers && dice(terms, each.terms) >= TWIN);
    return twin ? [[twin.item, each.item]] : [];
  });
}
