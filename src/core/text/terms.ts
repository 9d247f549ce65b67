import { stemmer } from "stemmer";
import { STOP_WORDS } from "./stop-words.ts";

// Scripts written without spaces, and Korean, whose particles stick to their words.
const DENSE =
  "\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff\\u3005\\u3041-\\u30fa\\u30fc-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7a3\\u{20000}-\\u{323af}";
/** The signs that make a name of one letter, as in C# and C++. */
const NAME_SIGN = String.raw`(?:(?<=\b[A-Za-z])(?:\+\+|#)(?!\w))?`;
const ASCII_WORD = new RegExp(String.raw`\w+${NAME_SIGN}`, "g");
const MAX_WORD_CHARS = 64;
const MAX_REMEMBERED = 200_000;
const PLAIN_LETTERS: Readonly<Record<string, string>> = { ß: "ss", ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe" };

/**
 * This term is indexed with each rule, decision and fact, so that they can be searched alone at no extra cost. No word
 * of a text produces it.
 */
export const STATEMENT_TERM = "§standing";

/** The same for each log that has pitfalls, and each fact. A failed command is looked up among these. */
export const PITFALL_TERM = "§pitfall";

/** Starts each term of a past chat. Chats are many and wordy, so they get lists and counts of their own in the index. */
export const CHAT_SIGN = "¶";

// Compiling Unicode classes costs a millisecond, which a plain English prompt need not pay.
let unicode: { word: RegExp; dense: RegExp } | undefined;
function unicodePatterns(): NonNullable<typeof unicode> {
  unicode ??= {
    word: new RegExp(`[${DENSE}]+|(?:(?![${DENSE}])[\\p{L}\\p{N}\\p{M}_])+${NAME_SIGN}`, "gu"),
    dense: new RegExp(`^[${DENSE}]`, "u"),
  };
  return unicode;
}

function isAscii(text: string): boolean {
  return !/[\u0080-\u2009\u2070-\uffff]/.test(text);
}

/** Text without accents or width variants, in its own letter case. */
export function fold(text: string): string {
  if (isAscii(text)) return text;
  const bare = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  return bare.normalize("NFC").replace(/[ßøłđıæœ]/gi, (letter) => PLAIN_LETTERS[letter.toLowerCase()] ?? letter);
}

export function wordsOf(text: string): string[] {
  return (isAscii(text) ? text.match(ASCII_WORD) : fold(text).match(unicodePatterns().word)) ?? [];
}

export function isDense(word: string): boolean {
  return word.charCodeAt(0) > 0xdff && unicodePatterns().dense.test(word);
}

function pairsOf(run: string): string[] {
  const characters = [...run];
  return characters.length === 1 ? characters : characters.slice(1).map((second, index) => characters[index] + second);
}

function stem(word: string): string {
  // As in "a run of 429s".
  if (/^\d{3}s$/.test(word)) return word.slice(0, -1);
  return /^[a-z]{3,}$/.test(word) ? stemmer(word) : word;
}

/** Writes C# as csharp and C++ as cpp, since a term holds no punctuation. */
export function spelledOut(text: string): string {
  return text.replace(/\b([a-z])(#|\+\+)/g, (_, letter, sign) => letter + (sign === "#" ? "sharp" : "pp"));
}

function analyse(word: string): string[] {
  if (word.length > MAX_WORD_CHARS) return [];
  if (/^[a-z]+$/.test(word)) return STOP_WORDS.has(word) ? [] : [stem(word)];
  if (/[#+]/.test(word)) return [...analyse(word.charAt(0)), spelledOut(word.toLowerCase())];
  const parts = word
    .replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z]{2})/g, "$1$2_")
    .toLowerCase()
    .split("_")
    .filter(Boolean);
  const terms = parts.filter((part) => !STOP_WORDS.has(part)).map(stem);
  return parts.length > 1 ? [...terms, stem(parts.join(""))] : terms;
}

const remembered = new Map<string, string[]>();

/** An identifier gives its parts and then itself; a run of a dense script gives each pair of characters. */
export function termsOfWord(word: string): readonly string[] {
  let terms = remembered.get(word);
  if (terms) return terms;
  if (isDense(word)) return pairsOf(word);
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  terms = analyse(word);
  remembered.set(word, terms);
  return terms;
}

/** The searchable terms of a text, in order. None holds a space or ASCII punctuation. */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const word of wordsOf(text)) for (const term of termsOfWord(word)) terms.push(term);
  return terms;
}
