// Teams keep the same lines in several hosts' files, and the copies drift. A host is told each line once, by the file
// that comes first.

import { splitLines } from "../../core/records/lines.ts";
import { headingOf, scanBlocks, trimBlankLines } from "../../core/records/markdown.ts";
import type { WholeRecord } from "../../core/records/record.ts";
import { withoutPunctuation } from "../../core/text/compare.ts";

type Rule = Pick<WholeRecord, "id" | "title" | "body" | "paths" | "source">;

const FOR_OR_AGAINST = /\b(?:always|never|not|do|don['’]t|must|should)\b/g;
const ITEM = /^[-*+] /;

/** The same for a line and for its plain opposite, since a later file may say neither again. */
const subjectOf = (line: string): string =>
  headingOf(line) ? "" : withoutPunctuation(line.toLowerCase().replace(FOR_OR_AGAINST, ""));

/**
 * The body to send for each of `rules`, by id. An item of a list is taken out if a known rule or an earlier one has it
 * in another file, and a rule with nothing new is missing altogether.
 */
export function withoutRepeats(known: readonly Rule[], rules: readonly Rule[]): Map<string, string> {
  const saidIn = new Map<string, string | undefined>();
  const note = ({ title, body, paths, source }: Rule): void => {
    for (const subject of splitLines(body || title).map(subjectOf)) {
      const key = `${subject}\n${paths}`;
      if (subject && !saidIn.has(key)) saidIn.set(key, source);
    }
  };
  known.forEach(note);
  const bodies = new Map<string, string>();
  for (const rule of rules) {
    const isSaid = (line: string): boolean =>
      ["", rule.paths].some((paths) => {
        const key = `${subjectOf(line)}\n${paths}`;
        return saidIn.has(key) && saidIn.get(key) !== rule.source;
      });
    const statements = splitLines(rule.body || rule.title).filter(subjectOf);
    if (statements.length > 0 && statements.every(isSaid)) continue;
    const lines = splitLines(rule.body);
    const { literal } = scanBlocks(lines);
    const standsAlone = (index: number): boolean => !literal[index] && /^(?:$|[-*+#])/.test(lines[index + 1] ?? "");
    const kept = lines.filter((line, index) => !(ITEM.test(line) && standsAlone(index) && isSaid(line)));
    bodies.set(rule.id, trimBlankLines(kept.join("\n")));
    note(rule);
  }
  return bodies;
}
