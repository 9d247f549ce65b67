import { allForgotten } from "../../../core/project/forgotten/notes.ts";
import { purgedBlanker } from "../../../core/project/forgotten/steps.ts";
import type { Project } from "../../../core/project/project.ts";
import { mapStrings } from "../../../core/records/loose-json.ts";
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
    /** Whether something that the browser stored at `atMs` names a purged record, or has words that were purged since. */
    async quotesPurged({ value, atMs }: { value: { key: string }; atMs: number }) {
      const purged = allForgotten(project).filter(({ passages }) => passages);
      const blank = purgedBlanker(purged);
      const blanked = mapStrings(value, (text) => blank(text, atMs));
      return purged.some(({ id }) => value.key.includes(id)) || JSON.stringify(blanked) !== JSON.stringify(value);
    },
    context: async () => contextToEdit(project),
  };
}
