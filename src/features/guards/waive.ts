// Lets a person lift one guard in this clone for a while.

import { findRecord } from "../../core/project/find.ts";
import { parseInput } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { asRecord, readFresh } from "../../core/project/read.ts";
import { isGuard } from "../../core/records/guard.ts";
import { MemoryError, usageError } from "../../core/records/memory-error.ts";
import { isLive } from "../../core/records/record.ts";
import { formatToSecond, MINUTE_MS } from "../../core/records/times.ts";
import { waivers } from "../../core/store/topics.ts";
import type { WaiveOptions, Waiver } from "./api.ts";
import { WAIVE_INPUT } from "./input.ts";

const DEFAULT_MINUTES = 60;
const MAX_MINUTES = 7 * 24 * 60;

export async function waive(project: Project, ref: string, options?: WaiveOptions): Promise<Waiver> {
  const { id, minutes = DEFAULT_MINUTES } = parseInput("waive", WAIVE_INPUT, { ...options, id: ref });
  if (project.caller.by !== "person")
    throw new MemoryError(
      "person-only",
      "Only a person can waive a guard, and this was run by an agent or in its shell.",
      {
        hint: "The user can run it in a terminal of their own.",
      },
    );
  if (minutes > MAX_MINUTES)
    throw usageError(
      `A waiver lasts at most ${MAX_MINUTES} minutes, a week.`,
      "For longer, change or forget the guard.",
    );

  const record = await readFresh(project, (reader) => findRecord(project, reader, id));
  if (!isGuard(record) || !isLive(record.status))
    throw new MemoryError("not-a-guard", `${record.id} is not a guard in force, so there is nothing to waive.`, {
      hint: "`memslip status` lists the guards that have stopped something.",
      plain: "The status lists the guards that have stopped something.",
      action: { operation: "status", input: {} },
    });
  const nowMs = project.nowMs();
  const untilMs = nowMs + minutes * MINUTE_MS;
  project.withState((state, isKept) => {
    if (!isKept)
      throw new MemoryError("not-kept", `${project.places.stateDir} is locked or cannot be written.`, {
        hint: "Check its permissions, and try again.",
      });
    if (minutes) waivers.set(state, record.id, untilMs, nowMs);
    else waivers.delete(state, record.id);
  });
  return { ...asRecord(record), until: minutes ? formatToSecond(untilMs, project.zone) : null };
}
