// The library's types for tasks.

import type { MemoryRecord, Priority } from "../../core/records/record.ts";
import type { Labels, OneOrMany, Written } from "../../core/records/written.ts";

export interface TaskInput extends Labels {
  text: string;
  under?: string | undefined;
  priority?: Priority | undefined;
  after?: OneOrMany | undefined;
  /** Keep it in `.memory/tasks`, although the project has a tracker or a linked task list. */
  own?: boolean | undefined;
}

/** A task is named by its id, by its id in its tracker, or by text that matches one task. */
export interface Tasks {
  add(input: TaskInput): Promise<Written>;
  start(task: string): Promise<Written>;
  block(task: string, reason?: string): Promise<Written>;
  done(task: string): Promise<Written>;
  drop(task: string): Promise<Written>;
  release(task: string): Promise<Written>;
  /** Opens a finished or dropped task again, and any finished task that it is a step of. */
  reopen(task: string): Promise<Written>;
  /** Takes back the last change that you made to the task in this worktree, with any claim that it took or gave up. */
  undo(task: string): Promise<Written>;
  /** The best task that is ready, or null. With `claim`, it is also started, and leased to the caller. */
  next(options?: { claim?: boolean | undefined }): Promise<MemoryRecord | null>;
  list(options?: { all?: boolean | undefined }): Promise<MemoryRecord[]>;
}
