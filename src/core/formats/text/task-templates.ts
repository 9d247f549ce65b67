// Tells the sample lines of a task template from tasks that someone has written.

import { headingOf } from "../../records/markdown.ts";
import type { ChecklistItem } from "../../records/tasks/checklist.ts";
import { plainWords } from "../../records/tasks/task-words.ts";
import { proseOf } from "./entry-text.ts";

/** A place to fill in, such as [Name], <project name> or {{title}}. A link or a tag such as [WIP] is none. */
const BLANK =
  /\{\{[^{}]{1,60}\}\}|[[<{][\w -]{0,30}\b(?:name|title|description|goal|feature|project|summary|placeholder)\b[\w -]{0,30}[\]>}](?![([])/i;
/** A text that is nothing but such a place, after its number if it has one. */
const ONLY_BLANK = /^(?:(?:task |step |T)?\d[\d.]*:? )?(?:\[[^\]]*\]|\{[^}]*\}+|<[^>/:]*>|\.{3}|…|tbd|todo)\.?$/i;
const THING = "(?:(?:sub ?)?task|item|step|todo|to do|thing|action)";
const INVITATION = new RegExp(
  `^(?:(?:an? )?(?:example|sample|placeholder) ${THING}|${THING} (?:description|name|title)(?: here)?|(?:add |describe |write )?your (?:first )?${THING}s?(?: here)?|add ${THING}s here|replace (?:me|this))$`,
);
const NUMBERED = new RegExp(`^(?:(?:first|second|third|another) ${THING}|${THING}(?: [a-z]| one| two| three)?)$`);
/** A longer list of numbered tasks was generated, and is no template. */
const MAX_SAMPLES = 10;

/** Whether a whole file is still its template: its title and other places are to be filled in, and nothing is ticked. */
export function isTaskTemplate(lines: readonly string[], items: readonly ChecklistItem[]): boolean {
  const prose = proseOf(lines).map((line) => line.replace(/`[^`]*`/g, ""));
  const title = prose.find((line) => headingOf(line)?.level === 1) ?? "";
  const blanks = prose.filter((line) => BLANK.test(line) || ONLY_BLANK.test(line.trim()));
  const isInItems = items.some(({ title }) => BLANK.test(title));
  const isBare = blanks.some((line) => ONLY_BLANK.test(line.trim()));
  const isUntitled = BLANK.test(title) || /[:：] ?\[[^\]]+\]\s*$/.test(title);
  return isUntitled && (isInItems || isBare) && items.every(({ status, writtenId }) => writtenId || status !== "done");
}

/** The items that only show what a task looks like. */
export function sampleItems<Item extends ChecklistItem>(items: readonly Item[], isTemplate: boolean): Set<Item> {
  const isBlank = ({ title }: Item): boolean => ONLY_BLANK.test(title) || INVITATION.test(plainWords(title));
  const isNumbered = ({ title }: Item): boolean => NUMBERED.test(plainWords(title));
  // An item to which memslip has given an id was added on purpose, so it is no sample.
  const unmarked = items.filter(({ writtenId }) => !writtenId);
  const isAllSamples =
    unmarked.length <= MAX_SAMPLES &&
    unmarked.every((item) => item.status === "open" && (isBlank(item) || isNumbered(item)));
  const isSample = (item: Item): boolean =>
    /^(?:legend|(?:task )?template)$/.test(plainWords(item.heading)) ||
    (item.status !== "done" && (isBlank(item) || (isNumbered(item) && (isAllSamples || BLANK.test(item.heading)))));
  return new Set(unmarked.filter((item) => isTemplate || isSample(item)));
}
