import { hookItems, jsonFile, renewHooks, server, setting } from "../file-wirings.ts";
import { hookLine } from "../hook-command.ts";
import type { Wiring } from "../host.ts";
import { ownBin } from "../own-install.ts";
import { CURSOR_EVENTS, cursor } from "./host.ts";

const BEFORE_TOOLS = "Shell|Write|Delete";

/** Cursor may append its input to the command, so nothing can follow that. A hook that fails blocks nothing there. */
function hookEntries(bin: string) {
  const hook = { command: hookLine("cursor", bin), timeout: 10 };
  const itemOf = (event: string) =>
    [event, event === "preToolUse" ? { ...hook, matcher: BEFORE_TOOLS } : hook] as const;
  return hookItems(Object.keys(CURSOR_EVENTS).map(itemOf), ["Write|Delete"]);
}

export const wiring: Wiring = {
  signs: { project: [".cursor", ".cursorrules"], home: [".cursor"], program: "cursor-agent" },
  instructions: () => ({ shared: ["AGENTS.md", ".cursor/rules/memslip.mdc"] }),
  files(scope, root, env) {
    const { hooks, mcp } = cursor.settings(root, env);
    const entries = hookEntries(ownBin(scope, root, env));
    return [
      ...jsonFile(
        hooks[scope],
        "hooks",
        [setting(["version"], (_, now) => now ?? 1), entries],
        [renewHooks(entries.write)],
      ),
      ...jsonFile(mcp[scope], "the MCP server", [server("mcpServers")]),
    ];
  },
  probe: (cwd) => ({
    input: { hook_event_name: "sessionStart", conversation_id: "self-check", workspace_roots: [cwd] },
  }),
  nextStep: () => "Open the project as a trusted workspace, and switch memslip on among its MCP servers.",
};
