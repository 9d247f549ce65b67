import { execFileSync, spawn, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { onTestFinished, vi } from "vitest";
import { foldersWith } from "../../src/core/hosts/detect.ts";
import { hostNamed } from "../../src/core/hosts/hosts.ts";
import { openProject } from "../../src/core/project/project.ts";
import { clonePlaces } from "../../src/core/store/places.ts";
import { runHook } from "../../src/features/hooks/run-hook.ts";
import { operationsOf } from "../../src/features/operations.ts";
import { scaffold } from "../../src/features/setup/scaffold.ts";
import { remove } from "./remove.ts";

export const CHECKOUT = join(import.meta.dirname, "../..");
export const BIN = join(CHECKOUT, "dist/bin/memslip.cjs");
export const SHARED = join(CHECKOUT, "../shared");
export const hasShared = fs.existsSync(join(SHARED, "wild"));
export const isPosix = process.platform !== "win32";

export function tempFolder() {
  const folder = fs.realpathSync.native(fs.mkdtempSync(join(tmpdir(), "memslip-test-")));
  // An agent client that is closing can still write here.
  onTestFinished(() => vi.waitFor(() => remove(folder), { timeout: 8000 }));
  return folder;
}

export function payload(name, fields = {}, host = "claude") {
  return {
    ...JSON.parse(fs.readFileSync(join(CHECKOUT, `test/fixtures/payloads/${host}/${name}.json`), "utf8")),
    ...fields,
  };
}

/** Every file under a folder, by its path. */
export function filesUnder(folder, skip = /^\.git\//) {
  const entries = fs.existsSync(folder)
    ? fs.readdirSync(folder, { recursive: true }).map((path) => path.replaceAll("\\", "/"))
    : [];
  const files = entries.filter((path) => !skip.test(path) && fs.lstatSync(join(folder, path)).isFile()).sort();
  return Object.fromEntries(files.map((path) => [path, fs.readFileSync(join(folder, path), "latin1")]));
}

/** Puts the built command in a folder as npm does on Windows: one file for sh, and one for cmd and PowerShell. */
export function installIn(folder) {
  const script = `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`;
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(join(folder, "memslip"), script, { mode: 0o755 });
  const shim = isPosix ? script : `@"${process.execPath}" "${BIN}" %*\r\n`;
  fs.writeFileSync(join(folder, "memslip.cmd"), shim, { mode: 0o755 });
}

export const withoutMemslip = (PATH) =>
  PATH.split(delimiter)
    .filter((folder) => !fs.existsSync(join(folder, "memslip")))
    .join(delimiter);

/** Links to Node and git, since their own folders may hold the developer's agents, which `init` would detect. */
function toolsIn(folder) {
  if (!isPosix) return [dirname(process.execPath), process.env.PATH];
  fs.mkdirSync(folder);
  fs.symlinkSync(process.execPath, join(folder, "node"));
  for (const name of ["git", "npm", "npx"])
    for (const found of foldersWith(name, process.env).slice(0, 1))
      fs.symlinkSync(join(found, name), join(folder, name));
  return [folder, "/usr/bin", "/bin"];
}

const WINDOWS_ENV = Object.fromEntries(
  (isPosix ? [] : ["SystemRoot", "ComSpec", "PATHEXT"]).map((name) => [name, process.env[name]]),
);

/** A person's machine: a home folder, a git identity, and the built `memslip` on the PATH. */
export function tempMachine(author = "Dev") {
  const base = tempFolder();
  const home = join(base, "home");
  installIn(join(base, "bin"));
  fs.mkdirSync(home);
  fs.writeFileSync(
    join(home, ".gitconfig"),
    `[user]\nname=${author}\nemail=dev@example.com\n[init]\ndefaultBranch=main\n`,
  );
  const PATH = [join(base, "bin"), ...toolsIn(join(base, "tools"))].join(delimiter);
  const env = { PATH, HOME: home, USERPROFILE: home, MEMSLIP_HOME: join(home, "memslip"), GIT_AUTHOR_NAME: author };
  // A hook would otherwise leave a process behind, writing in a folder that is about to be deleted.
  const quiet = { MEMSLIP_NO_SYNTHESIS: "1" };
  return { base, home, env: { ...env, ...quiet, GIT_CONFIG_NOSYSTEM: "1", ...WINDOWS_ENV } };
}

/** A folder to drive through the built command, or in this process with a clock that the test can move. */
export function projectAt(root, machine = tempMachine()) {
  const { env } = machine;
  const clock = { aheadMs: 0 };
  const nowMs = () => Date.now() + clock.aheadMs;
  const warnings = [];
  const open = (caller = {}, folder = "") => {
    const onWarning = (problem) => warnings.push(problem);
    const memory = operationsOf(openProject(join(root, folder), { env, by: "person", onWarning, nowMs, ...caller }));
    onTestFinished(() => memory.close());
    return memory;
  };
  const optionsOf = (options) => ({
    ...options,
    cwd: join(root, options.cwd ?? ""),
    env: { ...env, ...options.env },
    encoding: "utf8",
  });
  let memory: ReturnType<typeof open>;
  const project = {
    root,
    machine,
    env,
    clock,
    warnings,
    open,
    get memory() {
      memory ??= open();
      return memory;
    },
    path: (path) => resolve(root, path),
    /** A file or folder of the private state, which lies outside the project. */
    statePath: (name = "") => join(clonePlaces(root, env).stateDir, name),
    read: (path) => fs.readFileSync(resolve(root, path), "utf8"),
    has: (path) => fs.existsSync(resolve(root, path)),
    remove: (path) => remove(resolve(root, path)),
    write(path, content) {
      fs.mkdirSync(dirname(resolve(root, path)), { recursive: true });
      fs.writeFileSync(resolve(root, path), content);
    },
    configure: (settings) =>
      project.write(
        ".memory/config.json",
        JSON.stringify({ ...JSON.parse(project.read(".memory/config.json")), ...settings }),
      ),
    git: (...args) => execFileSync("git", args, { ...optionsOf({}), stdio: "pipe" }).trim(),
    commit(message = "work") {
      project.git("add", "-A");
      project.git("commit", "-qm", message, "--allow-empty");
    },
    run: (args, options = {}) => spawnSync(process.execPath, [BIN, ...args], { maxBuffer: 1e9, ...optionsOf(options) }),
    /** Runs the command beside others. */
    async start(args, { input = "", ...options } = {}) {
      const child = spawn(process.execPath, [BIN, ...args], optionsOf(options));
      child.stdin.end(input);
      const closed = new Promise((resolve) => child.on("close", resolve));
      const [stdout, stderr] = await Promise.all(
        [child.stdout, child.stderr].map(async (stream) => (await stream.toArray()).join("")),
      );
      return { status: await closed, stdout, stderr };
    },
    json: (args, options = {}) => JSON.parse(project.run([...args, "--json"], options).stdout),
    /** Answers one of a host's real hook inputs, as the session "s1" unless told otherwise. */
    async hook(name, fields = {}, hookEnv = {}, host = "claude") {
      const input = JSON.stringify(payload(name, { cwd: root, session_id: "s1", ...fields }, host));
      const { output: text } = await runHook({
        host: hostNamed(host),
        input,
        env: { ...env, ...hookEnv },
        cwd: root,

        nowMs,
      });
      // Before a compaction, the output is plain text for the summariser.
      const reply = text.startsWith("{") ? JSON.parse(text) : {};
      return { text, reply, context: reply.hookSpecificOutput?.additionalContext, notice: reply.systemMessage };
    },
    clone(other = tempMachine()) {
      const path = join(tempFolder(), "elsewhere");
      project.git("clone", "-q", root, path);
      return projectAt(path, other);
    },
  };
  return project;
}

/** What `git init` made for the first project. Copying it spares each later one a process. */
let emptyRepository: Record<string, string | undefined>;

function initRepository(project) {
  if (!emptyRepository) {
    project.git("init", "-q", "--template=");
    const files = filesUnder(project.path(".git"));
    const entries = fs.readdirSync(project.path(".git"), { recursive: true });
    emptyRepository = Object.fromEntries(entries.map((entry) => [entry, files[entry]]));
  }
  for (const [entry, text] of Object.entries(emptyRepository)) {
    if (text === undefined) fs.mkdirSync(project.path(`.git/${entry}`), { recursive: true });
    else project.write(`.git/${entry}`, text);
  }
}

/** A new repository with a memory folder. */
export function tempProject({ git = true, memory = true, timezone = "UTC", machine = tempMachine() } = {}) {
  const root = join(tempFolder(), "project");
  fs.mkdirSync(root);
  const project = projectAt(root, machine);
  if (memory) scaffold(root, { timezone });
  if (git) initRepository(project);
  return project;
}

export const titles = (records) => records.map(({ title }) => title);
export const codes = (items) => items.map(({ code }) => code);

/** Puts a sentence in the middle of a message so long that only its ends are sent back after it is dropped. */
export const inLongMessage = (sentence) => `${"Look at the log. ".repeat(30)}${sentence} ${"It goes on. ".repeat(30)}`;
