// `edit` for a record of any kind. It stands above the features, since a task's words and a guard's patterns are theirs.

import { parseInput } from "../core/project/input.ts";
import type { Project } from "../core/project/project.ts";
import { write } from "../core/project/write.ts";
import { rewordItem } from "../core/records/checklist.ts";
import type { Written } from "../core/records/written.ts";
import { withGuard } from "./guards/save.ts";
import type { EditOptions } from "./save/api.ts";
import { planEdit } from "./save/edit.ts";
import { EDIT_INPUT } from "./save/input.ts";
import { locateTask } from "./tasks/task-files.ts";

export async function edit(project: Project, ref: string, options: EditOptions): Promise<Written> {
  const parsed = parseInput("edit", EDIT_INPUT, { ...options, id: ref });
  // `before` alone is checked together with the record's own `require`.
  return withGuard(project, { ...parsed, before: undefined }, () =>
    write(project, parsed, (input, reader) =>
      planEdit(project, reader, input, (old, task) => {
        const { file, item } = locateTask(project, old, task);
        const priority = input.priority ?? (input.clear.includes("priority") ? "normal" : undefined);
        return rewordItem(file, item, { id: task.id, text: input.text || task.title, priority });
      }),
    ),
  );
}
