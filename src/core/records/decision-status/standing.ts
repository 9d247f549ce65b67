// Finds out whether a decision that a person wrote is in force: from its status, a banner, its title or its place.
import type { Fields } from "../front-matter.ts";
import { stemOf } from "../layout.ts";
import { clip } from "../lines.ts";
import type { Report } from "../record.ts";
import { foldSpelling, plainText } from "../spelling.ts";
import { announcedIn } from "./banner.ts";
import { statusesInCode } from "./code-blocks.ts";
import { isRetired, type Mark } from "./marks.ts";
import { statusesIn, statusesInFields } from "./status-lines.ts";
import { badgeText, isStruck, readStatusValue, soleWord, wordsIn } from "./status-value.ts";
import { asMark, leadingWord, type StatusWord } from "./words.ts";

export interface WrittenDecision {
  /** With its Markdown. */
  title: string;
  /** Its lines, with code and comments made blank. */
  prose: readonly string[];
  /** Its lines as they are written. */
  lines?: readonly string[];
  fields?: Fields;
  /** The status that its folder's index gives it. */
  listedAs?: string | undefined;
  /** What the folder, file or heading that it lies under says of it. */
  filedAs?: Mark | undefined;
}

export interface Standing {
  /** Absent if it is in force. */
  mark: Mark | undefined;
  /** Plain text, which ends with the mark. */
  title: string;
  statusLines: string[];
}

const TAGGED = [
  /[[(【（]([^[\]()【】（）]{1,120})[\])】）]/gu,
  /(?:^|(?<=\d[.:]? ))[^\p{L}\p{N}]*([\p{L} ]{2,20})(?:[:：]| [—–-]) /gu,
  /(?: [—–|-]| \p{So}\ufe0f?) ([^—–|]{2,120})$/gu,
  /(?:^[^\p{L}\p{N}]*| )(\p{Lu}{5,})[^\p{L}\p{N}]*$|^[^\p{L}\p{N}]*(\p{Lu}{5,}) (?=\p{Lu}\p{Ll})/gu,
];

/** In ordinary letters and with no brackets, these words may be the decision itself: "Do not use: eval". */
function warningIn([whole, tag = ""]: RegExpMatchArray): StatusWord | undefined {
  const isWarning = /^(?:(?:do not|don['’]?t) (?:use|follow|implement)|no longer used|not in use)\W*$/.test(
    wordsIn(tag),
  );
  return isWarning && (tag === tag.toUpperCase() || /^[[(]/.test(whole)) ? "deprecated" : undefined;
}

/** "Deprecated: how we mark APIs" is about that word. A status that is put before a title leaves the title's capital. */
const ABOUT_A_WORD = /(?:^|\d[.:]? )\p{Lu}\p{Ll}+: (?:how|what|when|why|where|who|which) /u;

/** Splits a title such as "[DEPRECATED] Use FTP" into its status and the rest. */
function readTitle(written: string, isAccepted: boolean): { title: string; word: StatusWord | undefined } {
  const title = plainText(written);
  const badge = leadingWord(wordsIn(badgeText(written) ?? ""), "any");
  if (badge) return { title, word: badge.word };
  const subject = isAccepted ? ABOUT_A_WORD.exec(title)?.[0] : undefined;
  for (const match of TAGGED.flatMap((pattern) => [...title.matchAll(pattern)])) {
    if (subject?.includes(match[0])) continue;
    const word = soleWord(wordsIn(match[1] ?? match[2] ?? "").replace(/^status: /, "")) ?? warningIn(match);
    const rest = title.replace(match[0], " ").replace(/\s+/g, " ").replace(/ :/, ":");
    if (word) return { title: rest.replace(/^[\s:—–-]+|[\s:—–-]+$/g, "") || title, word };
  }
  return { title, word: isStruck(written) ? "deprecated" : undefined };
}

/** Whether a front-matter key has a value that means yes. */
export function isSet(value: unknown): boolean {
  return !/^(?:|false|no|off|null|none|n\/a|~|[-—]|\[\])$/i.test(String(value ?? ""));
}

/** What keys such as `draft: true` and `superseded_by: 7` say. */
export function markInKeys(fields: Fields): Mark | undefined {
  for (const [key, value] of Object.entries(fields)) {
    const [, name] =
      /^(super[sc]eded|replaced|deprecated|obsolete|archived|rejected|withdrawn|draft)(?:[-_ ]?by)?$/.exec(key) ?? [];
    // `rejected` may list the options that lost.
    const isYes = name === "rejected" ? /^(?:true|yes|\d{4}-.*)$/i.test(String(value)) : isSet(value);
    if (name && isYes) return asMark(leadingWord(name, "clear")?.word);
  }
  const isOff = [fields.enabled, fields.active].some((value) => value && !isSet(value));
  return isOff || isSet(fields.disabled) ? "deprecated" : undefined;
}

/**
 * Any sign that a decision is not in force counts, even beside an "Accepted" that nobody updated. One with no status at
 * all is in force, since MADR and most logs leave it out.
 */
export function readStanding(
  { title: written, prose, lines = [], fields = {}, listedAs, filedAs }: WrittenDecision,
  report: Report,
): Standing {
  const own = [...statusesInFields(fields), ...statusesIn(prose), ...statusesInCode(lines)];
  // An index often still says "Proposed" after the file has been accepted, so beside a status it can only end a decision.
  const listed = listedAs && readStatusValue([listedAs]);
  const isEnded = listed && listed !== "unknown" && (isRetired(listed) || listed === "rejected");
  const statuses = listedAs && (isEnded || !own.length) ? [...own, [listedAs]] : own;
  const values = statuses.map(readStatusValue);
  const { title, word } = readTitle(written, values.includes("accepted"));
  const stated = values.map((value) => (value === "unknown" ? undefined : asMark(value)));
  let mark = [...stated, markInKeys(fields), asMark(word), announcedIn(prose), filedAs].find(Boolean);
  const unknown = statuses[values.indexOf("unknown")];
  if (!mark && unknown && !values.includes("accepted")) {
    mark = "status unknown";
    report(
      "unknown-status",
      `The status of "${clip(title, 80)}" cannot be read ("${clip(plainText(unknown[0] ?? "").replace(/^\W+ /, ""), 60)}"), so it is not sent as a decision.`,
      "Start the status with Accepted, Proposed, Rejected, Deprecated or Superseded.",
    );
  }
  return { mark, title, statusLines: statuses.flat() };
}

const GROUP_WORDS = /(?:^| )(?:m?adrs?|decisions?|records?|ideas|alternatives|options|proposals|entries|\d+)(?= |$)/g;
const GROUP_NAMES: readonly [RegExp, Mark][] = [
  [/^(?:archives?|archiv[eo]?|arquivo|архив|old|attic|graveyard|historical|inactive|trash|アーカイブ)$/, "archived"],
  [/^(?:drafts|borradores|rascunhos|brouillons|entwurfe|черновики)$/, "draft"],
  [/^open$/, "pending"],
];

/** What the name of a folder or of a heading, such as `_archive` or "Rejected ideas", says of the decisions under it. */
export function markOfGroup(name: string): Mark | undefined {
  const words = wordsIn(name.replace(/\(.*\)/, "")).replace(/[_.-]+/g, " ");
  if (words === "proposals") return "proposed";
  const parts = words.replace(GROUP_WORDS, "").split(/ (?:\/|&|and|or) |\//);
  const marks = parts.map(
    (part) => GROUP_NAMES.find(([pattern]) => pattern.test(part.trim()))?.[1] ?? asMark(soleWord(part.trim())),
  );
  return marks.every(Boolean) ? marks[0] : undefined;
}

/** A folder in one of these is a part of the product, whatever it is called. */
const HOLDS_CODE = /^(?:packages|apps|services|modules|crates|libs?|src|features|plugins|components|cmd|internal|pkg)$/;

/** What its folders and its file's name say of a decision. */
export function markOfPath(path: string, title: string): Mark | undefined {
  const folders = path.split("/").slice(0, -1);
  const inFolder = folders.map((name, at) => (HOLDS_CODE.test(folders[at - 1] ?? "") ? undefined : markOfGroup(name)));
  const stem = stemOf(path);
  const ends = [
    /[-_. ([](\p{L}+(?:[-_ ]by[-_ ].+)?)[)\]]?$/u.exec(stem)?.[1],
    /^[_[(]?(\p{L}+)[-_. )\]]+(?:adr[-_ ]?)?\d/iu.exec(stem)?.[1],
    /(?:^|\d[-_. ]+)[_[(]?(\p{Lu}{3,})[-_. )\]]+\P{Lu}/u.exec(stem)?.[1],
    /^(draft)[-_.]/i.exec(stem)?.[1],
  ];
  // The name is usually made from the title, as in `mark-v1-as-deprecated.md`.
  const inName = ends
    .map((end = "") => foldSpelling(end).replace(/[-_]/g, " "))
    .map((end) => (foldSpelling(title).includes(end) ? undefined : asMark(soleWord(end))));
  return [...inName, ...inFolder.reverse()].find(Boolean);
}
