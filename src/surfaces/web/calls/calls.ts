// All that the page can ask for. Each operation checks its own arguments.

import type { Project } from "../../../core/project/project.ts";
import { operationsOf } from "../../../features/operations.ts";
import type { Program } from "../program.ts";
import { changeCalls } from "./changes.ts";
import { draftCalls } from "./drafts.ts";
import { overviewCalls } from "./overview.ts";
import { problemCalls } from "./problems.ts";
import { recordCalls } from "./records.ts";
import { sessionCalls } from "./sessions.ts";
import { taskCalls } from "./tasks.ts";
import { writeCalls } from "./writes.ts";

export type Operations = ReturnType<typeof operationsOf>;

export function createCalls(project: Project, program: Program) {
  const memory = operationsOf(project);
  return {
    ...overviewCalls(project),
    ...problemCalls(project, program),
    ...sessionCalls(project, memory),
    ...recordCalls(project),
    ...writeCalls(project, memory),
    ...draftCalls(project, memory, program),
    ...changeCalls(project, program),
    ...taskCalls(project, memory),
  };
}

export type Calls = ReturnType<typeof createCalls>;
