// Finds and reads a project's transcripts. There need be no memory folder.

import type { Env } from "../../core/hosts/host.ts";
import { HOSTS } from "../../core/hosts/hosts.ts";
import type { Step } from "../../core/hosts/steps.ts";
import { readSteps, type TranscriptFormat, transcriptExtent } from "../../core/hosts/transcript.ts";
import type { Forgotten } from "../../core/project/forgotten/notes.ts";
import { forgottenFilter } from "../../core/project/forgotten/steps.ts";
import type { Caller, Project } from "../../core/project/project.ts";
import { stemOf } from "../../core/records/layout.ts";
import type { Zone } from "../../core/records/times.ts";
import { findGit } from "../../core/store/git.ts";
import { realPath } from "../../core/store/places.ts";
import { systemTimezone, zoneFor } from "../../core/store/zone.ts";
import { projectTest, transcriptsOf } from "./whereabouts.ts";

/** How far into a transcript its session's id is looked for. */
const OPENING_LINES = 30;

export const READABLE = HOSTS.flatMap(({ name, transcript }) => (transcript ? [{ name, format: transcript }] : []));

/** Where a question is asked. There need be no project. */
export interface Workspace {
  project: Project | undefined;
  root: string;
  cwd: string;
  env: Env;
  zone: Zone;
  onProgress: Caller["onProgress"];
}

/** A project, or a folder that has no memory, in which only transcripts and instruction files can be read. */
export type ProjectOrFolder = Project | { folder: string; env: Env; onProgress?: Caller["onProgress"] };

export function workspaceOf(place: ProjectOrFolder): Workspace {
  if ("places" in place) {
    const { env, onProgress } = place.caller;
    return { project: place, root: place.places.root, cwd: place.cwd, env, zone: place.zone, onProgress };
  }
  const cwd = realPath(place.folder);
  return {
    project: undefined,
    root: findGit(cwd)?.top ?? cwd,
    cwd,
    env: place.env,
    zone: zoneFor(systemTimezone(), false),
    onProgress: place.onProgress,
  };
}

export interface TranscriptFile {
  key: string;
  id: string;
  host: string;
  format: TranscriptFormat;
  transcript: string;
  lastMs: number;
}

export function transcriptFile({ name, format }: (typeof READABLE)[number], path: string): TranscriptFile {
  let lines = 0;
  let id = stemOf(path);
  for (const step of readSteps(format, path, undefined, () => ++lines >= OPENING_LINES)) {
    if (step.type !== "opening" || !step.session) continue;
    id = step.session;
    break;
  }
  const lastMs = transcriptExtent(format, path)?.mtimeMs ?? 0;
  return { key: `${name}:${id}`, host: name, id, format, transcript: path, lastMs };
}

/** Each host's newest `count`. */
export function transcriptFiles({ root, env }: Workspace, count = Number.POSITIVE_INFINITY): TranscriptFile[] {
  return READABLE.flatMap((host) => {
    const files: TranscriptFile[] = [];
    for (const path of transcriptsOf(host.format, root, env))
      if (files.push(transcriptFile(host, path)) >= count) break;
    return files;
  });
}

/** A session's steps. Those that belong to another project or have been forgotten are blank, and still count as turns. */
export function* ownSteps(
  { root, notes, nowMs }: { root: string; notes: readonly Forgotten[]; nowMs: number },
  { key, format, transcript }: Pick<TranscriptFile, "key" | "format" | "transcript">,
  isEnough?: () => boolean,
): Generator<Step> {
  const isHere = projectTest(root);
  const forgotten = forgottenFilter(notes, key, nowMs);
  for (const step of readSteps(format, transcript, undefined, isEnough)) {
    if (isHere(step) && !forgotten.isForgotten(step)) yield forgotten.blankStep(step);
    else if ("text" in step) yield { ...step, text: "" };
    else if (step.type !== "tool") yield step;
  }
}
