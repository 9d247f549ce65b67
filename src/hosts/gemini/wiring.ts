import { hookGroups, jsonFile, permission, server, setting } from "../file-wirings.ts";
import type { Wiring } from "../host.ts";
import { gemini } from "./host.ts";

const MATCHERS = {
  SessionStart: "",
  BeforeAgent: "",
  BeforeTool: "replace|write_file",
  AfterTool: "",
  AfterAgent: "",
};

export const wiring: Wiring = {
  signs: { project: [".gemini", "GEMINI.md"], home: [".gemini"], program: "gemini" },
  instructionFile: (root) => (gemini.loads(root).files.includes("AGENTS.md") ? "AGENTS.md" : "GEMINI.md"),
  files: (scope, root, env) =>
    jsonFile(gemini.settings(root, env).hooks[scope], "hooks and the MCP server", [
      hookGroups("gemini", MATCHERS, { name: "memslip", timeout: 10_000 }),
      server("mcpServers"),
      setting(["mcpServers", "memslip", "trust"], ({ allow }) => allow || undefined),
      permission(["tools", "allowed"], "run_shell_command(memslip)"),
    ]),
  probe: (cwd) => ({ input: { hook_event_name: "BeforeAgent", prompt: "hello", session_id: "self-check", cwd } }),
  nextStep: (scope) =>
    `Start it in ${scope === "user" ? "a project" : "this folder, not a subfolder"}, and trust the folder when it asks. It warns once of the new hooks.`,
};
