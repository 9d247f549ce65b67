import type { Project } from "../../../core/project/project.ts";
import { derivedId } from "../../../core/records/hash.ts";
import { nameOf } from "../../../core/records/layout.ts";
import { leftOutOf, overviewOf } from "../answers/overview.ts";
import { titlesIn, titlesOf } from "../answers/record-detail.ts";
import { versionOf } from "../version.ts";

export function overviewCalls(project: Project) {
  return {
    version: async () => ({
      version: await versionOf(project),
      name: nameOf(project.places.root),
      /** Differs between two projects of one name. */
      key: derivedId(project.places.root),
      branch: project.branch(),
    }),
    async now(input: { host?: string | undefined }) {
      const overview = await overviewOf(project, input);
      return { ...overview, titles: await titlesIn(project, [overview.brief.receipt]) };
    },
    async leftOut(input: { host: string | undefined; section: string; limit: number }) {
      const items = await leftOutOf(project, input);
      return {
        items,
        titles: await titlesOf(
          project,
          items.map(({ id }) => id),
        ),
      };
    },
  };
}
