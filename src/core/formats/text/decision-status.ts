// Reads a decision's status, and which others it replaces or changes, from the words that its author used.

import { isRetired, markedTitle } from "../../records/decision-status/marks.ts";
import { readStanding, type WrittenDecision } from "../../records/decision-status/standing.ts";
import { BY, PARTLY } from "../../records/decision-status/words.ts";
import { clip } from "../../records/lines.ts";
import { headingOf } from "../../records/markdown.ts";
import type { Report } from "../../records/record.ts";
import { foldSpelling } from "../../records/spelling.ts";
import type { Imported, Ref } from "../importer.ts";
import { MAX_TITLE_CHARS, scalarList } from "./entry-text.ts";

/** Another decision as it is mentioned: by the name of its file, its number, or the words that follow "superseded by". */
export interface Mention {
  file?: string | undefined;
  number?: number | undefined;
  words?: string;
}

type Relation = "supersedes" | "amends" | "supersededBy" | "amendedBy";

const PASSIVE = new RegExp(
  String.raw`(?<!\p{L})(?:(super[sc]e+ded|replaced|deprecated|obsoleted|(?:reemplazad|sustituid|superad|substituid|sostituit)[ao]|remplacee?|ersetzt|abgelost|vervangen|zastapion[aey])|amended|extended|clarified|refined|modified|updated|(?:enmendad|modificad)[ao])(?: in part| partially| partly| parcialmente)?[ _-]?${BY}(?!\p{L})|(заменен[оа]?)(?!\p{L})`,
  "u",
);
const ACTIVE =
  /\b(?:(super[sc]edes|replaces|obsoletes|reemplaza|sustituye|substitui)|amends|extends|clarifies|refines|modifies|enmienda|modifica)\b/;
// In these languages the verb may follow the decision that it names, so the whole line is read.
const PASSIVE_ANYWHERE =
  /被.{0,120}(?:(取代|替代)|修订|修正)|(?:由.{0,120}(取代|替代))|(置き?換え?(?:られ|済|され)|により置|によって置|대체됨|대체되|yerini|tarafindan.{0,20}(?:degistir|gecersiz))|(?:修正|改訂)され|수정됨|개정됨/;
const ACTIVE_ANYWHERE =
  /(取代|替代|を置き?換|[을를] 대체|yerine gec|yerini alir)|修订|を(?:修正|改訂)|[을를] (?:수정|개정)/;
const OWN_SUBJECT =
  /^[^\p{L}]*(?:(?:status|estado|note|related) ?:[^\p{L}]*)?(?:(?:accepted|aceptad[ao])[^\p{L}]*)?(?:(?:this|esta|este)(?: \p{L}+)? (?:(?:is|was|has|been|now|also|fully|hereby|ha|sido|fue) )*)?(?:(?:partly|partially|in part|parcialmente) )?$/u;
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
function statedIn(line: string, isStatus: boolean, isOver: boolean): [Relation, Mention[]][] {
  const passive = PASSIVE.exec(line) ?? (isStatus ? /^[^\p{L}]*(?:part\w+ )?(super[sc]e+ded)/u.exec(line) : null);
  const match = passive ?? ACTIVE.exec(line) ?? PASSIVE_ANYWHERE.exec(line) ?? ACTIVE_ANYWHERE.exec(line);
  if (!match) return [];
  const isAnywhere = !passive && !ACTIVE.test(line);
  const isPassive = Boolean(passive) || (isAnywhere && PASSIVE_ANYWHERE.test(line) && !line.includes("yerini alir"));
  const before = line.slice(0, match.index);
  if (/\b(?:may|might|could|will|would|should|to|not|if|once|until)\b[^.,;()]{0,20}$/.test(before)) return [];
  const isOwn = isAnywhere ? OWN_SUBJECT_ANYWHERE.test(line) : OWN_SUBJECT.test(before);
  if (!isStatus && !isOwn && !(isPassive && isOver && !mentionsIn(before, false).length)) return [];
  const isWhole = match.slice(1).some(Boolean) && !PARTLY.test(line);
  const passiveRelation = isWhole ? "supersededBy" : "amendedBy";
  const activeRelation = isWhole ? "supersedes" : "amends";
  const relation = isPassive ? passiveRelation : activeRelation;
  const after = (isAnywhere ? line : line.slice(match.index + match[0].length)).trimEnd();
  const isList = /^[ :#]*\d+(?:(?:,| and| y) #?\d+)*\.?$/.test(after);
  if (!isAnywhere && /^[ :]*(?:none|n\/a|nothing|no\b|[-—] |[-—]$)/.test(after)) return [];
  const mentions = mentionsIn(after, isList || (isStatus && !/\d{4}/.test(after.replace(/\b0\d+/g, ""))));
  return [[relation, mentions.length ? mentions : [{ words: after }]]];
}

function clausesOf(line: string): string[] {
  return foldSpelling(line)
    .replace(/\| (?=super[sc]edes )/g, "; ")
    .replace(/\||~~/g, " ")
    .split(/[;。] ?|(?<=[a-z)\]]|-\d{1,4})\. |(?:,| and| but) (?=(?:super[sc]edes|amends|amended by)\b)|\bsee also\b/);
}

/** Front matter as lines of the form "key: value", one for each item of a list. */
export function fieldLines(fields: WrittenDecision["fields"] = {}): string[] {
  return Object.entries(fields).flatMap(([key, value]) =>
    (typeof value === "string" ? [value] : scalarList(value)).filter(Boolean).map((each) => `${key}: ${each}`),
  );
}

type DecisionStatus = Pick<Imported, "kind" | "title" | "standing" | Relation>;

export function readDecisionStatus(
  written: WrittenDecision,
  resolve: (mention: Mention) => Ref | undefined,
  report: Report,
): DecisionStatus {
  const { mark, title, statusLines } = readStanding(written, report);
  const status = foldSpelling(statusLines[0] ?? "");
  const isPartly = !mark && PARTLY.test(status) && !ACTIVE.test(status);
  const found: Record<Relation, Map<string, Ref>> = {
    supersedes: new Map(),
    amends: new Map(),
    supersededBy: new Map(),
    amendedBy: new Map(),
  };
  const read = (line: string, isStatus: boolean): void => {
    const isOver = isRetired(mark) || mark === "rejected" || isPartly;
    for (const [stated, mentions] of clausesOf(line).flatMap((clause) => statedIn(clause, isStatus, isOver))) {
      // A decision that was never in force has changed no other.
      if (mark && !isRetired(mark) && stated !== "supersededBy") continue;
      const relation = stated === "supersededBy" && isPartly ? "amendedBy" : stated;
      for (const ref of mentions.map(resolve)) if (ref) found[relation].set(`${ref.path}\n${ref.key}`, ref);
    }
  };
  for (const line of statusLines) read(line, true);
  if (isRetired(mark)) read(written.title, false);
  const prose = [...fieldLines(written.fields), ...written.prose];
  prose.forEach((line, index) => {
    // The decision that is meant may stand below a heading or at the start of a wrapped line.
    const isOpen = line.length < 200 && /(?:by|des|nds)[:*]*$/i.test(line.trimEnd());
    const below = isOpen ? prose[index + 1]?.trim() || prose[index + 2] || "" : "";
    if (line) read(headingOf(below) ? line : `${line} ${below.replace(/^\s*[-*] /, "")}`, false);
  });
  const short = clip(title, MAX_TITLE_CHARS);
  const result: DecisionStatus = {
    kind: "decision",
    title: found.supersededBy.size ? short : markedTitle(short, mark),
  };
  if (found.supersededBy.size || (mark && found.supersedes.size)) result.standing = "superseded";
  else if (mark) result.standing = "not-in-force";
  for (const relation of Object.keys(found) as Relation[])
    if (found[relation].size) result[relation] = [...found[relation].values()];
  return result;
}
