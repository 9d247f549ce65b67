import type { Command } from "commander";
import { defineCommand } from "../command.ts";

export function addChatCommand(program: Command): void {
  defineCommand(program, "chat", "Chat with a model that you configure, which can read and change this memory", [
    "memslip chat",
    "memslip chat --resume",
    'echo "Which database do we use?" | memslip chat',
  ])
    .option("--resume [id]", "continue the latest chat, or the one named")
    .action(async ({ resume }: { resume?: string | true }, command: Command) => {
      const { converse } = await import("../chat/converse.ts");
      await converse(resume, Boolean(command.optsWithGlobals().json));
    });
}
