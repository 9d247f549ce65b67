// What other agents of this clone are doing. It changes often, so it comes last in the brief.

import { entry, neutralised } from "../../core/budget/entries.ts";
import type { Section } from "../../core/budget/place.ts";
import { clip, oneLine, plural } from "../../core/records/lines.ts";
import type { MemoryRecord } from "../../core/records/record.ts";
import { shownId } from "../../core/records/tasks/tracker-ids.ts";
import type { Unmerged } from "../save/other-worktrees.ts";
import { claimText } from "../tasks/task-order.ts";

export function unmergedSection(decisions: readonly Unmerged[]): Section {
  return {
    name: "unmerged",
    heading: "\n## Decided in other worktrees (titles only; not in force here)\n",
    weight: 6,
    groups: decisions.map(({ id, title, branch }) => [
      { id, reason: "a sibling worktree's decision", line: () => entry(id, title, [`unmerged, on ${branch}`]) },
    ]),
    counted: (count) => plural(count, "unmerged decision"),
  };
}

export function claimSection(tasks: readonly MemoryRecord[]): Section {
  const byHolder = tasks.flatMap((task) =>
    task.claim
      ? [{ id: task.id, text: `- Task ${shownId(task)}, ${clip(task.title, 50)}: ${claimText(task.claim)}` }]
      : [],
  );
  return {
    name: "claims",
    heading: "\n## Claims\n",
    weight: 6,
    // The id has a prefix because the task itself is also in the receipt.
    groups: byHolder.map(({ id, text }) => [
      { id: `claim:${id}`, reason: "says who holds the task", whole: () => `${oneLine(neutralised(text))}\n` },
    ]),
    counted: (count) => plural(count, "claim"),
  };
}
