// `edit` for a record of any kind. It stands above the features, since a task's words and a guard's patterns are theirs.

import { findChangeable } from "../core/project/find.ts";
import { parseInput } from "../core/project/input.ts";
import type { Project } from "../core/project/project.ts";
import { type Plan, write } from "../core/project/write.ts";
import { rewordItem } from "../core/records/tasks/checklist.ts";
import type { Written } from "../core/records/written.ts";
import { withGuard } from "./guards/save.ts";
import type { EditOptions } from "./save/api.ts";
import { planEdit } from "./save/edit.ts";
import { EDIT_INPUT } from "./save/input.ts";
import { locateTask, planPriority } from "./tasks/task-files.ts";
import { undoable } from "./tasks/undo.ts";

export async function edit(project: Project, ref: string, options: EditOptions): Promise<Written> {
  const parsed = parseInput("edit", EDIT_INPUT, { ...options, id: ref });
  // `before` alone is checked together with the record's own `require`.
  return withGuard(project, { ...parsed, before: undefined }, () =>
    write(project, parsed, (input, reader) => {
      const record = findChangeable(project, reader, input.id);
      const { id, priority: given, ...others } = input;
      const priority = given ?? (input.clear.includes("priority") ? "normal" : undefined);
      const reword = (old: string): string => {
        const { file, item } = locateTask(project, old, record);
        return rewordItem(file, item, { id: record.id, text: input.text || record.title, priority });
      };
      const plan = (): Plan => planEdit(project, reader, input, reword);
      if (record.kind !== "task") return plan();
      // Like its status, a task's priority can be changed in a linked file too.
      const isOnlyPriority =
        given &&
        Object.values(others)
          .flat()
          .every((value) => value === undefined || value === "");
      return undoable(project, isOnlyPriority ? () => planPriority(project, record, given) : plan, record.id);
    }),
  );
}
