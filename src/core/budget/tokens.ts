// Real tokenizers spend about a token on every 1.5 characters of an id, a hash or a key.
const OPAQUE = /\b(?=[a-z]{0,63}\d)(?=\d{0,63}[a-z])[0-9a-z]{6,}\b|(?<=\[)[a-z]{10}(?=\])/gi;
// Each match is about one token: a short word, some capitals, punctuation, letters of another alphabet, any other sign,
// digits or space.
const PIECE =
  / ?(?:[A-Z]?[a-z]{1,7}|[A-Z]{1,3}|[!-/:-@[-`{-~]{1,2}|[\u0370-\u06ff]{1,3}|[\u0900-\u0eff]{1,2}|[^\s\d])|\d{1,3}|\s{1,16}/g;
const MARGIN = 1.03;

/** An estimate that errs high. A real tokenizer would take eight times as long to load as Node takes to start. */
export function countTokens(text: string): number {
  const spelledOut = text.replace(OPAQUE, (run) => "\0".repeat(Math.ceil(run.length / 1.5)));
  return Math.ceil(spelledOut.replace(PIECE, "x").length * MARGIN);
}
