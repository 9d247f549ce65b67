// Windsurf is now called Devin Desktop. This adapter is based only on its documentation. The hooks are those of Devin's
// command line, which the desktop's local agent shares. Its Cascade agent has only the instruction file and MCP.

import { join } from "node:path";
import { ownFolder } from "../../store/home.ts";
import { commonEvent, commonReply, continuingReply, eventName, readCommonDetails } from "../common-hooks.ts";
import type { Host } from "../host.ts";

export const windsurf: Host = {
  name: "windsurf",
  title: "Windsurf",
  toolPrefix: "mcp__memslip__",
  projectVariable: "DEVIN_PROJECT_DIR",
  isBriefedLate: true,
  hidesNotices: true,
  sessionOf: () => undefined,
  borrowed: (_, env) => Boolean(env.DEVIN_PROJECT_DIR && !env.CLAUDE_CODE_ENTRYPOINT),

  readEvent(input, env, given) {
    const name = eventName(input, given);
    const afterCompaction = { type: "start", source: "compaction" } as const;
    const details = name === "PostCompaction" ? afterCompaction : readCommonDetails(name, input);
    const isMute = name === "PostCompaction" || name === "PreToolUse";
    return details && { ...commonEvent(details, name, input, env.DEVIN_PROJECT_DIR), transcript: undefined, isMute };
  },

  writeReply: (reply, event) =>
    reply.refusal ? continuingReply(reply.refusal) : commonReply({ ...reply, notices: [] }, event),

  loads: (root) => ({
    filesIn: (folder) => ["AGENTS.md", "agents.md", ...(folder === root ? [".windsurfrules"] : [])],
    ruleFolders: { ".windsurf/rules": /\.md$/, ".devin/rules": /\.md$/ },
    readsSubfolders: true,
  }),

  settings(_, env) {
    const folder =
      process.platform === "win32"
        ? ownFolder(env, "APPDATA", "AppData/Roaming")
        : ownFolder(env, "XDG_CONFIG_HOME", ".config");
    return {
      hooks: { project: ".devin/hooks.v1.json", user: join(folder, "devin/config.json") },
      mcp: { project: ".devin/mcp_config.json", user: join(folder, "devin/mcp_config.json") },
    };
  },

  wiring: async () => (await import("./wiring.ts")).wiring,
};
