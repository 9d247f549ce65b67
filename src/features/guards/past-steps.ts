// Tries guards on what a transcript shows. It has the agent's commands and answers, and not the text of its edits.

import type { Step } from "../../core/hosts/steps.ts";
import type { Guard } from "../../core/store/cache/guards.ts";
import type { Breach } from "./breach.ts";
import { judgeCommands } from "./judge-commands.ts";
import { judgeReply } from "./judge-reply.ts";
import type { Matcher } from "./matcher.ts";
import { parseShell } from "./shell/parse.ts";

export function judgeStep(step: Step, guard: Guard, matcher: Matcher): Breach[] {
  if (step.type === "agent" && guard.forbidReply) return judgeReply(step.text, [guard], matcher);
  if (step.type !== "tool" || !step.command || !guard.forbidCommand) return [];
  return judgeCommands(parseShell(step.command).commands, [guard], matcher);
}
