import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempProject } from "../support/project.ts";
import { count, hasClient, session } from "./session.ts";

const RULES = [
  "Always send queries through the repository layer.",
  "Never use default exports.",
  "We use pnpm, not npm.",
];

/** Three compactions in one run. Returns the first request after each. */
async function longSession(project) {
  const script = Array.from({ length: 9 }, (_, index) => ({
    tool: "Write",
    input: { file_path: project.path(`file${index}.txt`), content: "x" },
    ...(index % 3 === 2 && { tokens: 990_000 }),
  }));
  const { requests, turns, home } = await session(project, { prompt: `Build the shop. ${RULES.join(" ")}`, script });
  const kinds = requests.map(({ kind }) => kind).filter((kind) => kind !== "side");
  const before = kinds.flatMap((kind, index) =>
    kind === "summary" ? [kinds.slice(0, index).filter((each) => each === "turn").length] : [],
  );
  const projects = join(home, ".claude/projects");
  const transcript = join(
    projects,
    readdirSync(projects, { recursive: true }).find((name) => name.endsWith(".jsonl")),
  );
  const why = () => project.json(["why", "default exports", "--transcript", transcript]);
  return { counts: before.map((index) => RULES.map((rule) => count(turns[index], rule))), why, last: turns.at(-1) };
}

describe.runIf(hasClient("claude"))(
  "in a long session of the real Claude Code client, three rules that were never saved",
  () => {
    test("are in the request after each of three compactions, once each", async () => {
      const project = tempProject({ memory: false });
      project.run(["init", "--host", "claude", "--yes"]);
      const { counts, why, last } = await longSession(project);
      expect(counts).toEqual(Array(3).fill([1, 1, 1]));
      expect(last).toContain("Goal: Build the shop.");
      expect(why().verdict).toBe("in-context");
      const { sent } = project.json(["sessions", project.json(["sessions"])[0].id]);
      expect(new Set(sent.map(({ arrived }) => arrived))).toEqual(new Set(["whole"]));
    });

    test("are lost without memslip, and why says so", async () => {
      const { counts, why } = await longSession(tempProject({ memory: false }));
      expect(counts).toEqual(Array(3).fill([0, 0, 0]));
      expect(why()).toMatchObject({
        verdict: "compacted",
        fix: 'memslip init && memslip rule "Never use default exports" --private',
      });
    });
  },
);
