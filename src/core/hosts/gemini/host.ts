import { join, resolve } from "node:path";
import { lossyTextIfPlain } from "../../store/files/read-file.ts";
import { userHome } from "../../store/home.ts";
import {
  commonEvent,
  commonReply,
  continuingReply,
  eventName,
  readCommonDetails,
  serialiseReply,
} from "../common-hooks.ts";
import type { Host } from "../host.ts";
import { transcript } from "./transcript.ts";

const SETTINGS = ".gemini/settings.json";
// PreCompress is of no use: it fires before every request. A compaction is found in the transcript.
const EVENTS: Readonly<Record<string, string>> = {
  SessionStart: "SessionStart",
  BeforeAgent: "UserPromptSubmit",
  BeforeTool: "PreToolUse",
  AfterTool: "PostToolUse",
  AfterAgent: "Stop",
};

/** What Gemini's instruction files are called. The project's settings go before the person's. */
export function instructionNames(root: string, personalSettings?: string): string[] {
  const [names] = [SETTINGS, personalSettings ?? []].flat().flatMap((path) => {
    const setting = /"(?:contextF|f)ileName"\s*:\s*(\[[^\]]*\]|"[^"]*")/.exec(
      lossyTextIfPlain(resolve(root, path)) ?? "",
    );
    const named = setting?.[1]?.match(/[\w.-]+\.md/g);
    return named ? [named] : [];
  });
  return names ?? ["GEMINI.md"];
}

export const gemini: Host = {
  name: "gemini",
  title: "Gemini CLI",
  toolPrefix: "mcp_memslip_",
  isBriefedLate: true,
  isUncapped: true,
  continuedStop: "adds-answer",
  transcript,
  // Only hooks are told the session's id.
  sessionOf: (env) => (env.GEMINI_CLI ? { id: undefined } : undefined),
  pluginSign: (env) => ({
    file: join(env.GEMINI_CLI_HOME || userHome(env), ".gemini/extensions/memslip/.gemini-extension-install.json"),
    mark: /./,
  }),

  compactsAt(root, env) {
    const [share] = Object.values(gemini.settings(root, env).hooks).flatMap(
      (path) => /"compressionThreshold"\s*:\s*([\d.]+)/.exec(lossyTextIfPlain(resolve(root, path)) ?? "")?.[1] ?? [],
    );
    return Number(share) || 0.5;
  },

  readEvent(input, env, given) {
    // A host that loads the whole package as its plugin finds the extension's hooks too.
    if (env.CLAUDE_PLUGIN_ROOT && !env.GEMINI_SESSION_ID) return undefined;
    const name = eventName(input, given);
    const details = readCommonDetails(EVENTS[name] ?? "", input);
    // Text from SessionStart is glued to a headless prompt, breaks resuming, and is lost after /clear.
    const isMute = name === "SessionStart" || name === "BeforeTool";
    return details && { ...commonEvent(details, name, input, env.GEMINI_PROJECT_DIR), isMute };
  },

  // The decision "ask" is of no use: a headless run waits for ever, and a hook cannot tell that it is in one.
  writeReply(reply, event) {
    const { refusal, context, notices } = reply;
    if (refusal) return serialiseReply({ decision: "deny", reason: refusal, systemMessage: notices.join("\n") });
    return event?.type === "stop" && context ? continuingReply(context, notices) : commonReply(reply, event);
  },

  loads(root, env) {
    const names = instructionNames(root, gemini.settings(root, env).hooks.user);
    return {
      filesIn: () => names,
      readsSubfolders: true,
      includes: { pattern: /(?<=^|\s)@(\S+)/g, maxDepth: 5, inComments: true },
      fromHome: names.map((name) => `.gemini/${name}`),
    };
  },

  settings(_, env) {
    const both = { project: SETTINGS, user: join(env.GEMINI_CLI_HOME || userHome(env), SETTINGS) };
    return { hooks: both, mcp: both };
  },

  wiring: async () => (await import("./wiring.ts")).wiring,
};
