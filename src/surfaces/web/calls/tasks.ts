import type { Input } from "../../../features/inputs.ts";
import { boardOf } from "../../../features/tasks/board.ts";
import { withPageHints } from "../advice.ts";
import type { Operations } from "./calls.ts";

export function taskCalls(memory: Operations) {
  return {
    board: async ({ most }: { most: number }) => boardOf(await memory.task.list({ all: true }), most, Date.now()),
    addTask: (input: Input<"task.add">) => withPageHints(memory.task.add(input)),
    start: ({ task }: Input<"task.start">) => withPageHints(memory.task.start(task)),
    done: ({ task }: Input<"task.done">) => withPageHints(memory.task.done(task)),
    reopen: ({ task }: Input<"task.reopen">) => withPageHints(memory.task.reopen(task)),
  };
}
