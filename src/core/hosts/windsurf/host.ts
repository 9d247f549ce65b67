// Windsurf is now called Devin Desktop. This adapter is based only on its documentation. It uses the instruction file
// and MCP, and no hooks.
import { join } from "node:path";
import { ownFolder } from "../../store/home.ts";
import type { Host } from "../host.ts";

export const windsurf: Host = {
  name: "windsurf",
  title: "Windsurf",
  toolPrefix: "",
  sessionOf: () => undefined,
  readEvent: () => undefined,
  writeReply: () => "",
  loads: () => ({ files: ["AGENTS.md", ".windsurfrules"], onDemand: [".windsurf/rules", ".devin/rules"] }),

  settings(_, env) {
    const folder =
      process.platform === "win32"
        ? ownFolder(env, "APPDATA", "AppData/Roaming")
        : ownFolder(env, "XDG_CONFIG_HOME", ".config");
    return { hooks: {}, mcp: { project: ".devin/mcp_config.json", user: join(folder, "devin/mcp_config.json") } };
  },

  wiring: async () => (await import("./wiring.ts")).wiring,
};
