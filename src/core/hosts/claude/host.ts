import { appendFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { listOf, numberOf, objectOf, parseIfJson, stringOf, stringsOf } from "../../records/loose-json.ts";
import { writeIfPossible } from "../../store/files/write-file.ts";
import { ownFolder, userHome } from "../../store/home.ts";
import { commonEvent, commonReply, eventName, readCommonDetails } from "../common-hooks.ts";
import type { Env, Host } from "../host.ts";
import { afterTool } from "../tool-calls.ts";
import { readJsonObject } from "../transcript.ts";
import { existingFiles } from "../wired.ts";
import { folderNameOf, transcript } from "./transcript.ts";

export const PLUGIN_SERVER_NAME = "plugin:memslip:memslip";

/**
 * Claude Code skips a plugin's server for 15 minutes after a failed start, unless the server's settings have changed.
 * Those name this variable, which has another value at each launch. Nothing else is done with the value.
 */
export const LAUNCH_VARIABLE = "CLAUDE_CODE_MESSAGING_SOCKET";

/** Any of these hides AGENTS.md. */
const OWN_FILES = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];

const JSON_FIELDS = ["tool_input", "tool_response", "context_window", "background_tasks", "stop_hook_active"];

const fromJson = (value: unknown): unknown => (value === "true" ? true : parseIfJson(value));

const userSettings = (env: Env): string => join(ownFolder(env, "CLAUDE_CONFIG_DIR", ".claude"), "settings.json");

export const claude: Host = {
  name: "claude",
  title: "Claude Code",
  toolPrefix: "mcp__memslip__",
  pluginToolPrefix: "mcp__plugin_memslip_memslip__",
  pluginSign: (env) => ({ file: userSettings(env), mark: /"memslip@[^"]*"\s*:\s*true/ }),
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

  forgetServerFailure(env) {
    if (env[LAUNCH_VARIABLE]) return false;
    const file = join(ownFolder(env, "CLAUDE_CONFIG_DIR", ".claude"), "mcp-needs-auth-cache.json");
    const { [PLUGIN_SERVER_NAME]: failure, ...others } = readJsonObject(file);
    return failure !== undefined && writeIfPossible(file, JSON.stringify(others));
  },

  // Every placeholder's value is a text, and a missing field's is empty.
  hookInputOf(args) {
    const fields = Object.entries(args).filter(([field, value]) => value !== "" || field === "agent_type");
    return Object.fromEntries(
      fields.map(([field, value]) => [field, JSON_FIELDS.includes(field) ? fromJson(value) : value]),
    );
  },

  // At a stop, added context continues the turn as a plain note, where `decision: block` would show as an error.
  writeReply: (reply, event) =>
    event?.type === "before-compaction" ? (reply.context ?? "") : commonReply(reply, event),

  /** AGENTS.md is read only if there is no CLAUDE.md, or if one imports it. An import starts at its file's folder. */
  loads: (root, env) => ({
    filesIn: (folder) =>
      [root, folder].some((each) => existingFiles(each, OWN_FILES).length)
        ? OWN_FILES
        : ["AGENTS.md", ".claude/AGENTS.md"],
    ruleFolders: { ".claude/rules": /\.md$/ },
    readsSubfolders: true,
    asksOutsideLaunch: true,
    includes: { pattern: /(?<=^|[\s*])@((?:\\ |[^\s#*]){0,500}[^\s#*.,;:!?)])/g, maxDepth: 4 },
    excluded: [
      userSettings(env),
      join(root, ".claude/settings.json"),
      join(root, ".claude/settings.local.json"),
    ].flatMap((file) => stringsOf(...listOf(readJsonObject(file).claudeMdExcludes))),
    fromHome: [".claude/CLAUDE.md", ".claude/rules", ".claude/projects"],
  }),

  settings: (_, env) => ({
    hooks: {
      project: ".claude/settings.json",
      user: userSettings(env),
    },
    mcp: { project: ".mcp.json", user: join(env.CLAUDE_CONFIG_DIR || userHome(env), ".claude.json") },
  }),

  memoryFolder({ root, git }, env) {
    // The project's committed settings come with a clone, and must not lead an import to just any folder.
    const [named] = [join(root, ".claude/settings.local.json"), userSettings(env)].flatMap(
      (file) => stringOf(readJsonObject(file).autoMemoryDirectory) ?? [],
    );
    if (named)
      return resolve(
        root,
        named.replace(/^~(?=[\\/])/, () => userHome(env)),
      );
    // Worktrees share the memory of their main one, or of their bare clone. A submodule has its own.
    const isInMain = git && basename(git.commonDir) === ".git";
    const ofClone = git && (git.ownDir === git.commonDir ? git.top : git.commonDir);
    const name =
      env.CLAUDE_CODE_PROJECT_DIR_NAME || folderNameOf(isInMain ? dirname(git.commonDir) : (ofClone ?? root));
    return join(ownFolder(env, "CLAUDE_CONFIG_DIR", ".claude"), "projects", name, "memory");
  },

  extendPath(folder, env) {
    if (env.CLAUDE_ENV_FILE)
      appendFileSync(env.CLAUDE_ENV_FILE, `export PATH="$PATH":'${folder.replaceAll("'", "'\\''")}'\n`);
  },

  wiring: async () => (await import("./wiring.ts")).wiring,
};
