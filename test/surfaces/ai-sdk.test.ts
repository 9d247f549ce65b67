import { generateText, stepCountIs, streamText, wrapLanguageModel } from "ai";
import { convertArrayToReadableStream, MockLanguageModelV3 } from "ai/test";
import { encode } from "gpt-tokenizer";
import { expect, test } from "vitest";
import { memoryMiddleware, memoryTools } from "../../src/surfaces/library/ai-sdk.ts";
import { tempProject, titles } from "../support/project.ts";

const end = { finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
const says = (text) => ({ ...end, content: [{ type: "text", text }] });
const calls = (toolName, input) => ({
  ...end,
  finishReason: { unified: "tool-calls" },
  content: [{ type: "tool-call", toolCallId: "c1", toolName, input: JSON.stringify(input) }],
});

test("after 60 messages in an 8,000-token window, the last request still has message 7's rules", async () => {
  const { memory } = tempProject();
  const rules = ["Never use default exports.", "Always keep money in cents.", "We use pnpm, not npm."];
  const mock = new MockLanguageModelV3({
    doGenerate: says("The parcel went through the ledger and out again. ".repeat(40)),
  });
  const model = wrapLanguageModel({ model: mock, middleware: memoryMiddleware(memory, { budgetTokens: 8000 }) });
  const messages = [];
  const providerOptions = { memslip: { session: "shop" } };
  while (messages.length < 60) {
    const number = messages.length + 1;
    messages.push({
      role: "user",
      content:
        number === 7
          ? `Some rules. ${rules.join(" ")}`
          : `Add page ${number} for the ${number === 3 ? "marmot outlet" : "shop"}`,
    });
    const { response } = await generateText({
      model,
      system: "You build shops.",
      messages,
      tools: memoryTools(memory),
      maxOutputTokens: 1000,
      providerOptions,
    });
    messages.push(...response.messages);
  }
  const { prompt, tools } = mock.doGenerateCalls.at(-1);
  const last = JSON.stringify(prompt);
  for (const rule of rules) expect(last).toContain(rule);
  expect(last).toMatch(/\d+ earlier messages of this conversation had no room/);
  expect(prompt[0]).toMatchObject({ role: "system", content: "You build shops." });
  expect(encode(last + JSON.stringify(tools)).length).toBeLessThan(7000);
  expect((await memory.why("marmot outlet", { session: "shop" })).verdict).toBe("in-context");
});

test("what the model saves with a tool is in its next request, and an error says what to do", async () => {
  const { memory } = tempProject();
  const replies = [
    calls("memory_remember", { kind: "decision", text: "Use PostgreSQL" }),
    calls("memory_remember", { kind: "decision", text: "Use PostgreSQL", why: "Transactions" }),
    says("Saved."),
  ];
  const mock = new MockLanguageModelV3({ doGenerate: async () => replies.shift() });
  const model = wrapLanguageModel({ model: mock, middleware: memoryMiddleware(memory) });
  await generateText({ model, tools: memoryTools(memory), stopWhen: stepCountIs(5), prompt: "We chose PostgreSQL" });
  expect(mock.doGenerateCalls[1].prompt.at(-1).content[0].output).toMatchObject({
    type: "error-text",
    value: expect.stringContaining("why"),
  });
  expect(mock.doGenerateCalls[2].prompt[0].content).toContain("Use PostgreSQL");
  expect(titles(await memory.list())).toEqual(["Use PostgreSQL"]);
});

test("a stream is assembled too, with its images counted", async () => {
  const { memory } = tempProject();
  await memory.rule({ text: "Answer in French" });
  const mock = new MockLanguageModelV3({
    doStream: { stream: convertArrayToReadableStream([{ type: "finish", ...end }]) },
  });
  const receipts = [];
  const model = wrapLanguageModel({
    model: mock,
    middleware: memoryMiddleware(memory, { onReceipt: (receipt) => receipts.push(receipt) }),
  });
  const content = [{ type: "image", image: new Uint8Array(500_000), mediaType: "image/png" }];
  await streamText({ model, messages: [{ role: "user", content }] }).consumeStream();
  expect(mock.doStreamCalls[0].prompt[0].content).toContain("Answer in French");
  expect(receipts[0].usedTokens).toSatisfy((tokens) => tokens > 1600 && tokens < 1800);
});
