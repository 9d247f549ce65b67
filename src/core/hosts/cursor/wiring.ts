import { hookItems, jsonFile, server, setting } from "../file-wirings.ts";
import { hookCommand } from "../hook-command.ts";
import type { Wiring } from "../host.ts";
import { CURSOR_EVENTS, cursor } from "./host.ts";

const hook = { command: hookCommand("cursor"), timeout: 10 };
const items = Object.keys(CURSOR_EVENTS).map((event) => [
  event,
  event === "preToolUse" ? { ...hook, matcher: "Write|Delete" } : hook,
]);

export const wiring: Wiring = {
  signs: { project: [".cursor", ".cursorrules"], home: [".cursor"], program: "cursor-agent" },
  instructions: () => ({ shared: ["AGENTS.md", ".cursor/rules/memslip.mdc"] }),
  files(scope, root, env) {
    const { hooks, mcp } = cursor.settings(root, env);
    return [
      ...jsonFile(hooks[scope], "hooks", [
        setting(["version"], (_, now) => now ?? 1),
        hookItems(Object.fromEntries(items)),
      ]),
      ...jsonFile(mcp[scope], "the MCP server", [server("mcpServers")]),
    ];
  },
  probe: (cwd) => ({
    input: { hook_event_name: "sessionStart", conversation_id: "self-check", workspace_roots: [cwd] },
  }),
  nextStep: () => "Open the project as a trusted workspace, and switch memslip on among its MCP servers.",
};
