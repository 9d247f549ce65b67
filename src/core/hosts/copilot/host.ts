import { join } from "node:path";
import { parseIfJson } from "../../records/loose-json.ts";
import { lossyTextIfPlain } from "../../store/files/read-file.ts";
import { ownFolder } from "../../store/home.ts";
import {
  commonEvent,
  continuingReply,
  eventName,
  isBeforeTool,
  readCommonDetails,
  replyFields,
  serialiseReply,
} from "../common-hooks.ts";
import type { Env, Host } from "../host.ts";
import { transcript } from "./transcript.ts";

/** Maps Copilot's event names to the common ones. When it runs Claude Code's hooks, it uses the common names itself. */
export const COPILOT_EVENTS: Readonly<Record<string, string>> = {
  sessionStart: "SessionStart",
  subagentStart: "SubagentStart",
  userPromptSubmitted: "UserPromptSubmit",
  preToolUse: "PreToolUse",
  postToolUse: "PostToolUse",
  postToolUseFailure: "PostToolUseFailure",
  preCompact: "PreCompact",
  agentStop: "Stop",
};

const INSTRUCTIONS = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"];

const sessionFolder = (id: string, env: Env): string =>
  join(ownFolder(env, "COPILOT_HOME", ".copilot"), "session-state", id);

export const copilot: Host = {
  name: "copilot",
  title: "Copilot CLI",
  toolPrefix: "memslip-",
  hidesNotices: true,
  canAsk: true,
  continuedStop: "adds-answer",
  transcript,
  sessionOf: (env) => (env.COPILOT_CLI || env.COPILOT_PLUGIN_ROOT ? { id: env.COPILOT_AGENT_SESSION_ID } : undefined),
  launchFolder(env) {
    const id = env.COPILOT_PLUGIN_ROOT && env.COPILOT_AGENT_SESSION_ID;
    const text = id && lossyTextIfPlain(join(sessionFolder(id, env), "workspace.yaml"));
    // The folder is in quotes if YAML needs them.
    return /^cwd: (["']?)(.+)\1$/m.exec(text || "")?.[2];
  },
  pluginSign: (env) => ({
    file: join(ownFolder(env, "COPILOT_HOME", ".copilot"), "settings.json"),
    mark: /"memslip@[^"]*"\s*:\s*true/,
  }),
  // The variable alone is also set in a Claude Code that was started from Copilot's shell.
  borrowed: (input, env) => Boolean(env.COPILOT_CLI && "timestamp" in input),

  readEvent(given, env, named) {
    const name = eventName(given, named);
    const { sessionId, agentId, parentAgentId, toolName, toolArgs, toolResult, transcriptPath } = given;
    const input = {
      // Inside a subagent, the session's id is the subagent's.
      session_id: agentId === sessionId ? (parentAgentId ?? sessionId) : sessionId,
      agent_id: agentId,
      transcript_path: transcriptPath,
      tool_name: toolName,
      tool_input: parseIfJson(toolArgs),
      tool_response: toolResult,
      ...given,
    };
    const details = readCommonDetails(COPILOT_EVENTS[name] ?? name, input);
    if (!details || (agentId && details.type === "stop")) return undefined;
    if (details.type === "before-compaction") details.isFinal = true;
    // Copilot drops the start hook's text when it resumes a session, so every start counts as a new one.
    if (details.type === "start") details.source = "new";
    const event = commonEvent(details, name, input, env.COPILOT_PROJECT_DIR);
    const defaultTranscript = join(sessionFolder(event.session, env), "events.jsonl");
    return { ...event, transcript: event.transcript ?? defaultTranscript, isMute: isBeforeTool(details) };
  },

  writeReply: (reply, event) =>
    event?.type === "stop" && reply.context ? continuingReply(reply.context) : serialiseReply(replyFields(reply) ?? {}),

  loads: (root) => ({
    filesIn: (folder) => (folder === root ? INSTRUCTIONS : [...INSTRUCTIONS, ".claude/CLAUDE.md"]),
    ruleFolders: { ".github/instructions": /\.instructions\.md$/, ".claude/rules": /^[^.].*\.md$/ },
    readsSubfolders: true,
    includes: {
      pattern: /(?<=^|[\s(])@(\S{0,500}[^\s.,;:!?)])/g,
      maxDepth: 10,
      inComments: true,
      exceptFrom: /GEMINI\.md$/,
    },
  }),

  settings(_, env) {
    const folder = ownFolder(env, "COPILOT_HOME", ".copilot");
    return {
      hooks: { project: ".github/hooks/memslip.json", user: join(folder, "hooks/memslip.json") },
      mcp: { project: ".mcp.json", user: join(folder, "mcp-config.json") },
    };
  },

  wiring: async () => (await import("./wiring.ts")).wiring,
};
