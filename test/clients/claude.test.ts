import { delimiter } from "node:path";
import { describe, expect, test } from "vitest";
import { tempProject } from "../support/project.ts";
import { expectMainJob } from "./main-job.ts";
import { count, hasClient, session } from "./session.ts";

const RULE = "Queries go through the repository layer";
const write = (project, name, step = {}) => ({
  tool: "Write",
  input: { file_path: project.path(name), content: "x" },
  ...step,
});

function wired() {
  const project = tempProject({ memory: false });
  project.run(["init", "--host", "claude", "--yes"]);
  project.run(["rule", RULE]);
  return project;
}

describe.runIf(hasClient("claude"))("the real Claude Code client", () => {
  test("knows in session two what it learned in session one", () => expectMainJob(tempProject({ memory: false })));

  test("gets the project context once, the brief again after compaction, and keeps its headless answer", async () => {
    const project = wired();
    project.write(".memory/PROJECT_CONTEXT.md", "A shop for teapots");
    const script = [
      write(project, "a"),
      write(project, "b"),
      write(project, "c", { tokens: 990_000 }),
      { text: "The answer" },
    ];
    const { turns, stdout } = await session(project, { script });
    expect(count(turns[0], "A shop for teapots")).toBe(1);
    expect(count(turns[2], "your final answer, log the work")).toBe(1);
    expect(turns.at(-1)).toContain("MOCK-SUMMARY");
    expect(count(turns.at(-1), RULE)).toBe(1);
    expect(stdout.trim()).toBe("The answer");
  });

  test("gives a subagent the rules", async () => {
    const script = [{ tool: "Agent", input: { description: "Look", prompt: "SUBTASK", subagent_type: "Explore" } }];
    const { turns } = await session(wired(), { script, prompt: "PARENT" });
    expect(turns.find((turn) => turn.includes("SUBTASK") && !turn.includes("PARENT"))).toContain(RULE);
  });

  test("in a terminal, is asked for a log at the stop, and briefed again after /clear", async () => {
    const project = wired();
    const script = [write(project, "a"), { text: "EDITED" }, { text: "LOGGED" }, { text: "FRESH" }];
    const keys = [
      { wait: "accept edits", type: "Edit it" },
      { wait: "LOGGED", type: "/clear", pause: 2000 },
      { type: "Again" },
      { wait: "FRESH" },
    ];
    const { turns } = await session(project, { script, keys });
    expect(turns[1]).not.toContain("no log describes");
    expect(turns[2]).toContain("Files have changed, and no log describes that");
    expect([turns[3].includes("Files have changed, and no log describes that"), count(turns[3], RULE)]).toEqual([
      false,
      1,
    ]);
    expect(turns[3]).toContain("Last answer: EDITED");
  });

  test("shows a teammate without memslip no hook error, and points them at the folder", async () => {
    const project = wired();
    const PATH = project.env.PATH.split(delimiter).slice(1).join(delimiter);
    const { turns, code, stderr } = await session(project, { env: { PATH }, script: [write(project, "a")] });
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(turns[0]).toContain("Without memslip, read `.memory/rules/`");
    // The host does say that the MCP server could not start, which no setting can prevent.
    expect(turns.at(-1)).not.toMatch(/hook (error|failed)|memslip: (command )?not found/i);
  });
});
