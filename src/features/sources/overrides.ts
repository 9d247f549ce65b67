// What an update of a source means for this project's records that supersede or amend one of its records.

import type { Project } from "../../core/project/project.ts";
import { readFresh } from "../../core/project/read.ts";
import { writeFiles } from "../../core/project/write.ts";
import { setFields } from "../../core/records/front-matter.ts";
import { type MemoryRecord, type ParsedRecord, STATEMENT_KINDS } from "../../core/records/record.ts";
import type { Change } from "../../core/store/changes.ts";
import type { RecordChange } from "../branches/api.ts";
import type { Fork } from "./copy.ts";

const OWN_STATEMENTS = { kinds: STATEMENT_KINDS, scope: "shared", withoutBody: true } as const;

const targetsOf = ({ origin, source, supersedes, amends }: MemoryRecord): string[] =>
  origin || source ? [] : [...supersedes, ...amends];

export function overrideNotes(project: Project, changes: readonly RecordChange[]): Promise<string[]> {
  return readFresh(project, ({ select, nowMs }) =>
    select({ ...OWN_STATEMENTS, liveAtMs: nowMs }).flatMap((record) =>
      changes
        .filter(({ id, change }) => change !== "added" && targetsOf(record).includes(id))
        .map(
          ({ id, change }) =>
            `${record.id} overrides ${id} here, ${change === "removed" ? "which is gone" : "and still holds"}.`,
        ),
    ),
  );
}

/** A hand-named file's id changes when it is renamed at the source, so the overrides are pointed at the new id. */
export async function followRenames(
  project: Project,
  before: readonly ParsedRecord[],
  after: readonly ParsedRecord[],
): Promise<void> {
  const [oldIds, newIds] = [before, after].map((records) => new Set(records.map(({ id }) => id)));
  const added = new Map(after.filter(({ id }) => !oldIds?.has(id)).map(({ kind, title, id }) => [kind + title, id]));
  const renamed = new Map(
    before.filter(({ id }) => !newIds?.has(id)).map(({ kind, title, id }) => [id, added.get(kind + title)]),
  );
  if (![...renamed.values()].some(Boolean)) return;
  const moved = (links: readonly string[] = []): string[] =>
    links.map((link) => link.replace(/^\w+/, (id) => renamed.get(id) ?? id));
  await writeFiles(project, {}, (_, { select }) => ({
    changes: select(OWN_STATEMENTS)
      .filter((record) => targetsOf(record).some((id) => renamed.get(id)))
      .map(({ path, supersedes, amends, basedOn }): Change => {
        const fields = Object.entries({
          supersedes: moved(supersedes),
          amends: moved(amends),
          "based-on": moved(basedOn),
        });
        return {
          edit: path,
          apply: (text) => setFields(text, fields),
        };
      }),
  }));
}

/** A record that supersedes one successor at the source is made to supersede the other too. `check` then asks for a look. */
export async function followForks(project: Project, forks: readonly Fork[]): Promise<void> {
  if (!forks.length) return;
  await writeFiles(project, {}, (_, { select }) => ({
    changes: select(OWN_STATEMENTS).flatMap((record): Change[] => {
      const { path, supersedes, basedOn = [] } = record;
      const ids = forks
        .filter(({ id, rivalId }) => supersedes.includes(rivalId) && !supersedes.includes(id))
        .map(({ id }) => id);
      if (!ids.length || !targetsOf(record).length) return [];
      const fields = Object.entries({ supersedes: [...supersedes, ...ids], "based-on": [...basedOn, ...ids] });
      return [{ edit: path, apply: (text) => setFields(text, fields) }];
    }),
  }));
}
