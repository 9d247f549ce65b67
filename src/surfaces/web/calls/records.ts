import type { Project } from "../../../core/project/project.ts";
import { browse } from "../answers/browse.ts";
import { readRecordDetail, titlesOf } from "../answers/record-detail.ts";
import { contextToEdit, summaryToEdit } from "../form/whole-file.ts";

export function recordCalls(project: Project) {
  return {
    browse: (input: Record<string, string | number | undefined>) => browse(project, input),
    story: (input: { id: string; whole?: boolean }) => readRecordDetail(project, input),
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
  };
}
