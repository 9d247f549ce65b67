import { jsonFile, ownFile, server } from "../file-wirings.ts";
import { hookCommand } from "../hook-command.ts";
import type { Wiring } from "../host.ts";
import { existingFiles } from "../wired.ts";
import { COPILOT_EVENTS, copilot } from "./host.ts";

// Copilot's input does not name the event, so each command passes the name as an argument.
const hooks = Object.keys(COPILOT_EVENTS).map((event) => [
  event,
  [{ type: "command", command: hookCommand("copilot", event), timeoutSec: 10 }],
]);

export const wiring: Wiring = {
  signs: { project: [".github/copilot-instructions.md", ".github/hooks"], home: [".copilot"], program: "copilot" },
  // Copilot reads all of these files, so any one that exists will do.
  instructions: (root) => ({
    shared: ["AGENTS.md", ...existingFiles(root, ["CLAUDE.md", "GEMINI.md"]), ".github/copilot-instructions.md"],
  }),
  files(scope, root, env) {
    const settings = copilot.settings(root, env);
    return [
      ...ownFile(
        settings.hooks[scope],
        "hooks",
        `${JSON.stringify({ version: 1, hooks: Object.fromEntries(hooks) }, null, 2)}\n`,
      ),
      ...jsonFile(settings.mcp[scope], "the MCP server", [server("mcpServers")]),
    ];
  },
  probe: (cwd) => ({ event: "sessionStart", input: { source: "new", sessionId: "self-check", cwd } }),
  nextStep: () =>
    "Start it once in a terminal, and trust the folder for later sessions. Until then `copilot -p` runs no hooks.",
};
