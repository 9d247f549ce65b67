import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Imported } from "../../../src/core/formats/importer.ts";
import { REST_KEY, readSource } from "../../../src/core/formats/read-source.ts";
import { decode } from "../../../src/core/records/encoding.ts";
import { nameOf } from "../../../src/core/records/layout.ts";
import { oneLine } from "../../../src/core/records/lines.ts";
import { hasShared, SHARED, tempFolder } from "../../support/project.ts";

type Counts = Record<string, number>;
interface Sample {
  id: string;
  files: string[];
  phrases: { text: string; file: string }[];
  facts: {
    decisions?: { total: number; byStatus?: Counts; superseded: { id: string; by: string; partly: boolean }[] };
    log?: { entries: number; firstDate: string; lastDate: string };
    tasks?: { total: number; byStatus: Counts; byPriority?: Counts; dependencies?: Counts };
    graph?: { entities: number; observations: number; relations: number };
  };
}

const WILD = join(SHARED, "wild");
const all: Sample[] = hasShared ? JSON.parse(fs.readFileSync(join(WILD, "samples/expected.json"), "utf8")).samples : [];
const samples = all
  .map((sample) => ({
    ...sample,
    files: sample.files.filter((file) => /^[efg]-/.test(sample.id) || file.endsWith("/decisionLog.md")),
  }))
  .filter(({ files }) => files.length);

function recordsOf({ id, files }: Sample, flags: string[]): (Imported & { path: string })[] {
  const folder = tempFolder();
  execFileSync(process.execPath, [join(WILD, "unpack.mjs"), join(WILD, "samples", id), folder, ...flags]);
  return files.flatMap((path) => {
    const text = decode(fs.readFileSync(join(folder, path)))?.text ?? "";
    const report = (_code: string, message: string): void => expect.soft(`${path}: ${message}`).toBe("");
    const { records } = readSource({
      path,
      text,
      neighbours: () => files.filter((file) => file !== path),
      zone: () => 0,
      report,
    });
    expect(new Set(records.map(({ key }) => key)).size).toBe(records.length);
    return records.map((record) => ({ ...record, path }));
  });
}

const sum = (counts: Counts = {}, ...names: string[]): number =>
  names.reduce((total, name) => total + (counts[name] ?? 0), 0);

describe.skipIf(!hasShared)("real decisions, logs and trackers", () => {
  test("there are samples", () => expect(samples).not.toEqual([]));

  test.each(samples)("$id", (sample) => {
    const records = recordsOf(sample, []);
    expect(recordsOf(sample, ["--crlf", "--bom"])).toEqual(records);
    const ofKind = (kind: string) => records.filter((record) => record.kind === kind);
    for (const { text, file } of sample.phrases.filter(({ file }) => sample.files.includes(file))) {
      expect(
        records.some(({ path, title, body }) => path === file && oneLine(`${title} ${body}`).includes(text)),
        text,
      ).toBe(true);
    }

    const { decisions, log, tasks, graph } = sample.facts;
    if (decisions) {
      expect(ofKind("decision").length).toBe(decisions.total);
      const successors = (relation: "supersededBy" | "amendedBy") =>
        records.flatMap((record) =>
          (record[relation] ?? []).map(({ path = "" }) => [nameOf(record.path), nameOf(path)]),
        );
      expect(successors("supersededBy")).toEqual(
        decisions.superseded.filter(({ partly }) => !partly).map(({ id, by }) => [id, by]),
      );
      for (const { id, by } of decisions.superseded.filter(({ partly }) => partly))
        expect(successors("amendedBy")).toContainEqual([id, by]);
      expect(records.flatMap(({ supersedes }) => supersedes ?? [])).toEqual([]);
      for (const mark of ["pending", "proposed", "on hold"]) {
        expect(records.filter(({ title }) => title.endsWith(`[${mark}]`)).length).toBe(sum(decisions.byStatus, mark));
      }
    }
    if (log) {
      const days = ofKind("log")
        .map(({ created }) => created?.slice(0, 10))
        .sort();
      expect([days.length, days[0], days.at(-1)]).toEqual([log.entries, log.firstDate, log.lastDate]);
    }
    if (tasks) {
      const count = (matches: (task: Imported) => unknown): number => ofKind("task").filter(matches).length;
      expect(ofKind("task").length).toBe(tasks.total);
      // The labels read front matter only. The one task without any says in its text that it is completed.
      expect(count(({ status }) => status === "open")).toBe(sum(tasks.byStatus, "open", "To Do"));
      expect(count(({ status }) => status === "done")).toBe(sum(tasks.byStatus, "closed", "Done", "none"));
      expect(count(({ status }) => status === "dropped")).toBe(sum(tasks.byStatus, "Wontfix"));
      if (tasks.byPriority) expect(count(({ priority }) => priority === "high")).toBe(sum(tasks.byPriority, "0", "1"));
      if (tasks.dependencies) {
        expect(count(({ parent }) => parent)).toBe(sum(tasks.dependencies, "parent-child"));
        expect(records.flatMap(({ after }) => after ?? []).length).toBe(sum(tasks.dependencies, "blocks"));
      }
    }
    if (graph) {
      expect(ofKind("fact").length).toBe(graph.entities);
      expect(records.flatMap(({ body }) => body.match(/^- /gm) ?? []).length).toBe(
        graph.observations + graph.relations,
      );
      expect(records.filter(({ key }) => key === REST_KEY)).toEqual([]);
    }
  });
});
