import type { Project } from "../../../core/project/project.ts";
import { MemoryError } from "../../../core/records/memory-error.ts";
import type { Written } from "../../../core/records/written.ts";
import { forgetUndoably } from "../../../features/forget/undo.ts";
import type { Input } from "../../../features/inputs.ts";
import { withPageHints } from "../advice.ts";
import type { Form } from "../form/fields.ts";
import { createFromForm, editFromForm } from "../form/save.ts";
import { startsOf } from "../form/start.ts";
import { tryFormGuard } from "../form/try-guard.ts";
import { editContext, editFile, editSummary, type FileEdit } from "../form/whole-file.ts";
import type { Operations } from "./calls.ts";

/** A conflict saves nothing, and has no hints. */
async function unlessConflict<Result extends Pick<Written, "hints">, Conflict>(
  saving: Promise<Result | { conflict: Conflict }>,
): Promise<Result | { conflict: Conflict }> {
  const result = await saving;
  return "hints" in result ? withPageHints(Promise.resolve(result)) : result;
}

export function writeCalls(project: Project, memory: Operations) {
  const undoById = new Map<string, () => Promise<Written>>();
  return {
    starts: (input: {
      id?: string | undefined;
      supersedes: string[];
      draft?: string | undefined;
      from?: string | undefined;
    }) => startsOf(project, input),
    create: (input: { form: Form; draft?: string | undefined }) =>
      withPageHints(createFromForm(project, memory, input)),
    update: (input: { id: string; form: Form; base: Form }) => unlessConflict(editFromForm(project, memory, input)),
    tryGuard: (input: { form: Form; example: string }) => withPageHints(tryFormGuard(project, input)),
    edit: (input: { id: string } & FileEdit) => unlessConflict(editFile(project, input)),
    editKeys: ({ id, ...options }: Input<"edit">) => withPageHints(memory.edit(id, options)),
    editSummary: (input: FileEdit) => unlessConflict(editSummary(project, input)),
    editContext: (input: FileEdit) => unlessConflict(editContext(project, input)),
    confirm: ({ id, ...options }: Input<"confirm">) => withPageHints(memory.confirm(id, options)),
    async forget({ id }: { id: string }) {
      const { written, undo } = await forgetUndoably(project, String(id));
      undoById.set(written.id, undo);
      return withPageHints(Promise.resolve(written));
    },
    async undoForget({ id }: { id: string }) {
      const undo = undoById.get(id);
      if (!undo)
        throw new MemoryError("not-found", "That can no longer be undone.", {
          hint: "If the record was committed, git can bring it back.",
        });
      const written = await withPageHints(undo());
      undoById.delete(id);
      return written;
    },
    purge({ id }: { id: string }) {
      undoById.delete(id);
      return withPageHints(memory.forget(id, { purge: true }));
    },
  };
}
