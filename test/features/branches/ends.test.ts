import { describe, expect, test } from "vitest";
import { repository } from "../../support/branches.ts";
import { agentIn } from "../../support/guards.ts";
import { codes, projectAt, titles } from "../../support/project.ts";

const HANDOFF = { now: "Rounding is fixed", next: "Open the PR" };
const ENDINGS = {
  merged: ({ project, checkout }) => [checkout("main"), project.git("merge", "-q", "--no-ff", "-m", "Merge", "fix")],
  "fast-forwarded": ({ project, checkout }) => [checkout("main"), project.git("merge", "-q", "fix")],
  squashed: ({ squash }) => squash("fix"),
  "squashed and deleted": ({ project, squash }) => [squash("fix"), project.git("branch", "-D", "fix")],
};

async function withWork() {
  const repo = repository();
  repo.branch("fix");
  repo.project.write("src/price.ts", "export const price = 2;\n");
  return repo;
}

describe("a hand-off", () => {
  describe.each([true, false])("that is committed: %s", (isCommitted) => {
    test.each(Object.keys(ENDINGS))("ends when its branch is %s, and --fix removes it", async (ending) => {
      const repo = await withWork();
      const { project, memory, brief } = repo;
      if (!isCommitted) project.commit();
      const { id, path } = await memory.handoff(HANDOFF);
      if (isCommitted) project.commit();
      expect(await brief()).toContain("Open the PR");
      ENDINGS[ending](repo);
      expect(await brief()).not.toContain(id);
      if (!ending.includes("deleted")) repo.checkout("fix");
      expect(await brief()).not.toContain(id);
      expect(project.read(".memory/WORKING_NOTES.md")).not.toContain("Open the PR");
      expect((await memory.check()).problems).toMatchObject([{ code: "ended-handoff", severity: "advice" }]);
      expect([codes((await memory.check({ fix: true })).fixed), project.has(path)]).toEqual([["ended-handoff"], false]);
    });
  });

  test("is one line on another branch, and follows its own through a rename", async () => {
    const { project, memory, brief, checkout } = await withWork();
    const { id } = await memory.handoff(HANDOFF);
    checkout("main");
    expect(await brief()).toMatch(
      new RegExp(`## Hand-off\n- \\[${id}\\] None for this branch. This user has one on fix .*\n`),
    );
    expect(await brief()).not.toContain("Open the PR");
    checkout("fix");
    project.git("branch", "-m", "fix/rounding");
    expect(await brief()).toContain("Open the PR");
    expect((await memory.check()).problems).toEqual([]);
  });

  test("holds on a branch with no commits, on main, and for work that goes on after a merge", async () => {
    const repo = await withWork();
    const { project, memory, brief, checkout } = repo;
    await memory.handoff({ now: "Just begun" });
    expect(await brief()).toContain("Just begun");
    project.commit();
    ENDINGS.merged(repo);
    await project.open({ session: "a" }).handoff({ now: "On main" });
    project.commit();
    expect(await brief()).toContain("On main");
    checkout("fix");
    project.clock.aheadMs = 5000;
    await project.open({ session: "b" }).handoff({ now: "The second part" });
    expect(await brief()).toContain("The second part");
  });
});

describe("a checkpoint", () => {
  async function withCheckpoint() {
    const repo = await withWork();
    const agent = agentIn(repo.project);
    await agent.start();
    await agent.prompt("Fix the rounding of prices in the cart");
    await agent.write("src/price.ts", "export const price = 3;\n");
    await agent.stop({ last_assistant_message: "Next, open the PR." });
    repo.project.commit();
    expect(await repo.brief()).toContain("open the PR");
    return { ...repo, agent };
  }

  test("ends with its branch", async () => {
    const { squash, checkout, brief } = await withCheckpoint();
    squash("fix");
    checkout("fix");
    expect(await brief()).not.toContain("open the PR");
  });

  test("goes along when its session moves to another branch", async () => {
    const { branch, checkout, brief, agent } = await withCheckpoint();
    branch("other");
    await agent.prompt("Carry on over here with the totals");
    await agent.stop();
    checkout("fix");
    expect(await brief()).not.toContain("Checkpoint");
  });
});

describe("the lessons of a branch", () => {
  async function withLessons(memory) {
    await memory.decide({ text: "Cache sessions in Memcached", why: "It is there", tags: "cache" });
    const wrong = await memory.remember({ text: "The proxy times out after a minute" });
    await memory.remember({ text: "The proxy times out after 30 seconds", supersedes: wrong.id });
    await memory.log({ title: "Try a cache", pitfalls: "Memcached drops keys over 1 MB", tags: "cache" });
    await memory.log({ title: "Tidy the cache", changed: "Renamed things", tags: "cache" });
    await memory.rule({ text: "Always warm the cache" });
  }
  const LESSONS = [
    "Cache sessions in Memcached",
    "Memcached drops keys over 1 MB",
    "The proxy times out after 30 seconds",
  ];

  test("are named as unmerged while it lives, and become drafts once when it is deleted", async () => {
    const { project, memory, checkout } = await withWork();
    await withLessons(memory);
    project.commit();
    checkout("main");
    const agent = agentIn(project);
    await agent.start();
    expect((await agent.prompt("Rename the button")).context).toBeUndefined();
    const { context } = await agent.prompt("Could we put sessions in memcached?");
    expect(context).toMatch(/Cache sessions in Memcached \(decision; unmerged, on fix\)/);
    expect((await agent.prompt("So, memcached for sessions?")).context).toBeUndefined();
    expect(await memory.drafts()).toEqual([]);

    project.git("branch", "-D", "fix");
    expect((await agent.start()).notice).toMatch(/fix was deleted unmerged.*3 drafts/);
    const drafts = await memory.drafts();
    expect(titles(drafts).sort()).toEqual(LESSONS);
    const [decision, other] = ["decision", "fact"].map((kind) => drafts.find((each) => each.kind === kind));
    expect(await memory.drafts.accept(decision.id)).toMatchObject({ scope: "shared", tags: ["cache"] });
    await memory.drafts.reject(other.id);
    expect([(await memory.drafts()).length, (await agent.start()).notice]).toEqual([1, undefined]);
  });

  test("survive although they were written by hand and memslip never ran on the branch", async () => {
    const { project, memory, checkout } = await withWork();
    project.write(".memory/facts/proxy.md", "\uFEFFThe proxy strips cookies\r\n");
    project.commit();
    checkout("main");
    project.git("branch", "-D", "fix");
    expect(await memory.drafts()).toMatchObject([
      { title: "The proxy strips cookies", source: "fix", sourceKind: "branch" },
    ]);
  });

  test("survive a worktree that is thrown away uncommitted, unless they were forgotten", async () => {
    const { project, memory } = repository();
    project.git("worktree", "add", "-q", "../spike", "-b", "spike");
    const spike = projectAt(project.path("../spike"), project.machine).memory;
    await withLessons(spike);
    await spike.forget((await spike.remember({ text: "Staging has no TLS" })).id);
    await spike.close();
    project.git("worktree", "remove", "--force", "../spike");
    project.git("branch", "-D", "spike");
    expect(titles(await memory.drafts()).sort()).toEqual(LESSONS);
  });

  test.each(["squashed", "renamed"])("are no drafts if the branch was %s", async (fate) => {
    const { project, memory, checkout, squash } = await withWork();
    await withLessons(memory);
    project.commit();
    if (fate === "squashed") squash("fix");
    checkout("main");
    project.git("branch", ...(fate === "squashed" ? ["-D", "fix"] : ["-m", "fix", "fix-2"]));
    project.git("checkout", "-qb", "older", "main~0");
    expect(await memory.drafts()).toEqual([]);
  });
});
