// Builds the path and text of a new record's file.

import { idFromNumber } from "../records/hash.ts";
import { ATTRIBUTES_FILE, fileNameFor, KIND_FOLDERS, MEMORY_FOLDER } from "../records/layout.ts";
import type { Scope } from "../records/record.ts";
import { type FieldValue, renderFrontMatter } from "../records/render-fields.ts";
import { ATTRIBUTES } from "../records/templates.ts";
import { formatTime } from "../records/times.ts";
import { latestInstant } from "../store/cache/queries.ts";
import type { Change } from "../store/changes.ts";
import { statIfPresent } from "../store/files/read-file.ts";
import { placeOf } from "../store/places.ts";
import { leftOutFiles } from "../store/sparse.ts";
import type { Project, Reader } from "./project.ts";

export interface NewRecord {
  kind: keyof typeof KIND_FOLDERS;
  scope?: Scope;
  id?: string;
  title: string;
  body: string;
  /** A checklist has no heading above it. */
  untitled?: boolean;
  fields: Record<string, FieldValue>;
}

/** Ids are no secret, and each process seeds Math.random from the system. */
export function newId(): string {
  return idFromNumber(Math.floor(Math.random() * 36 ** 10));
}

/** Returns the current time to the second. Milliseconds are added only to order records written within one second. */
export function creationTime({ zone }: Project, { cache, nowMs }: Reader): string {
  const second = Math.floor(nowMs / 1000) * 1000;
  const latest = latestInstant(cache, second, second + 1000);
  return formatTime(latest ? latest + 1 : second, zone);
}

export function newFile(
  project: Project,
  reader: Reader,
  draft: NewRecord,
): { id: string; change: { create: string; text: string } } {
  const { kind, scope = "shared", id = newId(), title, body } = draft;
  const created = creationTime(project, reader);
  const month = kind === "log" || kind === "handoff" ? `${created.slice(0, 7)}/` : "";
  // A file with no `by` is a person's.
  const by = project.caller.by === "agent" ? "agent" : undefined;
  const frontMatter = renderFrontMatter({ created, by, ...draft.fields });
  const text = `${frontMatter}${[draft.untitled ? "" : `# ${title}`, body].filter(Boolean).join("\n\n")}\n`;
  return {
    id,
    change: {
      create: `${project.places.folders[scope]}/${KIND_FOLDERS[kind]}/${month}${fileNameFor(title, id)}`,
      text,
    },
  };
}

/** Gives a store that has none the file by which forges fold logs and hand-offs. */
export function withFolding({ places }: Project, change: Change): Change[] {
  const create = `${MEMORY_FOLDER}/${ATTRIBUTES_FILE}`;
  const isMissing = places.git && !statIfPresent(placeOf(places, create)) && !leftOutFiles(places, create).length;
  return isMissing ? [change, { create, text: ATTRIBUTES }] : [change];
}
