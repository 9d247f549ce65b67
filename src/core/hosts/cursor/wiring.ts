import { hookItems, jsonFile, SHELL_UNWATCHED, server, setting, withMatcher } from "../file-wirings.ts";
import { hookCommand } from "../hook-command.ts";
import type { Repair, Wiring } from "../host.ts";
import { CURSOR_EVENTS, cursor } from "./host.ts";

const BEFORE_TOOLS = "Shell|Write|Delete";
const hook = { command: hookCommand("cursor"), timeout: 10 };
const items = Object.keys(CURSOR_EVENTS).map((event) => [
  event,
  event === "preToolUse" ? { ...hook, matcher: BEFORE_TOOLS } : hook,
]);

const watchShell: Repair = {
  ...SHELL_UNWATCHED,
  apply: (text) => withMatcher(text, "preToolUse", { from: "Write|Delete", to: BEFORE_TOOLS }),
};

export const wiring: Wiring = {
  signs: { project: [".cursor", ".cursorrules"], home: [".cursor"], program: "cursor-agent" },
  instructions: () => ({ shared: ["AGENTS.md", ".cursor/rules/memslip.mdc"] }),
  files(scope, root, env) {
    const { hooks, mcp } = cursor.settings(root, env);
    return [
      ...jsonFile(
        hooks[scope],
        "hooks",
        [setting(["version"], (_, now) => now ?? 1), hookItems(Object.fromEntries(items))],
        [watchShell],
      ),
      ...jsonFile(mcp[scope], "the MCP server", [server("mcpServers")]),
    ];
  },
  probe: (cwd) => ({
    input: { hook_event_name: "sessionStart", conversation_id: "self-check", workspace_roots: [cwd] },
  }),
  nextStep: () => "Open the project as a trusted workspace, and switch memslip on among its MCP servers.",
};
