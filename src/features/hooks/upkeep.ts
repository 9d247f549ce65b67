// The slower work at a session's start and at its stops: reading transcripts and branches, and deleting what has expired.

import type { HostEvent } from "../../core/hosts/host.ts";
import type { Project } from "../../core/project/project.ts";
import { settingsOf } from "../../core/project/settings.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import { deadLessons, readLessons } from "../branches/lessons.ts";
import { catchUp } from "../sessions/catch-up.ts";
import { expiryAfter, pruneChats, pruneState } from "../sessions/retention.ts";

const BRANCHES_MS = 200;
const READING_MS = { start: 400, stop: 3000 };

/** Turns a failure to read or write a chat or transcript into a warning, so that the agent still gets its brief. */
async function warnOnFileError(project: Project, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof MemoryError || (error instanceof Error && "syscall" in error))) throw error;
    const fix = error instanceof MemoryError ? error.hint : "Check its permissions.";
    project.warn({
      code: "not-kept",
      path: project.places.home,
      message: `This chat is not being kept. ${error.message}`,
      fix,
    });
  }
}

export function beforeStart(project: Project): Promise<void> {
  return warnOnFileError(project, async () => {
    const settings = await settingsOf(project);
    pruneState(project, settings);
    await catchUp(project, undefined, { settings, deadlineMs: Date.now() + READING_MS.start });
    pruneChats(project, expiryAfter(project, settings.chatDays));
  });
}

export function afterStop(project: Project, sessionKey: string, event: HostEvent): Promise<void> {
  return warnOnFileError(project, async () => {
    const deadlineMs = Date.now() + READING_MS.stop;
    const answer = event.type === "stop" ? event.answer : undefined;
    const files = await catchUp(project, sessionKey, {
      settings: await settingsOf(project),
      deadlineMs,
      answer,
      keepsAnswer: event.type === "stop" ? event.continued : undefined,
    });
    // The new chat files are indexed now, so that no prompt has to wait for that.
    if (files.length) await project.read({ depth: "folders", files, deadlineMs }, () => undefined);
  });
}

export async function followBranches(project: Project): Promise<void> {
  const branches = await readLessons(project, Date.now() + BRANCHES_MS);
  const dead = branches ? deadLessons(project, branches) : [];
  if (branches && dead.length) await (await import("../learn/dead-branches.ts")).draftLessons(project, branches, dead);
}
