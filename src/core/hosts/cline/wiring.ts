import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { withSlashes } from "../../store/places.ts";
import { jsonFile, ownFile, renewHooks, server } from "../file-wirings.ts";
import { hookLine, inPowerShell, inSh } from "../hook-command.ts";
import type { FileWiring, Wiring } from "../host.ts";
import { ownBin } from "../own-install.ts";
import { cline } from "./host.ts";

const EVENTS = ["PostToolUse", "PreToolUse", "TaskStart", "UserPromptSubmit", "PreCompact", "TaskComplete"];

/**
 * On Windows, Cline's editor runs only .ps1 files. Its command line tries to run them on any system, so they are
 * created only on Windows.
 */
function hookFiles(root: string, path: string, bin: string): FileWiring[] {
  const line = hookLine("cline", bin);
  const hasWindows = process.platform === "win32" || existsSync(resolve(root, `${path}.ps1`));
  const script = (file: string, head: string, command: string): FileWiring[] => {
    const repairs = [renewHooks((text) => text.replace(/^set hook.*/m, () => command))];
    return ownFile(file, "a hook", `${head}${command}\n`, true).map((each) => ({ ...each, repairs }));
  };
  return [
    ...script(path, "#!/bin/sh\n", inSh(line)),
    ...(hasWindows ? script(`${path}.ps1`, "", inPowerShell(line)) : []),
  ];
}

export const wiring: Wiring = {
  signs: { project: [".clinerules"], home: [".cline"], program: "cline" },
  instructions: () => ({ shared: ["AGENTS.md", ".clinerules/memslip.md"] }),
  files(scope, root, env) {
    const { hooks, mcp } = cline.settings(root, env);
    const folder = withSlashes(dirname(hooks[scope] ?? ""));
    return [
      ...EVENTS.flatMap((event) => hookFiles(root, `${folder}/${event}`, ownBin(scope, root, env))),
      ...jsonFile(mcp[scope], "the MCP server", [server("mcpServers")]),
    ];
  },
  probe: (cwd) => ({ input: { taskId: "self-check", workspaceRoots: [cwd], postToolUse: { toolName: "read_files" } } }),
  nextStep: (scope) =>
    scope === "user"
      ? "Those files serve its command line. In the editor extension, add the MCP server `memslip mcp` by hand."
      : "In the editor extension, switch each hook on.",
  otherScopeStep: (scope) =>
    scope === "user"
      ? "The editor extension takes hooks from each project: memslip init --host cline"
      : "Its MCP servers are set for each person: memslip init --user --host cline",
};
