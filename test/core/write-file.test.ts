import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeWhole } from "../../src/core/store/files/write-file.ts";
import { tempFolder } from "../support/project.ts";

test("a save that comes just after the last look at a file is kept", () => {
  const folder = tempFolder();
  const path = join(folder, "rule.md");
  writeFileSync(path, "as read");
  const onlyIf = (file) => {
    const isUnchanged = readFileSync(file, "utf8") === "as read";
    if (isUnchanged) writeFileSync(path, "the person's");
    return isUnchanged;
  };
  expect(writeWhole(path, "memslip's", { onlyIf })).toBe(false);
  expect(readFileSync(path, "utf8")).toBe("the person's");
  expect(readdirSync(folder)).toEqual(["rule.md"]);
});

test("a file that nobody else touched is replaced, and nothing is left beside it", () => {
  const path = join(tempFolder(), "new/deeper/rule.md");
  writeWhole(path, "as read");
  expect(writeWhole(path, "memslip's", { onlyIf: (file) => readFileSync(file, "utf8") === "as read" })).toBe(true);
  expect(readFileSync(path, "utf8")).toBe("memslip's");
  expect(readdirSync(join(path, ".."))).toEqual(["rule.md"]);
});
