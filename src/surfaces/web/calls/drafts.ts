import type { Project } from "../../../core/project/project.ts";
import { readFresh } from "../../../core/project/read.ts";
import type { Input } from "../../../features/inputs.ts";
import type { Learned } from "../../../features/learn/api.ts";
import { waitingDrafts } from "../../../features/learn/drafts.ts";
import { reportParts } from "../../../features/learn/report.ts";
import { withPageHints } from "../advice.ts";
import { titlesOf } from "../answers/record-detail.ts";
import { type Program, runCommand } from "../program.ts";
import type { Operations } from "./calls.ts";

/** A person's report is of all the evidence, and leaves it for the agent to read. */
const REPORT_FLAGS = ["--all", "--peek", "--budget", "10000000"];

export function draftCalls(project: Project, memory: Operations, program: Program) {
  let reading: Promise<Learned> | undefined;
  return {
    drafts: () => readFresh(project, (reader) => project.withState((state) => waitingDrafts(reader, state))),
    accept: ({ id, ...options }: Input<"drafts.accept">) => withPageHints(memory.drafts.accept(id, options)),
    reject: ({ id }: Input<"drafts.reject">) => memory.drafts.reject(id),
    restoreDraft: ({ id }: Input<"drafts.restore">) => memory.drafts.restore(id),
    async report() {
      reading ??= runCommand<Learned>(project, program, "learn", REPORT_FLAGS).finally(() => {
        reading = undefined;
      });
      const { evidence, read } = await reading;
      const parts = reportParts(evidence);
      const sources = new Set(parts.flatMap(({ items }) => items.map(({ source }) => source)));
      return { parts, read, titles: await titlesOf(project, [...sources]) };
    },
  };
}
