import { describe, expect, test } from "vitest";
import { repository } from "../../support/branches.ts";
import { agentIn, tick } from "../../support/guards.ts";
import { codes, titles } from "../../support/project.ts";

const COMMIT = "git add -A && git commit -m fix";

async function atWork(options) {
  const repo = repository();
  repo.branch("fix");
  const agent = agentIn(repo.project, options);
  await agent.start();
  await agent.prompt("Fix the rounding");
  await agent.write("src/price.ts", "one");
  const log = async (input) => {
    await tick();
    return repo.project.open({ by: "agent" }).log({ tags: "prices", ...input });
  };
  return { ...repo, agent, log };
}

describe("the request for a log", () => {
  test.each([COMMIT, "git push -u origin fix", "gh pr create --fill"])("holds `%s` once", async (command) => {
    const { project, agent } = await atWork();
    if (command !== COMMIT) project.commit();
    expect((await agent.tryCommand(command)).reason).toMatch(/held once.*memslip log.*tried and dropped/);
    expect([await agent.tryCommand(command), await agent.tryCommand("git push"), await agent.stop()]).toEqual([
      {},
      {},
      {},
    ]);
  });

  test("holds nothing that is logged, logs itself, ships nothing, or is another repository's", async () => {
    const { project, agent, log } = await atWork();
    for (const command of [`memslip log x && ${COMMIT}`, "git commit --dry-run", "git -C ../other commit", "git log"])
      expect(await agent.tryCommand(command)).toEqual({});
    await log({ title: "Round" });
    expect(await agent.tryCommand(COMMIT)).toEqual({});
    project.commit();
    expect([await agent.passed(COMMIT), await agent.tryCommand("git push"), await agent.stop()]).toEqual([{}, {}, {}]);
  });

  test("is only made, where holding is turned off", async () => {
    const { project, agent } = await atWork();
    project.configure({ refuseEdits: false });
    expect(await agent.tryCommand(COMMIT)).toEqual({ context: expect.stringContaining("memslip log") });
  });

  test("says once that a commit left the log behind", async () => {
    const { project, agent, log } = await atWork();
    const { id } = await log({ title: "Round" });
    project.git("commit", "-qam", "fix");
    expect((await agent.passed("git commit -am fix")).context).toContain(`Log ${id} is not committed`);
    expect(await agent.passed("git push")).toEqual({});
  });

  test.each([
    ["changed again", ({ agent }) => agent.write("src/price.ts", "two")],
    ["put back", ({ project }) => project.git("checkout", "src")],
    ["changed after a commit", ({ project, agent }) => [project.commit(), agent.write("src/price.ts", "two")][1]],
  ])("asks once for a correction when the files are %s", async (_, change) => {
    const repo = await atWork();
    const { agent, log } = repo;
    await agent.stop();
    const { id } = await log({ title: "Round" });
    expect(await agent.stop()).toEqual({});
    await change(repo);
    expect((await agent.stop()).context).toContain(`--supersedes ${id}`);
    expect([await agent.stop(), await agent.tryCommand(COMMIT)]).toEqual([{}, {}]);
  });

  test("in a headless run, warns of the correction at the edit and holds the commit for it", async () => {
    const { agent, log } = await atWork({ attended: false });
    const { id } = await log({ title: "Round" });
    expect((await agent.write("src/price.ts", "two")).context).toContain(`--supersedes ${id}`);
    expect((await agent.tryCommand(COMMIT)).reason).toContain(`--supersedes ${id}`);
  });

  test("asks for a new log once the last has been merged", async () => {
    const { project, agent, log, squash } = await atWork();
    await log({ title: "Round" });
    project.commit();
    squash("fix");
    await agent.write("src/price.ts", "two");
    expect((await agent.tryCommand(COMMIT)).reason).toMatch(/memslip log TITLE --changed/);
  });
});

describe("a log", () => {
  test("that replaces an uncommitted one leaves only itself in the diff, and drops the files that were put back", async () => {
    const { project, memory, agent, log } = await atWork();
    const first = await log({ title: "Round up", when: "cents" });
    project.git("checkout", "src");
    await agent.write("src/cart.ts", "two");
    const input = {
      title: "Round in the cart",
      changed: "a",
      why: "b",
      pitfalls: "c",
      supersedes: first.id,
      tags: undefined,
    };
    const second = await log(input);
    expect(second).toMatchObject({ paths: ["src/cart.ts"], tags: ["prices"], when: ["cents"], supersedes: [first.id] });
    expect((await log(input)).changed).toBe(false);
    expect(project.git("status", "--porcelain", "-uall", ".memory")).toBe(`?? ${second.path}`);
    expect(project.read(second.path).trimEnd().split("\n").length).toBeLessThan(20);
    expect(await memory.show(first.id)).toMatchObject({ status: "superseded", scope: "private" });
    project.commit();
    expect((await project.clone().memory.check()).problems).toEqual([]);
    project.git("checkout", "-q", "main");
    expect(await memory.list({ kind: "log" })).toEqual([]);
  });

  test("keeps a committed one retired, through later corrections and forget", async () => {
    const { project, memory, log, brief, agent } = await atWork();
    const first = await log({ title: "Round up", pitfalls: "Ceil is slow" });
    project.commit();
    const second = await log({ title: "Round down", supersedes: first.id.slice(0, 6) });
    const third = await log({ title: "Round to even", supersedes: second.id });
    await expect(log({ title: "Again", supersedes: first.id })).rejects.toMatchObject({ code: "already-superseded" });
    project.commit();
    expect(titles(await project.clone().memory.list({ kind: "log" }))).toEqual(["Round to even"]);
    expect(
      [await brief(), project.read(".memory/INDEX.md"), (await memory.brief({ path: "src/price.ts" })).text].join(),
    ).not.toMatch(/Round up|Ceil/);
    expect(titles(await memory.search("ceil"))).toEqual(["Round to even"]);
    await memory.forget(third.id);
    expect([await memory.list({ kind: "log" }), await agent.passed("ls")]).toEqual([[], {}]);
  });

  test("that is saved again with --supersedes gains the link", async () => {
    const { memory, log } = await atWork();
    const first = await log({ title: "Round up" });
    const second = await log({ title: "Round down" });
    await log({ title: "Round down", supersedes: first.id });
    expect(await memory.list({ kind: "log" })).toMatchObject([{ id: second.id, supersedes: [first.id] }]);
  });

  test("whose work was dropped uncommitted is pointed out to the next session", async () => {
    const { project, log } = await atWork();
    project.clock.aheadMs = 2000;
    const { id } = await log({ title: "Round up" });
    const start = async (session_id) => (await agentIn(project, { session_id }).start()).context;
    expect(await start("s2")).not.toContain("Do not rely");
    project.git("checkout", "src");
    expect(await start("s3")).toContain(`Log ${id} is not committed, and the changes that it describes are not here`);
  });

  test("can supersede only a log", async () => {
    const { memory } = repository();
    const { id } = await memory.rule({ text: "Be brief" });
    await expect(memory.log({ title: "x", supersedes: id })).rejects.toMatchObject({ code: "wrong-kind" });
  });

  test("takes no files from another branch, and leaves them for that branch's log", async () => {
    const { project, agent, log, checkout } = await atWork();
    project.commit();
    checkout("main");
    await agent.write("src/cart.ts", "two");
    expect((await log({ title: "Cart" })).paths).toEqual(["src/cart.ts"]);
    project.commit();
    checkout("fix");
    expect((await log({ title: "Price" })).paths).toEqual(["src/price.ts"]);
  });

  test("says wherever it is sent that its decision was reversed", async () => {
    const { project, memory, log, brief } = await atWork();
    const old = await memory.decide({ text: "Prices are floats", why: "Simple" });
    await log({ title: "Float arithmetic", pitfalls: "Epsilon comparisons are needed" });
    const next = await memory.decide({ text: "Prices are cents", why: "Exact", supersedes: old.id });
    const texts = [
      await brief(),
      (await memory.brief({ path: "src/price.ts" })).text,
      (await agentIn(project, { session_id: "s2" }).prompt("why the epsilon comparisons in float arithmetic")).context,
      project.run(["search", "epsilon"]).stdout,
    ];
    for (const text of texts) expect(text).toContain(`its decision ${old.id} has since been reversed`);
    const last = await memory.decide({ text: "Prices are bigints", why: "Large", supersedes: next.id });
    expect(await log({ title: "Integer arithmetic" })).toMatchObject({ decisions: [next.id, last.id] });
    expect((await memory.list({ kind: "log" }))[0].reversed).toBeUndefined();
  });

  test("is folded by forges, in a store from before that too", async () => {
    const { project, memory } = repository();
    project.remove(".memory/.gitattributes");
    const paths = [
      await memory.log({ title: "a" }),
      await memory.handoff({ now: "b" }),
      await memory.rule({ text: "c" }),
    ];
    const folded = paths.map(({ path }) => project.git("check-attr", "linguist-generated", path).endsWith("true"));
    expect([folded, codes((await memory.check()).problems)]).toEqual([[true, true, false], []]);
  });
});
