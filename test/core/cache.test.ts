import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openDatabase } from "../../src/core/store/sqlite.ts";
import { BIN, CHECKOUT, payload, tempFolder, tempProject, titles } from "../support/project.ts";

const filesIn = (folder, ending) =>
  fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));
const rewrite = (change) => (path) => fs.writeFileSync(path, change(fs.readFileSync(path)));

function withDatabase(path, work) {
  const database = openDatabase(path, 1000);
  try {
    return work(database);
  } finally {
    database.close();
  }
}

test.each([
  ["deleted", (path) => fs.rmSync(dirname(path), { recursive: true }), false],
  ["emptied", rewrite(() => ""), false],
  ["from another version", (path) => withDatabase(path, (cache) => cache.exec("PRAGMA user_version = 999")), false],
  ["overwritten", rewrite((bytes) => bytes.fill("junk")), true],
  ["corrupt past its header", rewrite((bytes) => bytes.fill("junk", 8192)), true],
  ["truncated", rewrite((bytes) => bytes.subarray(0, bytes.length / 2)), true],
])("a cache that is %s is rebuilt", (_, damage, isReported) => {
  const project = tempProject();
  project.run(["decide", "Use PostgreSQL, not MongoDB", "--why", "Orders"]);
  const search = () => project.run(["search", "mongodb", "--json"]);
  const { stdout } = search();
  const harm = () => damage(filesIn(project.statePath("cache"), ".db")[0]);
  harm();
  const rebuilt = search();
  expect([rebuilt.status, rebuilt.stdout, rebuilt.stderr.includes("cache was damaged")]).toEqual([
    0,
    stdout,
    isReported,
  ]);
  expect(search()).toMatchObject({ stdout, stderr: "" });
  harm();
  const input = JSON.stringify(payload("UserPromptSubmit", { cwd: project.root, prompt: "add mongodb" }));
  expect(project.run(["hook", "claude"], { input }).stdout).toContain("Use PostgreSQL, not MongoDB");
});

test("any series of edits, renames and deletions gives the same results as a rebuild", async () => {
  const WORDS = ["zebra", "postgres", "getUserProfile", "缓存", "webhooks"];
  const IDS = ["aaaaaaaaa1", "bbbbbbbbb2", "ccccccccc3"];
  const FOLDERS = ["rules", "decisions", "decisions/superseded", "facts", "logs/2026-01", "knowledge", "tasks"];
  const folder = fc.constantFrom(...FOLDERS);
  const path = fc
    .tuple(folder, fc.constantFrom("a", "b", ...IDS.map((id) => `x--${id}`)))
    .map(([a, b]) => `${a}/${b}.md`);
  const words = fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 3 }).map((each) => each.join(" "));
  const link = fc.constantFrom("", ...IDS.flatMap((id) => [`supersedes: [${id}]\n`, `amends: [${id}]\n`]));
  const text = fc
    .tuple(fc.integer({ min: 1, max: 3 }), link, words, words, words, fc.constantFrom(0, 150))
    .map(
      ([day, more, tag, title, body, padding]) =>
        `---\ncreated: 2026-01-0${day}\ntags: [${tag}]\n${more}---\n# ${title}\n\n${"Some more plain words.\n".repeat(padding)}- [ ] ${body}\n`,
    );
  const action = fc.constantFrom("add", "add", "edit", "rename", "delete", "move folder", "delete folder");
  const step = fc.record({
    action,
    path,
    folder,
    text,
    pick: fc.nat(),
    sync: fc.constantFrom("list", "hook", "nothing"),
  });
  const results = async (memory) => ({
    list: await memory.list({ all: true }),
    brief: await memory.brief(),
    hits: await Promise.all(
      [...WORDS, "postgers"].flatMap((word) => [
        memory.search(word),
        memory.search(word, { all: true, explain: true }),
      ]),
    ),
  });

  const property = fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 25, size: "max" }), async (steps) => {
    const project = tempProject();
    for (const { action, path, folder, text, pick, sync } of steps) {
      const files = filesIn(project.path(".memory"), ".md").filter((file) => dirname(file) !== project.path(".memory"));
      const old = files.sort()[pick % files.length];
      const target = project.path(`.memory/${action === "move folder" ? `${folder}/${pick}` : path}`);
      fs.mkdirSync(dirname(target), { recursive: true });
      if (action === "add" || !old) project.write(`.memory/${path}`, text);
      else if (action === "edit") fs.writeFileSync(old, text);
      else if (action === "rename") fs.renameSync(old, target);
      else if (action === "delete") fs.rmSync(old);
      else if (action === "delete folder") fs.rmSync(dirname(old), { recursive: true });
      else if (!target.startsWith(dirname(old)) && !fs.existsSync(target)) fs.renameSync(dirname(old), target);
      if (sync === "list") await project.memory.list();
      if (sync === "hook") await project.hook("UserPromptSubmit", { prompt: "zebra" });
    }
    const kept = await results(project.memory);
    await project.memory.close();
    project.remove(project.statePath("cache"));
    expect(kept).toEqual(await results(project.open()));
  });
  await fc.assert(property, { seed: 1, numRuns: 25, endOnFailure: true });
});

describe("an index cut short by its deadline", () => {
  async function startedLate() {
    const project = tempProject();
    project.write(".memory/rules/a.md", "Use tabs");
    for (let index = 0; index < 600; index++) project.write(`.memory/logs/2026-02/${index}.md`, `# Screen ${index}`);
    project.write(".memory/logs/2026-01/old.md", "# Stripe webhooks");
    // On this clock, every deadline has passed by the time that it is checked.
    let nowMs = Date.now();
    const clock = vi.spyOn(Date, "now").mockImplementation(() => (nowMs += 2000));
    onTestFinished(() => clock.mockRestore());
    const { context } = await project.hook("SessionStart.startup");
    // This one stands still, so that none passes.
    clock.mockImplementation(() => nowMs);
    return { project, context };
  }

  test("still gives the rules, says so in the receipt, and is completed by the next hook", async () => {
    const { project, context } = await startedLate();
    expect(context).toContain("Use tabs");
    const next = await project.hook("UserPromptSubmit", { prompt: "stripe webhooks" });
    expect(next.context).toContain("Stripe webhooks");
    expect(next.context).not.toContain("Use tabs");
    const receipts = withDatabase(project.statePath("state.db"), (state) =>
      state.all("SELECT value FROM receipts ORDER BY key").map(({ value }) => JSON.parse(value)),
    );
    expect(receipts.map(({ moment, indexIncomplete }) => [moment, indexIncomplete])).toEqual([
      ["brief", true],
      ["recall", undefined],
    ]);
    expect(await project.memory.list({ kind: "log" })).toHaveLength(601);
  });

  test("loses no change that is made before it is complete", async () => {
    const { project } = await startedLate();
    project.remove(".memory/rules/a.md");
    project.write(".memory/rules/b.md", "Use spaces");
    project.write(".memory/decisions/c.md", "Bill in euros");
    const next = async () => (await project.hook("UserPromptSubmit", { prompt: "yes" })).context;
    expect(await next()).toMatch(/Use spaces.*Bill in euros.*was removed/s);
    expect(await next()).toBeUndefined();
  });
});

describe("the bytecode packs", () => {
  function installed() {
    const folder = tempFolder();
    const bin = join(folder, "dist/bin");
    fs.cpSync(dirname(BIN), bin, { recursive: true, filter: (path) => !path.includes(".bytecode") });
    fs.symlinkSync(join(CHECKOUT, "node_modules"), join(folder, "node_modules"), "junction");
    const project = tempProject();
    project.write(".memory/rules/a.md", "Use tabs");
    const input = JSON.stringify(payload("SessionStart.startup", { cwd: project.root }));
    const run = (args, wrapper = []) => {
      const [program, ...rest] = [...wrapper, process.execPath, join(bin, "memslip.cjs"), ...args];
      const { status, stdout, stderr } = spawnSync(program, rest, { cwd: project.root, env: project.env, input });
      expect([status, String(stderr)]).toEqual([0, ""]);
      return String(stdout);
    };
    const expectToWork = (wrapper) => {
      expect(titles(JSON.parse(run(["search", "tabs", "--json"], wrapper)))).toEqual(["Use tabs"]);
      expect(run(["hook", "claude"], wrapper)).toContain("Use tabs");
    };
    return { bin, project, run, expectToWork };
  }

  test.each([
    ["emptied", () => ""],
    ["truncated", (bytes) => bytes.subarray(0, bytes.length - 1001)],
    ["cut in half", (bytes) => bytes.subarray(0, bytes.length / 2)],
    ["damaged in the code", (bytes) => bytes.fill(0xff, 5000, 9000)],
    ["zeroed", (bytes) => bytes.fill(0)],
  ])("are replaced when %s", (_, damage) => {
    const { bin, expectToWork } = installed();
    expectToWork();
    const packs = filesIn(bin, ".bytecode");
    expect(packs).toHaveLength(2);
    packs.forEach(rewrite(damage));
    const damaged = packs.map((path) => fs.readFileSync(path));
    expectToWork();
    expect(packs.map((path, index) => fs.readFileSync(path).equals(damaged[index]))).toEqual([false, false]);
    expectToWork();
  });

  test("are not used for another build, even one of the same size", () => {
    const { bin, run } = installed();
    expect(run(["search", "zebra"])).toContain("Nothing matches");
    filesIn(bin, ".cjs").forEach(rewrite((bytes) => String(bytes).replace("Nothing matches", "Nothing MATCHES")));
    expect(run(["search", "zebra"])).toContain("Nothing MATCHES");
  });

  const canMount = spawnSync("unshare", ["-rm", "true"]).status === 0;
  test.runIf(canMount)("go to the person's folder, if there is one, when the install is read-only", () => {
    const { bin, project, expectToWork } = installed();
    const readOnly = ["unshare", "-rm", "sh", "-c", 'mount --bind -o ro "$0" "$0" && exec "$@"', bin];
    expectToWork(readOnly);
    fs.mkdirSync(project.env.MEMSLIP_HOME, { recursive: true });
    expectToWork(readOnly);
    expectToWork(readOnly);
    expect([bin, project.env.MEMSLIP_HOME].map((folder) => filesIn(folder, ".bytecode").length)).toEqual([0, 2]);
  });

  test("are done without when they cannot be written", () => {
    const { bin, expectToWork } = installed();
    expectToWork();
    for (const path of filesIn(bin, ".bytecode")) {
      fs.rmSync(path);
      fs.mkdirSync(path);
    }
    const before = fs.readdirSync(bin, { recursive: true });
    expectToWork();
    expect(fs.readdirSync(bin, { recursive: true })).toEqual(before);
  });
});
