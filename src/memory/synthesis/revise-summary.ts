// Changes the summary's file, line by line, and only where a line is still memslip's.
import { countTokens } from "../../context/tokens.ts";
import { spliceLines, splitLines } from "../../records/lines.ts";
import { parseSummary, renderSummaryLine, SUMMARY_HEAD, type SummaryLine } from "../../records/summary.ts";
import { applyChange } from "../../store/changes.ts";
import { statIfPresent, textIfPlain } from "../../store/files/read-file.ts";
import { type State, topic } from "../../store/state.ts";
import type { Claim } from "../../synthesis/claim.ts";
import { type Gist, gistOf, masked, repeats } from "../../synthesis/gist.ts";
import type { Project, Reader } from "../project/project.ts";
import { noteSettled, subjectsOf } from "./known.ts";
import { checkedLines, summaryPath } from "./summary.ts";

/** Of memslip's own. The person's do not count. */
export const MAX_SUMMARY_LINES = 8;
const MAX_SUMMARY_TOKENS = 250;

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
    .filter(
      (_, index, all) =>
        countTokens(
          all
            .slice(index)
            .map(({ text }) => text)
            .join("\n"),
        ) <= MAX_SUMMARY_TOKENS,
    )
    .map(rendered);
  const rest = own.reduceRight(
    (text, line) => (kept.includes(rendered(line)) ? text : spliceLines(text, line.index, 1, [])),
    file,
  );
  const added = kept.filter((line) => !own.map(rendered).includes(line));
  return spliceLines(rest, splitLines(rest).length, 0, added);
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
