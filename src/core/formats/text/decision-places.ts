// Where people keep decisions.
import { nameOf } from "../../records/layout.ts";
import { folderNamed, isEntryPath } from "./entry-text.ts";

const FOLDER =
  /^\.?(?:\d+[-_. ])?(?:m?adrs?|(?:(?:architecture|architectural|arch|design|tech|technical)[-_ ])?decisions|(?:(?:architecture|architectural)[-_ ])?decision[-_ ]?(?:records?|logs?)|decisiones|decisoes|entscheidungen|kararlar|(?:架构)?决策(?:记录)?|意思決定|決定記録|결정(?:[-_ ]?기록)?)$/;
/** An agent's commands, workflows and skills, and a forge's templates. They tell how to write a decision. */
const INSTRUCTIONS =
  /(?:^|\/)(?:\.[\w-]+\/(?:[\w-]+\/)?(?:workflows?|commands?|prompts?|agents?|chatmodes|skills?|steering|templates?|\w+_template)\/|skills\/[^/]+\/(?:references?|assets|examples)\/|(?:workflows|commands|prompts|agents|skills|templates)\/adrs?(?:\.\w+$|\/\D+$))/i;

export const NUMBERED = /^(?:[a-z]{1,8}[-_ ]?)?(\d+)/i;

export function mayHoldDecisions(path: string): boolean {
  return isEntryPath(path) && !INSTRUCTIONS.test(path);
}

export function adrFolderOf(path: string): string | undefined {
  // Among source code, a folder of that name is a module.
  const isCode = /(?:^|\/)(?:src|lib|app|pkg|internal)\//.test(path) && !NUMBERED.test(nameOf(path));
  return mayHoldDecisions(path) && !isCode ? folderNamed(path, FOLDER) : undefined;
}
