import { encode } from "gpt-tokenizer";
import { describe, expect, test, vi } from "vitest";
import { tempProject, titles } from "../support/project.ts";

const end = { finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
const says = (text) => ({ ...end, content: [{ type: "text", text }] });
const calls = (toolName, input) => ({
  ...end,
  finishReason: { unified: "tool-calls" },
  content: [{ type: "tool-call", toolCallId: "c1", toolName, input: JSON.stringify(input) }],
});

/** The SDK, and a copy of the adapter that imports it as `ai`, as it does in a user's project. */
async function loadWith(sdk, mocks) {
  vi.resetModules();
  vi.doMock("ai", () => sdk);
  const adapter = await import("../../src/surfaces/library/ai-sdk.ts");
  return { ...sdk, ...mocks, ...adapter, MockModel: mocks.MockLanguageModelV4 ?? mocks.MockLanguageModelV3 };
}

// Version 7 declares Node 22. The part that these tests use also runs on 20.
const [sdk6, mocks6, sdk7, mocks7] = await Promise.all([
  import("ai"),
  import("ai/test"),
  import("ai-7"),
  import("ai-7/test"),
]);
const VERSIONS = [
  [6, await loadWith(sdk6, mocks6)],
  [7, await loadWith(sdk7, mocks7)],
];

describe.each(VERSIONS)("AI SDK %i", (version, loaded) => {
  const { generateText, stepCountIs, streamText, wrapLanguageModel, convertArrayToReadableStream } = loaded;
  const { MockModel, memoryMiddleware, memoryTools } = loaded;

  test("after 60 messages in an 8,000-token window, the last request still has message 7's rules", async () => {
    const { memory } = tempProject();
    const rules = ["Never use default exports.", "Always keep money in cents.", "We use pnpm, not npm."];
    const mock = new MockModel({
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
    const mock = new MockModel({ doGenerate: async () => replies.shift() });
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
    const mock = new MockModel({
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

  const TEXT = "The parcel went through the ledger and out again.\n".repeat(2000);
  const BYTES = Buffer.from(TEXT);
  const FILES = [
    ["bytes", { data: BYTES, mediaType: "text/plain" }],
    ["base64", { data: BYTES.toString("base64"), mediaType: "text/markdown" }],
    ["a data URL", { data: new URL(`data:text/plain;base64,${BYTES.toString("base64")}`), mediaType: "text/plain" }],
    ["YAML", { data: BYTES, mediaType: "application/yaml" }],
    ...(version < 7 ? [] : [["inline text", { data: { type: "text", text: TEXT }, mediaType: "text" }]]),
  ];

  async function tokensFor(messages, budgetTokens) {
    const receipts = [];
    const middleware = memoryMiddleware(tempProject().memory, {
      budgetTokens,
      onReceipt: (each) => receipts.push(each),
    });
    await generateText({
      model: wrapLanguageModel({ model: new MockModel({ doGenerate: says("ok") }), middleware }),
      messages,
    });
    return receipts[0].usedTokens;
  }

  test.each(FILES)("a file that is attached as %s counts as its text", async (_, file) => {
    const messages = [{ role: "user", content: [{ type: "file", ...file }] }];
    expect((await tokensFor(messages)) / encode(TEXT).length).toSatisfy((ratio) => ratio >= 1 && ratio < 1.5);
    await expect(tokensFor(messages, 20_000)).rejects.toMatchObject({ code: "over-budget" });
  });

  test("a PDF that a tool returns counts by its size", async () => {
    const data = Buffer.alloc(500_000).toString("base64");
    const file = version < 7 ? { type: "file-data", data } : { type: "file", data: { type: "data", data } };
    const call = { toolCallId: "c1", toolName: "fetch" };
    const output = { type: "content", value: [{ ...file, mediaType: "application/pdf" }] };
    const tokens = await tokensFor([
      { role: "user", content: "Fetch it" },
      { role: "assistant", content: [{ type: "tool-call", ...call, input: {} }] },
      { role: "tool", content: [{ type: "tool-result", ...call, output }] },
    ]);
    expect(tokens).toSatisfy((each) => each > 20_000 && each < 20_500);
  });
});
