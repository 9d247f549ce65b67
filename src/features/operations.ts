import type { Project } from "../core/project/project.ts";
import type { Memory } from "./api.ts";
import type { AssembleInput } from "./assembler/api.ts";
import type { Message } from "./assembler/messages.ts";
import type { TaskVerb } from "./tasks/tasks.ts";

/** Every operation on an open project. Each is loaded when it is first called, so a command pays only for its own. */
export function operationsOf(opening: Project | Promise<Project>): Memory {
  const running = new Set<Promise<unknown>>();
  const track = <Result>(work: Promise<Result>): Promise<Result> => {
    const settled: Promise<unknown> = work.catch(() => undefined).then(() => running.delete(settled));
    running.add(settled);
    return work;
  };
  const call =
    <Module, Args extends unknown[], Result>(
      load: () => Promise<Module>,
      pick: (module: Module) => (project: Project, ...args: Args) => Promise<Result>,
    ) =>
    (...args: Args): Promise<Result> =>
      track(Promise.all([load(), opening]).then(([module, project]) => pick(module)(project, ...args)));
  /** For an operation that adds records, which git must not ignore. */
  const save: typeof call = (load, pick) =>
    call(load, (module) => async (project, ...args) => {
      const result = await pick(module)(project, ...args);
      await (await import("./check/sharing.ts")).keepRecordsShared(project);
      return result;
    });
  const statements = () => import("./save/statements.ts");
  const guards = () => import("./guards/save.ts");
  const tasks = () => import("./tasks/tasks.ts");
  const lists = () => import("./list.ts");
  const sessions = () => import("./diagnose/sessions.ts");
  const drafts = () => import("./learn/drafts.ts");
  const sources = () => import("./sources/sources.ts");
  const changeTask = call(tasks, (module) => module.changeTask);
  const verb = (name: TaskVerb) => (task: string) => changeTask(name, task);
  const list = call(lists, (module) => module.list);
  const brief = call(
    () => import("./brief/brief.ts"),
    (module) => module.brief,
  );
  const pathBrief = call(
    () => import("./hooks/path-brief.ts"),
    (module) => module.pathBrief,
  );
  return {
    rule: save(guards, (module) => module.rule),
    remember: save(statements, (module) => module.remember),
    decide: save(guards, (module) => module.decide),
    log: save(
      () => import("./save/log.ts"),
      (module) => module.log,
    ),
    handoff: save(
      () => import("./save/handoff.ts"),
      (module) => module.handoff,
    ),
    task: {
      add: save(
        () => import("./tasks/add.ts"),
        (module) => module.addTask,
      ),
      start: verb("start"),
      block: (task, reason) => changeTask("block", task, reason),
      done: verb("done"),
      drop: verb("drop"),
      release: verb("release"),
      reopen: verb("reopen"),
      undo: call(
        () => import("./tasks/undo.ts"),
        (module) => module.undoTask,
      ),
      next: call(tasks, (module) => module.nextTask),
      list: (options) => list({ ...options, kind: "task" }),
    },
    forget: call(
      () => import("./forget/forget.ts"),
      (module) => module.forget,
    ),
    edit: call(
      () => import("./edit.ts"),
      (module) => module.edit,
    ),
    confirm: call(
      () => import("./save/confirm.ts"),
      (module) => module.confirm,
    ),
    waive: call(
      () => import("./guards/waive.ts"),
      (module) => module.waive,
    ),
    diff: call(
      () => import("./branches/diff.ts"),
      (module) => module.diff,
    ),
    check: call(
      () => import("./check/check.ts"),
      (module) => module.check,
    ),
    show: call(lists, (module) => module.show),
    list,
    search: call(
      () => import("./search/search.ts"),
      (module) => module.search,
    ),
    brief: (options) => (options?.path ? pathBrief(options) : brief(options)),
    assemble: <Given extends Message>(input: AssembleInput<Given>) =>
      track(
        Promise.all([import("./assembler/assemble.ts"), opening]).then(([{ assemble }, project]) =>
          assemble(project, input),
        ),
      ),
    why: call(
      () => import("./diagnose/why/why.ts"),
      (module) => module.why,
    ),
    sessions: call(sessions, (module) => module.listSessions),
    session: call(sessions, (module) => module.showSession),
    status: call(
      () => import("./diagnose/status.ts"),
      (module) => module.status,
    ),
    synthesize: call(
      () => import("./learn/synthesize.ts"),
      (module) => module.synthesize,
    ),
    learn: call(
      () => import("./learn/learn.ts"),
      (module) => module.learn,
    ),
    drafts: Object.assign(
      call(drafts, (module) => module.listDrafts),
      {
        add: call(
          () => import("./learn/add-draft.ts"),
          (module) => module.addDraft,
        ),
        accept: save(drafts, (module) => module.acceptDraft),
        reject: call(drafts, (module) => module.rejectDraft),
        restore: call(
          () => import("./learn/restore-draft.ts"),
          (module) => module.restoreDraft,
        ),
      },
    ),
    source: {
      add: save(sources, (module) => module.addSource),
      update: save(sources, (module) => module.updateSources),
      list: call(sources, (module) => module.listSources),
      remove: call(sources, (module) => module.removeSource),
    },
    import: save(
      () => import("./import/import.ts"),
      (module) => module.importSources,
    ),
    export: call(
      () => import("./import/export.ts"),
      (module) => module.exportMemory,
    ),
    async close() {
      await Promise.all(running);
      await (await opening).close();
    },
  };
}
