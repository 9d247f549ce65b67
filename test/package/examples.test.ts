// The examples run as a user would run them: on the built package, with the real SDKs, against a mock model.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { CHECKOUT, tempProject, titles } from "../support/project.ts";

const anthropic = (block, stop_reason) => ({
  id: "m",
  type: "message",
  role: "assistant",
  content: [block],
  stop_reason,
  usage: {},
});
const openAi = (message, finish_reason) => ({ choices: [{ message, finish_reason }] });
const RULE = "Use PostgreSQL";
const REPLIES = {
  anthropic: [
    anthropic(
      {
        type: "tool_use",
        id: "c1",
        name: "memory",
        input: { command: "create", path: "/memories/rules/db.md", file_text: RULE },
      },
      "tool_use",
    ),
    anthropic({ type: "text", text: "Noted." }, "end_turn"),
  ],
  "ai-sdk": [
    openAi(
      {
        tool_calls: [
          { id: "c1", function: { name: "memory_remember", arguments: JSON.stringify({ kind: "rule", text: RULE }) } },
        ],
      },
      "tool_calls",
    ),
    openAi({ content: "Noted." }, "stop"),
  ],
};

test.each(Object.entries(REPLIES))("%s.mjs", async (name, replies) => {
  const server = createServer((_, response) =>
    response.setHeader("content-type", "application/json").end(JSON.stringify(replies.shift())),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const project = tempProject({ memory: false });
  const env = {
    ...project.env,
    MODEL_URL: url,
    MODEL: "mock",
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_MODEL: "mock",
    ANTHROPIC_API_KEY: "dummy",
  };
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [join(CHECKOUT, `examples/${name}.mjs`), "Remember it"],
    { cwd: project.root, env },
  );
  expect(stdout).toContain("Noted.");
  expect(titles(await project.memory.list())).toEqual([RULE]);
});
