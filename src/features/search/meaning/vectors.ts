// Which passages are close to a query in meaning. Models differ in scale, so no similarity is good or bad by itself.

/** Unrelated texts. They show what chance looks like in a store that is too small to show it. */
export const BASELINE_TEXTS = [
  "The ferry leaves the harbour twice a day in winter.",
  "Fold the egg whites into the batter, then bake it slowly.",
  "Her second novel follows three sisters through a war.",
  "Prune the roses before the first buds open.",
  "The goalkeeper was sent off shortly after half time.",
  "A glacier carved this valley long ago.",
  "The violins take up the theme in the last movement.",
  "Owls hunt at dusk along the edge of the forest.",
  "The compiler unrolls short loops when it optimises.",
  "Drag a layer's corner to resize it on the canvas.",
  "The printer driver now supports paper of any width.",
  "Sort the spreadsheet by its second column.",
  "We moved the weekly meeting to the room upstairs.",
  "The keyboard's firmware maps one switch to two symbols.",
  "Each frame of the animation is drawn from a sprite sheet.",
  "The recursive function returns the depth of a tree.",
];

/** The spread of a normal distribution, from its mean absolute deviation. */
const TO_DEVIATION = Math.sqrt(Math.PI / 2);
/** Rounding to bytes moves a similarity by less than this. */
const ROUNDING = 0.005;

/** A byte for each dimension. Only the direction matters, so the scale is not kept. */
export function packed(vector: readonly number[]): Int8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  return Int8Array.from(vector, (value) => Math.round((value / largest) * 127));
}

export function cosine(a: Int8Array, b: Int8Array): number {
  let product = 0;
  let aSquares = 0;
  let bSquares = 0;
  for (let index = 0; index < a.length; index++) {
    const x = a[index] ?? 0;
    const y = b[index] ?? 0;
    product += x * y;
    aSquares += x * x;
    bSquares += y * y;
  }
  return product && product / Math.sqrt(aSquares * bSquares);
}

/**
 * The similarity that a passage must exceed, given the similarities of all texts to one query. By chance alone, the best
 * of n texts lies up to about √(2 ln n) deviations above the median. A hit must also lead the median by half as much as
 * the best text does. If much of the store is on the subject no passage stands out, so it is always enough to be halfway
 * from the baseline texts to a perfect match.
 */
export function floorOf(similarities: readonly number[], baselines: readonly number[]): number {
  const sorted = Float64Array.from(similarities).sort();
  const median = sorted[sorted.length >> 1] ?? 0;
  const deviation = (TO_DEVIATION * sorted.reduce((sum, each) => sum + Math.abs(each - median), 0)) / sorted.length;
  const chance = deviation * Math.sqrt(2 * Math.log(sorted.length));
  const standsOut = median + Math.max(chance, ((sorted.at(-1) ?? 0) - median) / 2, ROUNDING);
  return baselines.length ? Math.min(standsOut, (Math.max(...baselines) + 1) / 2 + ROUNDING) : standsOut;
}
