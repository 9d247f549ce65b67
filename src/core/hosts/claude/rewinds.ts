// A rewind leaves no line of its own. The conversation just goes on from a line that led up to an earlier prompt.

import { type Payload, stringOf } from "../../records/loose-json.ts";
import type { ReaderState, Step } from "../steps.ts";

/** A rewind to a prompt that is further back than this is missed. The limit keeps the reader's state small. */
const MAX_PROMPTS = 40;
const MAX_LEADS = 4;
const ID_CHARS = 8;

/** The parent of a transcript's first line is `null`. */
const markOf = (id: unknown): string | undefined => (id === null ? "start" : stringOf(id)?.slice(-ID_CHARS));
const wordsOf = (list: ReaderState[string]): string[] => stringOf(list)?.split(" ").filter(Boolean) ?? [];

/**
 * Takes each line with its steps. `carry.leads` lists the lines since the agent's last, and `carry.prompts` has, for each
 * recent prompt, its id and the leads before it.
 */
export function rewindBefore(line: Payload, steps: readonly Step[], carry: ReaderState): Step[] {
  const own = markOf(line.uuid);
  if (line.isSidechain || !own) return [];
  const parent = markOf(line.subtype === "compact_boundary" ? line.logicalParentUuid : line.parentUuid);
  const mayBranch =
    parent && line.type !== "assistant" && line.type !== "progress" && parent !== wordsOf(carry.leads).at(-1);
  const isPrompt = line.type === "user" && steps.some((step) => step.type === "person" && !step.isRefusal);
  const prompts = mayBranch || isPrompt ? wordsOf(carry.prompts).map((each) => each.split(",")) : [];
  const index = mayBranch ? prompts.findIndex(([id, ...leads]) => id !== line.uuid && leads.includes(parent)) : -1;
  const isBranch = index >= 0 && (line.type !== "system" || line.subtype === "compact_boundary");
  const [undone] = isBranch ? prompts.splice(index) : [];
  const leads = isBranch ? [] : wordsOf(carry.leads);

  if (isPrompt && parent) prompts.push([String(line.uuid), ...new Set([...leads, parent])]);
  if (isBranch || isPrompt)
    carry.prompts = prompts
      .slice(-MAX_PROMPTS)
      .map((each) => each.join())
      .join(" ");
  const startsAnew = isPrompt || line.type === "assistant";
  carry.leads = [...(startsAnew ? [] : leads), own].slice(-MAX_LEADS).join(" ");
  return undone ? [{ type: "rewind", to: undone[0] ?? "" }] : [];
}
