// Each mock refuses what its provider refuses, with that provider's status and words.
import { APICallError } from "ai";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ask } from "../../src/core/models/ask.ts";
import { modelEndpoint } from "../../src/core/models/endpoint.ts";
import { retryAfterMs } from "../../src/core/models/refusals.ts";
import { mockModel } from "../support/model.ts";
import { codes, tempProject } from "../support/project.ts";

const QUESTION = { system: "Be brief.", prompt: "Hi", maxOutputTokens: 100 };
const NO_MAX_TOKENS = {
  status: 400,
  message: "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
};
const NO_TOOLS_HERE = {
  status: 400,
  message:
    "Function tools with reasoning_effort are not supported for gpt-6-sol in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
};
const ALL_THINKING = { text: "", isTooLong: true };

const envFor = ({ url }, name, more = {}) => ({ MEMSLIP_MODEL: name, MEMSLIP_MODEL_URL: url, ...more });
const endpointFor = (...args) => modelEndpoint({ model: {} }, envFor(...args));
const bodies = ({ requests }) => requests.map(({ body }) => body);

async function chat(model, name, lines, project = tempProject()) {
  const { stdout, stderr } = await project.start(["chat", "--json"], {
    input: lines.join("\n"),
    env: envFor(model, name),
  });
  return {
    turns: stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
    stderr,
  };
}

describe("OpenAI", () => {
  test("is asked through its Responses API, with its own key and window, and stores nothing", async () => {
    const model = await mockModel(() => ({ text: "Hello" }));
    const realFetch = fetch;
    vi.stubGlobal("fetch", (url, init) => realFetch(`${model.url}/${url.split("/v1/")[1]}`, init));
    onTestFinished(() => void vi.unstubAllGlobals());
    const endpoint = endpointFor({ url: "https://api.openai.com" }, "gpt-5", { OPENAI_API_KEY: "own" });

    expect(endpoint.windowTokens).toBe(128_000);
    expect(await ask(endpoint, QUESTION)).toEqual({ text: "Hello", tokens: 110, isCut: false });
    expect(model.requests).toMatchObject([
      {
        path: "/v1/responses",
        headers: { authorization: "Bearer own" },
        body: { store: false, max_output_tokens: 100 },
      },
    ]);
  });

  test.each([
    ["gpt-5", 2],
    ["o3", 2],
    ["my-deployment", 3],
  ])("behind a gateway, as %s, gets max_completion_tokens and not OpenAI's key", async (name, requests) => {
    vi.stubEnv("OPENAI_API_KEY", "own");
    onTestFinished(() => void vi.unstubAllEnvs());
    const model = await mockModel((body) => (body.max_tokens ? NO_MAX_TOKENS : undefined));
    const endpoint = endpointFor(model, name, { OPENAI_API_KEY: "own" });
    await ask(endpoint, QUESTION);
    await ask(endpoint, QUESTION);

    expect(model.requests).toHaveLength(requests);
    expect(bodies(model).at(-1).max_completion_tokens).toBe(100);
    for (const { headers } of model.requests) expect(headers.authorization).not.toBe("Bearer own");
  });

  test("a model that takes tools only through the Responses API keeps them", async () => {
    const replies = [
      { tool: "search", input: { query: "walrus" } },
      { text: "None." },
      { text: "Half", isTooLong: true },
      { text: "Half", cut: true },
    ];
    const model = await mockModel((body) => (body.messages ? NO_TOOLS_HERE : replies.shift()));
    const { turns } = await chat(model, "gpt-6-sol", ["Any walrus?", "More", "More"]);

    expect(turns).toMatchObject([
      { text: "None.", end: "done", actions: [{ tool: "search", failed: false }] },
      { text: "Half", end: "length" },
      { text: "Half", end: "failed" },
    ]);
    const { tools, input } = bodies(model)[2];
    expect(tools.map(({ strict }) => strict)).toEqual([false, false, false, false]);
    expect(input.flatMap(({ type }) => type ?? [])).toEqual(["function_call", "function_call_output"]);
  });
});

describe("a local server", () => {
  test.each(["llama3.2", "gpt-oss:20b"])("is given %s's limit as max_tokens", async (name) => {
    const model = await mockModel(() => undefined);
    await ask(endpointFor(model, name), QUESTION);
    expect(Object.keys(bodies(model)[0]).sort()).toEqual(["max_tokens", "messages", "model"]);
  });

  test("that refuses tools with status 500 is asked without them at once", async () => {
    const refusal = { status: 500, message: "tools param requires --jinja flag" };
    const model = await mockModel((body) => (body.tools ? refusal : undefined));
    expect((await chat(model, "llama", ["Hi"])).turns).toMatchObject([{ text: "ok" }]);
    expect(model.requests).toHaveLength(2);
  });

  test("whose model spends a chat's reply on thinking is asked not to think", async () => {
    const model = await mockModel((body) => (body.reasoning_effort === "none" ? undefined : ALL_THINKING));
    const { turns, stderr } = await chat(model, "qwen3", ["Hi", "Again"]);
    expect(turns).toMatchObject([{ text: "ok" }, { text: "ok" }]);
    expect(stderr).toContain("asked to think less");
    expect(model.requests).toHaveLength(3);
  });

  test("that cannot stop the thinking gets the right advice", async () => {
    const refusal = { status: 400, message: "invalid reasoning value: 'none'" };
    const model = await mockModel((body) => (body.reasoning_effort ? refusal : ALL_THINKING));
    const { turns } = await chat(model, "qwen3", ["Hi"]);
    expect(turns[0].error).toMatchObject({ code: "model-no-room", hint: "Raise model.windowTokens." });
  });

  const NO_CLAIMS = { text: '{"claims": []}' };
  test.each([
    ["without thinking", (body) => (body.reasoning_effort ? NO_CLAIMS : ALL_THINKING), /^$/],
    ["with more room", (body) => (body.max_tokens > 1024 ? NO_CLAIMS : ALL_THINKING), /^$/],
    ["and then names the cause", () => ALL_THINKING, /used up its 2,048 tokens on thinking.*Raise model.windowTokens/],
  ])("is asked again by a synthesis %s", async (_, answer, warning) => {
    const project = tempProject();
    await chat(await mockModel(() => undefined), "any", ["No, we never deploy on Fridays."], project);
    const model = await mockModel(answer);
    expect((await project.start(["synthesize"], { env: envFor(model, "qwen3") })).stderr).toMatch(warning);
    expect(model.requests.length).toBeGreaterThan(1);
  });
});

describe("a rate limit", () => {
  const date = "Tue, 04 Mar 2025 09:30:00 GMT";
  test.each([
    [{ "retry-after": "20" }, 20_000],
    [{ "retry-after": "0" }, 0],
    [{ "retry-after": "2", "retry-after-ms": "1500.5" }, 1500.5],
    [{ "retry-after": "Tue, 04 Mar 2025 09:30:12 GMT", date }, 12_000],
    [{ "retry-after": "Tuesday, 04-Mar-25 09:30:12 GMT", date }, 12_000],
    [{ "retry-after": "Tue Mar  4 09:30:12 2025", date }, 12_000],
    [{ "retry-after": date }, 0],
    [{ "retry-after": "-1" }, undefined],
    [{ "retry-after": "soon" }, undefined],
  ])("with %j asks for a wait of %s ms", (responseHeaders, waitMs) => {
    expect(retryAfterMs(new APICallError({ message: "", url: "", responseHeaders }))).toBe(waitMs);
  });

  test.each([
    ["openai", { status: 429, error: { type: "insufficient_quota", code: "insufficient_quota" } }, /billing/],
    ["openai", { status: 429, message: "Request too large for gpt-4o on tokens per min (TPM)" }, /Lower model.window/],
    ["anthropic", { status: 429, error: { details: { error_code: "enforced_spend_limit_reached" } } }, /billing/],
    ["anthropic", { status: 400, message: "Your credit balance is too low to access the Anthropic API." }, /billing/],
  ])("that lasts is named after one request: %s %j", async (api, reply, hint) => {
    const model = await mockModel(() => reply);
    await expect(ask(endpointFor(model, "any", { MEMSLIP_MODEL_API: api }), QUESTION)).rejects.toMatchObject({
      code: "model-quota",
      hint: expect.stringMatching(hint),
    });
    expect(model.requests).toHaveLength(1);
  });

  test("of an hour is not waited for, and its end is named", async () => {
    const model = await mockModel(() => ({ status: 429, headers: { "retry-after": "3600" } }));
    const { turns } = await chat(model, "any", ["Hi"]);
    expect(turns[0].error).toMatchObject({ code: "model-rate-limited", hint: "Try again in 60 minutes." });
    expect(model.requests).toHaveLength(1);
  });

  async function limitedSearch(seconds) {
    const model = await mockModel(({ input }, number) =>
      number === 1 ? { status: 429, headers: { "retry-after": seconds } } : { vectors: input.map(() => [1, 2]) },
    );
    const env = { MEMSLIP_EMBEDDINGS: "embedder", MEMSLIP_EMBEDDINGS_URL: model.url };
    const project = tempProject();
    await project.memory.remember({ text: "The walrus lives in Oslo" });
    return { model, project, env };
  }

  test("is sat out by a person's search, which says so", async () => {
    const { project, env } = await limitedSearch("6");
    const { stderr } = await project.start(["search", "walrus"], { env });
    expect(stderr).toContain("embedder is over its rate limit. Trying again in 6 s.");
    expect(stderr).not.toContain("keywords");
  });

  test("is not sat out by a program, which leaves the endpoint alone until it is over", async () => {
    const { model, project, env } = await limitedSearch("600");
    Object.assign(project.env, env);
    expect(await project.memory.search("walrus")).toHaveLength(1);
    expect(codes(project.warnings)).toEqual(["model-rate-limited"]);
    project.clock.aheadMs = 500_000;
    await project.memory.search("walrus");
    expect(model.requests).toHaveLength(1);
    project.clock.aheadMs = 601_000;
    await project.memory.search("walrus");
    expect(model.requests.length).toBeGreaterThan(1);
  });
});
