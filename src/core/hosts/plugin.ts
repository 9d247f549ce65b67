// What the hosts' plugins have in common. Each host's wiring describes its own, and features/setup/plugin.ts builds them.

import packageJson from "../../../package.json" with { type: "json" };

export const PLUGIN = {
  name: "memslip",
  version: packageJson.version,
  description: packageJson.description,
  license: packageJson.license,
};

/** The plugin in its marketplace, which has the same name. */
export const PLUGIN_ID = "memslip@memslip";

/** Marks a hook or a server as the plugin's. */
export const PLUGIN_FLAG = "--plugin";

/** A plugin runs the memslip on the PATH, so it follows an upgrade. */
export const PLUGIN_SERVER = { command: "memslip", args: ["mcp", PLUGIN_FLAG] };

/** The MCP tool that answers hooks. It is in no list, so the model never sees it. */
export const HOOK_TOOL = "hook";

/** A hook that a running server answers. The host passes only the fields that are named. */
export function serverHook(server: string, given: Record<string, string>, fields: readonly string[]): object {
  const common = ["hook_event_name", "session_id", "cwd", "transcript_path"];
  const placeholders = [...common, ...fields].map((field) => [field, `\${${field}}`]);
  return {
    type: "mcp_tool",
    server,
    tool: HOOK_TOOL,
    timeout: 10,
    input: { ...given, ...Object.fromEntries(placeholders) },
  };
}

export function hookGroup(matcher: string, hook: object): object {
  return { ...(matcher && { matcher }), hooks: [hook] };
}
