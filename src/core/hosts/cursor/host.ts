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
  preCompact: "PreCompact",
  stop: "Stop",
};

export const cursor: Host = {
  name: "cursor",
  title: "Cursor",
  toolPrefix: "",
  hidesNotices: true,
  sessionOf: (env) => (env.CURSOR_AGENT ? { id: env.CURSOR_CONVERSATION_ID } : undefined),
  borrowed: (input) => "cursor_version" in input,

  readEvent(given, env, named) {
    const name = eventName(given, named);
    const input = {
      ...given,
      session_id: given.conversation_id ?? given.session_id,
      tool_response: parseIfJson(given.tool_output),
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
      isMute: details.type === "prompt" || isBeforeTool(details),
    };
  },

  writeReply: ({ context, refusal }, event) =>
    event?.type === "prompt"
      ? serialiseReply({ continue: true })
      : serialiseReply(refusal ? { permission: "deny", agent_message: refusal } : { additional_context: context }),

  loads: () => ({
    files: ["AGENTS.md", ".cursorrules"],
    onDemand: ["*/AGENTS.md", ".cursor/rules", "*/.cursor/rules"],
  }),

  settings(_, env) {
    const both = (path: string) => ({ project: path, user: join(userHome(env), path) });
    return { hooks: both(".cursor/hooks.json"), mcp: both(".cursor/mcp.json") };
  },

  wiring: async () => (await import("./wiring.ts")).wiring,
};
