// The brief that a new session would get, and what needs a person's attention.

import type { Assembly } from "../../core/budget/receipt.ts";
import type { Project } from "../../core/project/project.ts";
import { asRecord } from "../../core/project/read.ts";
import { type MemoryRecord, type Problem, STATEMENT_KINDS } from "../../core/records/record.ts";
import { allProblems } from "../../core/store/cache/queries.ts";
import { brief } from "../../features/brief/brief.ts";
import { ruleOverflow } from "../../features/brief/layout.ts";
import type { Status } from "../../features/diagnose/api.ts";
import { hostsOf } from "../../features/diagnose/status.ts";
import type { Draft } from "../../features/learn/api.ts";
import { waitingDrafts } from "../../features/learn/drafts.ts";

/** The most left-out items to list for each section. The receipt still counts them all. */
const MAX_LEFT_OUT = 8;

interface Overview {
  brief: Assembly;
  forks: MemoryRecord[][];
  stale: MemoryRecord[];
  drafts: Draft[];
  hosts: Status["hosts"];
  problems: Problem[];
  hasContext: boolean;
}

export async function overviewOf(project: Project): Promise<Overview> {
  const { text, receipt } = await brief(project);
  const hosts = await hostsOf(project);
  const listed = new Map<string, number>();
  const items = receipt.items.filter(({ outcome, section }) => {
    if (outcome !== "dropped") return true;
    const count = (listed.get(section) ?? 0) + 1;
    listed.set(section, count);
    return count <= MAX_LEFT_OUT;
  });
  return project.read({ depth: "none" }, (reader) => {
    const statements = reader
      .select({ kinds: STATEMENT_KINDS, liveAtMs: reader.nowMs, withoutBody: true })
      .map(asRecord);
    const forked = statements.filter(({ conflictsWith }) => conflictsWith);
    return {
      brief: { text, receipt: { ...receipt, items } },
      hosts,
      problems: [...allProblems(reader.cache), ruleOverflow(receipt) ?? []].flat(),
      hasContext: reader.count({ kinds: ["context"], liveAtMs: reader.nowMs }) > 0,
      forks: forked
        .filter(({ id, conflictsWith = [] }) => conflictsWith.every((other) => id < other))
        .map((first) => forked.filter(({ id }) => id === first.id || first.conflictsWith?.includes(id))),
      stale: statements.filter((record) => record.status === "stale"),
      drafts: project.withState((state) => waitingDrafts(reader, state)),
    };
  });
}
