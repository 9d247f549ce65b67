import { jsonFile, ownFile, server } from "../file-wirings.ts";
import { hookCommand } from "../hook-command.ts";
import type { FileWiring, Wiring } from "../host.ts";
import { existingFiles } from "../wired.ts";
import { cline, HOOK_FOLDER } from "./host.ts";

const EVENTS = ["PostToolUse", "PreToolUse", "TaskStart", "UserPromptSubmit", "PreCompact", "TaskComplete"];

/**
 * On Windows, Cline's editor runs only .ps1 files. Its command line tries to run them on any system, so they are
 * created only on Windows.
 */
function hookFiles(root: string, event: string): FileWiring[] {
  const path = `${HOOK_FOLDER}/${event}`;
  const command = hookCommand("cline");
  const hasWindows = process.platform === "win32" || existingFiles(root, [`${path}.ps1`]).length > 0;
  return [
    ...ownFile(path, "a hook", `#!/bin/sh\n${command}\n`, true),
    ...(hasWindows ? ownFile(`${path}.ps1`, "a hook", `${command}\n`, true) : []),
  ];
}

export const wiring: Wiring = {
  signs: { project: [".clinerules"], home: [".cline"], program: "cline" },
  instructions: () => ({ shared: ["AGENTS.md", ".clinerules/memslip.md"] }),
  files: (scope, root, env) =>
    scope === "user"
      ? jsonFile(cline.settings(root, env).mcp.user, "the MCP server", [server("mcpServers")])
      : EVENTS.flatMap((event) => hookFiles(root, event)),
  probe: (cwd) => ({ input: { taskId: "self-check", workspaceRoots: [cwd], postToolUse: { toolName: "read_files" } } }),
  nextStep: (scope) =>
    scope === "user"
      ? "That file serves its command line. In the editor extension, add the MCP server `memslip mcp` by hand."
      : "In the editor extension, switch each hook on.",
  otherScopeStep: (scope) =>
    scope === "user"
      ? "Hooks are set for each project: memslip init --host cline"
      : "Its MCP servers are set for each person: memslip init --user --host cline",
};
