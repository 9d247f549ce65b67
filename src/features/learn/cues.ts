// Finds claims with no model: a person's explicit instructions, and a line for each log.
import { clip } from "../../core/records/lines.ts";
import { proseLines, sentencesOf } from "../../core/text/prose.ts";
import { standingInstructions } from "../../core/text/standing.ts";
import type { Claim, Remark } from "./claim.ts";

const SAYS_NOTHING = /^\P{L}*(?:none|nothing|n\/a|无)?\P{L}*$/iu;
const LEAD =
  /^(?:(?:ok(?:ay)?|so|and|also|oh|please)[,!]? )*(?:(remember(?: that|:)|请?记住)|from (?:now|here) on|going forward)?[\s,:，：]*/i;
const ORDERS = /\b(?:always|never|must)\b|永远|始终|一律/i;

function claimOf(quote: string, remark: Remark): Claim {
  const isFact = LEAD.exec(quote)?.[1] && !ORDERS.test(quote);
  const bare = quote.replace(LEAD, "").replace(/[.。!！]+$/, "") || quote;
  const title = bare.replace(/^[a-z](?=[a-z']*[ ,])/, (letter) => letter.toUpperCase());
  return { kind: isFact ? "fact" : "rule", title, quote, remark };
}

/** A log's request is the user's, retold. Its other sections are reports, in which "always" describes the code. */
function claimsInRemark(remark: Remark): Claim[] {
  const isUsers = remark.section ? remark.section === "request" : remark.by === "person";
  return isUsers ? standingInstructions(remark.text).map((quote) => claimOf(quote, remark)) : [];
}

/** What a log changed and what it left open. The brief has its title already. */
function logLine(remarks: readonly Remark[]): Claim[] {
  const named = (name: string): Remark | undefined => remarks.find(({ section }) => section === name);
  const opening = (name: string): string => {
    const [line] = proseLines(named(name)?.text.replace(/^#{1,6} .*/gm, "") ?? "");
    const [first = ""] = sentencesOf(line?.text ?? "");
    return SAYS_NOTHING.test(first) ? "" : clip(first.replace(/[.。]$/, ""), 110);
  };
  const remark = named("title");
  const unclear = opening("unclear");
  const parts = [opening("changed") || opening("lead"), unclear && `Still unclear: ${unclear}`].filter(Boolean);
  if (!remark || !parts.length) return [];
  const line = `${clip(remark.text.replace(/^\d{4}-\d\d-\d\d[^\p{L}\p{N}]*(?=.)/u, ""), 70)}: ${parts.join(". ")}`;
  return [{ kind: "summary", title: line, quote: line, remark }];
}

/** Finds the claims in one chat's or log's remarks. */
export function cuedClaims(remarks: readonly Remark[]): Claim[] {
  return [...remarks.flatMap(claimsInRemark), ...logLine(remarks)];
}
