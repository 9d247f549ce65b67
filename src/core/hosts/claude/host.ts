import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { numberOf, objectOf } from "../../records/loose-json.ts";
import { lossyTextIfPlain } from "../../store/files/read-file.ts";
import { ownFolder, userHome } from "../../store/home.ts";
import { commonEvent, commonReply, eventName, readCommonDetails } from "../common-hooks.ts";
import type { Host } from "../host.ts";
import { afterTool } from "../tool-calls.ts";
import { existingFiles } from "../wired.ts";
import { transcript } from "./transcript.ts";

export const claude: Host = {
  name: "claude",
  title: "Claude Code",
  toolPrefix: "mcp__memslip__",
  projectVariable: "CLAUDE_PROJECT_DIR",
  canAsk: true,
  steersSummary: true,
  continuedStop: "replaces-answer",
  transcript,
  sessionOf: (env) => (env.CLAUDECODE ? { id: env.CLAUDE_CODE_SESSION_ID } : undefined),

  readEvent(input, env, given) {
    const name = eventName(input, given);
    const isReading = name === "PreToolUse" && input.tool_name === "Read";
    const details = isReading
      ? afterTool(input.tool_name, input.tool_input, "")
      : readCommonDetails(name, input, given);
    if (details?.type === "prompt" && details.text.startsWith("<task-notification>")) details.text = "";
    return (
      details && {
        ...commonEvent(details, name, input, env.CLAUDE_PROJECT_DIR),
        windowTokens: numberOf(objectOf(input.context_window).context_window_size) || undefined,
        attended: env.CLAUDE_CODE_SESSION_ATTENDED === "1",
      }
    );
  },

  // At a stop, added context continues the turn as a plain note, where `decision: block` would show as an error.
  writeReply: (reply, event) =>
    event?.type === "before-compaction" ? (reply.context ?? "") : commonReply(reply, event),

  /** AGENTS.md is read only if there is no CLAUDE.md, or if one imports it. An import starts at its file's folder. */
  loads(root) {
    const own = existingFiles(root, ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"]);
    const importsAgents = (file: string): boolean =>
      /(?:^|\s)@(?:\.{1,2}\/)?AGENTS\.md\b/.test(lossyTextIfPlain(join(root, file)) ?? "");
    const files = !own.length || own.some(importsAgents) ? ["AGENTS.md", ...own] : own;
    return {
      files,
      importing: files.filter((file) => !file.includes("/")),
      onDemand: ["*/CLAUDE.md", ".claude/rules", "*/.claude/rules", ".claude/projects"],
    };
  },

  settings: (_, env) => ({
    hooks: {
      project: ".claude/settings.json",
      user: join(ownFolder(env, "CLAUDE_CONFIG_DIR", ".claude"), "settings.json"),
    },
    mcp: { project: ".mcp.json", user: join(env.CLAUDE_CONFIG_DIR || userHome(env), ".claude.json") },
  }),

  memoryFolder: (root, env) =>
    join(ownFolder(env, "CLAUDE_CONFIG_DIR", ".claude"), "projects", root.replace(/[^a-zA-Z0-9]/g, "-"), "memory"),

  extendPath(folder, env) {
    if (env.CLAUDE_ENV_FILE)
      appendFileSync(env.CLAUDE_ENV_FILE, `export PATH="$PATH":'${folder.replaceAll("'", "'\\''")}'\n`);
  },

  wiring: async () => (await import("./wiring.ts")).wiring,
};
