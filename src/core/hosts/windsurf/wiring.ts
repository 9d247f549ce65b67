import { join } from "node:path";
import { userHome } from "../../store/home.ts";
import { jsonFile, server } from "../file-wirings.ts";
import type { Wiring } from "../host.ts";
import { existingFiles } from "../wired.ts";
import { windsurf } from "./host.ts";

/** Where the versions that are still called Windsurf look. */
const OLD_FOLDER = ".codeium/windsurf";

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
    return [windsurf.settings(root, env).mcp[scope], ...paths].flatMap((path) =>
      jsonFile(path, "the MCP server", [server("mcpServers")]),
    );
  },
  nextStep: () => "Refresh its list of MCP servers.",
  otherScopeStep: (scope) =>
    scope === "user" ? undefined : "Its Cascade agent reads only each person's: memslip init --user --host windsurf",
};
