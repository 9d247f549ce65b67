import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { connect } from "../support/mcp.ts";
import { CHECKOUT, filesUnder, projectAt, tempFolder, tempMachine, tempProject, titles } from "../support/project.ts";

const range = (count) => Array.from({ length: count }, (_, index) => index);
const LIBRARY = pathToFileURL(join(CHECKOUT, "dist/lib/index.js")).href;

/** One sort of write, as the command line, the MCP server and the library each take it. */
const WRITES = [
  (text) => [
    ["rule", text],
    ["remember", { kind: "rule", text }],
    ["rule", { text }],
  ],
  (text) => [
    ["remember", text],
    ["remember", { kind: "fact", text }],
    ["remember", { text }],
  ],
  (text) => [
    ["decide", text, "--why", "Because"],
    ["remember", { kind: "decision", text, why: "Because" }],
    ["decide", { text, why: "Because" }],
  ],
  (text) => [
    ["log", text],
    ["log", { title: text }],
    ["log", { title: text }],
  ],
  (text) => [
    ["task", "add", text],
    ["task", { action: "add", task: text }],
    ["add", { text }],
  ],
];

/** A process that makes some writes through the library, and prints each title once it is acknowledged. */
function libraryWriter(project, calls) {
  const code = `const memory = await (await import(${JSON.stringify(LIBRARY)})).openMemory();
    for (const [name, input] of ${JSON.stringify(calls)}) console.log((await (memory[name] ?? memory.task[name])(input)).title);`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", code], {
    cwd: project.root,
    env: project.env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  let output = "";
  child.stdout.on("data", (data) => {
    output += data;
  });
  return { child, done: once(child, "close").then(() => output.split("\n").slice(0, -1)) };
}

test("30 processes make 20 mixed writes each, through every surface at once, on a cold cache", async () => {
  const project = tempProject();
  const textsOf = (writer) => range(20).map((n) => `Item ${n} of writer ${writer}`);
  const surfaces = [
    async (calls) => {
      for (const args of calls) expect(await project.start(args)).toMatchObject({ status: 0, stderr: "" });
    },
    async (calls) => {
      const { call } = await connect(project);
      for (const [name, input] of calls) expect(await call(name, input)).toMatch(/^Saved/);
    },
    async (calls) => expect(await libraryWriter(project, calls).done).toHaveLength(20),
  ];
  await Promise.all(
    range(30).map((writer) => surfaces[writer % 3](textsOf(writer).map((text, n) => WRITES[n % 5](text)[writer % 3]))),
  );
  // The views first: any command would bring them up to date.
  const views = ["INDEX.md", "DECISIONS.md", "MEMORY.md"].map(
    (view) => project.read(`.memory/${view}`).match(/(?<!log: )\[Item \d+ of writer/g).length,
  );
  expect(views).toEqual([120, 120, 120]);
  expect(titles(project.json(["list"])).sort()).toEqual(range(30).flatMap(textsOf).sort());
});

test("30 processes tick 30 lines of one checklist", async () => {
  const project = tempProject();
  project.write(
    ".memory/TASKS.md",
    range(30)
      .map((n) => `- [ ] Step ${n + 10}\n`)
      .join(""),
  );
  const results = await Promise.all(range(30).map((n) => project.start(["task", "done", `Step ${n + 10}`])));
  expect(results.filter(({ status }) => status)).toEqual([]);
  expect(project.read(".memory/TASKS.md").match(/^- \[x\] Step \d\d ✅/gm)).toHaveLength(30);
});

test("after 200 kills in the middle of writing, every acknowledged record is whole, and nothing is left over", async () => {
  const project = tempProject();
  const delays = fc.sample(fc.nat(40), { numRuns: 200, seed: 1 });
  const acknowledged = [];
  const lane = async () => {
    while (delays.length) {
      const [round, delay] = [delays.length, delays.pop()];
      const { child, done } = libraryWriter(
        project,
        range(50).map((n) => WRITES[(round + n) % 5](`Item ${n} of round ${round}, to its end`)[2]),
      );
      await Promise.race([once(child.stdout, "data"), done]);
      await sleep(delay);
      child.kill("SIGKILL");
      acknowledged.push(...(await done));
    }
  };
  await Promise.all([lane(), lane()]);
  const { stdout, stderr } = project.run(["list", "--json"]);
  const stored = titles(JSON.parse(stdout));
  expect([stderr, acknowledged.length >= 200, acknowledged.filter((title) => !stored.includes(title))]).toEqual([
    "",
    true,
    [],
  ]);
  expect(stored.filter((title) => !title.endsWith("to its end"))).toEqual([]);
  expect(Object.keys(filesUnder(project.root)).filter((path) => path.endsWith(".tmp"))).toEqual([]);
  expect(project.run(["rule", "Still writable"]).status).toBe(0);
});

test.runIf(spawnSync("unshare", ["-rm", "true"]).status === 0)(
  "after a full disk, every acknowledged record is there",
  () => {
    const project = projectAt(tempFolder());
    const script = `mount -t tmpfs -o size=1500k none . && cd "$PWD" && git init -q && memslip init --yes >/dev/null
    head -c 700k /dev/zero > filler
    for n in $(seq 60); do seq $n 9000 | tr '\\n' ' ' | (echo "Item $n"; cat) | memslip remember - >/dev/null 2>&1 && echo "saved Item $n" || echo refused; done
    rm filler; memslip remember Afterwards >/dev/null && memslip list --json 2>&1; find . -name '*.tmp'`;
    const { stdout } = spawnSync("unshare", ["-rm", "sh", "-c", script], {
      cwd: project.root,
      env: project.env,
      encoding: "utf8",
    });
    const saved = stdout.match(/(?<=^saved ).*/gm);
    expect(stdout).toContain("refused");
    expect(titles(JSON.parse(stdout.slice(stdout.indexOf("[")))).sort()).toEqual([...saved, "Afterwards"].sort());
  },
);

test("20 clones each add every kind of record, and merge with no conflict and no duplicate id", async () => {
  const origin = tempProject();
  origin.commit();
  for (const n of range(20)) {
    const clone = origin.clone(tempMachine(`Dev ${n}`));
    // The same words in every clone, since different ones would hide a clash of names.
    for (const write of WRITES)
      await (clone.memory[write("")[2][0]] ?? clone.memory.task.add)(write("The same text")[2][1]);
    await clone.memory.handoff({ now: "The same text" });
    clone.write(`.memory/knowledge/notes-${n}.md`, "Notes");
    clone.commit();
    clone.git("push", "-q", "origin", `main:clone-${n}`);
  }
  for (const n of range(20)) origin.git("merge", "-q", "--no-edit", `clone-${n}`);
  const { stdout, stderr } = origin.run(["list", "--json"]);
  expect([new Set(JSON.parse(stdout).map(({ id }) => id)).size, stderr, origin.git("status", "--porcelain")]).toEqual([
    140,
    "",
    "",
  ]);
});

test("25 agents in 25 worktrees race for tasks, and get one each, by priority and dependency", async () => {
  const project = tempProject();
  const lines = [
    ...range(5).map((n) => `Later ${n} (BACKLOG)`),
    "Waiting (HIGH) (AFTER: aaaaaaaaaa)",
    "Ready <!-- aaaaaaaaaa -->",
    ...range(24).map((n) => `Ready ${n}`),
  ];
  project.write(".memory/TASKS.md", lines.map((line) => `- [ ] ${line}\n`).join(""));
  project.commit();
  const worktrees = range(25).map((n) => {
    const path = join(tempFolder(), "tree");
    project.git("worktree", "add", "-q", "-b", `agent-${n}`, path);
    return projectAt(path, project.machine);
  });
  const claimed = titles(
    (await Promise.all(worktrees.map((each) => each.start(["task", "next", "--claim", "--json"])))).map(({ stdout }) =>
      JSON.parse(stdout),
    ),
  );
  expect([new Set(claimed).size, claimed.filter((title) => !title.startsWith("Ready"))]).toEqual([25, []]);
});
