import { jsonFile, server } from "../file-wirings.ts";
import type { Wiring } from "../host.ts";
import { windsurf } from "./host.ts";

export const wiring: Wiring = {
  signs: { project: [".windsurf", ".windsurfrules", ".devin"], home: [".codeium/windsurf"], program: "windsurf" },
  instructionFile: () => "AGENTS.md",
  files: (scope, root, env) =>
    jsonFile(windsurf.settings(root, env).mcp[scope], "the MCP server", [server("mcpServers")]),
  nextStep: (scope) =>
    scope === "user"
      ? "Refresh its list of MCP servers."
      : "Its MCP servers are set for each person: memslip init --user --host windsurf",
};
