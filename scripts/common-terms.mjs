// Which words are common in text and code at large. A tokenizer's vocabulary is in order of frequency, so it can say.
import ranks from "gpt-tokenizer/bpeRanks/o200k_base";
import { stemmer } from "stemmer";

const COUNT = 10_000;
const WHOLE_WORD = /^ [A-Za-z]{2,}$|^[A-Z][a-z]{2,}$|^\d{1,3}$|^[\u4e00-\u9fff]{2}$/;

/** Stems, most common first, each between spaces. */
export function commonTerms() {
  const shares = new Map();
  ranks.forEach((token, rank) => {
    if (typeof token !== "string" || !WHOLE_WORD.test(token)) return;
    const term = stemmer(token.trim().toLowerCase());
    shares.set(term, (shares.get(term) ?? 0) + 1 / (rank + 500));
  });
  const terms = [...shares].sort((a, b) => b[1] - a[1]).slice(0, COUNT);
  return { count: terms.length, list: ` ${terms.map(([term]) => term).join(" ")} ` };
}
