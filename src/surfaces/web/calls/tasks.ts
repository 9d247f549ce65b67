import type { Project } from "../../../core/project/project.ts";
import type { Priority } from "../../../core/records/record.ts";
import type { Input } from "../../../features/inputs.ts";
import { boardOf, cardsOf } from "../../../features/tasks/board.ts";
import type { TaskState } from "../../../features/tasks/undo.ts";
import { undoTask } from "../../../features/tasks/undo.ts";
import { withPageHints } from "../advice.ts";
import type { Operations } from "./calls.ts";

type Named = { task: string };

export function taskCalls(project: Project, memory: Operations) {
  const tasksAndNext = async () => ({
    tasks: await memory.task.list({ all: true }),
    nextId: (await memory.task.next())?.id,
  });
  return {
    async board({ most, keptIds = [] }: { most: number; keptIds?: string[] }) {
      const { tasks, nextId } = await tasksAndNext();
      return { nextId, lanes: boardOf(tasks, { most, keptIds: [...keptIds, nextId ?? ""] }, Date.now()) };
    },
    async taskCard({ task }: Named) {
      const { tasks, nextId } = await tasksAndNext();
      return { nextId, card: cardsOf(tasks).get(task) };
    },
    unfinishedTasks: async () => (await memory.task.list()).map(({ id, title, parent }) => ({ id, title, parent })),
    addTask: (input: Input<"task.add">) => withPageHints(memory.task.add(input)),
    start: ({ task }: Named) => withPageHints(memory.task.start(task)),
    release: ({ task }: Named) => withPageHints(memory.task.release(task)),
    block: ({ task, reason }: Input<"task.block">) => withPageHints(memory.task.block(task, reason)),
    done: ({ task }: Named) => withPageHints(memory.task.done(task)),
    drop: ({ task }: Named) => withPageHints(memory.task.drop(task)),
    reopen: ({ task }: Named) => withPageHints(memory.task.reopen(task)),
    setPriority: ({ task, priority }: Named & { priority: Priority }) => withPageHints(memory.edit(task, { priority })),
    undoTask: ({ task, ...asLeft }: Named & TaskState) => withPageHints(undoTask(project, task, asLeft)),
  };
}
