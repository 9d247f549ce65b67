import { join } from "node:path";
import { listOf, objectOf, type Payload, stringOf, stringsOf } from "../../records/loose-json.ts";
import { ownFolder } from "../../store/home.ts";
import { serialiseReply } from "../common-hooks.ts";
import type { Env, EventDetails, Host } from "../host.ts";
import { afterTool, beforeTool } from "../tool-calls.ts";

const dataFolder = (env: Env): string => env.CLINE_DATA_DIR || join(ownFolder(env, "CLINE_DIR", ".cline"), "data");

/**
 * Recognises an event by the key that holds its details, since Cline's command line and editor name events differently.
 */
function readDetails(input: Payload): EventDetails | undefined {
  if (input.taskStart || input.taskResume) return { type: "start", source: input.taskResume ? "resume" : "new" };
  if (input.preCompact) return { type: "before-compaction", isFinal: true };
  if (input.taskComplete)
    return { type: "stop", continued: false, busy: false, answer: stringOf(objectOf(input.turn).outputText) };
  if (input.userPromptSubmit) {
    const text = stringOf(objectOf(input.userPromptSubmit).prompt) ?? "";
    return { type: "prompt", text: text.startsWith("[SYSTEM]") ? "" : text };
  }
  const call = objectOf(input.tool_call ?? input.tool_result);
  const { toolName = call.name, parameters, result, success } = objectOf(input.preToolUse ?? input.postToolUse);
  if (input.preToolUse) return beforeTool(toolName, call.input ?? parameters);
  return input.postToolUse ? afterTool(toolName, call.input ?? parameters, result, success === false) : undefined;
}

export const cline: Host = {
  name: "cline",
  title: "Cline",
  toolPrefix: "memslip__",
  isBriefedLate: true,
  hidesNotices: true,
  sessionOf: (env) => (env.CLINE_ACTIVE ? { id: undefined } : undefined),

  readEvent(input) {
    const details = readDetails(input);
    return (
      details && {
        ...details,
        name: stringOf(input.hookName) ?? "",
        session: stringOf(input.taskId) ?? "unknown",
        agent: input.parent_agent_id ? stringOf(input.agent_id) : undefined,
        folders: stringsOf(...listOf(input.workspaceRoots)),
        transcript: undefined,
        // Only the tool events' text reaches the model.
        isMute: details.type === "start" || details.type === "prompt",
      }
    );
  },

  writeReply({ context, refusal }) {
    if (refusal) return serialiseReply({ cancel: true, errorMessage: refusal });
    return context ? serialiseReply({ cancel: false, contextModification: context }) : "";
  },
  refusalEndsTask: true,

  loads: (root) => ({
    filesIn: (folder) => (folder === root ? ["AGENTS.md", ".clinerules", ".cursorrules", ".windsurfrules"] : []),
    ruleFolders: { ".clinerules": /^(?!hooks\/|workflows\/|skills\/).*\.(?:md|txt)$/, ".cursor/rules": /\.mdc$/ },
  }),

  settings: (_, env) => ({
    hooks: {
      project: ".clinerules/hooks/PostToolUse",
      user: join(ownFolder(env, "CLINE_DIR", ".cline"), "hooks/PostToolUse"),
    },
    mcp: { user: env.CLINE_MCP_SETTINGS_PATH || join(dataFolder(env), "settings/cline_mcp_settings.json") },
  }),

  wiring: async () => (await import("./wiring.ts")).wiring,
};
