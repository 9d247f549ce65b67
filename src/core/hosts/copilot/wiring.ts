import { jsonFile, ownFile, server } from "../file-wirings.ts";
import { hookCommand } from "../hook-command.ts";
import type { Wiring } from "../host.ts";
import { existingFiles } from "../wired.ts";
import { copilot, EVENTS } from "./host.ts";

// Its inputs do not name the event, so each command does.
const hooks = Object.keys(EVENTS).map((event) => [
  event,
  [{ type: "command", command: hookCommand("copilot", event), timeoutSec: 10 }],
]);

export const wiring: Wiring = {
  signs: { project: [".github/copilot-instructions.md", ".github/hooks"], home: [".copilot"], program: "copilot" },
  // It reads them all, so one that is there will do.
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
