import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { onTestFinished } from "vitest";
import { BIN, CHECKOUT } from "./project.ts";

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

/** Answers a hook's input through a server, with the fields that the plugin's own files name, as each host passes them. */
export async function servedHook(client, host, input) {
  const file = { claude: ".claude-plugin/plugin.json", codex: ".codex-plugin/hooks.json" }[host];
  const groups = JSON.parse(readFileSync(join(CHECKOUT, file), "utf8")).hooks[input.hook_event_name];
  const hook = groups.flatMap(({ hooks }) => hooks).find(({ type }) => type === "mcp_tool");
  const asText = (value = "") => (typeof value === "string" ? value : JSON.stringify(value));
  const fill = (template) => {
    const field = /^\$\{(\w+)\}$/.exec(template)?.[1];
    if (!field) return template;
    if (host === "claude") return asText(input[field]);
    if (!(field in input)) throw new Error(`Codex fails a hook that names the missing ${field}`);
    return input[field];
  };
  const args = Object.fromEntries(Object.entries(hook.input).map(([name, template]) => [name, fill(template)]));
  const _meta = host === "codex" ? { threadId: input.agent_id ?? input.session_id } : {};
  return (await client.callTool({ name: hook.tool, arguments: args, _meta })).content[0].text;
}
