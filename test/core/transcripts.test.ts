import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hostOf } from "../../src/core/hosts/hosts.ts";
import { readSteps } from "../../src/core/hosts/transcript.ts";
import { historyOf } from "../../src/features/diagnose/history.ts";
import { CHECKOUT, hasShared, SHARED, tempFolder } from "../support/project.ts";

const fixture = (name) => join(CHECKOUT, "test/fixtures/transcripts", name);
const formatOf = (name) => hostOf(`${name.split(/[/-]/)[0]}:`).transcript;
const stepsOf = (name) => [...readSteps(formatOf(name), fixture(name))];
const textsOf = (steps, type) => steps.filter((step) => step.type === type).map(({ text }) => text);

const CASES = [
  ["claude/edit-stop-compact-resume.jsonl", { compactions: 1, changed: "src/a.ts" }],
  ["claude/background-subagent.parent.jsonl", { compactions: 0 }],
  ["claude/interactive.jsonl", {}],
  ["codex/auto-compact-resume.jsonl", { compactions: 1, changed: "b.txt" }],
  ["codex/edit-stop.jsonl", { compactions: 0, changed: "src/a.ts" }],
  ["codex/code-mode.jsonl", { compactions: 0 }],
  ["gemini/auto-and-manual-compact.jsonl", { compactions: 2, prompts: 3 }],
  ["gemini/edit-stop-resume.jsonl", { compactions: 0, changed: "src/b.ts" }],
  ["copilot/edit-stop-compact-resume.jsonl", { compactions: 1, changed: "src/a.ts" }],
  ["opencode/edit-compact.export.json", { compactions: 1, changed: "src/a.ts" }],
];

test.each(CASES)("%s gives the person's words and nobody else's", (name, { compactions, changed, prompts }) => {
  const steps = stepsOf(name);
  const { meter, counts } = historyOf(steps);
  expect(Math.min(counts.person, counts.agent)).toBeGreaterThan(0);
  // A stop hook's reason is a prompt like any other in these samples. memslip's own would be known by its mark.
  expect(textsOf(steps, "person").join()).not.toMatch(/MARK_(?!stop|idle)|MOCK-|<\w/);
  if (prompts) expect(counts.person).toBe(prompts);
  expect(steps.some(({ type }) => type === "usage")).toBe(true);
  if (compactions !== undefined) expect(meter.compactions).toBe(compactions);
  if (changed) expect(steps.flatMap((step) => step.changed ?? []).join()).toContain(changed);
});

test.each(CASES.slice(0, -1))(
  "%s reads the same in any pieces, with junk lines and a half-written last one",
  (name) => {
    const bytes = Buffer.concat([Buffer.from('null\n[1]\n{"type":"new"}\nnot json\n'), readFileSync(fixture(name))]);
    const [whole, path] = [stepsOf(name), join(tempFolder(), "t.jsonl")];
    const inPieces = (cuts) => {
      const cursor = { offset: 0, carry: {} };
      const steps = [...cuts.sort((a, b) => a - b), bytes.length].flatMap((cut) => {
        writeFileSync(path, bytes.subarray(0, cut));
        return [...readSteps(formatOf(name), path, cursor)];
      });
      expect(steps).toEqual(whole);
    };
    fc.assert(fc.property(fc.array(fc.nat(bytes.length), { maxLength: 4 }), inPieces), { numRuns: 10 });
  },
);

test.runIf(hasShared)("message counts match the real sessions in ../shared/wild", () => {
  const { samples } = JSON.parse(readFileSync(join(SHARED, "wild/samples/expected.json"), "utf8"));
  const transcripts = samples.flatMap(({ id, facts }) => (facts.transcripts ?? []).map((each) => ({ ...each, id })));
  const ours = transcripts.filter(({ format }) => /^(?:claude-code|codex)$/.test(format));
  expect(ours).toHaveLength(6);
  for (const { id, file, format, user, assistant, compactions } of ours) {
    const { counts, meter } = historyOf(readSteps(formatOf(format), join(SHARED, "wild/samples", id, file)));
    // These are catalogues of line types whose text, and even whose `origin`, was replaced. Their labels are called soft.
    if (id.includes("jazzyalex")) expect(Math.min(counts.person, counts.agent, meter.compactions)).toBeGreaterThan(0);
    else
      expect({ ...counts, compactions: meter.compactions }, file).toEqual({
        person: user,
        agent: assistant,
        compactions,
      });
  }
});
