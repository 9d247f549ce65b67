// VS Code's own agent has no wiring: it runs Copilot's hooks and Claude Code's. This rests on its documentation alone.

import { commonEvent, commonReply, eventName, readCommonDetails, serialiseReply } from "./common-hooks.ts";
import { copilot } from "./copilot/host.ts";
import type { Host } from "./host.ts";

export const vscode: Host = {
  name: "vscode",
  title: "VS Code",
  toolPrefix: "mcp_memslip_",
  canAsk: true,
  isBriefedLate: true,
  loads: copilot.loads,
  settings: copilot.settings,
  wiring: copilot.wiring,
  sessionOf: () => undefined,
  // Claude Code gives no timestamp, and Copilot's own form names no event.
  borrowed: (input, env) =>
    !env.COPILOT_CLI && "timestamp" in input && Boolean(input.hook_event_name ?? input.hookEventName),

  readEvent(given) {
    const input = { session_id: given.sessionId, hook_event_name: given.hookEventName, ...given };
    const name = eventName(input, undefined);
    const details = readCommonDetails(name, input);
    if (details?.type === "before-compaction") details.isFinal = true;
    // The reply to a prompt's hook has no place for context.
    return (
      details && { ...commonEvent(details, name, input), transcript: undefined, isMute: details.type === "prompt" }
    );
  },

  writeReply(reply, event) {
    if (event?.type !== "stop" || !reply.context) return commonReply(reply, event);
    return serialiseReply({
      hookSpecificOutput: { hookEventName: event.name, decision: "block", reason: reply.context },
    });
  },
};
