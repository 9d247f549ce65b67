import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { faultsOf } from "../../scripts/check-imports.mjs";
import { CHECKOUT, tempFolder, titles } from "../support/project.ts";

test("the built library exports little, and does the main job", async () => {
  const library = await import(pathToFileURL(join(CHECKOUT, "dist/lib/index.js")).href);
  expect(Object.keys(library).sort()).toEqual(["MemoryError", "openMemory"]);
  const folder = tempFolder();
  await expect(library.openMemory(folder)).rejects.toBeInstanceOf(library.MemoryError);
  const memory = await library.openMemory(folder, { create: true });
  await Promise.all(["a", "b", "c"].map((text) => memory.decide({ text, why: "At once" })));
  await expect(memory.rule({ text: "x", tag: "typo" })).rejects.toMatchObject({
    code: "usage",
    message: expect.stringContaining('"tag"'),
  });
  expect(titles(await memory.list())).toEqual(["c", "b", "a"]);
  await memory.close();
});

test("the demo shows what the second session is sent", () => {
  const output = execFileSync(process.execPath, [join(CHECKOUT, "scripts/demo.mjs")], { encoding: "utf8" });
  expect(output.slice(output.indexOf("Monday"))).toMatch(
    /## Rules.*## Hand-off.*## Open tasks.*Use PostgreSQL, not MongoDB/s,
  );
  expect(output).toContain("compacted: you said this in message 7");
});

test.each([
  ["core/records/a.ts", 'import { x } from "node:fs";', 1],
  ["core/store/a.ts", 'const x = await import("../../features/save/b.ts");', 1],
  ["features/search/a.ts", 'import type { X } from "../hooks/b.ts";', 1],
  ["features/brief/layout.ts", 'import { x } from "../../core/store/b.ts";', 1],
  ["features/save/a.ts", 'cache.get("SELECT 1 FROM records");', 1],
  ["features/other/a.ts", "", 1],
  ["features/hooks/a.ts", 'import { x } from "../search/b.ts";', 0],
])("the import check judges %s with %s", (file, source, faults) => {
  expect(faultsOf(file, source)).toHaveLength(faults);
});
