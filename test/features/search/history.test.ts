import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { agentIn } from "../../support/guards.ts";
import { projectAt, tempFolder, tempProject, titles } from "../../support/project.ts";

const REASON = "It served stale prices for minutes after a sale ended.";
let sessions = 0;
const newAgent = (project) => agentIn(project, { session_id: `s${++sessions}` });
const ask = async (project, prompt = "cache the prices in memcached") =>
  (await newAgent(project).prompt(prompt)).context;
const found = async (project, query = "memcached") => titles(await project.memory.search(query));

function change(project, message, path = "src/prices.ts") {
  project.write(path, message);
  project.commit(message);
  return project.git("rev-parse", "HEAD");
}

function revert(project, reason = REASON) {
  const hash = change(project, "Cache prices in Memcached");
  return change(project, `Revert "Cache prices in Memcached"\n\nThis reverts commit ${hash}.\n\n${reason}`);
}

function started() {
  const project = tempProject();
  project.commit("Start");
  return project;
}

describe("search and show", () => {
  test("cover a coding agent's commits, although its account is a bot's", async () => {
    const project = started();
    project.git(
      "commit",
      "--allow-empty",
      "-m",
      "Tune Memcached",
      "--author",
      "copilot-swe-agent[bot] <b@example.com>",
    );
    expect(await found(project)).toEqual(["Tune Memcached"]);
  });

  test("cover commits below records, without merges and bots, and write nothing to the project", async () => {
    const project = started();
    await project.memory.remember({ text: "The staging cluster has no Memcached" });
    const hash = change(project, "Tune Memcached\n\nMemcached needs more memory for Memcached's slabs.");
    project.git("checkout", "-qb", "bump");
    project.git("commit", "--allow-empty", "-m", "Bump memcached", "--author", "dependabot[bot] <b@example.com>");
    project.git("checkout", "-q", "main");
    project.git("merge", "--no-ff", "-m", "Merge memcached", "bump");
    expect(await found(project)).toEqual(["The staging cluster has no Memcached", "Tune Memcached"]);
    expect(titles(await project.memory.search("memcached", { kind: "commit" }))).toEqual(["Tune Memcached"]);
    expect(await project.memory.show(hash.slice(0, 7))).toMatchObject({ kind: "commit", id: hash.slice(0, 10) });
    expect(project.run(["show", hash.slice(0, 10)]).stdout).toContain("src/prices.ts");
    expect(project.git("status", "--porcelain")).toBe("");
  });

  test("work before the first commit", async () => {
    expect(await found(tempProject())).toEqual([]);
  });
});

describe("unasked", () => {
  test("a revert's reason is sent for the same change and for its file, and for nothing else", async () => {
    const project = started();
    revert(project);
    expect(await ask(project)).toContain(`Tried and reverted: "Cache prices in Memcached". ${REASON}`);
    expect(await ask(project, "show prices in euros")).toBeUndefined();
    const agent = newAgent(project);
    expect(await agent.tryWrite("src/other.ts", "x")).toEqual({});
    expect(await agent.tryWrite("src/prices.ts", "x")).toEqual({ context: expect.stringContaining(REASON) });
    expect(await agent.tryWrite("src/prices.ts", "y")).toEqual({});
  });

  test("an ordinary commit and a revert with no reason are not sent", async () => {
    const project = started();
    revert(project, "Signed-off-by: Dev <dev@example.com>");
    expect(await ask(project)).toBeUndefined();
  });

  test("a revert that was itself reverted is not sent", async () => {
    const project = started();
    change(project, `Reapply "Cache prices in Memcached"\n\nThis reverts commit ${revert(project)}.`);
    expect(await ask(project)).toBeUndefined();
  });

  test.each([
    ["Rollback transaction when the payment fails\n\nWe left half-written orders behind.", false],
    ["Revert button for draft invoices\n\nAccountants asked for it twice.", false],
    ["Add order states\n\n- rejected: email the customer", false],
    ['Revert "Batch the emails"\n\nThis reverts merge request !482\n\n> It is much faster.\n\nNo-Try: true', false],
    ['[SHOP-4] Revert "Batch the emails"\n\n#4412 showed that mails arrive late.', true],
    ["fix(search): revert trigram index\n\nWrites became three times slower.", true],
  ])("the message %j is a lesson: %s", async (message, isLesson) => {
    const project = started();
    change(project, message);
    expect(Boolean((await newAgent(project).tryWrite("src/prices.ts", "x")).context)).toBe(isLesson);
  });

  test("a change that has landed again is not warned of", async () => {
    const project = started();
    revert(project);
    change(project, 'Reland "Cache prices in Memcached"');
    expect(await ask(project)).toBeUndefined();
  });

  test("a secret in a message is neither sent, found nor shown", async () => {
    const project = started();
    const hash = revert(project, "It fails on postgres://admin:S3cr3tPw9x@db.example/shop every night.");
    const texts = [await ask(project), await project.memory.search("night"), await project.memory.show(hash)];
    for (const text of texts) expect(JSON.stringify(text)).toMatch(/^(?!.*S3cr3t).*every night/);
  });

  test("marked lines are sent without the rest of their message", async () => {
    const project = started();
    change(
      project,
      "Add the queue\n\nA long story.\n\nRejected: RabbitMQ | one more server\nto run\nSigned-off-by: Dev",
    );
    const text = await ask(project, "move the jobs to rabbitmq");
    expect(text).toContain("Rejected: RabbitMQ | one more server to run");
    expect(text).not.toContain("long story");
  });
});

test("history follows a switch of branch and a rewrite", async () => {
  const project = started();
  project.git("checkout", "-qb", "cache");
  revert(project);
  const state = async () => [Boolean(await ask(project)), (await found(project)).length];
  expect(await state()).toEqual([true, 2]);
  project.git("checkout", "-q", "main");
  expect(await state()).toEqual([false, 0]);
  change(project, "Go on", "README.md");
  project.git("rebase", "main", "cache");
  project.git("pack-refs", "--all");
  expect(await state()).toEqual([true, 2]);
  project.git("commit", "--amend", "-m", "Tidy up");
  expect(await state()).toEqual([false, 1]);
});

test("a shallow clone has the commits that it holds, and the rest once it is deepened", async () => {
  const origin = started();
  revert(origin);
  change(origin, "Drop Memcached from the docs", "README.md");
  const root = `${tempFolder()}/shallow`;
  origin.git("clone", "-q", "--depth", "1", pathToFileURL(origin.root).href, root);
  const clone = projectAt(root);
  expect(await found(clone)).toEqual(["Drop Memcached from the docs"]);
  clone.git("fetch", "-q", "--unshallow");
  expect(await ask(clone)).toContain(REASON);
});

test("the setting turns history off, even after it was indexed", async () => {
  const project = started();
  revert(project);
  expect(await found(project)).toHaveLength(2);
  project.configure({ gitHistory: false });
  expect([await ask(project), await project.open().search("memcached")]).toEqual([undefined, []]);
});
