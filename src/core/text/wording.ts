// How much a sentence is worded like a standing instruction: a logistic fit on its words, made by bench/fit-wording.mjs.
import { commonRank } from "./common-terms.ts";
import fitted from "./wording.json" with { type: "json" };

/**
 * A sentence's features are its words, its pairs of words and its opening. In the pairs of shapes, rare words count as
 * one word, as names and code do everywhere, since the subject is no guide.
 */
export function featuresOf(said: string): string[] {
  const tokens =
    said.replaceAll("'", "").match(/[\u4e00-\u9fff]|[a-z]+(?![\w`(/-]|\.\w)|[\w`][\w`./()-]*[\w`)]|\w|[,:，：]/g) ?? [];
  const words = tokens.slice(0, 80).map((token) => (/^[a-z]+$|^\W$/.test(token) ? token : "#"));
  const shapes = words.map((word) => {
    const isRare = word.length > 3 && (commonRank(word) ?? 999) > 150;
    if (!isRare) return word;
    return /(?:ing|ed|[^s]s|ly)$/.test(word) ? `*${word.slice(-1)}` : "*";
  });
  const pairs = (list: readonly string[]): string[] =>
    ["^", ...list].map((word, index) => `${word}+${list[index] ?? "$"}`);
  return [...new Set(["bias", ...words, ...pairs(words), ...pairs(shapes)])];
}

/**
 * A hook scores a few sentences, and scanning the weights is then quicker than building a table. The assembler scores
 * thousands.
 */
const SCANS_BEFORE_TABLE = 3000;
let scans = 0;
let table: Map<string | undefined, number> | undefined;

function weightOf(feature: string): number {
  if (++scans > SCANS_BEFORE_TABLE) {
    table ??= new Map([...fitted.weights.matchAll(/ (\S+)=(\S+)/g)].map(([, name, weight]) => [name, Number(weight)]));
    return table.get(feature) ?? 0;
  }
  const at = fitted.weights.indexOf(` ${feature}=`);
  return at < 0 ? 0 : Number.parseFloat(fitted.weights.slice(at + feature.length + 2, at + feature.length + 8));
}

export function wordingScore(features: readonly string[]): number {
  return features.reduce((sum, feature) => sum + weightOf(feature), 0);
}
