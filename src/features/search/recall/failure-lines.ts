// Picks the telling lines from a failed command's output, and measures how much of one a pitfall repeats.

import { visible } from "../../../core/records/lines.ts";
import { tellingness } from "../../../core/text/telling.ts";
import { isDense, termsOf, termsOfWord, wordsOf } from "../../../core/text/terms.ts";

/** An error stands near the start of the output or near its end. */
const END_CHARS = 8000;
const MAX_LINES = 80;
const MAX_LINE_CHARS = 400;

/** What a command prints whatever went wrong: its own command line, progress, passing tests, stack frames and totals. */
const CHATTER =
  /^(?:\[[^\]]*\] )?[$>+#] |^(?:ok|PASS|RUN|\?|===|--- (?:PASS|SKIP)|[✓✔√]|at \S+ \(|at \S+:\d|File "|usage:|or:|--?\w)(?:\s|$|.*)|exit (?:code|status)|task failed|ELIFECYCLE|complete log|most recent call/i;
const ROUTINE_LOG = /\b(?:INFO|DEBUG|TRACE)\b/;
/** Compilers and linters quote the source, with a gutter or with a marker on the next line. */
const GUTTER = /^>? ?\d* *[|│] /;
const MARKER = /^[\^~]+$/;
const PATH = /\S*[\w.][/\\]\S+|\S+\.\w{1,5}(?::\d+|\(\d+)\S*/g;
/** A number, a time or a hash. An error's code stays, as in TS2345 or HTTP 404. */
const NUMBER = /(?<!\b(?:HTTP|status|[Ee]rror|errno|code):? )\b(?:\d[\w.:-]*|(?=[a-f]*\d)[0-9a-f]{7,})\b/g;

const isChatter = (line: string): boolean => [CHATTER, ROUTINE_LOG, GUTTER].some((pattern) => pattern.test(line));

/** Pieces of a text that are compared in order: its words, small ones too, or for Chinese its pairs of characters. */
function piecesOf(text: string): string[] {
  return wordsOf(text.replace(PATH, " ").replace(NUMBER, " ")).flatMap((word) =>
    isDense(word) ? termsOfWord(word) : word,
  );
}

/** A file's name may be all that tells one error from another. This is how many words must lead up to it in both texts. */
const FILE_LEAD_WORDS = 3;

/** Each file that a text names, without its folder and after the words that lead up to it: "cannot find module pool.js". */
function filePhrasesOf(text: string): string[] {
  return [...text.matchAll(PATH)].flatMap(({ 0: path, index }) => {
    const lead = piecesOf(text.slice(Math.max(0, index - MAX_LINE_CHARS), index)).slice(-FILE_LEAD_WORDS);
    const name = /[\w.-]*\w/.exec(path.split(/[/\\]/).at(-1) ?? "")?.[0];
    return name && lead.length === FILE_LEAD_WORDS ? [...lead, name].join(" ").toLowerCase() : [];
  });
}

/** Lines that differ only in paths and numbers count once. */
export function tellingLines(output: string): TellingLine[] {
  const ends = output.length > 2 * END_CHARS ? `${output.slice(0, END_CHARS)}\n${output.slice(-END_CHARS)}` : output;
  const lines = visible(ends)
    .split(/[\r\n]+/)
    .map((line) => line.trim().slice(0, MAX_LINE_CHARS))
    .filter((line, index, all) => !isChatter(line) && !MARKER.test(all[index + 1] ?? ""))
    .map((line) => ({ text: line, words: piecesOf(line), errorNames: line.match(ERROR_NAME) ?? [] }))
    .filter(({ words }) => words.length);
  const distinct = [...new Map(lines.map((line) => [line.words.join(" "), line])).values()];
  return distinct.length > MAX_LINES
    ? [...distinct.slice(0, MAX_LINES / 2), ...distinct.slice(-MAX_LINES / 2)]
    : distinct;
}

/** An identifier stands for itself, and not for its parts. A small word has no term. */
export const termOf = (word: string): string | undefined => termsOfWord(word).at(-1);

/** Each word that follows the same two words in both texts adds this, and each that follows the same one, less. */
const IN_ORDER = { third: 0.35, second: 0.15 };

/** An error's own name: ECONNRESET, TS2345, LockError, or a rule's name in brackets at the end of its message. A language's own few errors name nothing. */
const ERROR_NAME =
  /\b(?:E[A-Z]{4,}|ERR_\w+|[A-Z]{1,6}\d{3,5}|(?!(?:Assertion|Type|Value|Runtime|Syntax|Reference|Key|Index|Attribute|Name)Error)\w+(?:Error|Exception))\b|(?<=[([])[a-z][\w-]{3,}(?=[)\]]$)/g;
const FOR_ERROR_NAME = 0.4;
/** The pitfall quotes the error together with its file. */
const FOR_SAME_FILE = 1;
/** "No module named yaml" is not about "No module named coupons": the same words lead up to another name. */
const FOR_OTHER_NAME = -1.2;
const NAME_TELLINGNESS = 0.6;
const NAME_REACH = 2;

export interface TellingLine {
  text: string;
  words: string[];
  errorNames: string[];
}

/** Prepares a pitfall's text. The result gives a line's evidence: what its shared words tell, more if they are in order. */
export function evidenceIn(pitfall: string, worthOf: (term: string) => number): (line: TellingLine) => number {
  const keysOf = (words: readonly string[]): string[] => words.map((word) => termOf(word) ?? word.toLowerCase());
  const known = keysOf(piecesOf(pitfall));
  const terms = new Set(termsOf(pitfall));
  const runAt = (keys: readonly string[], end: number, length: number): string =>
    end + 1 < length ? "" : keys.slice(end + 1 - length, end + 1).join(" ");
  const runs = new Set(known.flatMap((_, end) => [runAt(known, end, 2), runAt(known, end, 3)]).filter(Boolean));
  const leadsToOtherName = (keys: readonly string[]): boolean => {
    const end = keys.findLastIndex((_, at) => runs.has(runAt(keys, at, 3)));
    if (end < 0 || end === keys.length - 1) return false;
    const ownEnd = known.findIndex((_, at) => runAt(known, at, 3) === runAt(keys, end, 3));
    const isName = (key: string): boolean => terms.has(key) && tellingness(key) >= NAME_TELLINGNESS;
    return known.slice(ownEnd + 1, ownEnd + 1 + NAME_REACH).some((key) => isName(key) && !keys.includes(key));
  };
  const filePhrases = filePhrasesOf(pitfall);
  return ({ text, words, errorNames }) => {
    const keys = keysOf(words);
    const shared = new Set(words.flatMap((word) => termOf(word) ?? []).filter((term) => terms.has(term)));
    if (!shared.size) return 0;
    const ordered = new Map<string, number>();
    for (const [end, key] of keys.entries()) {
      if (runs.has(runAt(keys, end, 3))) ordered.set(runAt(keys, end, 3), IN_ORDER.third);
      else if (shared.has(key) && shared.has(keys[end - 1] ?? "") && runs.has(runAt(keys, end, 2)))
        ordered.set(runAt(keys, end, 2), IN_ORDER.second);
    }
    const isNamed = errorNames.some((name) => shared.has(termOf(name) ?? ""));
    const isSameFile = filePhrases.length > 0 && filePhrasesOf(text).some((phrase) => filePhrases.includes(phrase));
    return [
      ...[...shared].map(worthOf),
      ...ordered.values(),
      isNamed ? FOR_ERROR_NAME : 0,
      isSameFile ? FOR_SAME_FILE : 0,
      !isSameFile && leadsToOtherName(keys) ? FOR_OTHER_NAME : 0,
    ].reduce((sum, worth) => sum + worth, 0);
  };
}
