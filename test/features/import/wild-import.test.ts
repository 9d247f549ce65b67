// The readers' own tests hold the samples to their labelled counts. This takes each through the whole import.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { filesUnder, hasShared, SHARED, tempProject } from "../../support/project.ts";

const WILD = join(SHARED, "wild");
const samples = hasShared ? JSON.parse(readFileSync(join(WILD, "samples/expected.json"), "utf8")).samples : [];

async function imported({ id, files }, flags, copy) {
  const project = tempProject({ git: false, memory: false });
  execFileSync(process.execPath, [join(WILD, "unpack.mjs"), join(WILD, "samples", id), project.root, ...flags]);
  const before = filesUnder(project.root);
  project.write(".memory/config.json", JSON.stringify({ format: 1, projectId: "0123456789", timezone: "UTC" }));
  const { memory } = project;
  await memory.import({ paths: files, copy });
  const again = await memory.import({ paths: files, copy });
  expect(again.sources.filter(({ added }) => added)).toEqual([]);
  expect(filesUnder(project.root, /^\.memory\//)).toEqual(before);
  const { records } = JSON.parse(await memory.export({ format: "json", private: true }));
  // A private record lies in a home folder of its own.
  return { memory, records: records.map((record) => (record.scope === "shared" ? record : { ...record, path: "" })) };
}

const outline = ({ records }) => records.map(({ id, kind, status }) => `${id} ${kind} ${status}`).sort();

describe.skipIf(!hasShared)("every real sample, imported", () => {
  test.for(samples.map((sample) => [sample.id, sample]))("%s", { timeout: 240_000 }, async ([, sample]) => {
    const plain = await imported(sample, [], false);
    const windows = await imported(sample, ["--crlf", "--bom"], false);
    const copied = await imported(sample, ["--crlf", "--bom"], true);
    expect(windows.records).toEqual(plain.records);
    expect(outline(copied)).toEqual(outline(plain));
    for (const { memory, records } of [plain, copied]) {
      for (const { text } of sample.phrases) {
        const holders = records.filter(({ title, body }) => `${title}\n${body}`.includes(text)).map(({ id }) => id);
        const hits = await memory.search(`"${text.replaceAll('"', " ")}"`, { all: true, limit: 50 });
        expect(
          hits.some(({ id }) => holders.includes(id)),
          text,
        ).toBe(true);
      }
    }
  });
});
