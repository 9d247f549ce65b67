// `drafts restore`: undoes the rejection or the acceptance of a draft, so that it waits again.

import { removeNotes } from "../../core/project/forgotten/notes.ts";
import { parseInput } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { writeFiles } from "../../core/project/write.ts";
import { findByPrefix } from "../../core/records/by-prefix.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { isLinkedTo } from "../../core/store/cache/queries.ts";
import { writeFailure } from "../../core/store/files/write-file.ts";
import { isCommitted } from "../../core/store/git-changes.ts";
import { drafts, type SettledDraft, settledDrafts } from "../../core/store/topics.ts";
import { resumeInstructions } from "../sessions/instructions.ts";
import type { Draft } from "./api.ts";
import { draftOf, fileHashOf, sourceOf } from "./drafts.ts";
import { RESTORE_INPUT } from "./input.ts";

/** Removes the record that accepting a draft made, but only while nothing else would be lost with it. */
async function removeSaved(project: Project, { id, fileHash }: NonNullable<SettledDraft["saved"]>): Promise<void> {
  if (project.caller.by === "agent")
    throw new MemoryError("needs-person", "Only a person can take back an accepted draft.", {
      hint: `Supersede ${id}, or ask the user.`,
    });
  await writeFiles(project, {}, (_, { select, cache }) => {
    const [record] = select({ ids: [id], withoutBody: true });
    const refusal = (reason: string): MemoryError =>
      new MemoryError("cannot-restore", `The draft was saved as ${id}, which ${reason}. Nothing was changed.`, {
        hint: record ? "Forget or supersede that record." : "Save it again as a new record.",
      });
    if (!record) throw refusal("is not here");
    if (record.supersedes.length || record.amends.length || isLinkedTo(cache, id))
      throw refusal("is linked with another record");
    if (fileHashOf(project, record) !== fileHash) throw refusal("has been changed since");
    if (record.scope === "shared" && isCommitted(project.places.root, record.path)) throw refusal("has been committed");
    return { changes: [{ remove: record.path }] };
  });
}

export async function restoreDraft(project: Project, ref: string): Promise<Draft> {
  const { id } = parseInput("drafts restore", RESTORE_INPUT, { id: ref });
  const { value: settled, atMs } = project.withState((state, isKept) => {
    if (!isKept) throw writeFailure(project.places.stateDir, "it is read-only here");
    return findByPrefix(settledDrafts.list(state), id.toLowerCase(), {
      noun: "rejected or accepted draft",
      idsOf: ({ key }) => [key],
      adviceFor: (matches) => ({
        hint: matches.length ? "Give more of it." : "It may be waiting already, or have expired.",
        action: { operation: "drafts", input: {} },
      }),
    });
  });
  const { draft, instructions, saved } = settled;
  if (saved) await removeSaved(project, saved);
  removeNotes(project, draft.id, "draft");
  project.withState((state) => {
    drafts.set(state, draft.id, draft, atMs);
    resumeInstructions(state, instructions);
    settledDrafts.delete(state, draft.id);
  });
  return draftOf(draft, await sourceOf(project, draft));
}
