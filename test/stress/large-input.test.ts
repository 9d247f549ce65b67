// Input of the largest size that memslip takes. A pattern that backtracks would not finish on it.
import { spawnSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readSource } from "../../src/core/formats/read-source.ts";
import { matchCommands } from "../../src/features/guards/judge-commands.ts";
import { createMatcher } from "../../src/features/guards/matcher.ts";
import { parseShell } from "../../src/features/guards/shell/parse.ts";
import { claudeSession } from "../support/claude-session.ts";
import { BIN, tempProject } from "../support/project.ts";

const sourceOf = (path, text) => ({ path, text, neighbours: () => [], zone: () => 0, report: () => {} });

test.for([" ", "[", "a:", "- a\n", "## a\nb\n", "### Task: a\n- Status: done\n", "~~", "{"])(
  "a megabyte of %j is read to its end",
  (unit) => {
    const run = unit.repeat(1e6 / unit.length);
    for (const path of ["TODO.md", "CLAUDE.md", "WORKING_NOTES.md", ".claude/memory/MEMORY.md"]) {
      for (const text of unit.includes("\n") ? [run] : [`${run}x`, `- x${run}x`, `---\nglobs: x${run}x\n---\nx`]) {
        const { records } = readSource(sourceOf(path, text));
        const lastLine = records.reduce((last, { endLine }) => Math.max(last, endLine), 0);
        expect(lastLine, path).toBeGreaterThanOrEqual(text.trimEnd().split("\n").length);
      }
    }
  },
);

test.for([" ", "(", "a:", "- a\n", "## a\nb\n", "- Date: a\n", "*"])("a megabyte of %j is read", (unit) => {
  const text = `# a\n${unit.repeat(1e6 / unit.length)}x`;
  for (const path of ["lessons.md", ".context/CONSTITUTION.md", ".serena/memories/a.md"])
    expect(readSource(sourceOf(path, text)).records).not.toEqual([]);
});

describe.each(["adr/0001-a.md", "DECISIONS.md", "WORKLOG.md"])("%s is read to the end of a megabyte", (path) => {
  test.each([
    "## 2031-01-02 Queue\nStatus: Supersedes ADR-1\n",
    "## Decision\n",
    "- [DECISION] Queue\n",
    "Status:\n",
    "[",
    " ",
    "1",
    "| a ",
  ])("of %j", (unit) => {
    const text = `# A\n${unit.repeat(1_000_000 / unit.length)}x`;
    const { records } = readSource(sourceOf(path, text));
    const lastLine = records.reduce((last, { endLine }) => Math.max(last, endLine), 0);
    expect(lastLine).toBe(text.split("\n").length);
  });
});

test("a 500 MB transcript is read in under 200 MB", { timeout: 120_000 }, async () => {
  const project = tempProject({ memory: false });
  const session = claudeSession(project, "s1", { hooks: false });
  await session.turn(`Explain the build. ${"More words. ".repeat(200)}`, "It is long. ".repeat(300));
  await session.fill(10_000);
  const turn = readFileSync(session.path);
  session.write({ type: "user", message: { content: [{ type: "image", data: "A".repeat(30_000_000) }] } });
  await session.turn("Queries go through the repository layer");
  await session.compact();
  const block = Buffer.concat(Array(200).fill(turn));
  for (let size = 0; size < 500e6; size += block.length) appendFileSync(session.path, block);
  project.write(
    "peak.cjs",
    'process.on("exit", () => require("fs").writeSync(2, String(process.resourceUsage().maxRSS)));',
  );
  const { stdout, stderr } = spawnSync(process.execPath, ["-r", "./peak.cjs", BIN, "why", "repository layer"], {
    cwd: project.root,
    env: project.env,
    encoding: "utf8",
  });
  expect(stdout).toMatch(/^compacted: you said this in message 3/);
  expect(Number(stderr) / 1024).toBeLessThan(200);
});

test.for(["$(", "( ", "sudo ", "eval ", "a && ", "a | ", "if a; then ", "${a:-", "$((1+"])(
  "a command is found before %j nested 20,000 deep",
  (opening) => {
    const { commands } = parseShell(`git push; ${opening.repeat(20_000)}x`);
    expect(matchCommands(["git push"], commands, createMatcher()).size).toBe(1);
  },
);
