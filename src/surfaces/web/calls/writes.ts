import type { Project } from "../../../core/project/project.ts";
import type { Input } from "../../../features/inputs.ts";
import { editRecord } from "../../../features/save/edit-file.ts";
import { withPageHints } from "../advice.ts";
import { editContext, editSummary } from "../edit.ts";
import type { Operations } from "./calls.ts";

type Edit = { text: string; version: string };

export function writeCalls(project: Project, memory: Operations) {
  return {
    rule: (input: Input<"rule">) => withPageHints(memory.rule(input)),
    decide: (input: Input<"decide">) => withPageHints(memory.decide(input)),
    remember: (input: Input<"remember">) => withPageHints(memory.remember(input)),
    log: (input: Input<"log">) => withPageHints(memory.log(input)),
    edit: (input: { id: string } & Edit) => withPageHints(editRecord(project, input)),
    editKeys: ({ id, ...options }: Input<"edit">) => withPageHints(memory.edit(id, options)),
    editSummary: (input: Edit) => withPageHints(editSummary(project, input)),
    editContext: (input: Edit) => withPageHints(editContext(project, input)),
    forget: ({ id }: Omit<Input<"forget">, "purge">) => withPageHints(memory.forget(id)),
    confirm: ({ id, ...options }: Input<"confirm">) => withPageHints(memory.confirm(id, options)),
  };
}
