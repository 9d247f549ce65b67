// The committed hook commands, in each shell that is installed here.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { foldersWith } from "../../src/core/hosts/detect.ts";
import { HOSTS } from "../../src/core/hosts/hosts.ts";
import { OLD_WIRING, projectWith } from "../support/old-wiring.ts";
import {
  BIN,
  filesUnder,
  installIn,
  isPosix,
  payload,
  projectAt,
  tempFolder,
  tempProject,
  withoutMemslip,
} from "../support/project.ts";

const RULE = "Größen heißen 尺寸";
const POWERSHELL = ["-NoProfile", "-NonInteractive", "-Command"];
// On Windows, `bash` can be the door to another system. Git's own shell is also there as `sh`.
const SHELLS = { sh: ["-c"], ...(isPosix && { bash: ["-c"], zsh: ["-c"] }), pwsh: POWERSHELL, powershell: POWERSHELL };

const commandsIn = (project) =>
  Object.values(filesUnder(project.root)).flatMap((text) =>
    [...text.matchAll(/"(?:command|bash|powershell|commandWindows)": (".*memslip\S* hook .*")/g)].map(([, json]) =>
      JSON.parse(json),
    ),
  );

async function wired(host, manifest = {}) {
  const project = projectAt(join(tempFolder(), "Zoë's shop"));
  project.write("src/a.ts", "");
  project.write("package.json", JSON.stringify(manifest));
  project.git("init", "-q");
  project.run(["init", "--yes", "--host", host]);
  await project.memory.rule({ text: RULE });
  return project;
}

function runIn(shell, project, command, PATH) {
  const [folder] = foldersWith(shell, process.env);
  const fields = { cwd: project.root, session_id: `${Math.random()}`, note: "`exit 4` $(exit 5)" };
  const input = JSON.stringify(payload("SessionStart.startup", fields));
  const env = { ...project.env, PATH, CLAUDE_PROJECT_DIR: project.root };
  const options = { cwd: project.path("src"), env, input, encoding: "utf8" } as const;
  const { status, stdout } = spawnSync(join(folder, shell), [...SHELLS[shell], command], options);
  expect(status).toBe(0);
  return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
}

test("with a global install, no host's command is longer than 80 characters", () => {
  const project = tempProject({ memory: false });
  project.run(["init", "--yes", ...HOSTS.flatMap(({ name }) => ["--host", name])]);
  const commands = commandsIn(project);
  expect(commands).toContain("memslip hook claude; exit 0");
  expect(commands.filter((command) => command.length > 80)).toEqual([]);
});

describe.each(Object.keys(SHELLS))("in %s", (shell) => {
  const isInstalled = foldersWith(shell, process.env).length > 0;

  test.runIf(isInstalled)("the command brings the brief, and blocks nobody who lacks memslip", async () => {
    const project = await wired("claude");
    const [command] = commandsIn(project);
    expect(runIn(shell, project, command, project.env.PATH)).toContain(RULE);
    expect(runIn(shell, project, command, withoutMemslip(project.env.PATH))).toBe("");
  });

  test.runIf(isInstalled && SHELLS[shell] !== POWERSHELL).each(["claude", "codex"])(
    "%s finds a project's own install from a subfolder",
    async (host) => {
      const project = await wired(host, { devDependencies: { memslip: "*" } });
      const [command] = commandsIn(project);
      const bare = withoutMemslip(project.env.PATH);
      expect(runIn(shell, project, command, bare)).toBe("");
      installIn(project.path("node_modules/.bin"));
      expect(runIn(shell, project, command, bare)).toContain(RULE);
    },
  );
});

test("init rewrites the commands of version 0.1.0, and says that Codex must trust them again", () => {
  const project = projectWith(OLD_WIRING.after);
  expect(project.run(["init", "--yes"]).stdout).toContain("must trust them again");
  expect(Object.values(filesUnder(project.root)).filter((text) => text.includes("set hook"))).toEqual([]);
  expect(project.json(["init", "--yes"]).files.filter(({ action }) => action !== "unchanged")).toEqual([]);
});

test("a Node that is too old gets a sentence, which a hook shows at a session's start", () => {
  const project = tempProject();
  project.write("old.cjs", "delete process.getBuiltinModule;");
  const run = (args, input = "") =>
    spawnSync(process.execPath, ["-r", project.path("old.cjs"), BIN, ...args], {
      input,
      env: project.env,
      encoding: "utf8",
    });
  expect(run(["status"])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^memslip needs Node 20\.19.*\n$/),
  });
  const { status, stdout } = run(["hook", "claude"], JSON.stringify(payload("SessionStart.startup")));
  expect([status, JSON.parse(stdout).systemMessage]).toEqual([0, expect.stringContaining("needs Node")]);
});
