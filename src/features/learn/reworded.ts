// A draft that a person saves in their own words, or with other keys.

import type { Project } from "../../core/project/project.ts";
import type { Written } from "../../core/records/written.ts";
import { drafts } from "../../core/store/topics.ts";
import { hashed } from "../../core/text/compare.ts";
import { endInstruction } from "../sessions/instructions.ts";
import { claimWords } from "./claim.ts";
import { noteSettled } from "./known.ts";

/** Counts a draft as accepted, unless it has gone meanwhile. */
export function noteAccepted(project: Project, id: string, written: Written): void {
  project.withState((state) => {
    const kept = drafts.get(state, id);
    if (!kept) return;
    drafts.update(state, id, { ...kept, isAccepted: true, ...(written.changed && { savedAs: written.id }) });
    noteSettled(project, "draft", id, claimWords(kept).map(hashed));
    endInstruction(state, kept.quote);
  });
}
