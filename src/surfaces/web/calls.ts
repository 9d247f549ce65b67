// All that the page can ask for. Each operation checks its own arguments.

import type { Receipt } from "../../core/budget/receipt.ts";
import type { Project } from "../../core/project/project.ts";
import { nameOf } from "../../core/records/layout.ts";
import type { Input } from "../../features/inputs.ts";
import { operationsOf } from "../../features/operations.ts";
import { editRecord } from "../../features/save/edit-file.ts";
import { boardOf } from "../../features/tasks/board.ts";
import { problemForPage, withPageHints } from "./advice.ts";
import { browse } from "./browse.ts";
import { contextToEdit, editContext, editSummary, summaryToEdit } from "./edit.ts";
import { overviewOf } from "./overview.ts";
import { readRecordDetail, titlesOf } from "./record-detail.ts";
import { versionOf } from "./version.ts";

type Id = { id: string };
type Edit = { text: string; version: string };

export function createCalls(project: Project) {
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
      return {
        ...overview,
        problems: overview.problems.map(problemForPage),
        titles: await titlesIn([overview.brief.receipt]),
      };
    },
    sessions: (input: Input<"sessions">) => memory.sessions(input),
    async session({ id }: Id) {
      const session = await memory.session(id);
      return { ...session, titles: await titlesIn(session.sent.map(({ receipt }) => receipt)) };
    },
    why: ({ text, session }: Omit<Input<"why">, "transcript">) => memory.why(text, { session }),
    browse: (input: Record<string, string | number | undefined>) => browse(project, input),
    story: (input: Id) => readRecordDetail(project, input),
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
    board: async ({ most }: { most: number }) => boardOf(await memory.task.list({ all: true }), most, Date.now()),

    rule: (input: Input<"rule">) => withPageHints(memory.rule(input)),
    decide: (input: Input<"decide">) => withPageHints(memory.decide(input)),
    remember: (input: Input<"remember">) => withPageHints(memory.remember(input)),
    log: (input: Input<"log">) => withPageHints(memory.log(input)),
    edit: (input: Id & Edit) => withPageHints(editRecord(project, input)),
    editKeys: ({ id, ...options }: Input<"edit">) => withPageHints(memory.edit(id, options)),
    editSummary: (input: Edit) => withPageHints(editSummary(project, input)),
    editContext: (input: Edit) => withPageHints(editContext(project, input)),
    forget: ({ id }: Omit<Input<"forget">, "purge">) => withPageHints(memory.forget(id)),
    confirm: ({ id, ...options }: Input<"confirm">) => withPageHints(memory.confirm(id, options)),
    accept: ({ id, ...options }: Input<"drafts.accept">) => withPageHints(memory.drafts.accept(id, options)),
    reject: ({ id }: Input<"drafts.reject">) => memory.drafts.reject(id),
    addTask: (input: Input<"task.add">) => withPageHints(memory.task.add(input)),
    start: ({ task }: Input<"task.start">) => withPageHints(memory.task.start(task)),
    done: ({ task }: Input<"task.done">) => withPageHints(memory.task.done(task)),
    reopen: ({ task }: Input<"task.reopen">) => withPageHints(memory.task.reopen(task)),
  };
}

export type Calls = ReturnType<typeof createCalls>;
