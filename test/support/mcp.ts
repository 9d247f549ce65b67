import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { onTestFinished } from "vitest";
import { BIN } from "./project.ts";

/** The official client, connected to the built server. `call` gives a tool's text, led by "ERROR " if it failed. */
export async function connect(
  project,
  {
    args = [],
    server = { command: process.execPath, args: [BIN, "mcp", ...args] },
    cwd = project.root,
    client = new Client({ name: "test", version: "1" }),
  } = {},
) {
  await client.connect(new StdioClientTransport({ ...server, cwd, env: project.env }));
  onTestFinished(() => client.close());
  const call = async (name, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, { timeout: 300_000 });
    return `${isError ? "ERROR " : ""}${content[0].text}`;
  };
  return { client, call };
}
