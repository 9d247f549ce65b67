// Changes the summary's file, line by line, and only where a line is still memslip's.
import { spliceLines, splitLines } from "../../records/lines.ts";
import { parseSummary, renderSummaryLine, SUMMARY_HEAD } from "../../records/summary.ts";
import { applyChange } from "../../store/changes.ts";
import { statIfPresent, textIfPlain } from "../../store/read-file.ts";
import { type State, topic } from "../../store/state.ts";
import type { Claim } from "../../synthesis/claim.ts";
import { type Gist, gistOf, masked, repeats } from "../../synthesis/gist.ts";
import type { Project, Reader } from "../project.ts";
import { noteSettled, subjectsOf } from "./known.ts";
import { checkedLines, summaryPath } from "./summary.ts";

/** Of memslip's own. The person's do not count. */
export const MAX_SUMMARY_LINES = 8;

/** memslip's lines as it last left them, so that one that is missing later is known to be the person's doing. */
const written = topic<Gist>("summary-lines");

export function noteRemovedLines(project: Project, state: State, nowMs: number): void {
  const kept = parseSummary(textIfPlain(summaryPath(project)) ?? "").map(({ id }) => id);
  for (const { key, value } of written.list(state).filter((entry) => !kept.includes(entry.key))) {
    noteSettled(state, "summary", key, [value], nowMs);
    written.delete(state, key);
  }
}

function revised(reader: Reader, file: string, claims: readonly Claim[]): string {
  const own = parseSummary(file).filter(({ isEdited }) => !isEdited);
  const wanted = [
    ...own.filter(({ id }) => !claims.some(({ replaces }) => replaces === id)),
    ...claims.map(({ title, statement }) => ({ text: title, sources: [statement.source] })),
  ]
    .filter(({ text }, index, all) => !all.slice(index + 1).some((later) => repeats(gistOf(text), gistOf(later.text))))
    // A task may have been written down since the line was.
    .map(({ text, sources }) =>
      renderSummaryLine(text, [...new Set([...sources, ...subjectsOf(reader, text, sources[0])])].slice(0, 4)),
    );
  const kept = checkedLines(reader, parseSummary(wanted.join("\n")))
    .filter(({ withheld }) => !withheld)
    .sort((a, b) => a.instantMs - b.instantMs)
    .slice(-MAX_SUMMARY_LINES)
    .map(({ text, sources }) => renderSummaryLine(text, sources));
  const lines = splitLines(file);
  const rest = own.reduceRight(
    (text, { index }) => (kept.includes(lines[index] ?? "") ? text : spliceLines(text, index, 1, [])),
    file,
  );
  return spliceLines(
    rest,
    lines.length,
    0,
    kept.filter((line) => !lines.includes(line)),
  );
}

export function reviseSummary(project: Project, reader: Reader, state: State, claims: readonly Claim[]): void {
  const path = summaryPath(project);
  if (!statIfPresent(path)) applyChange(project.places, { create: path, text: SUMMARY_HEAD });
  let file = "";
  applyChange(project.places, { edit: path, apply: (old) => (file = revised(reader, old, claims)) });
  for (const { key } of written.list(state)) written.delete(state, key);
  for (const { id, text, isEdited } of parseSummary(file))
    if (!isEdited) written.set(state, id, masked(gistOf(text)), reader.nowMs);
}

/** Takes out the lines that cite a purged record or hold its words, whoever wrote them. */
export function purgeSummary(project: Project, id: string, texts: readonly string[]): void {
  const apply = (file: string): string =>
    parseSummary(file)
      .filter(({ sources, text }) => sources.includes(id) || texts.some((each) => text.includes(each)))
      .reduceRight((rest, { index }) => spliceLines(rest, index, 1, []), file);
  if (statIfPresent(summaryPath(project))) applyChange(project.places, { edit: summaryPath(project), apply });
}
