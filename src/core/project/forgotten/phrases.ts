// Which pieces of a purged record to look for in other texts, and how to find them again from hashes alone.
import { derivedId } from "../../records/hash.ts";
import { nameOf } from "../../records/layout.ts";
import { splitLines } from "../../records/lines.ts";
import { scanBlocks } from "../../records/markdown.ts";
import type { WholeRecord } from "../../records/record.ts";
import { sentencesOf } from "../../text/prose.ts";

export const PURGED = "[purged]";

const MAX_PASSAGES = 1000;
const START_CHARS = 4;
const MIN_TITLE_BYTES = 10;
const MIN_LINE_BYTES = 12;
const MIN_SENTENCE_WORDS = 4;
const LINE_LEAD = /^\s*(?:#{1,6} |Why:|\*\*\w+:\*\*|[-*+] (?:\[.\] )?|\d+[.)] |> )/;
const FENCE_OR_HEADING = /^\s*(?:```|~~~|#{1,6} )/;

export interface PurgedPhrase {
  text: string;
  /**
   * Whether the phrase can only have come from the record. Any other phrase, such as a command, is removed only from
   * texts that quote the record.
   */
  isDistinctive: boolean;
}

/** A passage in a form that can be recognised, but not read. */
export interface PhraseHash {
  /** A few bits of its first characters, which rule out most places quickly. */
  start: number;
  length: number;
  hash: string;
  isDistinctive: boolean;
}

/** Keeps the length, so that a place in the result is the same place in the text. "İ" is the one letter that would grow. */
function lowerCase(text: string): string {
  return text.replaceAll("İ", "i").toLowerCase();
}

function normalisePhrase(text: string): string {
  return lowerCase(text.trim().replace(/[.!?。！？…]{1,3}$/, ""));
}

function isSentence(text: string): boolean {
  const prose = text.replace(/`[^`]*`/g, "");
  const words = prose.split(/\s+/).filter((word) => /^["“(]?\p{L}[\p{L}\p{M}'’]*[,;:.!?"”)]*$/u.test(word));
  const unspacedChars = prose.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu) ?? [];
  const isCommand = /\s--?[a-z]|&&/.test(prose);
  return !isCommand && words.length + unspacedChars.length / 2 >= MIN_SENTENCE_WORDS;
}

/** Whether it holds a value such as an account number, a key or an e-mail address. */
function holdsIdentifier(text: string): boolean {
  const words = text.replace(/\d{4}-\d\d-\d\d\S*|127\.0\.0\.1\S*|0\.0\.0\.0\S*/g, "").split(/\s+/);
  return words.some((word) => word.replace(/\D/g, "").length >= 6 || /\w@\w[\w-]*\.[a-z]/i.test(word));
}

function linePassages(body: string): PurgedPhrase[] {
  const lines = splitLines(body);
  const { literal } = scanBlocks(lines);
  return lines.flatMap((line, index) => {
    if (FENCE_OR_HEADING.test(line)) return [];
    const content = line.replace(LINE_LEAD, "");
    const isCode = literal[index];
    return [content, ...(isCode ? [] : sentencesOf(content))]
      .filter((text) => Buffer.byteLength(text.trim()) >= MIN_LINE_BYTES)
      .map((text) => ({ text, isDistinctive: holdsIdentifier(text) || (!isCode && isSentence(text)) }));
  });
}

/** Returns a record's phrases in lower case, longest first. */
export function phrasesOf({ id, kind, title, body, path }: WholeRecord): PurgedPhrase[] {
  // memslip generates the titles of hand-offs and chats, so other records can have the same one.
  const isOwnTitle = kind !== "handoff" && kind !== "chat";
  const all: PurgedPhrase[] = [
    { text: title, isDistinctive: isOwnTitle && Buffer.byteLength(title) >= MIN_TITLE_BYTES },
    ...(path.endsWith(`--${id}.md`) ? [{ text: nameOf(path), isDistinctive: true }] : []),
    // Other chats may well hold the same sentence, so a chat's lines are never distinctive.
    ...linePassages(body).map((passage) => (kind === "chat" ? { ...passage, isDistinctive: false } : passage)),
  ];
  const distinctiveFirst = all.toSorted((a, b) => Number(b.isDistinctive) - Number(a.isDistinctive));
  const byText = new Map<string, PurgedPhrase>();
  for (const passage of distinctiveFirst) {
    const text = normalisePhrase(passage.text);
    if (text.length >= START_CHARS && !byText.has(text)) byText.set(text, { ...passage, text });
  }
  return [...byText.values()].slice(0, MAX_PASSAGES).sort((a, b) => b.text.length - a.text.length);
}

function startHashAt(text: string, index: number): number {
  let mixed = 0;
  for (let at = index; at < index + START_CHARS; at++) mixed = Math.imul(mixed ^ text.charCodeAt(at), 0x9e3779b1);
  return mixed >>> 20;
}

export function hashesOf(passages: readonly PurgedPhrase[]): PhraseHash[] {
  return passages.map(({ text, isDistinctive }) => ({
    start: startHashAt(text, 0),
    length: text.length,
    hash: derivedId(text),
    isDistinctive,
  }));
}

function isInsideWord(lower: string, index: number): boolean {
  const isWordChar = (char = ""): boolean => (char >= "a" && char <= "z") || (char >= "0" && char <= "9");
  return isWordChar(lower[index - 1]) && isWordChar(lower[index]);
}

export type Blank = (text: string) => string;

/** Returns a function that replaces a record's passages in a text. */
export function blanker(id: string, hashes: readonly PhraseHash[]): Blank {
  const byStart = new Map<number, PhraseHash[]>();
  for (const passage of hashes) byStart.set(passage.start, [...(byStart.get(passage.start) ?? []), passage]);

  function findMatches(text: string): (PhraseHash & { index: number })[] {
    const lower = lowerCase(text);
    const matches = [];
    for (let index = 0; index + START_CHARS <= lower.length; index++) {
      const candidates = isInsideWord(lower, index) ? undefined : byStart.get(startHashAt(lower, index));
      const found = candidates?.find(
        ({ length, hash }) =>
          !isInsideWord(lower, index + length) && derivedId(lower.slice(index, index + length)) === hash,
      );
      if (!found) continue;
      matches.push({ ...found, index });
      index += found.length - 1;
    }
    return matches;
  }

  return (text) => {
    const matches = findMatches(text);
    const quotesRecord = text.includes(id) || matches.some(({ isDistinctive }) => isDistinctive);
    if (!quotesRecord) return text;
    return matches.reduceRight(
      (rest, { index, length }) => rest.slice(0, index) + PURGED + rest.slice(index + length),
      text,
    );
  };
}

/**
 * Blanks a passage that was cut short at the end of a title or a goal. That needs the passages' text, not their hashes.
 */
export function blankCutEnd(text: string, passages: readonly PurgedPhrase[]): string {
  if (!text.endsWith("…")) return text;
  const lower = lowerCase(text.slice(0, -1));
  for (const passage of passages.filter(({ isDistinctive }) => isDistinctive)) {
    const index = lower.lastIndexOf(passage.text.slice(0, MIN_LINE_BYTES));
    if (index >= 0 && passage.text.startsWith(lower.slice(index))) return text.slice(0, index) + PURGED;
  }
  return text;
}
