// Tells decisions from the templates, indexes, guides, reviews and commands that are kept beside them.
import type { Fields } from "../front-matter.ts";
import { stemOf } from "../layout.ts";
import { headingOf } from "../markdown.ts";
import { foldSpelling, plainText } from "../spelling.ts";

const ADR = "(?:m?adrs?|(?:(?:architecture|architectural|design) )?decisions?(?: records?)?)";
const TEMPLATE = "(?:templates?|tmpl|skeleton|plantilla|modelo|modele|vorlage|sablon|шаблон|模板|テンプレート|템플릿)";
const INDEX = "(?:readme|index|toc|summary|sidebar|overview|contributing|indice|索引|目录|目次|목차)";
const GUIDE =
  "(?:guide|guidelines|process|workflow|conventions|glossary|about|howto|how to|faq|example|sample|checklist|list)";
const REVIEW = "(?:reviews?|critique|audit|assessment|feedback|comments)(?: (?:notes|report|of|on|for))*";

/** Matches a whole name in which only letters, digits and spaces are left. */
const AID_NAME = new RegExp(
  `^(?:(?:0+|x+|n+|yyyy ?mm ?dd) )?(?:${ADR} )?(?:(?:0+|x+|n+) )?(?:(?:${TEMPLATE}|readme)(?: .+)?|${INDEX}|${GUIDE})$|^(?:${ADR} )?(?:x{3,}|n{3,}|yyyy ?mm ?dd)(?: |$)|^(?:${ADR} )?\\d+ (?:\\p{L}?adr )?${TEMPLATE}$`,
  "u",
);
const REVIEW_NAME = new RegExp(
  `^(?:\\d+ )*${REVIEW} ${ADR}(?: \\d.*)?$|^(?:${ADR} (?:\\d+ )*|\\d+ )${REVIEW}(?: \\d+)*$`,
);
const REVIEW_TITLE = new RegExp(
  `^(?:\\p{L}+ )?${REVIEW} (?:the )?${ADR} ?\\d|^${ADR}(?: \\d+)? ${REVIEW}(?: \\d+)*$`,
  "u",
);
const GUIDE_TITLE = new RegExp(
  `^(?:how (?:to|we) \\p{L}+|writing|creating|create|write|new|about|what (?:is|are)) (?:an? |new |the )*${ADR}$|^${ADR} (?:${TEMPLATE}|${INDEX}|${GUIDE})$`,
  "u",
);
const AID_FOLDER = /(?:^|\/)[_.]?(?:templates?|reviews)\/[^/]+$|\.(?:template|review)\.\w+$/i;

const bare = (text: string): string =>
  foldSpelling(text)
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();

/** Whether a title is still the template's. */
export function isTemplateTitle(title: string): boolean {
  const text = foldSpelling(title).replace(/^(?:(?:(?:adr|dec|decision|d)[ -]?)?\d+[ .:—–-]+|adr: |number\. )/, "");
  const templateTitle =
    /^(?:(?:short |decision |brief )*(?:title|description|summary)(?: here| of .*| \(.*\))?|tbd|todo|none|n\/a|no decisions.*|none yet.?|标题|决策标题|タイトル|제목|titulo|baslik|titel|titre|заголовок|название)$/;
  const isBracketed = /^(?:\[[^[\]]*\]|\{.*\}|<[^<>]*>|_?\([^()]*\)_?)$/.test(text);
  return (
    !/[\p{L}\p{N}]/u.test(text) ||
    isBracketed ||
    templateTitle.test(text) ||
    /^(?:adr|dec|d)[ -]?[[{<]*(?:x{2,}|n{2,}|#{2,}|(?:adr-)?number)(?!\p{L})/u.test(text)
  );
}

/** Whether nearly all of a text is a list or a table of links to other files. */
function isListOfLinks(prose: readonly string[]): boolean {
  const lines = prose.filter((line) => /\p{L}/u.test(line) && !headingOf(line));
  const links = lines.filter((line) => /^\s*(?:[-*+|]|\d+\.) .*\]\([^():]*\.md\)/.test(line.slice(0, 500)));
  return links.length > 1 && links.length >= lines.length * 0.6;
}

/** Whether a file is about decisions, and records none. `title` is its own, or "". */
export function isAboutDecisions(path: string, title: string, fields: Fields, prose: readonly string[]): boolean {
  const name = bare(stemOf(path));
  const words = bare(plainText(title));
  const isCommand =
    "allowed-tools" in fields || "argument-hint" in fields || prose.some((line) => line.trim() === "$ARGUMENTS");
  if (isCommand || AID_FOLDER.test(path) || AID_NAME.test(name) || REVIEW_NAME.test(name)) return true;
  if (REVIEW_TITLE.test(words) || (title && isTemplateTitle(title))) return true;
  // A numbered record may well decide how ADRs are written.
  return !/\d/.test(name) && (GUIDE_TITLE.test(words) || isListOfLinks(prose));
}
