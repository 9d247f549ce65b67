// What the real clients may do, and what they read, after `init`.
import { describe, expect, test } from "vitest";
import { OLD_WIRING, projectWith } from "../support/old-wiring.ts";
import { count, hasClient, session } from "./session.ts";

const BLOCK = "Read memory before you start";

const CALLS = {
  claude: {
    shell: (command) => ({ tool: "Bash", input: { command } }),
    mcp: (name, input) => ({ tool: `mcp__memslip__${name}`, input }),
  },
  gemini: {
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    mcp: (name, input) => ({ tool: `mcp_memslip_${name}`, input }),
  },
};

const STARTS = [
  ["a new project", { "CLAUDE.md": "Use tabs.\n" }],
  ["one that version 0.1.0 wired", OLD_WIRING.after],
] as const;

function wired(files, ...hosts) {
  const project = projectWith(files);
  expect(project.json(["init", "--yes", ...hosts.flatMap((host) => ["--host", host])]).problems).toEqual([]);
  return project;
}

describe.each(STARTS)("in %s", (_, files) => {
  for (const [host, { shell, mcp }] of Object.entries(CALLS))
    test.runIf(hasClient(host))(`${host} reads and adds unasked, and does no more`, async () => {
      const project = wired(files, host);
      const record = await project.memory.remember({ text: "Staging is called marmot" });
      project.write("notes/plan.md", "A plan");
      const script = [
        shell(`memslip forget ${record.id} --purge`),
        mcp("forget", { id: record.id }),
        shell("memslip import notes"),
        shell("memslip export out"),
        shell("memslip uninstall"),
        shell("memslip init --timezone Asia/Tokyo"),
        shell("memslip check --fix"),
        shell(`memslip list && memslip forget ${record.id}`),
        shell("memslip rule 'Handlers stay thin'"),
        mcp("remember", { kind: "fact", text: "Deploys run on Tuesdays" }),
        shell("memslip check"),
      ];
      const { turns } = await session(project, { host, home: project.env.HOME, script });
      expect(
        project
          .json(["list"])
          .map(({ title }) => title)
          .sort(),
      ).toEqual(["Deploys run on Tuesdays", "Handlers stay thin", "Staging is called marmot"]);
      expect([project.has("out"), project.has(`.${host}/settings.json`)]).toEqual([false, true]);
      expect(project.read(".memory/config.json")).not.toMatch(/Tokyo|notes/);
      expect([count(turns.at(-2), "No problems"), count(turns.at(-1), "No problems")]).toEqual([0, 1]);
    });

  test.runIf(hasClient("gemini"))("Gemini CLI keeps its shell", async () => {
    const project = wired(files, "gemini");
    const argv = ["-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", "hello"];
    const script = [CALLS.gemini.shell("touch made")];
    const { stderr } = await session(project, { host: "gemini", home: project.env.HOME, argv, script });
    expect([project.has("made"), /deprecated/i.test(stderr)]).toEqual([true, false]);
  });

  for (const host of ["opencode", "codex"])
    test.runIf(hasClient(host))(`${host} reads CLAUDE.md, and the block once`, async () => {
      const { turns } = await session(wired(files, "codex", "opencode"), { host });
      expect([count(turns[0], "Use tabs."), count(turns[0], BLOCK)]).toEqual([1, 1]);
    });
});

test.for([
  ["codex", "AGENTS.override.md", {}],
  ["claude", "CLAUDE.local.md", {}],
  ["claude", "CONTEXT.md", { "opencode.json": "{}" }],
  ["opencode", "CONTEXT.md", { "opencode.json": "{}" }],
] as const)("%s reads the block once beside a lone %s", async ([host, file, others], { skip }) => {
  skip(!hasClient(host));
  const { turns } = await session(wired({ [file]: "Use tabs.\n", ...others }, host), { host });
  expect(count(turns[0], BLOCK)).toBe(1);
});
