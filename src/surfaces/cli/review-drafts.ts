// One interactive pass over all the drafts.

import { confirm, isCancel, log, multiselect, select } from "@clack/prompts";
import { clip, plural } from "../../core/records/lines.ts";
import { messageOf } from "../../core/records/memory-error.ts";
import type { Memory } from "../../features/api.ts";
import { draftKeys } from "../../features/learn/draft-keys.ts";
import { draftText } from "./format/learn.ts";
import { shown, writtenText } from "./format/records.ts";

/** Returns the line that sums it up. Nothing is changed until every question has been answered. */
export async function reviewDrafts(memory: Memory): Promise<string> {
  const drafts = await memory.drafts();
  if (!drafts.length) return "No drafts wait.";
  for (const draft of drafts) log.message(draftText(draft));
  const options = drafts.map((draft) => ({
    value: draft.id,
    label: clip(shown(draft.title), 100),
    hint: clip(shown([`"${clip(draft.quote, 70)}"`, ...draftKeys(draft)].join("; ")), 160),
  }));
  const ids = await multiselect({
    message: "Which should be saved? Space picks one, and A all.",
    options,
    required: false,
  });
  if (isCancel(ids)) return "Nothing was changed.";
  const scopes = [
    { value: true, label: "The team", hint: "in .memory/, to be committed" },
    { value: false, label: "Only me" },
  ];
  const isShared = ids.length > 0 && (await select({ message: "Who should have them?", options: scopes }));
  if (isCancel(isShared)) return "Nothing was changed.";
  const others = drafts.filter(({ id }) => !ids.includes(id));
  const message = `Reject the other ${others.length}?`;
  const rejects = others.length > 0 && (await confirm({ message, initialValue: false }));
  if (isCancel(rejects)) return "Nothing was changed.";

  let saved = 0;
  for (const id of ids) {
    try {
      log.message(writtenText("Saved", await memory.drafts.accept(id, isShared ? { share: true } : { private: true })));
      saved++;
    } catch (error) {
      log.error(`${id} still waits: ${shown(messageOf(error))}`);
      process.exitCode = 1;
    }
  }
  if (rejects) for (const { id } of others) await memory.drafts.reject(id);
  return `Saved ${plural(saved, "draft")}${rejects ? `, and rejected ${others.length}` : ""}.`;
}
