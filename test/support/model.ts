// A scripted stand-in for a model's endpoint, on loopback: Anthropic's Messages, and OpenAI's chat completions,
// Responses and embeddings.
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

const json = (response, value, status = 200, headers = { "retry-after-ms": "1" }) =>
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));

function stream(response, events, { stall, cut, breaksWith }) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  const text = (stall || cut || breaksWith ? events.slice(0, -2) : events)
    .concat(
      breaksWith
        ? {
            type: "error",
            sequence_number: 99,
            error: { type: "server_error", code: "server_error", message: breaksWith },
          }
        : [],
    )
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
  const finish_reason = reply.isTooLong ? "length" : tool ? "tool_calls" : "stop";
  const usage = { prompt_tokens: tokens, completion_tokens: 10 };
  if (!body.stream)
    return json(response, {
      choices: [{ index: 0, message: { role: "assistant", content: text, tool_calls: calls }, finish_reason }],
      usage,
    });
  const deltas = [...pieces(text).map((content) => ({ content })), ...(calls ? [{ tool_calls: calls }] : [])];
  const chunks = deltas.map((delta) => ({ choices: [{ index: 0, delta }] }));
  stream(response, [...chunks, { choices: [{ index: 0, delta: {}, finish_reason }] }, { choices: [], usage }], reply);
}

function anthropic(response, body, reply, id) {
  const { text = "", tool, input = {}, tokens = 100 } = reply;
  const usage = { input_tokens: tokens, output_tokens: 10 };
  const block = tool ? { type: "tool_use", id, name: tool, input } : { type: "text", text };
  const stop_reason = reply.isTooLong ? "max_tokens" : tool ? "tool_use" : "end_turn";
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

function responses(response, body, reply, id) {
  const { text = "", tool, input = {}, tokens = 100, isTooLong } = reply;
  const item = tool
    ? {
        type: "function_call",
        id: `fc_${id}`,
        call_id: id,
        name: tool,
        arguments: JSON.stringify(input),
        status: "completed",
      }
    : {
        type: "message",
        id: `msg_${id}`,
        role: "assistant",
        content: [{ type: "output_text", text, annotations: [] }],
      };
  const head = { id, created_at: 1, model: body.model };
  const whole = {
    ...head,
    output: [item],
    incomplete_details: isTooLong ? { reason: "max_output_tokens" } : null,
    usage: { input_tokens: tokens, output_tokens: 10 },
  };
  if (!body.stream) return json(response, whole);
  const events = [
    { type: "response.created", response: head },
    { type: "response.output_item.added", output_index: 0, item },
    ...pieces(text).map((delta) => ({ type: "response.output_text.delta", item_id: item.id, delta })),
    { type: "response.output_item.done", output_index: 0, item },
    { type: isTooLong ? "response.incomplete" : "response.completed", response: whole },
  ];
  stream(response, events, reply);
}

const APIS = { messages: anthropic, completions: openai, responses };

/**
 * `answer(body, number)` gives each reply: `{text}`, `{tool, input}` or `{vectors}`, or a failure: `{status, message, error, headers}`,
 * `{raw}` or `{hang: true}`. `isTooLong` ends a reply at its limit, and a streamed one may have `stall`, `cut` or `breaksWith`.
 * A test may replace `model.answer` as it goes.
 */
export async function mockModel(answer) {
  const model = { url: "", requests: [], answer };
  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const number = model.requests.push({ path: request.url, headers: request.headers, body });
    const reply = (await model.answer(body, number)) ?? { text: "ok" };
    if (reply.hang) return;
    if (reply.status)
      return json(
        response,
        { error: { type: "error", message: reply.message ?? "mock failure", ...reply.error } },
        reply.status,
        reply.headers,
      );
    if (reply.raw !== undefined) return response.writeHead(200, { "content-type": "application/json" }).end(reply.raw);
    if (reply.vectors) return json(response, { data: reply.vectors.map((embedding, index) => ({ index, embedding })) });
    APIS[request.url.split("/").at(-1)](response, body, reply, `call_${number}`);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  model.url = `http://127.0.0.1:${server.address().port}/v1`;
  return model;
}
