import { findRecord } from "../../core/project/find.ts";
import { parseInput } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { write } from "../../core/project/write.ts";
import { setField } from "../../core/records/front-matter.ts";
import { usageError } from "../../core/records/memory-error.ts";
import { STATEMENT_KINDS } from "../../core/records/record.ts";
import type { Written } from "../../core/records/written.ts";
import { scopeOf } from "../../core/store/places.ts";
import type { EditOptions } from "./api.ts";
import { cleanCues } from "./cues.ts";
import { EDIT_INPUT } from "./input.ts";

/** Sets a record's `when`. That is never sent to a model, so the record stays its writer's. */
export function edit(project: Project, ref: string, options: EditOptions): Promise<Written> {
  return write(project, parseInput("edit", EDIT_INPUT, { ...options, id: ref }), (input, reader) => {
    const { id, kind, path, when: old = [] } = findRecord(project, reader, input.id);
    const when = cleanCues(input.when);
    if (!when.length) throw usageError("Nothing to change was given.", 'Give --when "WORD, PHRASE".');
    if (kind !== "log" && !STATEMENT_KINDS.includes(kind))
      throw usageError(`${id} is a ${kind}, and takes no \`when\`.`, "Give a rule, a decision, a fact or a log.");
    if (scopeOf(project.places, path).isLinked)
      throw usageError(`${id} is read in place from ${path}.`, "Edit that file instead.");
    const apply = (file: string): string => setField(file, "when", when);
    return { id, changes: when.join() === old.join() ? [] : [{ edit: path, apply }] };
  });
}
