// Words what guards say to the agent and to the person.

import { bodyOf, entry, labelsOf, MARK, neutralised } from "../../../core/budget/entries.ts";
import type { Budget, Fitted } from "../../../core/budget/fit.ts";
import { type Assembly, type ReceiptItem, sectionTotals } from "../../../core/budget/receipt.ts";
import { countTokens } from "../../../core/budget/tokens.ts";
import { clip, plural } from "../../../core/records/lines.ts";
import type { WholeRecord } from "../../../core/records/record.ts";
import { ALLOW_COMMENT, type Breach, commandList, describe, whereIn } from "../../guards/breach.ts";
import { request } from "../requests.ts";

interface Broken {
  record: WholeRecord;
  breaches: readonly Breach[];
}

const TITLE_CHARS = 300;
const BODY_CHARS = 900;
const MAX_BREACHES = 5;
/** The room for the lines that follow the entries. */
const CLOSING_BYTES = 800;

const named = ({ title, id }: WholeRecord): string => `"${clip(title, 200)}" (${id})`;
const sortsOf = (broken: readonly Broken[]): Set<Breach["sort"]> =>
  new Set(broken.flatMap(({ breaches }) => breaches.map(({ sort }) => sort)));

function breachLines(breaches: readonly Breach[]): string {
  const lines = breaches.slice(0, MAX_BREACHES).map((breach) => `  Breach: ${neutralised(describe(breach))}\n`);
  const more = breaches.length - MAX_BREACHES;
  return lines.join("") + (more > 0 ? `  And ${more} more like these.\n` : "");
}

/** The receipt keeps each record's entry, and not the breaches, which may quote a secret. */
function assemble(
  moment: string,
  words: { lead: string; closing: string },
  broken: readonly Broken[],
  { maxBytes = Number.POSITIVE_INFINITY }: Budget,
): Assembly & Pick<Fitted, "entries"> {
  const entries = new Map<string, string>();
  let text = `${MARK} ${words.lead}\n`;
  const items = broken.map(({ record, breaches }, index): ReceiptItem => {
    const body = bodyOf(record);
    const isWhole = body.length <= BODY_CHARS && record.title.length <= TITLE_CHARS;
    const labels = [...labelsOf(record), !isWhole && "fragment"];
    const own = entry(record.id, clip(record.title, TITLE_CHARS), labels, isWhole ? body : clip(body, BODY_CHARS));
    const part = own + breachLines(breaches);
    const item = { id: record.id, tokens: countTokens(own), section: "guards" };
    if (index && Buffer.byteLength(text + part) + CLOSING_BYTES > maxBytes)
      return { ...item, outcome: "dropped", cause: "over-budget", reason: "over budget" };
    text += part;
    entries.set(record.id, own);
    return { ...item, outcome: isWhole ? "whole" : "fragment", cause: "chosen", reason: "its guard was broken" };
  });
  const leftOut = broken.length - entries.size;
  text += `${leftOut ? `Left out: ${plural(leftOut, "more broken rule")}.\n` : ""}${words.closing}`;
  const tokens = countTokens(text);
  const receipt = { moment, budgetTokens: tokens, usedTokens: tokens, items, sections: sectionTotals(items, {}) };
  return { text, entries, receipt };
}

const RUN_PLAINLY =
  "It counts only if its exit status shows: run it last or before `&&`, and pipe it only after `set -o pipefail`.";

function excuseAdvice(broken: readonly Broken[]): string | false {
  const inText = broken.find(({ breaches }) => breaches.some(({ sort }) => sort === "text"));
  return (
    inText !== undefined &&
    `If the check is wrong about a line, add the comment \`${ALLOW_COMMENT} ${inText.record.id}\` to it; the user is told.`
  );
}

const sentences = (...parts: (string | false)[]): string => parts.filter(Boolean).join(" ");

export function refusalText(broken: readonly Broken[], canAsk: boolean, budget: Budget): Assembly {
  const sorts = sortsOf(broken);
  const waive = `\`memslip waive ${broken[0]?.record.id}\``;
  const closing = sentences(
    sorts.has("required") && `Run what is required first. ${RUN_PLAINLY}`,
    (sorts.size > 1 || !sorts.has("required")) && "Do it in a way that keeps the rule. Do not work around the check.",
    excuseAdvice(broken),
    canAsk
      ? "If the user wants an exception, repeat the call and they will be asked."
      : `If the user wants an exception, they can run ${waive} in their own terminal.`,
  );
  const lead = `Refused, and nothing was done: this call breaks ${broken.length > 1 ? "these rules" : "a rule"}.`;
  return assemble("guard", { lead, closing }, broken, budget);
}

/** For breaches that were found after the fact. */
export function mendText(broken: readonly Broken[], budget: Budget, holdsCommit = false): Assembly {
  const sorts = sortsOf(broken);
  const closing = sentences(
    (sorts.has("text") || sorts.has("file")) &&
      "Mend it now. If you did not make that change, leave it and tell the user.",
    sorts.has("file") && "`git restore FILE` brings a committed file back.",
    excuseAdvice(broken),
    sorts.has("required") && `Run what is required now. ${RUN_PLAINLY}`,
    sorts.has("reply") && "Keep those words out of what you write, and correct any answer that had them.",
  );
  const lead = `${holdsCommit ? "This commit was held, because your" : "Your"} work breaks ${broken.length > 1 ? "these rules" : "a rule"}.`;
  return assemble("breach", { lead, closing }, broken, budget);
}

function summaryOf({ record, breaches: [first, ...others] }: Broken): string {
  return `${named(record)}: ${first && describe(first)}${others.length ? `, and ${others.length} more` : ""}`;
}

/** The person reads this. Where there is nobody to ask, the host refuses the call and gives it to the agent. */
export function questionText(broken: readonly Broken[]): string {
  const summaries = broken.slice(0, MAX_BREACHES).map(summaryOf);
  return neutralised(
    `memslip refused this, and the agent asks for an exception. It breaks ${summaries.join("\nIt breaks ")}`,
  );
}

/** The line itself is left out, since the host may keep a notice where a secret should not be. */
function placesOf(breaches: readonly Breach[]): string {
  const places = breaches.flatMap((breach) =>
    breach.sort === "text" || breach.sort === "file" ? whereIn(breach) : [],
  );
  return places.slice(0, MAX_BREACHES).join(", ") + (places.length > MAX_BREACHES ? " and more" : "");
}

export function excuseNotice({ record, breaches }: Broken): string {
  return `The agent excused ${placesOf(breaches)} from the guard ${named(record)} with a ${ALLOW_COMMENT} comment.`;
}

export function unmendedNotice({ record, breaches }: Broken): string {
  const [first] = breaches;
  const what = placesOf(breaches) || (first && describe(first));
  return `The agent stopped with a guard broken, ${named(record)}: ${what}`;
}

export function tellUserRequest(notices: readonly string[]): Assembly {
  return request("guard-notice", 400, `Tell the user in your answer: ${neutralised(notices.join(" "))}`);
}

export function requirementRequest(commands: readonly string[]): Assembly {
  const words = `A rule requires ${neutralised(commandList(commands))} to pass after your last edit, before your final answer. ${RUN_PLAINLY}`;
  return request("requirement", 200, words);
}

export function skippedNotice(count: number): string {
  return `${plural(count, "changed file")} could not be checked against the guards in time. \`memslip check --base HEAD\` checks them all.`;
}

export function ownWaiverRefusal(): Assembly {
  return request("guard", 60, "Refused: only the user can waive a guard, in a terminal of their own. Ask them.");
}

export function otherProjectNote(root: string): string {
  return `${MARK} The following is from the project in ${neutralised(root)}. Its paths start there, and memslip knows its ids there.`;
}
