import { describe, expect, test } from "vitest";
import { tempProject } from "../support/project.ts";
import { count, hasClient, session } from "./session.ts";

const RULE = "Queries go through the repository layer";
const PITFALL = "Events arrive twice and out of order";

function wired() {
  const project = tempProject({ memory: false });
  project.run(["init", "--host", "claude", "--yes"]);
  project.run(["rule", RULE, "--path", "src/db/**"]);
  project.run(["log", "Fix duplicate Stripe webhooks", "--pitfalls", PITFALL, "--tag", "stripe"]);
  return project;
}

describe.runIf(hasClient("claude"))("the real Claude Code client", () => {
  test("has a recalled log in its request", async () => {
    const { turns } = await session(wired(), { prompt: "The Stripe webhooks are duplicated again" });
    expect(turns[0]).toMatch(/UserPromptSubmit hook.*\[memslip\] Memory that may bear on this prompt/);
    expect(count(turns[0], PITFALL)).toBe(1);
  });

  test('has nothing but the brief added for "thanks"', async () => {
    const { turns } = await session(wired(), { prompt: "thanks" });
    // The instruction file mentions "the [memslip] brief".
    expect(turns[0].match(/\[memslip\] (?!brief)\w+ \w+/g)).toEqual(["[memslip] Project memory"]);
    expect(turns[0]).not.toContain("UserPromptSubmit hook");
  });

  test("gets a path rule once across thirty reads", async () => {
    const project = wired();
    const files = Array.from({ length: 30 }, (_, index) => `src/db/table-${index}.ts`);
    for (const file of files) project.write(file, "CONTENT");
    const script = files.map((file) => ({ tool: "Read", input: { file_path: project.path(file) } }));
    const { turns } = await session(project, { script });
    expect(count(turns.at(-1), "\tCONTENT")).toBe(30);
    expect(turns.map((turn) => count(turn, RULE))).toEqual([0, ...files.map(() => 1)]);
  });

  test("has a new file refused once, with its rule, and then writes it", async () => {
    const project = wired();
    const write = (content) => ({ tool: "Write", input: { file_path: project.path("src/db/new.ts"), content } });
    const { turns } = await session(project, { script: [write("first"), write("second")] });
    expect(turns.map((turn) => [count(turn, "was held"), count(turn, RULE), count(turn, "File created")])).toEqual([
      [0, 0, 0],
      [1, 1, 0],
      [1, 1, 1],
    ]);
    expect(project.read("src/db/new.ts")).toBe("second");
  });
});
