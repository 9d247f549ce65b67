import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readSource } from "../../../src/core/formats/read-source.ts";
import { decode } from "../../../src/core/records/encoding.ts";
import { hasShared, SHARED, tempFolder } from "../../support/project.ts";

const WILD = join(SHARED, "wild");
const labels = hasShared ? JSON.parse(readFileSync(join(WILD, "samples/expected.json"), "utf8")).samples : [];
const samples = labels.filter(({ id }) => /^[a-d]-/.test(id));
const FACT_TYPES = { user: "preference", feedback: "feedback", project: "status", reference: "reference" };

function readSample({ id, files }, flags: string[]) {
  const folder = tempFolder();
  execFileSync(process.execPath, [join(WILD, "unpack.mjs"), join(WILD, "samples", id), folder, ...flags]);
  const problems: string[] = [];
  const read = (path: string) => {
    const text = decode(readFileSync(join(folder, path)))?.text ?? "";
    const report = (code: string) => problems.push(`${path}: ${code}`);
    return { text, ...readSource({ path, text, neighbours: () => files, zone: () => 0, report }) };
  };
  return { problems, byFile: Object.fromEntries(files.map((path: string) => [path, read(path)])) };
}

const count = (records, wanted) =>
  records.filter((record) => Object.keys(wanted).every((key) => record[key] === wanted[key])).length;

describe.skipIf(!hasShared)("real notes, task lists, memories and rules", () => {
  test("the samples are there", () => expect(samples.length).toBeGreaterThan(0));

  test.for(samples.map((sample) => [sample.id, sample]))("%s", ([, sample]) => {
    const { byFile, problems } = readSample(sample, []);
    const windows = readSample(sample, ["--crlf", "--bom"]);
    const all = Object.values(byFile).flatMap(({ records }) => records);
    const { checkboxes = {}, tasks, memories, rules = [] } = sample.facts;

    expect([...problems, ...windows.problems]).toEqual([]);
    for (const [path, { importer, records }] of Object.entries(byFile)) {
      if (!/decisionlog/i.test(path)) expect(importer, path).toBeDefined();
      expect(windows.byFile[path].records, path).toEqual(records);
      expect(new Set(records.map(({ key }) => key)).size, path).toBe(records.length);
    }
    for (const { text, file } of sample.phrases) {
      expect(
        byFile[file].records.some(({ title, body }) => `${title}\n${body}`.includes(text)),
        text,
      ).toBe(true);
    }

    for (const [path, { open, done, nested }] of Object.entries(checkboxes)) {
      const found = byFile[path].records.filter(({ kind }) => kind === "task");
      // The labels count boxes only, and these files list their tasks as bullets or sections.
      if (!open && !done && /(?:progress|tasks)\.md$/i.test(path)) {
        expect(found.length, path).toBeGreaterThan(0);
        continue;
      }
      const steps = found.filter(({ parent }) => parent).length;
      expect([found.length, count(found, { status: "done" }), steps], path).toEqual([open + done, done, nested]);
    }
    if (tasks) {
      const { done, backlog, queued } = tasks.byStatus;
      expect(count(all, { kind: "task" })).toBe(tasks.total);
      expect(count(all, { status: "done" })).toBe(done);
      expect(count(all, { status: "open" })).toBe(backlog + queued);
      expect(count(all, { priority: "backlog" })).toBe(backlog);
    }

    if (memories) {
      const facts = all.filter(({ kind, key }) => kind === "fact" && key === "");
      expect(facts).toHaveLength(memories.total);
      for (const [type, total] of Object.entries(memories.byType))
        expect(count(facts, { type: FACT_TYPES[type] })).toBe(total);
      expect(count(facts, { isPersonal: true })).toBe(memories.byType.user ?? 0);
      expect(count(all, { kind: "fact" })).toBeGreaterThan(0);
    }

    for (const { file, globs, alwaysApply } of rules) {
      // The labels give globs as written. A host applies a nested AGENTS.md to its folder, whatever they say.
      const folder = /^(.+)\/AGENTS\.md$/.exec(file)?.[1];
      const limiting = alwaysApply ? [] : globs.filter((glob) => glob !== "**" && glob !== "**/*");
      const found = byFile[file].records.filter(({ kind }) => kind === "rule");
      expect(found.length, file).toBeGreaterThan(0);
      for (const { paths } of found) expect(paths, file).toEqual(folder ? [`${folder}/**`] : limiting);
    }
  });

  test("unfilled templates give no context", () => {
    const contexts = samples
      .filter(({ kind }) => kind === "b-memory-bank")
      .map((sample) =>
        count(
          Object.values(readSample(sample, []).byFile).flatMap(({ records }) => records),
          { kind: "context" },
        ),
      );
    expect(contexts).toEqual([2, 2, 1, 1]);
  });
});
