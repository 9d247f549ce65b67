// The server's other threads: one speaks MCP and runs the tools, and another may do a hook's chore.

import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { openProject } from "../../core/project/project.ts";
import { checkAllFiles } from "../../core/project/read.ts";
import type { Chore } from "../../features/hooks/chores.ts";
import { errorText } from "../tools/results.ts";
import { openServedMemory } from "./served.ts";
import { createServer, mcpToolName } from "./server.ts";
import type { Job, ServerOptions, ToTools } from "./threads.ts";

async function serveTools(options: ServerOptions, port: MessagePort): Promise<void> {
  const served = await openServedMemory(options, process.env).catch((error: unknown) => {
    throw new Error(errorText(error, mcpToolName));
  });
  const transport: Transport = {
    async start() {
      port.on("message", (next: ToTools) => {
        // Calls that are under way finish by themselves, and nothing else keeps the thread alive.
        if (!next) return port.unref();
        served.noteSession(next.session);
        transport.onmessage?.(next.message as JSONRPCMessage);
      });
    },
    send: async (message) => port.postMessage(message),
    close: async () => transport.onclose?.(),
  };
  serveStdio(() => createServer(served), { transport });
  process.once("beforeExit", () => void served.close());
  port.postMessage("ready");
}

async function doChore({ name, root }: Chore): Promise<void> {
  const project = await openProject(root, { env: process.env, by: "agent", onWarning: () => undefined });
  if (name === "index") await checkAllFiles(project);
  else await (await import("../../features/learn/unasked.ts")).synthesizeUnasked(project);
  await project.close();
}

export async function work(): Promise<string> {
  const job: Job = workerData;
  if ("chore" in job) await doChore(job.chore);
  else if (parentPort) await serveTools(job.server, parentPort);
  return "worked";
}
