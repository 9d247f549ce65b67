import type { Command } from "commander";
import { plural } from "../../../core/records/lines.ts";
import type { Joined } from "../../../features/setup/join.ts";
import { defineCommand, run } from "../command.ts";

function joinedText({ projects, folder, moved }: Joined): string {
  const others = projects.length ? ` with ${projects.join(", ")}` : "";
  const where = moved ? `Moved ${plural(moved, "file")} of its own to ${folder}.` : `They are in ${folder}.`;
  return `This project now shares its private records and chats${others}.\n${where}`;
}

export function addJoinCommand(program: Command): void {
  defineCommand(
    program,
    "join [folder]",
    "Share your private records and chats with a clone of this project that has a different remote",
    ["memslip join", "memslip join ~/work/shop"],
  ).action((folder: string | undefined, _: unknown, command: Command) =>
    run(
      command,
      async (_memory, project) => (await import("../../../features/setup/join.ts")).joinProjects(project, folder),
      joinedText,
    ),
  );
}
