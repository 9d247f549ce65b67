// Where two hosts' instructions have drifted apart. Each host loads only its own, so nobody sees the difference.

import { instructionPlaceOf, isLocalFile } from "../../core/formats/instruction-paths.ts";
import { readSource } from "../../core/formats/read-source.ts";
import { readNote } from "../../core/formats/text/note-text.ts";
import type { InstructionFile } from "../../core/hosts/instructions/all-instructions.ts";
import { nameOf } from "../../core/records/layout.ts";
import { clip, splitLines } from "../../core/records/lines.ts";
import { headingOf, scanBlocks } from "../../core/records/markdown.ts";
import { plainText } from "../../core/records/spelling.ts";
import { contradicts, type KeyWords, keyWordsOf, swapsWord, withoutPunctuation } from "../../core/text/compare.ts";
import type { Finding } from "./finding.ts";

const MAX_LINES = 1000;
const MAX_SHOWN = 2;
/** Files that share this much of the shorter one began as copies, so a line that only one has is drift too. */
const COPY_SHARE = 0.6;
const MIN_COPY_LINES = 3;
const ALIKE_SHARE = 0.6;
/** Copies differ in these on purpose. */
const ABOUT_A_HOST = /\b(?:claude|gemini|codex|copilot|opencode|cline|windsurf|kiro|agents\.md|cursor ?rules)\b/i;
const TOOL_NAME = /claude|agents|gemini|copilot|cursor|windsurf|cline/i;

interface Line {
  number: number;
  text: string;
  key: string;
  /** A line of code is compared only between copies, since two commands often differ in one word. */
  isCode: boolean;
  words: KeyWords;
}

interface Compared {
  path: string;
  tool: string;
  /** The paths for which its rules hold. */
  scope: string;
  isRuleFile: boolean;
  lines: Line[];
}

function linesOf(text: string, from: number): Line[] {
  const lines = splitLines(text.replace(/<!--[\s\S]{0,5000}?-->/g, (comment) => comment.replace(/[^\r\n]/g, "")));
  const { literal } = scanBlocks(lines);
  return lines.slice(0, MAX_LINES).flatMap((written, index) => {
    const text = written.replace(/^\s*(?:[-*+>]|\d{1,9}[.)])\s/, "").trim();
    const key = withoutPunctuation(text.toLowerCase());
    const isMarkup = index < from || headingOf(written) || /^(?:@\S+|<.*>|```.*|~~~.*)$/.test(text);
    if (isMarkup || !key || ABOUT_A_HOST.test(text)) return [];
    return [{ number: index + 1, text, key, isCode: literal[index] ?? false, words: keyWordsOf(text) }];
  });
}

function asCompared({ path, text, includedBy }: InstructionFile): Compared[] {
  const place = instructionPlaceOf(path);
  if (!place || includedBy || isLocalFile(path) || /override\.md$/i.test(path)) return [];
  const source = { path, text, neighbours: () => [], zone: () => 0, report: () => undefined };
  const rule = readSource(source).records.find(({ kind }) => kind === "rule");
  if (!rule) return [];
  const tool = place.rules?.tool ?? TOOL_NAME.exec(nameOf(path))?.[0].toLowerCase() ?? "";
  const lines = linesOf(text, readNote(source).next);
  return [{ path, tool, scope: String(rule.paths ?? ""), isRuleFile: place.rules !== undefined, lines }];
}

/** Whether two lines are about the same thing, and say otherwise of it. */
function disagree({ words: a }: Line, { words: b }: Line): boolean {
  const shared = a.terms.filter((term) => b.terms.includes(term)).length;
  if (shared < Math.max(a.terms.length, b.terms.length, 1) / 2) return false;
  if (contradicts(a, b)) return true;
  // One word in the place of another counts only where the rest is worded alike.
  const [first = [], second = []] = [a, b].map(({ wording }) => wording?.words);
  const alike = first.filter((word) => second.includes(word)).length;
  return alike >= ALIKE_SHARE * Math.max(first.length, second.length) && swapsWord(a, b);
}

function missingFrom(other: Compared, { lines }: Compared): Line[] {
  const keys = new Set(other.lines.map(({ key }) => key));
  return lines.filter(({ key }) => !keys.has(key));
}

function differences(a: Compared, b: Compared): string[] {
  const onlyA = missingFrom(b, a);
  const onlyB = new Set(missingFrom(a, b));
  const leastShared = Math.max(MIN_COPY_LINES, COPY_SHARE * Math.min(a.lines.length, b.lines.length));
  const areCopies = !a.isRuleFile && !b.isRuleFile && a.lines.length - onlyA.length >= leastShared;
  const quoted = ({ path }: Compared, { number, text }: Line): string =>
    `${path}:${number} says "${clip(plainText(text), 70)}"`;
  const opposed: string[] = [];
  const lacking: string[] = [];
  for (const line of onlyA) {
    const other = [...onlyB].find((each) => (areCopies || !(line.isCode || each.isCode)) && disagree(line, each));
    if (other) {
      onlyB.delete(other);
      opposed.push(`${quoted(a, line)}, but ${quoted(b, other)}`);
    } else lacking.push(`only ${quoted(a, line)}`);
  }
  return areCopies ? [...opposed, ...lacking, ...[...onlyB].map((line) => `only ${quoted(b, line)}`)] : opposed;
}

function findingOf(a: Compared, b: Compared): Finding[] {
  const all = differences(a, b);
  if (!all.length) return [];
  const more = all.length > MAX_SHOWN ? `; and so on, in ${all.length} places` : "";
  return [
    {
      code: "instructions-drifted",
      path: b.path,
      message: `It has drifted from ${a.path}, so hosts are told different things: ${all.slice(0, MAX_SHOWN).join("; ")}${more}.`,
      fix: `Make them agree, or keep the text in ${a.path} alone and point to it from the other.`,
      isAdvice: true,
    },
  ];
}

/** Each file is compared with the first main file of another host that is about the same part of the project. */
export function driftFindings(files: readonly InstructionFile[]): Finding[] {
  const rank = ({ tool, isRuleFile }: Compared): number => (isRuleFile ? 2 : Number(tool !== "agents"));
  const sorted = files.flatMap(asCompared).sort((a, b) => rank(a) - rank(b) || (a.path < b.path ? -1 : 1));
  const firstByScope = new Map<string, Compared>();
  return sorted.flatMap((file) => {
    const first = firstByScope.get(file.scope);
    if (!first) firstByScope.set(file.scope, file);
    return first && first.tool !== file.tool ? findingOf(first, file) : [];
  });
}
