// `check` gates CI, so a sound store must pass, without advice, in every ordinary layout of a repository.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { scaffold } from "../../../src/features/setup/scaffold.ts";
import { codes, isPosix, projectAt, tempFolder, tempProject } from "../../support/project.ts";

const CODE = "export const retries = 3;\nexport const timeoutMs = 5000;\n";
const LOCAL_SUBMODULES = ["-c", "protocol.file.allow=always"];
const record = (keys, text) => `---\n${keys}\n---\n${text}\n`;

function writeAll(project, files) {
  for (const [path, text] of Object.entries(files)) project.write(path, text);
}

/** A store with a citation, paths, links, guards and a linked ADR that it supersedes. `folder` is its place in the repository. */
async function soundProject(folder = "") {
  const top = tempProject({ memory: false });
  const project = projectAt(join(top.root, folder), top.machine);
  writeAll(project, {
    "src/app/[id]/(shop)/my päge.ts": CODE,
    "src/old.ts": "var legacy = 1;\n",
    "db/001.sql": "create table a();\n",
    ".github/workflows/ci.yml": "on: push\n",
    "docs/guide.md": "# Guide\n",
    "docs/adr/0001-cron.md": "# Run jobs from cron\n\nStatus: Accepted\n",
  });
  scaffold(project.root, { timezone: "UTC" });
  writeAll(project, {
    ".memory/rules/ci.md": record("paths: [.github/**/*.yml]", "Pin actions\n\nSee [the guide](../../docs/guide.md)."),
    ".memory/rules/var.md": record('paths: [src]\nforbid: ["var "]', "Declare with const"),
    ".memory/rules/db.md": record("paths: [db]\nforbid-edit: true", "Leave migrations alone"),
  });
  const { memory } = project;
  await memory.import({ paths: ["docs/adr"] });
  const [adr] = await memory.list({ kind: "decision" });
  await memory.decide({ text: "Use timers", why: "They log", supersedes: adr.id });
  await memory.rule({
    text: "Retry three times",
    paths: ["src/app/[id]/**"],
    cites: "src/app/[id]/(shop)/my päge.ts:1",
  });
  return { top, project };
}

async function committed(folder = "") {
  const made = await soundProject(folder);
  made.top.commit();
  return made;
}

/** A clone on a machine that has never run memslip. */
function cloneOf(origin, flags = [], folder = "") {
  const path = join(tempFolder(), "my clöne [1]");
  origin.git(...LOCAL_SUBMODULES, "clone", "-q", ...flags, pathToFileURL(origin.root).href, path);
  return projectAt(join(path, folder));
}

function expectClean(project, flags = [], options = {}) {
  for (const more of [[], ["--staged", "--format", "github"]]) {
    const { status, stdout, stderr } = project.run(["check", ...flags, ...more], options);
    expect(`${stdout}${stderr}${status}`).toBe("No problems.\n0");
  }
}

function expectOnlyAdvice(project, expected, flags = [], options = {}) {
  const { status, stdout } = project.run(["check", "--json", ...flags], options);
  expect([[...new Set(codes(JSON.parse(stdout).problems))].sort(), status]).toEqual([expected, 0]);
}

describe("a sound store passes", () => {
  test("before the first commit, with no remote", async () => {
    const { project } = await soundProject();
    project.write("src/old.ts", CODE);
    project.git("add", "-A");
    expectClean(project);
  });

  test("in a shallow clone with a detached HEAD, where the default branch is trunk", async () => {
    const { top } = await committed();
    top.git("branch", "-m", "trunk");
    top.commit();
    const clone = cloneOf(top, ["--depth=1"]);
    clone.git("checkout", "-q", "--detach");
    clone.git("branch", "-D", "trunk");
    expectClean(clone, ["--base", "trunk"]);
  });

  test("in a worktree of a bare clone", async () => {
    const bare = cloneOf((await committed()).top, ["--bare"]);
    const path = join(tempFolder(), "work");
    bare.git("worktree", "add", "-q", path, "main");
    expectClean(projectAt(path), ["--base", "main"]);
  });

  test.skipIf(!isPosix)("as a worktree's pre-commit hook, with the project in a subfolder", async () => {
    const { top } = await committed("apps/shop");
    const worktree = projectAt(join(tempFolder(), "work"), top.machine);
    top.git("worktree", "add", "-q", worktree.root);
    const hook = "#!/bin/sh\ncd apps/shop && memslip check --staged >&2\n";
    fs.mkdirSync(top.path(".git/hooks"), { recursive: true });
    fs.writeFileSync(top.path(".git/hooks/pre-commit"), hook, { mode: 0o755 });
    worktree.write("apps/shop/src/old.ts", "var legacy = 1;\nconst next = 2;\n");
    worktree.git("commit", "-qam", "Add a constant");
    worktree.write("apps/shop/src/old.ts", "var legacy = 1;\nvar next = 2;\n");
    expect(() => worktree.git("commit", "-qam", "Add a variable")).toThrow(/guard-broken: src\/old.ts:2/);
  });

  test("in a monorepo, whose package links to a file above it", async () => {
    const { top, project } = await soundProject("apps/shop");
    scaffold(top.root, { timezone: "UTC" });
    top.write("CONTRIBUTING.md", "# Contributing\n");
    top.write(".memory/rules/apps.md", record("paths: [apps/*/src]", "Export by name"));
    project.write(
      ".memory/facts/a.md",
      "Setup\n\nSee [this](../../../../CONTRIBUTING.md) and [that](example.com/a.html).",
    );
    top.commit();
    const clone = cloneOf(top);
    expectClean(clone, ["--base", "origin/main"]);
    expectClean(clone, ["--base", "origin/main"], { cwd: "apps/shop/src" });
  });

  test("in a sparse checkout without the linked ADRs or the code", async () => {
    const clone = cloneOf((await committed()).top, ["--sparse"]);
    clone.git("sparse-checkout", "set", ".memory");
    expectClean(clone, ["--base", "origin/main"]);
  });

  test("with autocrlf", async () => {
    const { top, project } = await committed();
    const source = tempProject();
    await source.memory.rule({ text: "Sign every release" });
    source.commit();
    await project.memory.source.add(source.root, { name: "team" });
    top.commit();
    const clone = cloneOf(top, ["-c", "core.autocrlf=true"]);
    clone.write("src/old.ts", "var legacy = 1;\r\nconst next = 2;\r\n");
    clone.git("add", "-A");
    expectClean(clone, ["--base", "origin/main"]);
  });

  test("with submodules, checked out or not", async () => {
    const library = tempProject({ memory: false });
    writeAll(library, {
      "api/a.proto": "message Order { int32 id = 1; }\n",
      "README.md": "# Library\n",
      "adr/0001-a.md": "# Use REST\n\nIt is known.\n",
    });
    library.commit();
    const { top, project } = await committed();
    top.git(...LOCAL_SUBMODULES, "submodule", "add", "-q", library.root, "libs/api");
    await project.memory.import({ paths: ["libs/api/adr"] });
    const rest = (await project.memory.list({ kind: "decision" })).find(({ title }) => title === "Use REST");
    await project.memory.decide({ text: "Speak gRPC", why: "Speed", supersedes: rest.id });
    const paths = ["libs/api/api/**", "*.proto"];
    await project.memory.rule({ text: "Number fields once", paths, cites: "libs/api/api/a.proto:1" });
    project.write(".memory/facts/a.md", "Library\n\nSee [its notes](../../libs/api/README.md).");
    top.commit();
    expectClean(cloneOf(top));
    const whole = cloneOf(top, ["--recurse-submodules"]);
    expectClean(whole);
    whole.remove("libs/api/api");
    expect(codes((await whole.memory.check()).problems).sort()).toEqual(["dead-path", "dead-path", "stale-citation"]);
  });

  test.skipIf(!isPosix)("with symbolic links, and where git writes them as plain files", async () => {
    const { top, project } = await soundProject();
    writeAll(project, {
      "AGENTS.md": "# Agents\n\nBe brief.\n",
      "shared/style/a.md": "Use tabs\n",
      "shared/style/b.md": "Wrap at 100\n",
    });
    const links = {
      "CLAUDE.md": "AGENTS.md",
      lib: "src",
      ".memory/rules/a.md": "../../shared/style/a.md",
      ".memory/rules/b.md": "../../shared/style/b.md",
    };
    for (const [path, target] of Object.entries(links)) fs.symlinkSync(target, project.path(path));
    await project.memory.import();
    project.write(
      ".memory/rules/lib.md",
      record("paths: [lib/**/*.ts]\ncites: [lib/old.ts]", "Keep it small\n\n[Old](../../lib/old.ts)"),
    );
    await project.memory.remember({ text: "Agents are told to be brief", cites: "CLAUDE.md:3" });
    top.commit();
    expectClean(cloneOf(top));
    expectClean(cloneOf(top, ["-c", "core.symlinks=false"]));
  });

  test("where a cited file is an LFS pointer, and a record has a picture", async () => {
    const { top, project } = await soundProject();
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"4d7a2146".repeat(8)}\nsize 12345\n`;
    project.write("data/prices.csv", "sku,price\na,1\n");
    await project.memory.remember({ text: "Prices have two columns", cites: "data/prices.csv:1" });
    writeAll(project, {
      "data/prices.csv": pointer,
      ".memory/knowledge/manual.pdf": pointer,
      ".memory/decisions/flow.png": Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 13]),
    });
    top.commit();
    expectClean(cloneOf(top));
  });

  test("before the generated and ignored files that it names are made", async () => {
    const { top, project } = await soundProject();
    writeAll(project, {
      ".gitignore": "dist/\n.env*\n*.pb.go\nnode_modules\n",
      "packages/api/.gitignore": "/lib\n",
      ".memory/rules/made.md": record(
        'paths: [dist, "dist/**/*.{js,css}", .env, "**/*.pb.go", "packages/*/lib/**", node_modules/zod]\ncites: [dist/index.js]',
        "Never edit what is generated\n\nSee [the report](../../dist/report.html).",
      ),
    });
    top.commit();
    const clone = cloneOf(top);
    expectClean(clone);
    clone.write("dist/index.js", CODE);
    expectClean(clone);
  });

  test("on a machine without its writer's private, global and forgotten records", async () => {
    const { top, project } = await soundProject();
    const { memory } = project;
    const own = await memory.rule({ text: "Indent with tabs", private: true });
    const everywhere = await memory.rule({ text: "Answer in German", global: true });
    const gone = await memory.decide({ text: "Host in Paris", why: "Near" });
    const first = await memory.task.add({ text: "Port the importer" });
    await memory.task.add({ text: "Remove the old importer", after: [first.id] });
    await memory.rule({ text: "Makefiles keep their own indentation", amends: own.id }).catch(() => undefined);
    await memory.rule({ text: "Write reviews in English", supersedes: everywhere.id }).catch(() => undefined);
    await memory.log({ title: "Chose a host", changed: "Compared three" });
    await memory.forget(gone.id, { purge: true });
    top.git("checkout", "-qb", "other");
    await memory.handoff({ next: "Finish the port" });
    top.git("checkout", "-qb", "feature");
    project.run(["init", "--yes", "--host", "claude", "--host", "codex"]);
    top.commit();
    expectClean(cloneOf(top, ["--depth=1"]));
  });

  test.skipIf(!isPosix)("with a home and a checkout that cannot be written", async () => {
    const clone = cloneOf((await committed()).top);
    execFileSync("chmod", ["-R", "a-w", clone.root]);
    onTestFinished(() => void execFileSync("chmod", ["-R", "u+w", clone.root]));
    // Nothing can be made below a file, even by root.
    const home = join(clone.machine.home, ".gitconfig/home");
    expectClean(clone, [], { env: { HOME: home, MEMSLIP_HOME: "" } });
  });

  test("in a source archive, which may leave files out", async () => {
    const clone = cloneOf((await committed()).top);
    clone.remove(".git");
    expectClean(clone);
    for (const path of [".github", "docs", "src"]) clone.remove(path);
    expectOnlyAdvice(clone, ["dangling-link", "dead-path", "stale-citation"]);
  });

  test.skipIf(!isPosix)("in a container without git", async () => {
    const clone = cloneOf((await committed()).top);
    expectOnlyAdvice(clone, ["git-failed"], [], { env: { PATH: tempFolder() } });
  });
});

describe("a pull request", () => {
  /** The base has gained a decision and a migration, and lost a forbidden line, since the branch left it. */
  async function diverged(change = "const next = 2;\n") {
    const { top, project } = await committed();
    top.git("checkout", "-qb", "feature");
    top.commit();
    project.write("src/new.ts", change);
    top.commit();
    top.git("checkout", "-q", "main");
    await project.memory.decide({ text: "Ship weekly", why: "Rhythm" });
    writeAll(project, { "db/002.sql": "create table b();\n", "src/old.ts": "const legacy = 1;\n" });
    top.commit();
    return top;
  }

  function shallowWithBase(top, branch) {
    const clone = cloneOf(top, ["--depth=1", "--branch", branch]);
    clone.git("fetch", "-q", "--depth=1", "origin", "main:refs/remotes/origin/main");
    return clone;
  }

  test("is judged exactly as a merge commit of depth 1", async () => {
    const top = await diverged("var next = 2;\n");
    top.git("checkout", "-qb", "merged");
    top.git("merge", "-q", "--no-edit", "feature");
    const { problems } = shallowWithBase(top, "merged").json(["check", "--base", "origin/main"]);
    expect(problems).toMatchObject([{ code: "guard-broken", path: "src/new.ts", severity: "error" }]);
  });

  test("is not blamed for its base's changes in a clone too shallow to tell them apart", async () => {
    const clone = shallowWithBase(await diverged(), "feature");
    expectOnlyAdvice(clone, ["decision-deleted", "guard-broken", "shallow-history"], ["--base", "origin/main"]);
  });

  test("passes while its base is being merged into it", async () => {
    const top = await diverged();
    top.write("db/001.sql", "create table a(id int);\n");
    top.commit();
    top.git("checkout", "-q", "feature");
    top.git("merge", "-q", "--no-commit", "main");
    expectClean(top, ["--base", "main"]);
  });

  test("passes in a partial clone, which lacks the base's files", async () => {
    const { top, project } = await committed();
    top.git("config", "uploadpack.allowFilter", "true");
    top.git("checkout", "-qb", "feature");
    project.write("src/old.ts", "var legacy = 1;\nconst next = 2;\n");
    top.commit();
    expectClean(cloneOf(top, ["--filter=blob:none"]), ["--base", "origin/main"]);
  });
});

test.each([false, true])("other tools' files fail no check (copy: %s)", async (copy) => {
  const project = tempProject();
  writeAll(project, {
    "docs/adr/0001-a.md": "# Use a queue\n\nDate: 03/04/2026\n\nSee [the next](0002-b.md) and [a chart](img/a.png).\n",
    "docs/adr/0002-b.md": "# Use a queue\n\nStatus: Accepted\n\nFor mail too.\n",
    ".cursor/rules/py.mdc": record("globs: *.py", "Type every function"),
    "GEMINI.md": Array.from(
      { length: 40 },
      (_, n) => `## Part ${n}\n\n${`Do step ${n} with care. `.repeat(30)}\n`,
    ).join("\n"),
  });
  await project.memory.import({ copy });
  project.commit();
  const { status, stdout } = cloneOf(project).run(["check"]);
  expect([stdout.match(/^error.*/gm), status]).toEqual([null, 0]);
});
