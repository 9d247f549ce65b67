// Every parser that is written here, on seeded nonsense made of its own syntax, short and repeated to a great length.
import fc from "fast-check";
import { expect, test } from "vitest";
import { countTokens } from "../src/context/tokens.ts";
import { addBlock, removeBlock } from "../src/hosts/marked-block.ts";
import { toolCall } from "../src/hosts/tool-calls.ts";
import { essenceOf, findCited, fingerprintOf, parseCitation } from "../src/records/citations.ts";
import { setField } from "../src/records/front-matter.ts";
import { compileGlob } from "../src/records/globs.ts";
import { parseFile } from "../src/records/parse-file.ts";
import { matchesPath } from "../src/records/path-match.ts";
import { passingState } from "../src/records/placement.ts";
import { redact } from "../src/records/secrets.ts";
import { HANDOFF_SECTIONS, readSections, replaceSections } from "../src/records/sections.ts";
import { parseTime } from "../src/records/times.ts";
import { namedPaths } from "../src/search/named-paths.ts";
import { passagesOf } from "../src/search/passages.ts";
import { parseQuery } from "../src/search/query.ts";
import { memoryRequest } from "../src/sessions/cues.ts";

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
    ...{ redact, parseQuery, namedPaths, parseCitation, fingerprintOf, countTokens },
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
        `## Next steps\n\nNew\n\n## Findings\n${text}`,
      );
    }),
  );
});

test("cited lines are found again between any others", () => {
  fc.assert(
    fc.property(short, short, short, (before, lines, after) => {
      const cited = `x${lines}`;
      expect(
        findCited(essenceOf(`${before}\n${cited}\n${after}`), {
          file: "a",
          range: [1, 1],
          fingerprint: fingerprintOf(cited),
        }),
      ).toBeDefined();
    }),
  );
});
