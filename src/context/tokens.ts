import { estimateTokenCount } from "tokenx";

// tokenx counts ids, hashes and keys as if they were words, where real tokenizers spend about a token on every 1.5 characters.
const OPAQUE = /\b(?=[a-z]{0,63}\d)(?=\d{0,63}[a-z])[0-9a-z]{6,}\b|(?<=\[)[a-z]{10}(?=\])/gi;
const MARGIN = 1.08;

/** An estimate that errs high. A real tokenizer would take eight times as long to load as Node takes to start. */
export function countTokens(text: string): number {
  let opaque = 0;
  const words = text.replace(OPAQUE, (run) => {
    opaque += Math.ceil(run.length / 1.5) - 1;
    return "x";
  });
  return Math.ceil(estimateTokenCount(words) * MARGIN + opaque);
}
