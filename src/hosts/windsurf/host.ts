// Known from its documentation only. Its hooks cannot add to what the model reads, so it has the instruction file and MCP.
import { join } from "node:path";
import { userHome } from "../../store/home.ts";
import type { Host } from "../host.ts";

export const windsurf: Host = {
  name: "windsurf",
  title: "Windsurf",
  toolPrefix: "",
  sessionOf: () => undefined,
  readEvent: () => undefined,
  writeReply: () => "",
  loads: () => ({ files: ["AGENTS.md"] }),
  settings: (_, env) => ({ hooks: {}, mcp: { user: join(userHome(env), ".codeium/windsurf/mcp_config.json") } }),
  wiring: async () => (await import("./wiring.ts")).wiring,
};
