import type { Command } from "commander";
import { defineCommand } from "../command.ts";

export function addChatCommand(program: Command): void {
  defineCommand(program, "chat", "Chat with your own model, which is sent this memory and can change it", [
    "memslip chat",
    "memslip chat --resume",
    'echo "Which database do we use?" | memslip chat',
  ])
    .option("--resume [id]", "go on with the latest chat, or the one named")
    .action(async ({ resume }: { resume?: string | true }, command: Command) => {
      const { converse } = await import("../chat/converse.ts");
      await converse(resume, Boolean(command.optsWithGlobals().json));
    });
}
