// An import's summary. It counts what the store gives back afterwards, and not what was meant to go in.

import { HOSTS } from "../../core/hosts/hosts.ts";
import { isWired } from "../../core/hosts/wired.ts";
import type { Project } from "../../core/project/project.ts";
import { plural } from "../../core/records/lines.ts";
import type { ParsedRecord, Problem } from "../../core/records/record.ts";
import { isLive, KINDS, STATEMENT_KINDS } from "../../core/records/record.ts";
import { allProblems } from "../../core/store/cache/queries.ts";
import { loadStatusFor } from "../brief/imported-rules.ts";
import type { Found } from "./api.ts";

type Counted = Pick<ParsedRecord, "id" | "kind" | "source" | "path" | "scope" | "title">;

/** One line of the summary, before it is checked. */
export interface PlannedSource {
  found: Omit<Found, "counts" | "added">;
  /** Under the ids that they have, or will have, in the store. */
  records: Counted[];
  addedIds: Set<string>;
}

function foundOf(project: Project, { found, addedIds }: PlannedSource, records: readonly Counted[]): Found {
  const { places, caller } = project;
  const counts: Found["counts"] = {};
  for (const kind of KINDS) {
    const count = records.filter((record) => record.kind === kind).length;
    if (count) counts[kind] = count;
  }
  const rules = records.filter(({ kind }) => kind === "rule");
  const heldBackFrom = (rules.length ? HOSTS : [])
    .filter((host) => isWired(host, "hooks", places.root, caller.env))
    .filter((host) => rules.map(loadStatusFor(project, host)).some(({ is }) => is === "replaced"))
    .map(({ title }) => title);
  const added = records.filter(({ id }) => addedIds.has(id)).length;
  return { ...found, counts, added, ...(heldBackFrom.length > 0 && { heldBackFrom }) };
}

export function plannedSummary(project: Project, planned: readonly PlannedSource[]): Found[] {
  return planned.map((each) => foundOf(project, each, each.records));
}

/** Reports each planned record that the store lacks after the import, with the store's reason if it has one. */
export function storedSummary(
  project: Project,
  planned: readonly PlannedSource[],
  problems: Problem[],
): Promise<Found[]> {
  return project.read({ depth: "none", isAsWritten: true }, ({ select, cache }) =>
    planned.flatMap((each) => {
      const ids = each.records.map(({ id }) => id);
      const stored = select({ ids, withoutBody: true });
      const present = new Set(stored.map(({ id }) => id));
      const lost = each.records.filter(({ id }) => each.addedIds.has(id) && !present.has(id));
      for (const source of new Set(lost.map(({ source = each.found.source }) => source))) {
        const cause = allProblems(cache).find(({ path }) => path.endsWith(source));
        const count = lost.filter((record) => (record.source ?? each.found.source) === source).length;
        problems.push({
          code: "not-stored",
          path: source,
          message: `${plural(count, "record")} of it could not be read back from memory.${cause ? ` ${cause.message}` : ""}`,
          fix: cause?.fix ?? "See the other warnings, or run `memslip check`.",
        });
      }
      const retired = stored.filter(({ kind, status }) => STATEMENT_KINDS.includes(kind) && !isLive(status)).length;
      if (!stored.length && lost.length) return [];
      return { ...foundOf(project, each, stored), ...(retired > 0 && { retired }) };
    }),
  );
}
