// Changes the summary's file, line by line, and only where a line is still memslip's.

import { countTokens } from "../../core/budget/tokens.ts";
import { bringsBack, type Forgotten, forgottenRecords } from "../../core/project/forgotten/notes.ts";
import { inEveryState, privateNamesOf } from "../../core/project/forgotten/reach.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { spliceLines, splitLines } from "../../core/records/lines.ts";
import { type MemoryRecord, type Scope, STATEMENT_KINDS } from "../../core/records/record.ts";
import { applyChange } from "../../core/store/changes.ts";
import { requireTextIfPlain, statIfPresent } from "../../core/store/files/read-file.ts";
import { summaryFileOf } from "../../core/store/places.ts";
import type { State } from "../../core/store/state.ts";
import { writtenSummaryLines } from "../../core/store/topics.ts";
import { hashed, keyWordsOf, repeats } from "../../core/text/compare.ts";
import { expiryAfter, hasExpired } from "../sessions/retention.ts";
import type { Claim } from "./claim.ts";
import { findSimilar, noteSettled } from "./known.ts";
import { type CheckedLine, checkedLines, recentlyEnded, summaryText, withSubjects } from "./summary.ts";
import { parseSummary, renderSummaryLine, SUMMARY_HEAD, type SummaryLine } from "./summary-file.ts";
import { wasChat } from "./unread.ts";

/** This limits only memslip's own lines, not the person's. */
export const MAX_SUMMARY_LINES = 8;
const MAX_SUMMARY_TOKENS = 250;
const OFF_BRANCH_DAYS = 30;

export function noteRemovedLines(project: Project, state: State): void {
  const kept = parseSummary(requireTextIfPlain(project.places.summaryFile) ?? "").map(({ id }) => id);
  for (const { key, value } of writtenSummaryLines.list(state).filter((entry) => !kept.includes(entry.key))) {
    noteSettled(project, "summary", key, [value]);
    writtenSummaryLines.delete(state, key);
  }
}

const rendered = ({ text, sources }: SummaryLine): string => renderSummaryLine(text, sources);

const withoutLines = (file: string, lines: readonly SummaryLine[]): string =>
  lines.reduceRight((rest, { index, count }) => spliceLines(rest, index, count, []), file);

/** Returns the newest lines that fit the summary's limits. */
function newestThatFit(lines: readonly CheckedLine[]): CheckedLine[] {
  const newest = lines.toSorted((a, b) => a.instantMs - b.instantMs).slice(-MAX_SUMMARY_LINES);
  const texts = newest.map(({ text }) => text);
  return newest.filter((_, index) => countTokens(texts.slice(index).join("\n")) <= MAX_SUMMARY_TOKENS);
}

function reviseText(
  reader: Reader,
  file: string,
  claims: readonly Claim[],
  forgotten: readonly Forgotten[],
  mayReturn: (line: CheckedLine) => boolean,
): string {
  const own = parseSummary(file).filter(({ isEdited }) => !isEdited);
  const wanted = [
    ...own.filter(({ id }) => !claims.some(({ replaces }) => replaces === id)),
    ...claims.flatMap(({ title, remark }) => parseSummary(renderSummaryLine(title, [remark.source]))),
  ].filter(
    ({ text }, index, all) => !all.slice(index + 1).some((later) => repeats(keyWordsOf(text), keyWordsOf(later.text))),
  );
  const ended = recentlyEnded(reader);
  const similarRecords = ({ text }: SummaryLine): MemoryRecord[] =>
    findSimilar(reader, keyWordsOf(text), { kinds: ["task", ...STATEMENT_KINDS] }).map(({ record }) => record);
  const checked = checkedLines(
    reader,
    wanted.map((line) => withSubjects(reader, line, [...ended, ...similarRecords(line)])),
  ).filter(({ text, instantMs }) => !bringsBack(forgotten, text, instantMs));
  const kept = [...checked.filter(mayReturn), ...newestThatFit(checked.filter(({ withheld }) => !withheld))].map(
    rendered,
  );
  const rest = withoutLines(
    file,
    own.filter((line) => !kept.includes(rendered(line))),
  );
  const added = kept.filter((line) => !own.map(rendered).includes(line));
  return spliceLines(rest, splitLines(rest).length, 0, added);
}

export function reviseSummary(project: Project, reader: Reader, state: State, claims: readonly Claim[]): void {
  const path = project.places.summaryFile;
  const known = new Map(writtenSummaryLines.list(state).map(({ key, atMs }) => [key, atMs]));
  const forgotten = forgottenRecords(project, state);
  const isGone = (id: string): boolean => wasChat(state, id) || forgotten.some((each) => each.id === id);
  const offBranch = expiryAfter(project, OFF_BRANCH_DAYS);
  // All branches share the file, and a source is read only once, so a line that left with its branch would be lost.
  const mayReturn = ({ id, missing }: CheckedLine): boolean =>
    missing.length > 0 && !missing.some(isGone) && !hasExpired(offBranch, known.get(id) ?? reader.nowMs);
  if (!statIfPresent(path)) applyChange(project.places, { create: path, text: SUMMARY_HEAD });
  let file = "";
  applyChange(project.places, {
    edit: path,
    apply: (old) => (file = reviseText(reader, old, claims, forgotten, mayReturn)),
  });
  for (const key of known.keys()) writtenSummaryLines.delete(state, key);
  for (const { id, text, isEdited } of parseSummary(file))
    if (!isEdited) writtenSummaryLines.set(state, id, hashed(keyWordsOf(text)), known.get(id) ?? reader.nowMs);
}

/** Takes lines out of each summary that can hold text of a scope, and returns how many. */
export function removeSummaryLines(project: Project, scope: Scope, isMeant: (line: SummaryLine) => boolean): number {
  const { places } = project;
  const meantIn = (file: string): SummaryLine[] => parseSummary(file).filter(isMeant);
  const removed = privateNamesOf(places, scope).flatMap((name) => {
    const path = summaryFileOf(places.home, name);
    const lines = meantIn(summaryText(project, path));
    if (lines.length) applyChange(places, { edit: path, apply: (file) => withoutLines(file, meantIn(file)) });
    return lines;
  });
  // Otherwise the next run would assume that the person deleted them, and would never write such lines again.
  if (removed.length)
    inEveryState(project, scope, (state) => {
      for (const { id } of removed) writtenSummaryLines.delete(state, id);
    });
  return removed.length;
}
