// Sends hooks to a running server as Claude Code's plugin does, and reads the server's CPU time. Linux only.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const TICK_MS = 10;

export async function startServer(bin, { node, cwd, env }) {
  const child = spawn(node, [bin, "mcp", "--plugin"], { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(child.stdout);
  const request = async (method, params) => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
    await once(lines, "line");
  };
  const clientInfo = { name: "bench", version: "1" };
  await request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
  await request("tools/list", {});
  return {
    hook: (input) => request("tools/call", { name: "hook", arguments: { host: "claude", ...input } }),
    /** Of all its threads and its children, since it started. */
    cpuMs() {
      const fields = readFileSync(`/proc/${child.pid}/stat`, "utf8").split(") ")[1].split(" ");
      return fields.slice(11, 15).reduce((sum, ticks) => sum + ticks * TICK_MS, 0);
    },
    async stop() {
      child.stdin.end();
      await once(child, "close");
    },
  };
}
