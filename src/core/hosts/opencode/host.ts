// OpenCode has no command hooks. The plugin in wiring.ts passes its callbacks' arguments on, and applies the reply.
import { join, resolve } from "node:path";
import { listOf, numberOf, objectOf, type Payload, stringOf, stringsOf } from "../../records/loose-json.ts";
import { lossyTextIfPlain } from "../../store/files/read-file.ts";
import { ownFolder } from "../../store/home.ts";
import { isBeforeTool, serialiseReply } from "../common-hooks.ts";
import type { EventDetails, Host } from "../host.ts";
import { firstPresent } from "../instructions/loading.ts";
import { afterTool, beforeTool } from "../tool-calls.ts";
import { existingFiles } from "../wired.ts";
import { textOfParts, transcript, transcriptAddress } from "./transcript.ts";

function readDetails(
  name: string,
  { parent, source }: Payload,
  input: Payload,
  output: Payload,
): EventDetails | undefined {
  switch (name) {
    case "experimental.chat.system.transform":
      if (parent) return { type: "subagent" };
      return { type: "start", source: source === "compact" ? "compaction" : "new" };
    case "chat.message":
      return { type: "prompt", text: textOfParts(listOf(output.parts)) };
    case "tool.execute.before":
      return beforeTool(input.tool, output.args);
    case "tool.execute.after":
      return afterTool(input.tool, input.args, output);
    case "experimental.session.compacting":
      return { type: "before-compaction" };
    case "session.idle":
      return parent ? undefined : { type: "stop", continued: false, busy: false };
    default:
      return undefined;
  }
}

const CONFIGS = ["opencode.json", "opencode.jsonc"];

export const opencode: Host = {
  name: "opencode",
  title: "OpenCode",
  toolPrefix: "memslip_",
  steersSummary: true,
  transcript,
  sessionOf: (env) => (env.OPENCODE ? { id: env.MEMSLIP_OPENCODE_SESSION } : undefined),

  readEvent(payload, env, given) {
    const name = stringOf(payload.event) ?? given;
    if (!name) throw new Error("its input names no event");
    const input = objectOf(payload.input);
    const details = readDetails(name, payload, input, objectOf(payload.output));
    const own = stringOf(input.sessionID ?? objectOf(input.properties).sessionID) ?? "unknown";
    const session = stringOf(payload.parent) ?? own;
    return (
      details && {
        ...details,
        name,
        session,
        agent: session === own ? undefined : own,
        folders: stringsOf(payload.directory),
        transcript: transcriptAddress(env, session),
        callId: stringOf(input.callID),
        windowTokens: numberOf(payload.windowTokens) || undefined,
        isMute: isBeforeTool(details),
      }
    );
  },

  writeReply: ({ context, refusal, notices }) => serialiseReply({ context, refusal, notice: notices.join("\n") }),

  loads(root, env) {
    const config = lossyTextIfPlain(resolve(root, opencode.settings(root, env).mcp.project ?? "")) ?? "";
    const list = /"instructions"\s*:\s*\[([^\]]*)\]/.exec(config.replace(/^\s*\/\/.*/gm, ""))?.[1] ?? "";
    return {
      filesIn: (folder) => firstPresent(folder, ["AGENTS.md", "CLAUDE.md"]),
      readsSubfolders: true,
      added: [...list.matchAll(/"([^"]+)"/g)].map(([, glob = ""]) => resolve(root, glob)),
    };
  },

  settings(root, env) {
    const folder = join(ownFolder(env, "XDG_CONFIG_HOME", ".config"), "opencode");
    const [project = "opencode.json"] = existingFiles(root, [
      ...CONFIGS,
      ...CONFIGS.map((name) => `.opencode/${name}`),
    ]);
    return {
      hooks: { project: ".opencode/plugins/memslip.js", user: join(folder, "plugins/memslip.js") },
      mcp: { project, user: join(folder, existingFiles(folder, CONFIGS)[0] ?? "opencode.json") },
    };
  },

  wiring: async () => (await import("./wiring.ts")).wiring,
};
