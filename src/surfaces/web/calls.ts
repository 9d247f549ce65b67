// All that the page can ask for. Each operation checks its own arguments.

import type { Receipt } from "../../core/budget/receipt.ts";
import type { Project } from "../../core/project/project.ts";
import { nameOf } from "../../core/records/layout.ts";
import { operationsOf } from "../../features/operations.ts";
import type { DecisionInput, FactInput, LogInput, RuleInput } from "../../features/save/api.ts";
import type { TaskInput } from "../../features/tasks/api.ts";
import { boardOf } from "../../features/tasks/board.ts";
import { changeTask } from "../../features/tasks/tasks.ts";
import { browse } from "./browse.ts";
import { contextToEdit, editContext, editRecord, editSummary, summaryToEdit } from "./edit.ts";
import { overviewOf } from "./overview.ts";
import { storyOf, titlesOf } from "./story.ts";
import { versionOf } from "./version.ts";

type Id = { id: string };
type Edit = { text: string; version: string };

export function callsOf(project: Project) {
  const memory = operationsOf(project);
  const titlesIn = (receipts: readonly Receipt[]) =>
    titlesOf(project, [...new Set(receipts.flatMap(({ items }) => items.map(({ id }) => id)))]);
  return {
    version: async () => ({
      version: await versionOf(project),
      name: nameOf(project.places.root),
      branch: project.branch(),
    }),
    async now() {
      const overview = await overviewOf(project);
      return { ...overview, titles: await titlesIn([overview.brief.receipt]) };
    },
    sessions: ({ limit }: { limit: number }) => memory.sessions({ limit }),
    async session({ id }: Id) {
      const session = await memory.session(id);
      return { ...session, titles: await titlesIn(session.sent.map(({ receipt }) => receipt)) };
    },
    why: ({ text, session }: { text: string; session?: string | undefined }) => memory.why(text, { session }),
    browse: (input: Record<string, string | number | undefined>) => browse(project, input),
    story: (input: Id) => storyOf(project, input),
    async summary() {
      const summary = await summaryToEdit(project);
      return {
        ...summary,
        titles: await titlesOf(
          project,
          summary.lines.flatMap(({ sources }) => sources),
        ),
      };
    },
    context: async () => contextToEdit(project),
    board: async ({ most }: { most: number }) => boardOf(await memory.task.list({ all: true }), most),

    rule: (input: RuleInput) => memory.rule(input),
    decide: (input: DecisionInput) => memory.decide(input),
    remember: (input: FactInput) => memory.remember(input),
    log: (input: LogInput) => memory.log(input),
    edit: (input: Id & Edit) => editRecord(project, input),
    editSummary: (input: Edit) => editSummary(project, input),
    editContext: (input: Edit) => editContext(project, input),
    forget: ({ id }: Id) => memory.forget(id),
    confirm: ({ id }: Id) => memory.confirm(id),
    accept: ({ id, ...options }: Id & { share?: boolean; supersedes?: string[] }) => memory.drafts.accept(id, options),
    reject: ({ id }: Id) => memory.drafts.reject(id),
    addTask: (input: TaskInput) => memory.task.add(input),
    start: ({ id }: Id) => memory.task.start(id),
    done: ({ id }: Id) => memory.task.done(id),
    reopen: ({ id }: Id) => changeTask(project, "reopen", id),
  };
}

export type Calls = ReturnType<typeof callsOf>;
