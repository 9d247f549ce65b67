// The automatic run of synthesis. It has no terminal, so its messages wait for the next hook.

import { leaveNotice } from "../../core/project/notices.ts";
import type { Project } from "../../core/project/project.ts";
import { settingsOf } from "../../core/project/settings.ts";
import { plural } from "../../core/records/lines.ts";
import { MemoryError, messageOf } from "../../core/records/memory-error.ts";
import { synthesize } from "./synthesize.ts";

export async function synthesizeUnasked(project: Project): Promise<void> {
  const tell = (key: string, words: string): void => leaveNotice(project, `synthesis-${key}`, words);
  const warn: Project["warn"] = ({ code, message, fix }) =>
    code.startsWith("model-") && tell("model", `${message} ${fix}`);
  try {
    const { autoSynthesis } = await settingsOf(project);
    const { drafts } = await synthesize({ ...project, warn }, { model: autoSynthesis === "model" });
    if (drafts.length)
      tell(
        "drafts",
        `${plural(drafts.length, "thing")} said in chats or logs could be worth saving. Review with \`memslip drafts\`.`,
      );
  } catch (error) {
    tell(
      "failed",
      `Synthesis failed: ${messageOf(error)} ${error instanceof MemoryError ? error.hint : "Try `memslip synthesize`."}`,
    );
  }
}
