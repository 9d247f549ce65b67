// The ids that tasks have in other trackers: how they are shown, compared and found in a text.
import type { MemoryRecord } from "../record.ts";

type Identified = Pick<MemoryRecord, "id" | "title" | "trackerId">;

const MAX_NAMED = 50;
/** BACK-222 or bd-a1b2.1, and spec-kit's T014. */
const WHOLE_ID = /(?<![\w-])(?:\w{1,40}(?:-\w{1,40}){1,5}(?:\.\d{1,6}){0,5}|T\d{3,4}[a-z]?)(?![\w-])/gi;
/** A bare number is an id only after a word that says so. */
const NUMBERED = /\b(?:sub)?tasks? #?((?:[\w-]{1,60}:)?\d{1,9}(?:\.\d{1,6}){0,5})(?![\w-])/gi;

/** A plan may set its numbers in bold, italics, code or brackets. */
export function withoutIdMarkup(title: string): string {
  return title.replace(/[*_`]/g, "").replace(/^\[(T\d{3,4}[a-z]?)\]/, "$1");
}

/** Task Master's first tag. A task of any other has its tag in its id. */
export const MAIN_TAG = "master";

export function withTag(trackerId: string): string {
  return trackerId.includes(":") ? trackerId : `${MAIN_TAG}:${trackerId}`;
}

/**
 * The id that people know a record by. The number of a plan's step is part of its title, and other plans have the same
 * numbers, so such a step goes by memslip's id.
 */
export function shownId({ id, title, trackerId }: Identified): string {
  const isStepNumber = trackerId && /^T?[\d.]+[a-z]?$/.test(trackerId) && withoutIdMarkup(title).startsWith(trackerId);
  return isStepNumber ? id : (trackerId ?? id);
}

/** The same for a task that `record` is a step of, or comes after. */
export function shownLink({ trackerIds }: MemoryRecord, id: string): string {
  return trackerIds?.[id] ?? id;
}

/** One spelling for `task-007.01` and `TASK-7.1`. */
export function foldedId(written: string): string {
  return written.toLowerCase().replace(/(?<=^|[-.:]|^t)0+(?=\d+(?:\.|$))/g, "");
}

/** The folded id without its prefix, as trackers' own commands take it: 222 for BACK-222. */
export function shortId(trackerId: string): string {
  return foldedId(trackerId).split(/[-:]/).at(-1) ?? "";
}

/** The words of a text that could be a tracker's id, folded. */
export function trackerIdsIn(text: string): string[] {
  const numbers = [...text.matchAll(NUMBERED)].map(([, number = ""]) => number);
  return [...new Set([...numbers, ...(text.match(WHOLE_ID) ?? [])].map(foldedId))].slice(0, MAX_NAMED);
}
