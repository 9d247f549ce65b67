import { hookGroups, jsonFile, permission, server, setting } from "../file-wirings.ts";
import type { Wiring } from "../host.ts";
import { claude } from "./host.ts";

const EDITS = "Edit|Write|MultiEdit|NotebookEdit";
const MATCHERS = {
  SessionStart: "",
  SubagentStart: "",
  UserPromptSubmit: "",
  PreToolUse: EDITS,
  PostToolUse: `Read|Bash|PowerShell|${EDITS}|mcp__memslip__.*`,
  PreCompact: "",
  Stop: "",
};

export const wiring: Wiring = {
  signs: { project: [".claude", "CLAUDE.md"], home: [".claude", ".claude.json"], program: "claude" },
  // A CLAUDE.md would hide AGENTS.md, so memslip never creates one.
  instructionFile: (root) => claude.loads(root).files.find((file) => file !== "CLAUDE.local.md") ?? "AGENTS.md",
  files(scope, root, env) {
    const { hooks, mcp } = claude.settings(root, env);
    return [
      ...jsonFile(hooks[scope], "hooks", [
        hookGroups("claude", MATCHERS, { timeout: 10 }),
        permission(["permissions", "allow"], "Bash(memslip:*)"),
        permission(["permissions", "allow"], "PowerShell(memslip:*)"),
        permission(["permissions", "allow"], "mcp__memslip"),
        ...(scope === "project" ? [permission(["enabledMcpjsonServers"], "memslip")] : []),
        setting(["autoMemoryEnabled"], ({ builtinMemory }) => builtinMemory),
      ]),
      ...jsonFile(mcp[scope], "the MCP server", [server("mcpServers")]),
    ];
  },
  probe: (cwd) => ({ input: { hook_event_name: "SessionStart", source: "startup", session_id: "self-check", cwd } }),
  nextStep: (scope) =>
    `Start it in ${scope === "user" ? "a project" : "this folder, not a subfolder"}, and trust the folder when it asks.`,
};
