import { describe, expect, test } from "vitest";
import { claudeSession } from "../../support/claude-session.ts";
import { agentIn } from "../../support/guards.ts";
import { tempProject } from "../../support/project.ts";

const PITFALL = "The driver says 'SASL authentication failed' when PGPASSWORD is unset. Run direnv allow.";
const ERROR = "Exit code 1\n> shop@1.0.0 migrate\nerror: SASL authentication failed\n    at parse (/srv/db/a.js:10:5)";

const fail = async (agent, error, command = "npm run migrate") =>
  (await agent.fire("PostToolUseFailure.Bash", { tool_input: { command }, error })).context;

async function withPitfall() {
  const project = tempProject();
  await project.memory.log({ title: "Set up the database", changed: "Wrote the schema", pitfalls: PITFALL });
  const agent = agentIn(project);
  await agent.start();
  return { project, agent };
}

describe("a failed command", () => {
  test("brings back the pitfall about its error, alone and once", async () => {
    const { agent } = await withPitfall();
    const text = await fail(agent, ERROR);
    expect(text).toContain(PITFALL);
    expect(text).not.toContain("Wrote the schema");
    expect(await fail(agent, ERROR)).toBeUndefined();
  });

  test.each(["EADDRINUSE", "address already in use"])("brings back a fact whose `when` is %s", async (when) => {
    const { project, agent } = await withPitfall();
    await project.memory.remember({ text: "Storybook keeps its port for a minute", when });
    expect(await fail(agent, "Exit code 1\nError: listen EADDRINUSE: address already in use :::6006")).toContain(
      "Storybook keeps",
    );
  });

  test.each([
    "Exit code 1\nerror: cannot find module 'left-pad'",
    "Exit code 1\nsrc/SASL/authentication/PGPASSWORD.ts:4:1 unexpected token",
    "Exit code 1\n$ direnv allow && SASL=1 authentication PGPASSWORD\nKilled",
  ])("draws nothing for %j", async (error) => {
    expect(await fail((await withPitfall()).agent, error)).toBeUndefined();
  });

  test.each([
    ["No module named yaml means that the venv is not active", "No module named 'yaml'", "No module named 'coupons'"],
    [
      "Cannot find module './src/pool.cjs': it is generated, so run npm run gen first",
      "Error: Cannot find module '/srv/shop/src/pool.cjs'\nRequire stack:",
      "Error: Cannot find module './src/cart.cjs'\nRequire stack:\n- /srv/shop/src/pool.cjs",
    ],
    [
      "Run prisma generate, or tsc complains that the property does not exist on PrismaClient",
      "error TS2339: Property 'coupon' does not exist on type 'PrismaClient'.",
      "error TS2339: Property 'nmae' does not exist on type 'User'.",
    ],
  ])("tells the error of %j from one that is worded alike", async (pitfalls, same, other) => {
    const { project, agent } = await withPitfall();
    await project.memory.log({ title: "Fix the build", pitfalls });
    expect(await fail(agent, `Exit code 1\n${other}`)).toBeUndefined();
    expect(await fail(agent, `Exit code 1\n${same}`)).toContain(pitfalls);
  });

  test.each([
    ["npm run migrate 2>&1 | tail -5", true],
    ["cat notes.txt", false],
  ])("is told by its words if a pipe hides its status: %s", async (command, isSent) => {
    const { agent } = await withPitfall();
    const fields = { tool_name: "Bash", tool_input: { command }, tool_response: { stdout: ERROR } };
    expect(Boolean((await agent.fire("PostToolUse.Edit", fields)).context)).toBe(isSent);
  });
});

test("a command that a `when` names brings its record back", async () => {
  const { project, agent } = await withPitfall();
  await project.memory.remember({ text: "Restart the dev server after a schema change", when: "prisma migrate" });
  expect((await agent.passed("prisma format")).context).toBeUndefined();
  expect((await agent.passed("npx prisma migrate dev")).context).toContain("Restart the dev server");
});

describe("a rejected package", () => {
  async function decided(settings = {}) {
    const project = tempProject();
    const { id } = await project.memory.decide({ text: "Use PostgreSQL, not MongoDB", why: "Orders need joins" });
    project.write("package.json", '{\n  "dependencies": {\n    "pg": "^8"\n  }\n}\n');
    project.configure(settings);
    const agent = agentIn(project);
    expect((await agent.start()).context).toContain("not MongoDB");
    return { project, agent, id };
  }

  test("holds its install once, although the brief had the decision", async () => {
    const { agent } = await decided();
    const held = await agent.tryCommand("cd api && npm install --save mongodb@6");
    expect(held.decision).toBe("deny");
    expect(held.reason).toMatch(/speaks against mongodb.*Orders need joins/s);
    expect((await agent.tryCommand("npm install mongodb")).decision).toBeUndefined();
  });

  test.each([
    "docker compose exec -T -u app web pip install pymongo",
    "echo 'pymongo>=4' >> api/requirements.txt",
    "npm pkg set dependencies.mongodb=^6",
  ])("holds %s", async (command) => {
    expect((await (await decided()).agent.tryCommand(command)).decision).toBe("deny");
  });

  test("holds an edit that adds it to a manifest", async () => {
    const { agent } = await decided();
    expect((await agent.tryEdit("package.json", '"pg": "^8"', '"pg": "^9"')).decision).toBeUndefined();
    expect((await agent.tryEdit("package.json", '"pg": "^8"', '"pg": "^8", "mongodb": "^6"')).decision).toBe("deny");
  });

  test.each(["npm install pg postgresql", "npm uninstall mongodb", 'echo "npm install mongodb"'])(
    "lets %s pass",
    async (command) => {
      expect(await (await decided()).agent.tryCommand(command)).toEqual({});
    },
  );

  test("passes if the project has it already", async () => {
    const { project, agent } = await decided();
    project.write("package.json", '{"dependencies": {"mongodb": "^5"}}');
    expect(await agent.tryCommand("npm install mongodb@6")).toEqual({});
  });

  test("passes once the decision is superseded", async () => {
    const { project, agent, id } = await decided();
    await project.memory.decide({ text: "Use MongoDB", why: "No joins after all", supersedes: id });
    expect((await agent.tryCommand("npm install mongodb")).decision).toBeUndefined();
  });

  test("is only mentioned if holding is turned off", async () => {
    const { decision, context } = await (await decided({ refuseEdits: false })).agent.tryCommand("npm i mongodb");
    expect([decision, context]).toEqual([undefined, expect.stringContaining("speaks against mongodb")]);
  });
});

describe("`when`", () => {
  const CENTS = { text: "Money is stored in cents", why: "Floats drift", when: "discount, coupon, refund" };

  test("brings a record back for a prompt that shares none of its words, and is not sent itself", async () => {
    const project = tempProject();
    await project.memory.decide(CENTS);
    const { context } = await agentIn(project).prompt("add a discount for returning shoppers");
    expect(context).toContain("Money is stored in cents");
    expect(context).not.toContain("coupon");
    expect((await project.memory.search("refunds"))[0].when).toEqual(["discount", "coupon", "refund"]);
  });

  test.each([
    ["timezone", "time zone"],
    ["429s", "429"],
  ])("finds %s under %s", async (query, when) => {
    const project = tempProject();
    await project.memory.remember({ text: "The gateway is strict", when });
    expect(await project.memory.search(query)).toHaveLength(1);
  });

  test("is asked of an agent, and saving again adds it to the same record", async () => {
    const project = tempProject();
    const memory = project.open({ by: "agent" });
    const first = await memory.decide({ ...CENTS, when: undefined });
    expect(first.hints.map(({ code }) => code)).toEqual(["no-when"]);
    expect(await memory.decide(CENTS)).toMatchObject({ id: first.id, hints: [] });
    expect((await memory.show(first.id)).when).toContain("coupon");
  });

  test.each(["when: discount, coupon", "when:\r\n  - discount\r\n  - coupon", 'when: ["discount", coupon]'])(
    "may be typed as %j",
    async (line) => {
      const project = tempProject();
      project.write(".memory/facts/cents.md", `---\n${line}\n---\n# Money is stored in cents\n`);
      expect((await project.memory.list())[0].when).toEqual(["discount", "coupon"]);
    },
  );

  test("leaves a prompt with no subject alone in a store of 800 records, and reads a rejected option", async () => {
    const project = tempProject();
    for (let index = 0; index < 800; index++) {
      const text = `---\nwhen: [topic${index}${index % 100 ? "" : ", failing test"}]\n---\n# Fact about part${index}`;
      project.write(`.memory/facts/${index}.md`, `${text}${index % 9 ? "" : " and its failing test"}\n`);
    }
    await project.memory.decide({ text: "Jobs run on BullMQ", why: "Kafka was too much to operate" });
    const agent = agentIn(project);
    expect((await agent.prompt("fix the failing test")).context).toBeUndefined();
    expect((await agent.prompt("let's put these events on kafka")).context).toContain("Jobs run on BullMQ");
  });
});

test("a record far back is named again in one line, and a near one is not", async () => {
  const project = tempProject();
  const { id } = await project.memory.decide({ text: "Money is stored in cents", why: "Floats", when: "discount" });
  const session = claudeSession(project);
  await session.start();
  expect((await session.turn("add a discount")).context).toBeUndefined();
  await session.fill(50_000);
  await session.turn("thanks");
  const { context } = await session.turn("the discount is wrong");
  expect(context.split("\n").slice(1)).toEqual([`- [${id}] Money is stored in cents`]);
  expect((await session.turn("the discount is still wrong")).context).toBeUndefined();
});

test("a record that the agent has just written is not recalled to it", async () => {
  const project = tempProject();
  const agent = agentIn(project);
  await agent.start();
  const args = ["remember", "Storybook keeps its port", "--when", "EADDRINUSE"];
  const { stdout } = project.run(args, { env: { CLAUDECODE: "1" } });
  const fields = { tool_name: "Bash", tool_input: { command: "memslip remember …" }, tool_response: { stdout } };
  await agent.fire("PostToolUse.Edit", fields);
  expect((await agent.prompt("why EADDRINUSE?")).context).toBeUndefined();
  expect((await agentIn(project, { session_id: "s2" }).prompt("why EADDRINUSE?")).context).toContain("Storybook");
});
