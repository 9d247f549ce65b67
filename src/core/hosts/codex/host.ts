import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { objectOf, stringOf } from "../../records/loose-json.ts";
import { lossyTextIfPlain } from "../../store/files/read-file.ts";
import { ownFolder } from "../../store/home.ts";
import { commonEvent, commonReply, continuingReply, eventName, readCommonDetails } from "../common-hooks.ts";
import type { Env, Host } from "../host.ts";
import { firstPresent } from "../instructions/loading.ts";
import { firstLines } from "../transcript.ts";
import { transcript } from "./transcript.ts";

export const FALLBACK_KEY = "project_doc_fallback_filenames";

/** The files that the project's settings, or this person's, tell Codex to read where there is no AGENTS.md. */
export function fallbackNames(root: string, env: Env): string[] {
  const setting = new RegExp(`^\\s*${FALLBACK_KEY}\\s*=\\s*\\[([^\\]]*)\\]`, "m");
  return Object.values(codex.settings(root, env).mcp).flatMap((path) => {
    const list = setting.exec(lossyTextIfPlain(resolve(root, path)) ?? "")?.[1] ?? "";
    // The settings come with the clone, so they must not lead memslip to just any file.
    return list.replace(/#.*/g, "").match(/(?<=["'])[\w.-]+\.md(?=["'])/gi) ?? [];
  });
}

export const codex: Host = {
  name: "codex",
  title: "Codex",
  toolPrefix: "mcp__memslip__",
  continuedStop: "replaces-answer",
  transcript,
  sessionOf: (env) =>
    env.CODEX_THREAD_ID || env.CODEX_SANDBOX || env.CODEX_SANDBOX_NETWORK_DISABLED
      ? { id: env.CODEX_THREAD_ID }
      : undefined,
  sessionOfCall: (meta) => stringOf(meta.sessionId),

  pluginSign: (env) => ({
    file: join(ownFolder(env, "CODEX_HOME", ".codex"), "config.toml"),
    mark: /^\[plugins\."memslip@[^"]*"\]\s*enabled = true/m,
  }),
  // A subagent has a thread of its own.
  hookInputOf: (args, { threadId }) => ({ ...(threadId !== args.session_id && { agent_id: threadId }), ...args }),

  readEvent(input, _, given) {
    const name = eventName(input, given);
    // Codex's own memory agent fires the project's hooks too.
    if (input.transcript_path === null && /[\\/]memories$/.test(String(input.cwd))) return undefined;
    const details = readCommonDetails(name, input);
    const path = stringOf(input.transcript_path);
    if (details?.type === "start" && details.fork && path && existsSync(path))
      details.fork.parent = stringOf(objectOf(firstLines(path, 1)[0]?.payload).forked_from_id);
    return details && commonEvent(details, name, input);
  },

  // Codex discards a whole reply that has one unexpected key, and it expects no context at a stop. It also hides the
  // answer that came before a continued turn, so the agent is asked to repeat that answer.
  writeReply: (reply, event) =>
    event?.type === "stop" && reply.context
      ? continuingReply(`${reply.context} End with your whole answer again, as it now stands.`, reply.notices)
      : commonReply(reply, event),

  loads(root, env) {
    const names = ["AGENTS.override.md", "AGENTS.md", ...fallbackNames(root, env)];
    return { filesIn: (folder) => firstPresent(folder, names), fromHome: [".codex/AGENTS.md"], maxBytes: 32_768 };
  },

  settings(_, env) {
    const folder = ownFolder(env, "CODEX_HOME", ".codex");
    return {
      hooks: { project: ".codex/hooks.json", user: join(folder, "hooks.json") },
      mcp: { project: ".codex/config.toml", user: join(folder, "config.toml") },
    };
  },

  wiring: async () => (await import("./wiring.ts")).wiring,
};
