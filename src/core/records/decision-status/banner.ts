// Finds a notice that takes a decision out of force without the label "Status".
import { headingOf } from "../markdown.ts";
import { isRetired, type Mark } from "./marks.ts";
import { ABOUT_A_PART } from "./status-lines.ts";
import { soleWord, wordsIn } from "./status-value.ts";
import { asMark, leadingWord, PARTLY, SUPERSEDED_LATE } from "./words.ts";

const MAX_BANNER_LINES = 40;
const NOTE = /^(?:(?:note|warning|important|caution|attention|danger|info|notice|update|nb)(?!\p{L})[^\p{L}]*)+/u;
const ABOUT_ITSELF =
  /(?:^|[.:!—–-] )this (?:adr|(?:architecture |architectural )?decision(?: record)?|record|document|proposal|rfc) (?:(?:is|was|has|been|now|since|later|hereby|fully|considered|still|a) )+(.*)/;

const THIS = /^(?:(?:est[ae]|diese[rs]?|cette|cet?|quest[ao]|deze|dit|это|этот|эта|данн\S+|це|цеи) |本|此|この)/;

/** A line near the top that announces a status without a label. `isFirst` is set for the first line of the text. */
function bannerMark(line: string, previous: string, isFirst: boolean): Mark | undefined {
  const words = wordsIn(line).replace(NOTE, "");
  const { word, rest = "" } = leadingWord(words, "clear") ?? {};
  const isWrapped = /^\s*\p{Ll}/u.test(line) && /[\p{L},]\s*$/u.test(previous);
  if (!word || isWrapped || PARTLY.test(words)) return undefined;
  const isCallout =
    /^\s*(?:>|!!!|:::|#* ?\**\p{Extended_Pictographic})|^[^\p{L}]*\p{Lu}{4}/u.test(line) ||
    /^(?:!!!|:::)/.test(previous);
  // "Rejected: Redis" in a list is about an option.
  if (!isFirst && !(isRetired(word) && soleWord(words)) && (!isCallout || /^\s*[-*+] /.test(line))) return undefined;
  if (soleWord(words) && !/:\W*$/.test(words)) return asMark(word);
  const isExplained =
    /^[\]) ]*(?:[.!—–]|- )/.test(rest) || ((isRetired(word) || /\p{Lu}{4}/u.test(line)) && rest.startsWith(":"));
  return isExplained && (isCallout || /^[*_]/.test(line)) ? asMark(word) : undefined;
}

/** What a sentence such as "This ADR has been superseded" says. Further down, "this proposal" may be an option. */
function saidOfItself(line: string, isNearTop: boolean): Mark | undefined {
  const said = /this /i.test(line) ? ABOUT_ITSELF.exec(wordsIn(line).replace(NOTE, ""))?.[1] : undefined;
  const { word, rest = "" } = leadingWord(said ?? "", "clear") ?? {};
  if (PARTLY.test(rest) || /^ (?:if|when|once|unless|until|only|for)\b/.test(rest)) return undefined;
  return isRetired(word) || (isNearTop && (word === "rejected" || word === "draft")) ? asMark(word) : undefined;
}

const UPDATE = /^(?:updated?|edit|addendum|postscript)\b[^:—–]{0,30}(?:[:—–]| - )/;
const IT = "this(?: (?:adr|decision|record|document|approach|practice|policy|rule))?";
const GIVEN_UP = new RegExp(
  `^(?:(?:we(?: have|'ve)? )?(?:no longer|do not|don['’]t|stopped|abandoned)(?: (?:do|use|follow|apply|doing|using|following))? ${IT}|${IT} (?:is )?no longer (?:applies|holds|true|valid|used|followed|the case|in (?:use|force|effect)))(?: any ?more| any longer)?(?:$|[.!;,:]| [(—–-])`,
);

/** A later remark such as "Update: we no longer do this". In running text, "this" is what the sentence before names. */
function givenUpIn(line: string, section: string | undefined): Mark | undefined {
  if (!/\bthis\b/i.test(line) || /context|background|problem/i.test(section ?? "")) return undefined;
  const words = wordsIn(line);
  const isRemark =
    UPDATE.test(words) ||
    /^\W*(?:status|updates?|addendum)\b/i.test(section ?? "") ||
    (section === undefined && (/^\s*>/.test(line) || NOTE.test(words)));
  const said = words
    .replace(UPDATE, "")
    .replace(/^\P{L}+/u, "")
    .replace(NOTE, "");
  return isRemark && GIVEN_UP.test(said) && !PARTLY.test(words) ? "deprecated" : undefined;
}

/** The same sentence in another language, if it is set off as a quotation. */
function saidInQuote(line: string): Mark | undefined {
  const words = line.startsWith(">") ? wordsIn(line).replace(NOTE, "") : "";
  if (!THIS.test(words) || PARTLY.test(words)) return undefined;
  if (SUPERSEDED_LATE.test(words)) return "superseded";
  const [sentence = ""] = words.split(/[.,;:] /);
  const found = sentence.split(" ").map((_, at, all) => soleWord(all.slice(at).join(" ")));
  return asMark(found.find((word) => isRetired(word) || word === "rejected"));
}

export function announcedIn(prose: readonly string[]): Mark | undefined {
  const lines = prose.flatMap((line, index) => (line.trim() ? { line, previous: prose[index - 1] ?? "" } : []));
  if (headingOf(lines[0]?.line ?? "")?.level === 1) lines.shift();
  let section: string | undefined;
  for (const [index, { line, previous }] of lines.entries()) {
    // This is how ctx marks an entry.
    if (/^\s*~~superseded/i.test(line)) return "superseded";
    const heading = headingOf(line);
    const isNearTop = section === undefined && index < MAX_BANNER_LINES;
    const below = lines[index + 1]?.line ?? "";
    const namesSuccessor = heading && /^\w+ by:?$/i.test(heading.text) && !headingOf(below);
    const mark =
      (namesSuccessor && asMark(soleWord(wordsIn(`${heading.text} ${below}`)))) ||
      (!ABOUT_A_PART.test(section ?? "") &&
        (saidOfItself(line, isNearTop || /status/i.test(section ?? "")) ?? givenUpIn(line, section))) ||
      (isNearTop && (bannerMark(line, previous, index === 0) ?? saidInQuote(line)));
    if (mark) return mark;
    if (heading && (heading.level < 3 || !ABOUT_A_PART.test(section ?? ""))) section = heading.text;
  }
  return undefined;
}
