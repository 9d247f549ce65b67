// Changes the summary's file, line by line, and only where a line is still memslip's.
import { countTokens } from "../../context/tokens.ts";
import { spliceLines, splitLines } from "../../records/lines.ts";
import { type MemoryRecord, STANDING_KINDS } from "../../records/record.ts";
import { parseSummary, renderSummaryLine, SUMMARY_HEAD, type SummaryLine } from "../../records/summary.ts";
import { DAY_MS } from "../../records/times.ts";
import { subjectOf } from "../../sessions/mentions.ts";
import { applyChange } from "../../store/changes.ts";
import { statIfPresent, textIfPlain } from "../../store/files/read-file.ts";
import { type State, topic } from "../../store/state.ts";
import type { Claim } from "../../synthesis/claim.ts";
import { type Gist, gistOf, masked, repeats } from "../../synthesis/gist.ts";
import { findForgotten } from "../forget/forgotten.ts";
import type { Project, Reader } from "../project/project.ts";
import { noteSettled, rivalsOf } from "./known.ts";
import { type CheckedLine, checkedLines, latelyEnded, summaryPath, withSubjects } from "./summary.ts";
import { wasChat } from "./unread.ts";

/** Of memslip's own. The person's do not count. */
export const MAX_SUMMARY_LINES = 8;
const MAX_SUMMARY_TOKENS = 250;
const OFF_BRANCH_MS = 30 * DAY_MS;

/** memslip's lines as it last left them, so that one that is missing later is known to be the person's doing. */
const written = topic<Gist>("summary-lines");

export function noteRemovedLines(project: Project, state: State, nowMs: number): void {
  const kept = parseSummary(textIfPlain(summaryPath(project)) ?? "").map(({ id }) => id);
  for (const { key, value } of written.list(state).filter((entry) => !kept.includes(entry.key))) {
    noteSettled(state, "summary", key, [value], nowMs);
    written.delete(state, key);
  }
}

const rendered = ({ text, sources }: SummaryLine): string => renderSummaryLine(text, sources);

const without = (file: string, lines: readonly SummaryLine[]): string =>
  lines.reduceRight((rest, { index, count }) => spliceLines(rest, index, count, []), file);

/** The newest that fit. */
function fitting(lines: readonly CheckedLine[]): CheckedLine[] {
  const newest = lines.toSorted((a, b) => a.instantMs - b.instantMs).slice(-MAX_SUMMARY_LINES);
  const texts = newest.map(({ text }) => text);
  return newest.filter((_, index) => countTokens(texts.slice(index).join("\n")) <= MAX_SUMMARY_TOKENS);
}

function revised(
  reader: Reader,
  file: string,
  claims: readonly Claim[],
  mayReturn: (line: CheckedLine) => boolean,
): string {
  const own = parseSummary(file).filter(({ isEdited }) => !isEdited);
  const wanted = [
    ...own.filter(({ id }) => !claims.some(({ replaces }) => replaces === id)),
    ...claims.flatMap(({ title, statement }) => parseSummary(renderSummaryLine(title, [statement.source]))),
  ].filter(({ text }, index, all) => !all.slice(index + 1).some((later) => repeats(gistOf(text), gistOf(later.text))));
  const ended = latelyEnded(reader);
  const rivals = ({ text }: SummaryLine): MemoryRecord[] =>
    rivalsOf(reader, gistOf(text), { kinds: ["task", ...STANDING_KINDS] }).map(({ record }) => record);
  const checked = checkedLines(
    reader,
    wanted.map((line) => withSubjects(reader, line, [...ended, ...rivals(line)])),
  );
  const kept = [...checked.filter(mayReturn), ...fitting(checked.filter(({ withheld }) => !withheld))].map(rendered);
  const rest = without(
    file,
    own.filter((line) => !kept.includes(rendered(line))),
  );
  const added = kept.filter((line) => !own.map(rendered).includes(line));
  return spliceLines(rest, splitLines(rest).length, 0, added);
}

export function reviseSummary(project: Project, reader: Reader, state: State, claims: readonly Claim[]): void {
  const path = summaryPath(project);
  const known = new Map(written.list(state).map(({ key, atMs }) => [key, atMs]));
  const isGone = (id: string): boolean =>
    wasChat(state, id) || findForgotten(project, state, id, subjectOf(""))?.id === id;
  // All branches share the file, and a source is read only once, so a line that left with its branch would be lost.
  const mayReturn = ({ id, missing }: CheckedLine): boolean =>
    missing.length > 0 && !missing.some(isGone) && reader.nowMs - (known.get(id) ?? reader.nowMs) < OFF_BRANCH_MS;
  if (!statIfPresent(path)) applyChange(project.places, { create: path, text: SUMMARY_HEAD });
  let file = "";
  applyChange(project.places, { edit: path, apply: (old) => (file = revised(reader, old, claims, mayReturn)) });
  for (const key of known.keys()) written.delete(state, key);
  for (const { id, text, isEdited } of parseSummary(file))
    if (!isEdited) written.set(state, id, masked(gistOf(text)), known.get(id) ?? reader.nowMs);
}

/** Takes out the lines that cite a purged record or hold its words, whoever wrote them. */
export function purgeSummary(project: Project, id: string, texts: readonly string[]): void {
  const holds = ({ sources, text }: SummaryLine): boolean =>
    sources.includes(id) || texts.some((each) => text.includes(each));
  const apply = (file: string): string => without(file, parseSummary(file).filter(holds));
  if (statIfPresent(summaryPath(project))) applyChange(project.places, { edit: summaryPath(project), apply });
}
