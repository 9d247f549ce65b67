// Words what another author's branch does to rules and decisions, for the agent and for the person.

import { entry, fewOf, neutralised } from "../../core/budget/entries.ts";
import type { Section } from "../../core/budget/place.ts";
import { clip, plural } from "../../core/records/lines.ts";
import type { Unreviewed, UnreviewedChange } from "../../core/store/cache/unreviewed.ts";

export type UnreviewedChanges = Pick<Unreviewed, "base" | "changes">;

function standing({ change, supersedes }: UnreviewedChange): string {
  if (supersedes.length) return `not in force, so ${fewOf(supersedes, 3)} still holds`;
  return { added: "not in force", changed: "the earlier version holds", retired: "it still holds" }[change];
}

export function unreviewedSection({ base, changes }: UnreviewedChanges = { base: "", changes: [] }): Section {
  const line = (each: UnreviewedChange): string =>
    entry(each.id, clip(each.title, 100), [
      `unreviewed: ${each.kind} ${each.change} by ${clip(each.author, 40)}`,
      standing(each),
    ]);
  return {
    name: "unreviewed",
    heading: `\n## Unreviewed changes on this branch (titles only; follow ${neutralised(clip(base, 40))}'s rules instead)\n`,
    weight: 12,
    // The id has a prefix because the mainline's version may be in the receipt too.
    groups: changes.map((each) => [
      { id: `unreviewed:${each.id}`, reason: "another author's change, not merged yet", line: () => line(each) },
    ]),
    counted: (count) => plural(count, "unreviewed change"),
  };
}

export function unreviewedNotice({ base, changes }: UnreviewedChanges): string {
  const authors = fewOf([...new Set(changes.map(({ author }) => clip(author, 40)))], 2);
  const some = fewOf(
    changes.map(({ change, title }) => `${change} "${clip(title, 60)}"`),
    2,
  );
  return `On this branch, ${authors} ${some}. That is unreviewed, so the agent keeps to ${base}'s rules and decisions. See \`memslip diff\`.`;
}
