// Every parser that is written here, on seeded nonsense made of its own syntax, short and repeated to a great length.
import fc from "fast-check";
import { expect, test } from "vitest";
import { countTokens } from "../../src/core/budget/tokens.ts";
import { addBlock, removeBlock } from "../../src/core/hosts/instructions/marked-block.ts";
import { toolCall } from "../../src/core/hosts/tool-calls.ts";
import { comparableCode, findCited, fingerprintOf, parseCitation } from "../../src/core/records/citations.ts";
import { setField } from "../../src/core/records/front-matter.ts";
import { compileGlob } from "../../src/core/records/globs.ts";
import { parseFile } from "../../src/core/records/parse-file.ts";
import { matchesPath } from "../../src/core/records/path-match.ts";
import { redact } from "../../src/core/records/secrets/secrets.ts";
import { HANDOFF_SECTIONS, readSections, replaceSections } from "../../src/core/records/sections.ts";
import { parseTime } from "../../src/core/records/times.ts";
import { memoryRequest } from "../../src/core/text/cues.ts";
import { namedPaths } from "../../src/core/text/named-paths.ts";
import { passagesOf } from "../../src/core/text/passages.ts";
import { parseQuery } from "../../src/core/text/query.ts";
import { passingState } from "../../src/features/check/placement.ts";

const PIECES =
  '---|\n|\r\n| |\t|# |## Findings\n|- [ ] |tags: |[|]|(|)|{|}|*|/|.|,|:|=|"|`|```|<!--|-->|a|B1|中|password|://|2026-|(BLOCKER: |remember that '.split(
    "|",
  );
const short = fc.array(fc.constantFrom(...PIECES), { maxLength: 30 }).map((pieces) => pieces.join(""));
const long = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 3 })
  .map((pieces) => pieces.join("").repeat(100_000).slice(0, 100_000));
const recordsIn = (inner) => (text) =>
  parseFile(text, { path: inner, inner, scope: "shared" }, () => 0).records.flatMap(passagesOf);

test.each(
  Object.entries({
    rule: recordsIn("rules/a.md"),
    tasks: recordsIn("tasks/a.md"),
    knowledge: recordsIn("knowledge/a.md"),
    frontMatter: (text) => recordsIn("rules/a.md")(`---\ntags: ${text}\n---\nText`),
    sections: (text) => readSections(text, HANDOFF_SECTIONS),
    glob: (text) => matchesPath(compileGlob(text), "a/b.c"),
    time: (text) => parseTime(text, () => 0) ?? null,
    patch: (text) => toolCall("apply_patch", `*** Add File: ${text}`),
    passingState: (text) => passingState(text) ?? null,
    memoryRequest: (text) => memoryRequest(text) ?? null,
    redact,
    parseQuery,
    namedPaths,
    parseCitation,
    fingerprintOf,
    countTokens,
  }),
)("%s neither crashes nor hangs", async (_, parse) => {
  const holds = async (text) => void expect(await parse(text)).toBeDefined();
  await fc.assert(fc.asyncProperty(short, holds));
  await fc.assert(fc.asyncProperty(long, holds), { numRuns: 40, endOnFailure: true });
});

test("an edit keeps the bytes of every line that it does not touch", () => {
  const marks = { start: "<!-- s -->", end: "<!-- e -->" };
  fc.assert(
    fc.property(short, (text) => {
      expect(removeBlock(addBlock(text, marks, "Block"), marks) ?? "").toBe(text);
      expect(setField(`---\r\nmine: 1\n---\n${text}`, "cites", ["a"])).toBe(
        `---\r\nmine: 1\ncites: [a]\r\n---\n${text}`,
      );
      expect(replaceSections(`## Next steps\n\nOld\n\n## Findings\n${text}`, HANDOFF_SECTIONS, { next: "New" })).toBe(
        `## Next steps\nNew\n\n## Findings\n${text}`,
      );
    }),
  );
});

test("cited lines are found again between any others", () => {
  fc.assert(
    fc.property(short, short, short, (before, lines, after) => {
      const cited = `x${lines}`;
      expect(
        findCited(comparableCode(`${before}\n${cited}\n${after}`), {
          file: "a",
          range: [1, 1],
          fingerprint: fingerprintOf(cited),
        }),
      ).toBeDefined();
    }),
  );
});
