import { join } from "node:path";
import { userHome } from "../../store/home.ts";
import { hookGroups, hookItems, jsonFile, server } from "../file-wirings.ts";
import { hookLine, inAnyShell } from "../hook-command.ts";
import type { Wiring } from "../host.ts";
import { ownBin } from "../own-install.ts";
import { existingFiles } from "../wired.ts";
import { windsurf } from "./host.ts";

/** Where the versions that are still called Windsurf look. */
const OLD_FOLDER = ".codeium/windsurf";

const MATCHERS = {
  SessionStart: "",
  UserPromptSubmit: "",
  PreToolUse: "^(exec|edit|write|apply_patch|notebook_edit)$",
  PostToolUse: "",
  PostCompaction: "",
  Stop: "",
};

export const wiring: Wiring = {
  signs: {
    project: [".windsurf", ".windsurfrules", ".devin"],
    home: [OLD_FOLDER, ".config/devin"],
    program: "windsurf",
  },
  instructions: () => ({ shared: ["AGENTS.md", ".windsurf/rules/memslip.md"] }),
  files(scope, root, env) {
    const old = scope === "user" ? existingFiles(userHome(env), [OLD_FOLDER]) : [];
    const paths = old.map((folder) => join(userHome(env), folder, "mcp_config.json"));
    const { hooks, mcp } = windsurf.settings(root, env);
    const bin = ownBin(scope, root, env);
    const command = inAnyShell(hookLine("windsurf", bin && `"$DEVIN_PROJECT_DIR"/${bin}`));
    // A project's file holds nothing but the events.
    const entries = hookItems(
      hookGroups(MATCHERS, { type: "command", command, timeout: 10 }),
      [],
      scope === "user" ? ["hooks"] : [],
    );
    return [
      ...jsonFile(hooks[scope], "hooks", [entries]),
      ...[mcp[scope], ...paths].flatMap((path) => jsonFile(path, "the MCP server", [server("mcpServers")])),
    ];
  },
  probe: (cwd) => ({ input: { hook_event_name: "SessionStart", source: "startup", session_id: "self-check", cwd } }),
  nextStep: () => "Refresh its list of MCP servers.",
  otherScopeStep: (scope) =>
    scope === "user" ? undefined : "Its Cascade agent reads only each person's: memslip init --user --host windsurf",
};
