// This adapter is based only on Cursor's documentation and its users' reports.
import { join } from "node:path";
import { listOf, parseIfJson, stringsOf } from "../../records/loose-json.ts";
import { userHome } from "../../store/home.ts";
import { commonEvent, eventName, isBeforeTool, readCommonDetails, serialiseReply } from "../common-hooks.ts";
import type { Host } from "../host.ts";

export const CURSOR_EVENTS: Readonly<Record<string, string>> = {
  sessionStart: "SessionStart",
  beforeSubmitPrompt: "UserPromptSubmit",
  preToolUse: "PreToolUse",
  postToolUse: "PostToolUse",
  postToolUseFailure: "PostToolUseFailure",
  preCompact: "PreCompact",
  stop: "Stop",
};

/** Its command line, whose versions are dates, has taken context with a prompt since July 2026. The editor's docs offer none. */
const takesPromptContext = (version: unknown): boolean =>
  /^\d{4}\./.test(String(version)) && String(version) >= "2026.07.23";

export const cursor: Host = {
  name: "cursor",
  title: "Cursor",
  toolPrefix: "",
  hidesNotices: true,
  // Its cloud agents fire no event at the start.
  isBriefedLate: true,
  sessionOf: (env) => (env.CURSOR_AGENT ? { id: env.CURSOR_CONVERSATION_ID } : undefined),
  borrowed: (input) => "cursor_version" in input,

  readEvent(given, env, named) {
    const name = eventName(given, named);
    const input = {
      ...given,
      session_id: given.conversation_id ?? given.session_id,
      tool_response: parseIfJson(given.tool_output),
      error: given.error_message,
    };
    const details = readCommonDetails(CURSOR_EVENTS[name] ?? name, input);
    if (!details) return undefined;
    if (details.type === "before-compaction") details.isFinal = true;
    return {
      ...commonEvent(details, name, input),
      // On Windows a root comes as in a URL, with a slash before its drive.
      folders: stringsOf(given.cwd, ...listOf(given.workspace_roots), env.CURSOR_PROJECT_DIR).map((folder) =>
        folder.replace(/^\/(?=[a-z]:)/i, ""),
      ),
      transcript: undefined,
      isMute: (details.type === "prompt" && !takesPromptContext(given.cursor_version)) || isBeforeTool(details),
    };
  },

  writeReply: ({ context, refusal }, event) =>
    event?.type === "prompt"
      ? serialiseReply({ continue: true, additional_context: context })
      : serialiseReply(refusal ? { permission: "deny", agent_message: refusal } : { additional_context: context }),

  loads: (root) => ({
    filesIn: (folder) => (folder === root ? ["AGENTS.md", ".cursorrules"] : ["AGENTS.md"]),
    ruleFolders: { ".cursor/rules": /\.mdc$/ },
    readsSubfolders: true,
  }),

  settings(_, env) {
    const both = (path: string) => ({ project: path, user: join(userHome(env), path) });
    return { hooks: both(".cursor/hooks.json"), mcp: both(".cursor/mcp.json") };
  },

  wiring: async () => (await import("./wiring.ts")).wiring,
};
