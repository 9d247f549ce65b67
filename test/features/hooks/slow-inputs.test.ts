import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test, vi } from "vitest";
import { compileGlob } from "../../../src/core/records/globs.ts";
import { filesUnder, payload, tempProject } from "../../support/project.ts";

const matches = (glob, path) => new RegExp(compileGlob(glob).pattern).test(path);

test("a glob of many stars gives its answer on a long name and a deep path", () => {
  expect(matches("src/*a*a*a*a*a*b", `src/${"a".repeat(250)}`)).toBe(false);
  expect(matches("src/*a*a*a*a*a*b", `src/${"a".repeat(250)}b`)).toBe(true);
  expect(matches("**/a/**/a/**/a/**/a/**/a/**/b", "a/".repeat(500))).toBe(false);
});

test("stars that do not backtrack match what picomatch matches", () => {
  const word = (...units) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 7 });
  const property = fc.property(word("a", "b", "-", "?", "*a", "*b", "*-"), word("a", "b", "-"), (name, file) => {
    const glob = `src/*${name}`;
    fc.pre(glob.split("*").length <= 7 && !glob.includes("**"));
    expect(matches(glob, `src/${file}`)).toBe(picomatch.isMatch(`src/${file}`, glob));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("a hook leaves a huge file to a process of its own, and never quotes its old text", async () => {
  const project = tempProject();
  const write = (place) =>
    project.write(
      ".memory/knowledge/big.md",
      `# Lighthouse keys\n\nThe lighthouse keys are ${place}.\n\n${"Other words here.\n\n".repeat(110_000)}`,
    );
  const prompt = { prompt: "Where are the lighthouse keys?", transcript_path: undefined };
  write("under the mat");
  project.run(["status"]);
  write("in the shed");
  const input = JSON.stringify(payload("UserPromptSubmit", { ...prompt, cwd: project.root }));
  expect(project.run(["hook", "claude"], { input }).stdout).not.toContain("lighthouse keys are");
  const recalled = async () =>
    expect((await project.hook("UserPromptSubmit", prompt)).context).toContain("in the shed");
  await vi.waitFor(recalled, { timeout: 30_000, interval: 500 });
});

test("the cache gives back the room of a huge file that is gone", () => {
  const project = tempProject();
  const words = Array.from({ length: 700_000 }, (_, n) => `word${n % 5000}${n % 20 ? " " : "\n\n"}`);
  project.write(".memory/knowledge/big.md", words.join(""));
  const cacheBytes = () => {
    project.run(["status"]);
    return Object.values(filesUnder(project.statePath())).reduce((sum, { length }) => sum + length, 0);
  };
  const before = cacheBytes();
  project.remove(".memory/knowledge/big.md");
  expect(cacheBytes()).toBeLessThan(before / 3);
});
