// A scripted stand-in for a model's endpoint, on loopback: Anthropic's Messages, OpenAI's chat completions and embeddings.
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

const json = (response, value, status = 200) =>
  response.writeHead(status, { "content-type": "application/json", "retry-after-ms": "1" }).end(JSON.stringify(value));

function stream(response, events, { stall, cut }) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  const text = (stall || cut ? events.slice(0, -2) : events)
    .map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`)
    .join("");
  if (stall) response.write(text);
  else if (cut) response.write(text, () => response.destroy());
  else response.end(text);
}

const pieces = (text) => text.match(/\S+\s*|\s+/g) ?? [];

function openai(response, body, reply, id) {
  const { text = "", tool, input = {}, tokens = 100 } = reply;
  const calls = tool && [
    { index: 0, id, type: "function", function: { name: tool, arguments: JSON.stringify(input) } },
  ];
  const finish_reason = tool ? "tool_calls" : "stop";
  const usage = { prompt_tokens: tokens, completion_tokens: 10 };
  if (!body.stream)
    return json(response, {
      choices: [{ message: { role: "assistant", content: text, tool_calls: calls }, finish_reason }],
      usage,
    });
  const deltas = [...pieces(text).map((content) => ({ content })), ...(calls ? [{ tool_calls: calls }] : [])];
  const chunks = deltas.map((delta) => ({ choices: [{ delta }] }));
  stream(response, [...chunks, { choices: [{ delta: {}, finish_reason }] }, { choices: [], usage }], reply);
}

function anthropic(response, body, reply, id) {
  const { text = "", tool, input = {}, tokens = 100 } = reply;
  const usage = { input_tokens: tokens, output_tokens: 10 };
  const block = tool ? { type: "tool_use", id, name: tool, input } : { type: "text", text };
  const stop_reason = tool ? "tool_use" : "end_turn";
  const message = { id, type: "message", role: "assistant", model: body.model, usage };
  if (!body.stream) return json(response, { ...message, content: [block], stop_reason });
  const deltas = tool
    ? [{ type: "input_json_delta", partial_json: JSON.stringify(input) }]
    : pieces(text).map((piece) => ({ type: "text_delta", text: piece }));
  const events = [
    { type: "message_start", message: { ...message, content: [], stop_reason: null } },
    { type: "content_block_start", index: 0, content_block: { ...block, ...(tool ? { input: {} } : { text: "" }) } },
    ...deltas.map((delta) => ({ type: "content_block_delta", index: 0, delta })),
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ];
  stream(response, events, reply);
}

/**
 * `answer(body, number)` gives each reply: `{text}`, `{tool, input}` or `{vectors}`, or a failure: `{status, message}`, `{raw}`,
 * `{hang: true}`, and beside a streamed text `stall` or `cut`. A test may replace `model.answer` as it goes.
 */
export async function mockModel(answer) {
  const model = { url: "", requests: [], answer };
  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const number = model.requests.push({ path: request.url, headers: request.headers, body });
    const reply = (await model.answer(body, number)) ?? { text: "ok" };
    if (reply.hang) return;
    if (reply.status)
      return json(response, { error: { type: "error", message: reply.message ?? "mock failure" } }, reply.status);
    if (reply.raw !== undefined) return response.writeHead(200, { "content-type": "application/json" }).end(reply.raw);
    if (reply.vectors) return json(response, { data: reply.vectors.map((embedding, index) => ({ index, embedding })) });
    (request.url.endsWith("/messages") ? anthropic : openai)(response, body, reply, `call_${number}`);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  model.url = `http://127.0.0.1:${server.address().port}/v1`;
  return model;
}
