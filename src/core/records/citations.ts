// A citation is a place and a fingerprint of its text. The fingerprint alone is enough to find the text again.

export interface Citation {
  file: string;
  /** Lines from 1, inclusive. Absent for a whole file. */
  range?: [number, number] | undefined;
  /** Absent if it was written by hand. */
  fingerprint?: string | undefined;
}

/** Reads `FILE`, `FILE:LINE` or `FILE:FROM-TO`. */
export function parsePlace(place: string): Citation {
  const [, file = place, from, to = from] = /^(.+):(\d+)(?:-(\d+))?$/.exec(place) ?? [];
  return { file, range: from ? [Number(from), Number(to)] : undefined };
}

export function parseCitation(stored: string): Citation {
  const fingerprint = / ([0-9a-z]{10})$/.exec(stored)?.[1];
  return { ...parsePlace(fingerprint ? stored.slice(0, -11) : stored), fingerprint };
}

export function placeText({ file, range }: Citation): string {
  return `${file}${range ? `:${range[0]}-${range[1]}` : ""}`;
}

export function renderCitation(citation: Citation): string {
  return [placeText(citation), citation.fingerprint].filter(Boolean).join(" ");
}

export function citedFile(stored: string): string {
  return parseCitation(stored).file;
}

// A fingerprint is three digits of length and seven of a polynomial hash, in base 36. Stored fingerprints depend on
// these numbers and on `comparableCode`, so neither may change.
const LENGTH_MODULUS = 36 ** 3;
const BASE = 65_599;
const PRIME = 68_719_476_731;
const DOUBLE_QUOTE = 34;

/** A text without what a formatter changes: space, commas, semicolons, the sort of quote, and `(x) =>` for `x =>`. */
export interface ComparableCode {
  /** For each length, the hash of that many characters from the start. */
  hashes: number[];
  /** For each character, its line. */
  lines: number[];
  /** Whether a piece of code could start or end before each character. */
  breaks: boolean[];
}

export function comparableCode(text: string): ComparableCode {
  const code: ComparableCode = { hashes: [0], lines: [], breaks: [] };
  const plain = text.replace(/\r\n?/g, "\n").replace(/\((\w{1,80})\)(?= ?=>)/g, "$1");
  let hash = 0;
  let line = 1;
  let isBreak = true;
  for (let index = 0; index < plain.length; index++) {
    const character = plain.charAt(index);
    if (character === "\n") line++;
    if (character === "\n" || character === "," || character === ";") isBreak = true;
    else if (character > " " && character !== "\xa0") {
      const charCode = character === "'" || character === "`" ? DOUBLE_QUOTE : character.charCodeAt(0);
      hash = (hash * BASE + charCode) % PRIME;
      code.hashes.push(hash);
      code.lines.push(line);
      code.breaks.push(isBreak || "}])".includes(character));
      isBreak = "{[(".includes(character);
    }
  }
  code.breaks.push(true);
  return code;
}

export function fingerprintOf(text: string): string {
  const { hashes, lines } = comparableCode(text);
  return (
    (lines.length % LENGTH_MODULUS).toString(36).padStart(3, "0") + (hashes.at(-1) ?? 0).toString(36).padStart(7, "0")
  );
}

/** The least length that the cited text can have. */
export function citedLength(fingerprint: string): number {
  return Number.parseInt(fingerprint.slice(0, 3), 36);
}

/** Multiplies 12 bits at a time, because the whole product has 72 bits and would not be exact as a number. */
function multiplyModPrime(a: number, b: number): number {
  const high = Math.floor(b / 2 ** 24);
  const middle = Math.floor(b / 2 ** 12) % 2 ** 12;
  const low = b % 2 ** 12;
  return (((((a * high) % PRIME) * 2 ** 12 + a * middle) % PRIME) * 2 ** 12 + a * low) % PRIME;
}

/** Finds the lines that now hold a citation's text. If it occurs several times, the nearest to the old place wins. */
export function findCited(
  { hashes, lines, breaks }: ComparableCode,
  { range, fingerprint = "" }: Citation,
): [number, number] | undefined {
  const wanted = Number.parseInt(fingerprint.slice(3), 36);
  let best: [number, number] | undefined;
  let power = 1;
  let raised = 0;
  // A fingerprint holds only the remainder of the length, so each length with that remainder is tried.
  const maxLength = Math.min(lines.length, 10 * LENGTH_MODULUS + (range ? 0 : lines.length));
  for (let length = citedLength(fingerprint); length <= maxLength; length += LENGTH_MODULUS) {
    if (!range && length !== lines.length) continue;
    for (; raised < length; raised++) power = (power * BASE) % PRIME;
    for (let start = 0; start + length <= lines.length; start++) {
      // Without the breaks, `limit = 10` would be found in `limit = 100`.
      if (!breaks[start] || !breaks[start + length]) continue;
      const hash = ((hashes[start + length] ?? 0) - multiplyModPrime(hashes[start] ?? 0, power) + PRIME) % PRIME;
      if (hash !== wanted) continue;
      const from = lines[start] ?? 1;
      const to = lines[start + length - 1] ?? from;
      const distance = (line: number): number => Math.abs(line - (range?.[0] ?? 1));
      if (!best || distance(from) < distance(best[0])) best = [from, to];
    }
  }
  return best;
}
