// Made at build time by scripts/common-terms.mjs. One string loads far faster than a table of ten thousand entries.
import common from "./common-terms.json" with { type: "json" };
import { memoised } from "./memoised.ts";

export const COMMON_TERMS: number = common.count;

/** About how many terms are more common than this one in text at large, or `undefined` if it is not a common term. */
export const commonRank: (term: string) => number | undefined = memoised((term) => {
  const offset = common.list.indexOf(` ${term} `);
  return offset < 0 ? undefined : (offset / common.list.length) * COMMON_TERMS;
});
