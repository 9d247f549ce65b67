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

// Three digits of length and seven of a polynomial hash, in base 36. Stored fingerprints depend on all of this.
const LENGTHS = 36 ** 3;
const [BASE, PRIME] = [65_599, 68_719_476_731];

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
  const essence: ComparableCode = { hashes: [0], lines: [], breaks: [] };
  const plain = text.replace(/\r\n?/g, "\n").replace(/\((\w{1,80})\)(?= ?=>)/g, "$1");
  let [hash, line, isBreak] = [0, 1, true];
  for (let index = 0; index < plain.length; index++) {
    const character = plain.charAt(index);
    if (character === "\n") line++;
    if (character === "\n" || character === "," || character === ";") isBreak = true;
    else if (character > " " && character !== "\xa0") {
      hash = (hash * BASE + (character === "'" || character === "`" ? 34 : character.charCodeAt(0))) % PRIME;
      essence.hashes.push(hash);
      essence.lines.push(line);
      essence.breaks.push(isBreak || "}])".includes(character));
      isBreak = "{[(".includes(character);
    }
  }
  essence.breaks.push(true);
  return essence;
}

export function fingerprintOf(text: string): string {
  const { hashes, lines } = comparableCode(text);
  return (lines.length % LENGTHS).toString(36).padStart(3, "0") + (hashes.at(-1) ?? 0).toString(36).padStart(7, "0");
}

/** The least length that the cited text can have. */
export function citedLength(fingerprint: string): number {
  return Number.parseInt(fingerprint.slice(0, 3), 36);
}

/** Exact although the product has 72 bits. */
function times(a: number, b: number): number {
  const [high, middle, low] = [Math.floor(b / 2 ** 24), Math.floor(b / 2 ** 12) % 2 ** 12, b % 2 ** 12];
  return (((((a * high) % PRIME) * 2 ** 12 + a * middle) % PRIME) * 2 ** 12 + a * low) % PRIME;
}

/** The lines on which a citation's text now stands; of several places, the nearest to where it was. */
export function findCited(
  { hashes, lines, breaks }: ComparableCode,
  { range, fingerprint = "" }: Citation,
): [number, number] | undefined {
  const wanted = Number.parseInt(fingerprint.slice(3), 36);
  let best: [number, number] | undefined;
  let [power, raised] = [1, 0];
  for (
    let length = citedLength(fingerprint);
    length <= lines.length && length <= 10 * LENGTHS + (range ? 0 : lines.length);
    length += LENGTHS
  ) {
    if (!range && length !== lines.length) continue;
    for (; raised < length; raised++) power = (power * BASE) % PRIME;
    for (let start = 0; start + length <= lines.length; start++) {
      // Without the breaks, `limit = 10` would be found in `limit = 100`.
      if (!breaks[start] || !breaks[start + length]) continue;
      if (((hashes[start + length] ?? 0) - times(hashes[start] ?? 0, power) + PRIME) % PRIME !== wanted) continue;
      const [from = 1, to = from] = [lines[start], lines[start + length - 1]];
      const distance = (line: number): number => Math.abs(line - (range?.[0] ?? 1));
      if (!best || distance(from) < distance(best[0])) best = [from, to];
    }
  }
  return best;
}
