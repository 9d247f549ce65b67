import type { Project } from "../../../core/project/project.ts";
import { nameOf } from "../../../core/records/layout.ts";
import { problemForPage } from "../advice.ts";
import { overviewOf } from "../overview.ts";
import { titlesIn } from "../record-detail.ts";
import { versionOf } from "../version.ts";

export function overviewCalls(project: Project) {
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
        titles: await titlesIn(project, [overview.brief.receipt]),
      };
    },
  };
}
