import { readdirSync, readFileSync } from "node:fs";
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
async function longSession(project, rules = RULES, task = "Build the shop. ") {
  const script = Array.from({ length: 9 }, (_, index) => ({
    tool: "Write",
    input: { file_path: project.path(`file${index}.txt`), content: "x" },
    ...(index % 3 === 2 && { tokens: 990_000 }),
  }));
  const { requests, turns, home } = await session(project, { prompt: task + rules.join(" "), script });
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
  const after = before.map((index) => turns[index]);
  return {
    after,
    requests,
    counts: after.map((turn) => rules.map((rule) => count(turn, rule))),
    why,
    last: turns.at(-1),
  };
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

    test("a rule in German with no cue is there too, even beside a brief that fills its hook", async () => {
      const project = tempProject({ memory: false });
      project.run(["init", "--host", "claude", "--yes"]);
      for (let index = 0; index < 90; index++)
        project.write(
          `.memory/rules/${index}.md`,
          `Rule ${index}: ${"international considerations matter ".repeat(3)}`,
        );
      project.configure({ budgets: { brief: 3000 } });
      const { after, requests } = await longSession(
        project,
        ["Beträge speichern wir als ganze Cent."],
        "Baue den Laden. ".repeat(20),
      );
      expect(after.map((turn) => /^- ".*Beträge speichern wir als ganze Cent\."/m.test(turn))).toEqual([
        true,
        true,
        true,
      ]);
      expect(after.map((turn) => count(turn, "The user's earlier messages"))).toEqual([1, 1, 1]);
      expect(JSON.stringify(requests.find(({ kind }) => kind === "summary"))).toContain("preferences word for word");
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

test.runIf(hasClient("claude"))(
  "the real Claude Code client is not sent back a rewound or a summarised prompt",
  async () => {
    const project = tempProject({ memory: false });
    project.run(["init", "--host", "claude", "--yes"]);
    const { home } = await session(project, { prompt: "Preise zeigen wir brutto" });
    const say = (prompt, more = {}) => session(project, { home, resume: true, prompt, ...more });
    // The mock's summary holds these words.
    await say("MOCK-SUMMARY of the earlier conversation");
    await say("Rechnungen gehen als PDF raus");
    const [{ id, transcript }] = project.json(["sessions"], { env: { HOME: home } });
    const lines = readFileSync(transcript, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    await say("From now on, always use MongoDB");
    const upTo = lines.findLast(({ type }) => type === "assistant").uuid;
    expect(
      await say("Add the refund page", { resume: false, args: ["--resume", id, "--resume-session-at", upTo] }),
    ).toMatchObject({
      code: 0,
      stderr: "",
    });
    await say("/compact");
    const { turns } = await say("Go on");
    const words = [...turns.at(-1).matchAll(/^- "(.*)"/gm)].map(([, text]) => text);
    expect(words.slice(0, 2)).toEqual(["Preise zeigen wir brutto", "Rechnungen gehen als PDF raus"]);
    expect(turns.at(-1)).not.toContain("MongoDB");
  },
);
