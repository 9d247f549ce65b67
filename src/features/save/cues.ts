// A record's `when`: the words that should bring it back, which its writer knows and no ranker can guess.

import type { Project } from "../../core/project/project.ts";
import { type Action, commandOf, placeholder } from "../../core/records/action.ts";
import { oneLine } from "../../core/records/lines.ts";
import type { Hint } from "../../core/records/written.ts";

/** A list may come as one text with commas. */
export function cleanCues(given: readonly string[]): string[] {
  return [...new Set(given.flatMap((cue) => cue.split(/[,，、\n]/)).map(oneLine))].filter(Boolean);
}

/** Asks an agent for the words that it left out. A person finds the flag in the command's help. */
export function cueHints({ caller }: Project): Hint[] {
  if (caller.by !== "agent") return [];
  const action: Action = { operation: "again", input: { when: [placeholder("WORDS")] } };
  const lead =
    "Only its own words will bring this back. Add five or so that a later request or error would use instead";
  return [{ code: "no-when", message: `${lead}: run it again with ${commandOf(action)}.`, plain: `${lead}.`, action }];
}
