// The server's main thread. It answers hooks itself, and passes every other message to the thread of the tools,
// so that a slow tool call holds no hook up and no fault of a tool ends the server.

import { once } from "node:events";
import type { Readable } from "node:stream";
import type { Worker } from "node:worker_threads";
import { HOOK_TOOL } from "../../core/hosts/plugin.ts";
import { objectIn, objectOf, type Payload } from "../../core/records/loose-json.ts";
import { messageOf } from "../../core/records/memory-error.ts";
import { loadSqlite } from "../../core/store/sqlite.ts";
import { writeTo } from "../../core/store/stdio.ts";
import { hookTool } from "./hook-tool.ts";
import { type ServerOptions, startThread, type ToTools } from "./threads.ts";

const INTERNAL_ERROR = -32603;

const send = (message: object): void => writeTo("stdout", `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

const report = (error: unknown): void => writeTo("stderr", `memslip mcp: ${messageOf(error)}\n`);

/** Node's readline also ends a line at U+2028, which JSON may hold. */
function onEachLine(input: Readable, take: (line: string) => void): void {
  let unfinished = "";
  input.setEncoding("utf8").on("data", (chunk: string) => {
    const [first = "", ...rest] = chunk.split("\n");
    unfinished += first;
    for (const start of rest) {
      take(unfinished);
      unfinished = start;
    }
  });
}

/** The thread of the tools. If it ends, the calls that were under way fail, and the next message starts a new one. */
async function startTools(server: ServerOptions): Promise<(message: ToTools) => void> {
  const waiting = new Set<unknown>();
  let thread: Worker | undefined;
  const start = (): Worker =>
    startThread({ server })
      .on("message", (message: Payload | "ready") => {
        if (message === "ready") return;
        if (!message.method) waiting.delete(message.id);
        send(message);
      })
      .on("error", () => undefined)
      .on("exit", () => {
        thread = undefined;
        const error = { code: INTERNAL_ERROR, message: "memslip's tools stopped during this call. Try it again." };
        for (const id of waiting) send({ id, error });
        waiting.clear();
      });
  thread = start();
  await once(thread, "message");
  return (next) => {
    if (next?.message.method && "id" in next.message) waiting.add(next.message.id);
    if (next) thread ??= start();
    thread?.postMessage(next);
  };
}

/** Serves until the client closes standard input. Calls that are under way then still get their answers. */
export async function serve(options: ServerOptions): Promise<void> {
  if (options.isPlugin) loadSqlite();
  const hooks = hookTool();
  const toTools = await startTools(options);
  process.on("uncaughtException", report);
  onEachLine(process.stdin, (line) => {
    const message = objectIn(line);
    if (!message) return;
    const params = objectOf(message.params);
    if (message.method === "tools/call" && params.name === HOOK_TOOL)
      void hooks
        .answer(objectOf(params.arguments), objectOf(params._meta))
        .then((text) =>
          send({ id: message.id, result: { content: [{ type: "text", text }], resultType: "complete" } }),
        );
    else toTools({ message, session: hooks.latestSession() });
  });
  await new Promise((resolve) => process.stdin.on("end", resolve).on("close", resolve));
  toTools(null);
}
