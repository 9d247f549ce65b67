// How much a sentence is worded like a standing instruction: a logistic fit on its words, made by bench/fit-wording.mjs.
import { commonRank } from "../search/common-terms.ts";
import fitted from "./wording.json" with { type: "json" };

/** Its words, pairs of words and opening. Rare words, names and code all count as one word, since subject is no guide. */
export function featuresOf(said: string): string[] {
  const tokens =
    said.replaceAll("'", "").match(/[\u4e00-\u9fff]|[a-z]+(?![\w`(/-]|\.\w)|[\w`][\w`./()-]*[\w`)]|\w|[,:，：]/g) ?? [];
  const words = tokens.slice(0, 80).map((token) => (/^[a-z]+$|^\W$/.test(token) ? token : "#"));
  const shapes = words.map((word) =>
    word.length > 3 && (commonRank(word) ?? 999) > 150
      ? /(?:ing|ed|[^s]s|ly)$/.test(word)
        ? `*${word.slice(-1)}`
        : "*"
      : word,
  );
  const pairs = (list: readonly string[]): string[] =>
    ["^", ...list].map((word, index) => `${word}+${list[index] ?? "$"}`);
  return [...new Set(["bias", ...words, ...pairs(words), ...pairs(shapes)])];
}

export function wordingScore(features: readonly string[]): number {
  return features.reduce((sum, feature) => {
    const at = fitted.weights.indexOf(` ${feature}=`);
    return at < 0
      ? sum
      : sum + Number.parseFloat(fitted.weights.slice(at + feature.length + 2, at + feature.length + 8));
  }, 0);
}
