// These install the package as a user would, so they need the npm registry.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { userInfo } from "node:os";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { CHECKOUT, payload, projectAt, tempFolder, tempMachine, tempProject } from "../support/project.ts";
import { expectMainJob } from "./main-job.ts";
import { hasClient, session, shell } from "./session.ts";

// Read only: it says how to reach the registry from this machine.
const userconfig = process.env.npm_config_userconfig ?? join(userInfo().homedir, ".npmrc");
const npm = (cwd, ...args) => {
  const outer = Object.entries(process.env).filter(([name]) => !/^npm_/.test(name));
  const env = {
    ...Object.fromEntries(outer),
    npm_config_userconfig: userconfig,
    npm_config_audit: "false",
  };
  return spawnSync("npm", args, { cwd, env, encoding: "utf8" });
};

/** A fresh repository of this checkout's files as they are now. */
function freshCheckout() {
  const source = projectAt(tempFolder());
  const files = execFileSync("git", ["ls-files", "-co", "--exclude-standard"], {
    cwd: CHECKOUT,
    encoding: "utf8",
  }).split("\n");
  for (const file of files.filter((each) => each && existsSync(join(CHECKOUT, each))))
    cpSync(join(CHECKOUT, file), source.path(file));
  source.git("init", "-q");
  source.commit();
  return source.root;
}

/** A project on a machine whose only memslip is the one under `prefix`, if any. */
function projectWith(prefix) {
  const machine = tempMachine();
  machine.env.PATH = [join(prefix, "bin"), ...machine.env.PATH.split(delimiter).slice(1)].join(delimiter);
  return tempProject({ memory: false, machine });
}

describe.runIf(hasClient("claude"))("the installed package", () => {
  test("does the main job from the packed tarball", async () => {
    const [source, prefix] = [freshCheckout(), tempFolder()];
    expect(npm(source, "pack", "--pack-destination", prefix)).toMatchObject({ status: 0 });
    rmSync(source, { recursive: true });
    expect(npm(prefix, "install", "-g", "--prefix", prefix, join(prefix, readdirSync(prefix)[0]))).toMatchObject({
      status: 0,
    });
    await expectMainJob(projectWith(prefix));
    // Each version of Node keeps its own bytecode in the install.
    const program = join(prefix, "bin/memslip");
    for (const node of [process.execPath, join(CHECKOUT, ".ci/node24/bin/node")].filter(existsSync)) {
      const { root, env } = tempProject();
      const run = (args, input = "") => execFileSync(node, [program, ...args], { cwd: root, env, input });
      for (const command of [
        "rule Tabs",
        "log Work",
        "task add Ship",
        "search tabs",
        "brief",
        "status",
        "why tabs",
        "list",
      ])
        run(command.split(" "));
      for (const name of ["SessionStart.startup", "UserPromptSubmit", "PreToolUse.Bash", "PostToolUse.Edit", "Stop"])
        run(["hook", "claude"], JSON.stringify(payload(name, { cwd: root })));
    }
    expect(
      Number.parseInt(execFileSync("du", ["-sk", join(prefix, "lib")], { encoding: "utf8" }), 10) * 1024,
    ).toBeLessThan(40e6);
  });

  test("does the main job from a git URL, and says when --install-links is missing", async () => {
    const [source, prefix] = [freshCheckout(), tempFolder()];
    const url = `git+file://${source}`;
    const without = npm(prefix, "install", "-g", "--prefix", tempFolder(), url);
    expect(without).toMatchObject({ status: 1, stderr: expect.stringContaining("needs --install-links") });
    expect(npm(prefix, "install", "-g", "--prefix", prefix, "--install-links", url)).toMatchObject({ status: 0 });
    rmSync(source, { recursive: true });
    await expectMainJob(projectWith(prefix));
  });

  test("works as a project's dependency, for the hook, the agent's shell and a typed program", async () => {
    const project = projectWith(tempFolder());
    project.write("package.json", '{ "type": "module" }');
    expect(npm(project.root, "install", "-D", `git+file://${freshCheckout()}`)).toMatchObject({ status: 0 });
    const run = (file, ...args) => spawnSync(file, args, { cwd: project.root, env: project.env, encoding: "utf8" });
    expect(run("node_modules/.bin/memslip", "init", "--host", "claude", "--yes").status).toBe(0);
    await session(project, { script: [shell('memslip rule "Saved from the shell"')] });

    project.write(
      "use.ts",
      'import { openMemory } from "memslip";\nconst memory = await openMemory(".");\nconsole.log((await memory.list())[0]?.title);\n',
    );
    expect(run(join(CHECKOUT, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "use.ts").stdout).toBe("");
    expect(run(process.execPath, "use.js").stdout).toBe("Saved from the shell\n");
  });
});
