// Reads a decision's status, and which others it replaces or changes, from the words that its author used.
import { headingOf } from "../../records/markdown.ts";
import type { Imported, Ref } from "../importer.ts";
import { fieldValue, foldSpelling } from "./entry-text.ts";

/** Another decision as it is mentioned: by the name of its file, its number, or both. */
export interface Mention {
  file?: string | undefined;
  number?: number | undefined;
}

type Relation = "supersedes" | "amends" | "supersededBy" | "amendedBy";

const STATUS_MARKS: readonly [string, RegExp][] = [
  [
    "superseded",
    /^(?:superse+[dc]ed|replaced|reemplazad|sustituid|superad|yerini|degistirildi)|被.{0,80}(?:取代|替代)|已(?:取代|替代)|置き?換|대체됨|대체되/,
  ],
  [
    "rejected",
    /^(?:rejected|declined|withdrawn|abandoned|not accepted|rechazad|descartad|reddedil|已?(?:拒绝|否决|驳回)|却下|棄却|거부|기각|반려)/,
  ],
  [
    "deprecated",
    /^(?:deprecated|obsolet|retired|reverted|reversed|revoked|deprecad|en desuso|kullanimdan|gecersiz|已?(?:废弃|弃用|废止|过时)|廃止|非推奨|폐기|폐지)/,
  ],
  ["proposed", /^(?:propos|propuest|oneril|oneri|已?提[议案]|建议|提案|제안)/],
  ["draft", /^(?:draft|borrador|taslak|草案|草稿|下書き|ドラフト|초안)/],
  ["pending", /^(?:pending|open\b|under |in review|deferred|pendiente|beklemede|待|検討中|保留|보류|검토|대기)/],
  ["on hold", /^on[ -]hold/],
];
const PARTLY = /\bpart(?:ly|ial|ially|s? of)\b|\bin part\b|parcial|en parte|kismen|部分|一部|부분|일부/;
const PASSIVE =
  /\b(?:(superse+[dc]ed|replaced|deprecated|obsoleted)|amended|extended|clarified|refined|modified|updated)(?: in part| partially| partly)?[ _-]?(?:by|in favou?r of)\b|(?:(reemplazad|sustituid|superad)|enmendad|modificad)[ao](?: parcialmente)? por/;
const ACTIVE =
  /\b(?:(super[sc]edes|replaces|obsoletes|reemplaza|sustituye)|amends|extends|clarifies|refines|modifies|enmienda|modifica)\b/;
// In these languages the verb may follow the decision that it names, so the whole line is read.
const PASSIVE_ANYWHERE =
  /被.{0,120}(?:(取代|替代)|修订|修正)|(?:由.{0,120}(取代|替代))|(置き?換え?(?:られ|済|され)|により置|によって置|대체됨|대체되|yerini|tarafindan.{0,20}(?:degistir|gecersiz))|(?:修正|改訂)され|수정됨|개정됨/;
const ACTIVE_ANYWHERE =
  /(取代|替代|を置き?換|[을를] 대체|yerine gec|yerini alir)|修订|を(?:修正|改訂)|[을를] (?:수정|개정)/;
const OWN_SUBJECT =
  /^[^\p{L}]*(?:(?:status|estado|note) ?:[^\p{L}]*)?(?:(?:accepted|aceptad[ao])[^\p{L}]*)?(?:(?:this|esta|este)(?: \p{L}+)? (?:(?:is|was|has|been|now|also|fully|hereby|ha|sido|fue) )*)?(?:(?:partly|partially|in part|parcialmente) )?$/u;
const OWN_SUBJECT_ANYWHERE = /^[^\p{L}]*(?:本|此|この|이 |본 |bu |已?被|部分|取代|替代|修订)/u;
const MENTION =
  /\[([^[\]]*)\]\(<?([^()\s>]*)>?\)|(?<![\w-])(\d+-[a-z][\w-]*)(?:\.md)?|(?<![a-z])(?:adr|dec|decision|dr|d)[ _#-]{0,2}(\d+)|(?<![\w./-])(\d{1,4})(?![\w/-]|\.\d)/g;

function mentionsIn(text: string, allowsBare: boolean): Mention[] {
  return [...text.matchAll(MENTION)].flatMap(([, label, link, slug, named, bare]): Mention[] => {
    if (link !== undefined) {
      const file = link.split("#")[0]?.split("/").at(-1);
      const number =
        /^(?:adr|decision)?[_-]?(\d{1,5})(?![\d])/.exec(file ?? "") ??
        /^(?:adr|dec|decision|d)?[ #-]*(\d{1,5})\b/.exec(label ?? "");
      // A page elsewhere may be another project's decision, so its number says nothing about ours.
      return [{ file, number: number && !link.includes("://") ? Number(number[1]) : undefined }];
    }
    if (slug) return [{ file: `${slug}.md` }];
    return named || allowsBare ? [{ number: Number(named ?? bare) }] : [];
  });
}

/** The relations that a line states. In prose, only a sentence about this very decision counts. */
function statedIn(line: string, isStatus: boolean, isRetired: boolean): [Relation, Mention[]][] {
  const passive = PASSIVE.exec(line) ?? (isStatus ? /^[^\p{L}]*(?:part\w+ )?(superse+[dc]ed)/u.exec(line) : null);
  const match = passive ?? ACTIVE.exec(line) ?? PASSIVE_ANYWHERE.exec(line) ?? ACTIVE_ANYWHERE.exec(line);
  if (!match) return [];
  const isAnywhere = !passive && !ACTIVE.test(line);
  const isPassive = Boolean(passive) || (isAnywhere && PASSIVE_ANYWHERE.test(line) && !line.includes("yerini alir"));
  const before = line.slice(0, match.index);
  if (/\b(?:may|might|could|will|would|should|to|not|if|once|until)\b[^.,;()]{0,20}$/.test(before)) return [];
  const isOwn = isAnywhere ? OWN_SUBJECT_ANYWHERE.test(line) : OWN_SUBJECT.test(before);
  if (!isStatus && !isOwn && !(isPassive && isRetired && !mentionsIn(before, false).length)) return [];
  const isWhole = match.slice(1).some(Boolean) && !PARTLY.test(line);
  const passiveRelation = isWhole ? "supersededBy" : "amendedBy";
  const activeRelation = isWhole ? "supersedes" : "amends";
  const relation = isPassive ? passiveRelation : activeRelation;
  const after = (isAnywhere ? line : line.slice(match.index + match[0].length)).trimEnd();
  const isList = /^[ :#]*\d+(?:(?:,| and| y) #?\d+)*\.?$/.test(after);
  if (!isAnywhere && /^[ :]*(?:none|n\/a|nothing|no\b|[-—] |[-—]$)/.test(after)) return [];
  return [[relation, mentionsIn(after, isList || (isStatus && !/\d{4}/.test(after.replace(/\b0\d+/g, ""))))]];
}

function clausesOf(line: string): string[] {
  return foldSpelling(line)
    .replaceAll("|", " ")
    .split(/[;。] ?|(?<=[a-z)\]]|-\d{1,4})\. |(?:,| and| but) (?=(?:super[sc]edes|amends|amended by)\b)|\bsee also\b/);
}

const ACCEPTED = /^(?:accepted|approved|adopted|decided|aceptad|kabul|已?(?:接受|采纳|通过)|承認|採用|승인|채택)/;
const wordsIn = (line: string): string =>
  foldSpelling(line)
    .replace(/~~[^~]*~~|\[x\]/g, "")
    .replace(/^[^\p{L}]+/u, "");
const isStatusWord = (line: string): boolean =>
  [ACCEPTED, ...STATUS_MARKS.map(([, pattern]) => pattern)].some((each) => each.test(wordsIn(line)));

/** The cell under a table's "Status" heading. */
function statusColumn(prose: readonly string[]): string | undefined {
  const cellsOf = (line = ""): string[] => line.split("|").map((cell) => cell.trim());
  const at = prose.findIndex(
    (line, index) => /(?:^|\|)[ *]*status[ *]*(?:\||$)/i.test(line) && /^[ |:]*---/.test(prose[index + 1] ?? ""),
  );
  const cell = cellsOf(prose[at + 2])[cellsOf(prose[at]).findIndex((each) => wordsIn(each).startsWith("status"))];
  return at >= 0 && cell && isStatusWord(cell) ? cell : undefined;
}

/**
 * The lines that state a decision's status, with the current one first: a ticked box, or the latest in a dated list.
 */
function statusLinesOf(prose: readonly string[]): string[] {
  const column = statusColumn(prose);
  const lines = (column ? [column] : fieldValue(prose, "status")).filter((line) => !/^[-*+ ]*\[ \]/.test(line));
  const dated = lines.filter((line) => isStatusWord(line) && /\d{4}-\d\d-\d\d/.test(line));
  const dayOf = (line: string): string => /\d{4}-\d\d-\d\d/.exec(line)?.[0] ?? "";
  const latest = dated.toSorted((a, b) => Number(dayOf(a) > dayOf(b)) - Number(dayOf(a) < dayOf(b))).at(-1);
  return latest && dated.length > 1 ? [latest, ...lines.filter((line) => line !== latest)] : lines;
}

type DecisionStatus = Pick<Imported, "kind" | "title" | Relation>;

/** `prose` is the decision's own lines, without code. */
export function readDecisionStatus(
  title: string,
  prose: readonly string[],
  resolve: (mention: Mention) => Ref | undefined,
): DecisionStatus {
  const statusLines = statusLinesOf(prose);
  const status = wordsIn(statusLines[0] ?? "");
  const isPartly = PARTLY.test(status) && !ACTIVE.test(status);
  const mark = isPartly ? undefined : STATUS_MARKS.find(([, pattern]) => pattern.test(status))?.[0];
  const isRetired = mark === "superseded" || mark === "deprecated" || mark === "rejected";
  const found: Record<Relation, Map<string, Ref>> = {
    supersedes: new Map(),
    amends: new Map(),
    supersededBy: new Map(),
    amendedBy: new Map(),
  };
  const read = (line: string, isStatus: boolean): void => {
    for (const [stated, mentions] of clausesOf(line).flatMap((clause) =>
      statedIn(clause, isStatus, isRetired || isPartly),
    )) {
      // A proposal retires nothing until it is accepted, and a rejected one changes nothing.
      if (mark === "rejected" && (stated === "supersedes" || stated === "amends")) continue;
      let relation = stated;
      if (stated === "supersedes" && mark && !isRetired) relation = "amends";
      else if (stated === "supersededBy" && isPartly) relation = "amendedBy";
      for (const ref of mentions.map(resolve)) if (ref) found[relation].set(`${ref.path}\n${ref.key}`, ref);
    }
  };
  for (const line of statusLines) read(line, true);
  prose.forEach((line, index) => {
    // The decision that is meant may stand below a heading or at the start of a wrapped line.
    const isOpen = line.length < 200 && /(?:by|des|nds)[:*]*$/i.test(line.trimEnd());
    const below = isOpen ? prose[index + 1]?.trim() || prose[index + 2] || "" : "";
    if (line) read(headingOf(below) ? line : `${line} ${below.replace(/^\s*[-*] /, "")}`, false);
  });
  const hasSuccessor = found.supersededBy.size > 0;
  const result: DecisionStatus = {
    kind: isRetired && !hasSuccessor ? "knowledge" : "decision",
    title: mark && !hasSuccessor ? `${title} [${mark}]` : title,
  };
  for (const relation of Object.keys(found) as Relation[])
    if (found[relation].size) result[relation] = [...found[relation].values()];
  return result;
}

/** Whether a title is still the template's. */
export function isTemplateTitle(title: string): boolean {
  const text = foldSpelling(title).replace(/^(?:(?:adr|dec|decision|d)[ -]?)?\d+[ .:—–-]+/, "");
  const templateTitle =
    /^(?:(?:short |decision |brief )?(?:title|description|summary)(?: here| of .*)?|tbd|todo|none|n\/a|no decisions.*|none yet.?|标题|决策标题|タイトル|제목|titulo|baslik)$/;
  const isBracketed = /^(?:\[[^[\]]*\]|\{.*\}|<[^<>]*>|_?\([^()]*\)_?)$/.test(text);
  return (
    !/[\p{L}\p{N}]/u.test(text) ||
    isBracketed ||
    templateTitle.test(text) ||
    /^(?:adr|dec|d)[ -]?[[{<]?(?:x{2,}|n{2,}|#{2,}|number)/.test(text)
  );
}
