// Secrets that are known by their shape alone.
import type { SecretMatch } from "./match.ts";

const LONG_RUN = /[\w+/=-]{20,}/g;
const DIGIT_OR_FOUR_CAPITALS = /\d|(?:[A-Z][^A-Z]*){4}/;
/** Words joined into a path or a constant, such as `memory/PROJECT_CONTEXT` or `ci/http3-linux`, have none of these. */
const UNLIKE_WORDS = /[a-z][A-Z]|\d[A-Za-z]|[A-Za-z\d]{16}/;
const SLACK_PREFIX = /xox[a-z]-|xapp-/;

/**
 * Every key that secretlint knows has a run of 20 characters that looks random, or starts like `xoxb-` or `xapp-`.
 * Most texts have neither, and need not load secretlint.
 */
function mayHoldKey(text: string): boolean {
  const looksRandom = (run: string): boolean => DIGIT_OR_FOUR_CAPITALS.test(run) && UNLIKE_WORDS.test(run);
  return SLACK_PREFIX.test(text) || (text.match(LONG_RUN) ?? []).some(looksRandom);
}

/** Shapes that secretlint's rules miss or cut short. */
const SHAPES: Readonly<Record<string, RegExp>> = {
  // A PEM block from its BEGIN line to its END line, or to its last line of Base64 if it was cut short.
  "private key":
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[\s\S]){0,20000}-----END [A-Z ]{0,40}-----|(?:(?:\s|\\n)+[\w+/=]{16,})+)/g,
  // A JSON Web Token: three parts joined by dots, of which the first two start with `eyJ`.
  token: /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/g,
  // Keys with a vendor's prefix: AKIA… (AWS), AIza… and ya29.… (Google), sk_live_… and whsec_… (Stripe), sk-… (OpenAI
  // and others), ghp_… and github_pat_…, glpat-…, hf_…, pypi-… and xoxb-… (Slack).
  key: /(?<![\w-])(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w-]{30,}|[sr]k_(?:live|test)_\w{16,}|whsec_\w{20,}|sk-(?=[\w-]{0,60}[A-Za-z0-9]{20})[\w-]{24,}|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}|glpat-[\w-]{20,}|hf_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{40,}|xox[abeprs]-[\w-]{16,})/g,
};

/**
 * Matches the ways in which manuals show a key without giving one away: `EXAMPLE`, `xxxxxxxx`, `your-api-key` or `...`.
 */
const EXAMPLE = /example|x{8}|your[_-]?(?:api|key|token|bot|secret)|\.{3}/i;

export async function findByShape(text: string): Promise<SecretMatch[]> {
  // Each line of a JSON string starts after a letter, the n of \n, and no shape may start inside a word.
  const spaced = text.replace(/\\[nrt]/g, "  ");
  const own = Object.entries(SHAPES).flatMap(([sort, shape]) =>
    [...spaced.matchAll(shape)].map(({ 0: { length }, index }) => ({ start: index, end: index + length, sort })),
  );
  const linted = mayHoldKey(spaced) ? await (await import("./lint.ts")).findByLint(spaced) : [];
  return [...own, ...linted].map((match) => ({
    ...match,
    grade: EXAMPLE.test(text.slice(match.start, match.end)) ? "doubtful" : "sure",
  }));
}
