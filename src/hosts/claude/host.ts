import { appendFileSync } from "node:fs";
import { CONTEXT_FILE, MEMORY_FOLDER } from "../../records/layout.ts";
import type { Happening, Host } from "../host.ts";
import { listOf, numberOf, objectOf, type Payload, textOf, textsOf } from "../payload.ts";
import { importerOf } from "./instructions.ts";
import { filesOf } from "./tools.ts";

function happeningOf(name: string, input: Payload): Happening | undefined {
  const tool = objectOf(input.tool_input);
  const files = filesOf(input.tool_name, tool);
  switch (name) {
    case "SessionStart":
      return {
        type: "start",
        source: input.source === "resume" ? "resume" : input.source === "compact" ? "compaction" : "new",
      };
    case "SubagentStart":
      return { type: "subagent" };
    case "UserPromptSubmit": {
      const text = textOf(input.prompt) ?? "";
      return { type: "prompt", text: text.startsWith("<task-notification>") ? "" : text };
    }
    case "PreToolUse":
      return files.changed.length ? { type: "before-edit", files: files.changed } : { type: "after-tool", ...files };
    case "PostToolUse": {
      const command = textOf(tool.command);
      const shell = command ? { command, output: textOf(objectOf(input.tool_response).stdout) ?? "" } : undefined;
      return { type: "after-tool", ...files, shell };
    }
    case "PreCompact":
      return { type: "before-compaction" };
    case "Stop": {
      const busy = listOf(input.background_tasks).some((task) => (objectOf(task).status ?? "running") === "running");
      return {
        type: "stop",
        continued: input.stop_hook_active === true,
        busy,
        answer: textOf(input.last_assistant_message),
      };
    }
    default:
      return undefined;
  }
}

export const claude: Host = {
  name: "claude",
  title: "Claude Code",
  sessionOf: (env) => (env.CLAUDECODE ? { id: env.CLAUDE_CODE_SESSION_ID } : undefined),

  readEvent(payload, env, given) {
    const input = objectOf(payload);
    const name = textOf(input.hook_event_name) ?? given;
    if (!name) throw new Error("its input names no event");
    const happening = happeningOf(name, input);
    return (
      happening && {
        ...happening,
        name,
        session: textOf(input.session_id) ?? "unknown",
        agent: textOf(input.agent_id),
        folders: textsOf(input.cwd, env.CLAUDE_PROJECT_DIR),
        transcript: textOf(input.transcript_path),
        windowTokens: numberOf(objectOf(input.context_window).context_window_size) || undefined,
        attended: env.CLAUDE_CODE_SESSION_ATTENDED === "1",
      }
    );
  },

  writeReply({ context, refusal, notices }, event) {
    if (!context && !refusal && !notices.length) return "";
    // Never "allow": that would skip the person's permission prompt. At a stop, added context continues the turn as a
    // plain note, where `decision: block` would show as an error.
    const words = refusal
      ? { permissionDecision: "deny", permissionDecisionReason: refusal }
      : { additionalContext: context };
    const hookSpecificOutput = event && (context || refusal) ? { hookEventName: event.name, ...words } : undefined;
    return JSON.stringify({ hookSpecificOutput, systemMessage: notices.join("\n") || undefined });
  },

  contextLoadedBy: (root) => importerOf(root, `${MEMORY_FOLDER}/${CONTEXT_FILE}`),

  extendPath(folder, env) {
    if (env.CLAUDE_ENV_FILE)
      appendFileSync(env.CLAUDE_ENV_FILE, `export PATH="$PATH":'${folder.replaceAll("'", "'\\''")}'\n`);
  },

  wiring: async () => (await import("./wiring.ts")).wiring,
};
