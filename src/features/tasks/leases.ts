// Who is working on which task. Each worktree has its own files, so this is kept in the state that they all share.

import { callingSession } from "../../core/project/calling-session.ts";
import type { Project, Reader } from "../../core/project/project.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { isFinished, type MemoryRecord } from "../../core/records/record.ts";
import { MINUTE_MS } from "../../core/records/times.ts";
import { runGit } from "../../core/store/git.ts";
import type { State } from "../../core/store/state.ts";
import { type Lease, leases } from "../../core/store/topics.ts";

const LEASE_MS = 60 * MINUTE_MS;
const GIT_WAIT_MS = 1000;
const RENEW_AFTER_MS = MINUTE_MS;

export function takeLease(project: Project, state: State, id: string, finished = false): void {
  const { by } = project.caller;
  const session = callingSession(project, state);
  const [host, key] = session?.split(":") ?? [];
  const nameWithoutSession = (): string => (by === "agent" ? "an agent" : project.author());
  const holder = key ? `${host} session ${key.slice(0, 13)}` : nameWithoutSession();
  leases.set(
    state,
    id,
    { worktree: project.places.worktree, branch: project.branch(), session: key && session, holder, finished },
    project.nowMs(),
  );
}

export function releaseLease(state: State, id: string): boolean {
  const wasHeld = leases.get(state, id) !== undefined;
  leases.delete(state, id);
  return wasHeld;
}

/** Runs `work` on the state, and fails if that cannot be written, since no other agent would see the lease. */
export function withLeases<Result>(project: Project, work: (state: State) => Result): Result {
  return project.withState((state, isKept) => {
    if (isKept) return work(state);
    throw new MemoryError(
      "cannot-claim",
      `${project.places.stateDir} cannot be written, so no other agent would see the claim.`,
      {
        hint: "In an agent's sandbox, use memslip's MCP tool `task` instead.",
      },
    );
  });
}

/** Whether work that was finished on a branch can still be merged: the branch exists, or the main worktree has the task ticked. */
function canStillBeMerged({ places: { root } }: Project, { branch }: Lease, { title, path }: MemoryRecord): boolean {
  if (branch === "detached" || runGit(root, ["rev-parse", "--verify", "-q", `refs/heads/${branch}`]) !== undefined)
    return true;
  return /\[[xX-]\] /.test(runGit(root, ["grep", "-hF", "-e", title, "main-worktree/HEAD", "--", path]) ?? "");
}

interface Tick {
  atMs: number;
  file: string;
  line: string;
}

/** The checkboxes that this branch's commits have ticked or dropped since a time. */
function ticksSince({ places: { root } }: Project, sinceMs: number): Tick[] {
  const args = ["-c", "core.quotePath=false", "log", `--max-age=${Math.floor(sinceMs / 1000)}`, "--format=%x01%ct"];
  const patch = ["-p", "-U0", "--no-color", "--no-ext-diff", "--no-prefix", "--relative", String.raw`-G\[[xX-]\] `];
  const commits = runGit(root, [...args, ...patch, "--", "*.md"], GIT_WAIT_MS)?.split("\x01") ?? [];
  return commits.flatMap((commit) =>
    commit.split(/^\+\+\+ /m).flatMap((part) => {
      const file = part.split(/\t?\n/, 1)[0] ?? "";
      const lines = part.match(/^\+.*\[[xX-]\] .*/gm) ?? [];
      return lines.map((line) => ({ atMs: Number.parseInt(commit, 10) * 1000, file, line }));
    }),
  );
}

export interface Claims {
  /** Returns the task with its `claim` added, if it has one. */
  marked<Task extends MemoryRecord>(task: Task): Task;
  isElsewhere(task: MemoryRecord): boolean;
  /** Whether the task's lease has gone unrenewed for too long. */
  hasLapsed(task: MemoryRecord): boolean;
}

/** `isThorough` asks git about finished tasks' branches, which a hook has no time for. */
export function claimsOf(project: Project, state: State, isThorough = true): Claims {
  const entries = new Map(leases.list(state).map((entry) => [entry.key, entry]));
  const { worktree } = project.places;
  const hasLapsed: Claims["hasLapsed"] = ({ id }) => {
    const entry = entries.get(id);
    return entry !== undefined && !entry.value.finished && Math.abs(project.nowMs() - entry.atMs) > LEASE_MS;
  };
  const finished = [...entries.values()].filter(({ value }) => value.finished);
  let ticks: Tick[] | undefined;
  // The tick has been merged, so a task that is open now has been reopened.
  const wasTickedHere = ({ id, title, path }: MemoryRecord): boolean => {
    ticks ??= ticksSince(project, Math.min(...finished.map(({ atMs }) => atMs)));
    const isOfTask = ({ file, line }: Tick): boolean => line.includes(id) || (file === path && line.includes(title));
    return ticks.some((tick) => tick.atMs > (entries.get(id)?.atMs ?? 0) - 1000 && isOfTask(tick));
  };
  const leaseOf = (task: MemoryRecord): Lease | undefined => {
    const lease = entries.get(task.id)?.value;
    if (!lease || isFinished(task.status) || hasLapsed(task)) return undefined;
    // On the lease's own branch, the task's file decides.
    if (lease.worktree === worktree && lease.branch === project.branch())
      return task.status === "in-progress" && !lease.finished ? lease : undefined;
    if (!lease.finished) return lease;
    if (!wasTickedHere(task) && (!isThorough || canStillBeMerged(project, lease, task))) return lease;
    entries.delete(task.id);
    leases.delete(state, task.id);
    return undefined;
  };
  return {
    hasLapsed,
    isElsewhere(task) {
      const lease = leaseOf(task);
      return lease !== undefined && (lease.worktree !== worktree || Boolean(lease.finished));
    },
    marked(task) {
      const lease = leaseOf(task);
      return lease
        ? { ...task, claim: { holder: lease.holder, branch: lease.branch, finished: Boolean(lease.finished) } }
        : task;
    },
  };
}

/** Any hook keeps its session's leases alive, and those of its worktree that belong to no session. */
export function renewLeases({ places }: Project, { select, nowMs }: Reader, state: State, session: string): void {
  for (const { key, atMs, value } of leases.list(state)) {
    if (
      value.finished ||
      value.worktree !== places.worktree ||
      (value.session ?? session) !== session ||
      Math.abs(nowMs - atMs) < RENEW_AFTER_MS
    )
      continue;
    // The task may have been ticked or put back by hand.
    const status = select({ ids: [key], withoutBody: true })[0]?.status ?? "open";
    if (status !== "open") leases.set(state, key, { ...value, finished: isFinished(status) }, nowMs);
  }
}
