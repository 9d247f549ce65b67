// `why` in sessions whose window is not simply all that was said: rewinds, subagents, and messages that only share words.
import { expect, test } from "vitest";
import { claudeSession } from "../../support/claude-session.ts";
import { tempProject } from "../../support/project.ts";

async function started(prepare = async (_) => {}) {
  const project = tempProject();
  await prepare(project);
  const session = claudeSession(project);
  await session.start();
  await session.turn("Build the order page");
  const why = async (text) => {
    const { verdict, evidence, fix } = await project.memory.why(text);
    return `${verdict}: ${evidence.join("\n")}\nfix: ${fix}`;
  };
  return { session, why };
}

test("a message that was rewound is not in the window", async () => {
  const { session, why } = await started();
  await session.turn("The fixtures are in the marmot bucket");
  session.rewind();
  await session.turn("Add a coupon field");
  expect(await why("marmot bucket")).toMatch(/^rewound: you said this in message 3/);
  await session.turn("The fixtures are in the marmot bucket");
  expect(await why("marmot bucket")).toMatch(/^in-context: you said this in message 7/);
});

test("tokens and a compaction that were rewound do not count", async () => {
  const { session, why } = await started();
  await session.turn("The fixtures are in the marmot bucket");
  await session.prompt("Read everything");
  await session.fill(50_000);
  await session.answer();
  await session.compact();
  session.rewind();
  await session.turn("Add a coupon field");
  expect(await why("marmot bucket")).toMatch(/^in-context: you said this in message 3.* about \d\d? tokens back/);
});

test("it says when a subagent was not sent what the main agent has", async () => {
  const { session, why } = await started((project) => project.memory.rule({ text: "Indent with tabs" }));
  await session.turn("The fixtures are in the marmot bucket");
  await session.hook("SubagentStart");
  expect(await why("marmot bucket")).toMatch(/^in-context.*\n.*did not send this to 1 of the session's 1 subagent/);
  expect(await why("indent with tabs")).not.toContain("subagent");
});

test.each([
  ["Never run go test without the race flag", "Now add a test for the Go client"],
  ["Run go test with the race flag, never plain", "The checkout test is flaky, so go and look at it"],
  ["Always run go test with the race flag", "Now add a test for the Go client"],
])("a later message that only shares the searched words neither says nor retracts: %s", async (rule, later) => {
  const { session, why } = await started((project) => project.memory.rule({ text: rule }));
  await session.turn(later);
  expect(await why("go test")).toMatch(/^in-context: memslip sent rule.*\nfix: Memory did its part/);
});
