import { jsonFile, ownFile, server } from "../file-wirings.ts";
import { hookCommand } from "../hook-command.ts";
import type { Wiring } from "../host.ts";
import { cline, HOOK_FOLDER } from "./host.ts";

const EVENTS = ["PostToolUse", "PreToolUse", "TaskStart", "UserPromptSubmit", "PreCompact", "TaskComplete"];

export const wiring: Wiring = {
  signs: { project: [".clinerules"], home: [".cline"], program: "cline" },
  instructionFile: () => "AGENTS.md",
  files: (scope, root, env) =>
    scope === "user"
      ? jsonFile(cline.settings(root, env).mcp.user, "the MCP server", [server("mcpServers")])
      : EVENTS.flatMap((event) =>
          ownFile(`${HOOK_FOLDER}/${event}`, "a hook", `#!/bin/sh\n${hookCommand("cline")}\n`, true),
        ),
  probe: (cwd) => ({ input: { taskId: "self-check", workspaceRoots: [cwd], postToolUse: { toolName: "read_files" } } }),
  nextStep: (scope) =>
    scope === "user"
      ? "That file serves its command line. In the editor extension, add the MCP server `memslip mcp` by hand. Hooks are set for each project: memslip init --host cline"
      : "In the editor extension, switch each hook on. Its MCP servers are set for each person: memslip init --user --host cline",
};
