// A source's copy on disk: `.memory/sources/NAME/`, with its address and commit in `source.json`.

import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { derivedId } from "../records/hash.ts";
import { isIgnored, MEMORY_FOLDER, SOURCE_FILE, SOURCES_FOLDER } from "../records/layout.ts";
import { objectIn } from "../records/loose-json.ts";
import { MemoryError } from "../records/memory-error.ts";
import { namesIfPresent, plainFilesUnder, textIfPlain } from "./files/read-file.ts";
import { realInside } from "./places.ts";

const PIN = z.object({
  address: z.string(),
  ref: z.optional(z.string()),
  tags: z.optional(z.array(z.string())),
  /** Null for a folder that is in no repository. */
  commit: z.nullable(z.string()),
  /** A mark of each file's text, by its path in the copy. */
  files: z.record(z.string(), z.string()),
});

export type Pin = z.infer<typeof PIN>;

export const copyPath = (name: string): string => `${MEMORY_FOLDER}/${SOURCES_FOLDER}/${name}`;

/** Git may have changed the ends of its lines. */
export const fileMark = (text: string): string => derivedId(text.replaceAll("\r\n", "\n"));

export function sourceNames(root: string): string[] {
  return namesIfPresent(join(root, copyPath("")))
    .filter((name) => !isIgnored(name, false) && existsSync(join(root, copyPath(name), SOURCE_FILE)))
    .sort();
}

export function readPin(root: string, name: string): Pin {
  const path = `${copyPath(name)}/${SOURCE_FILE}`;
  const { data } = PIN.safeParse(objectIn(textIfPlain(realInside(root, path)) ?? ""));
  if (data) return data;
  throw new MemoryError("bad-source", `${path} is damaged, or holds a merge conflict.`, {
    hint: "Take either side's version from git and update the source, or remove the source and add it again.",
  });
}

/** Each record's text, by its path in the copy. */
export function readCopy(root: string, name: string): Map<string, string> {
  const folder = realInside(root, copyPath(name));
  const paths = folder ? plainFilesUnder(folder, (entry) => !isIgnored(entry, false)) : [];
  return new Map(
    paths.filter((path) => path !== SOURCE_FILE).map((path) => [path, textIfPlain(join(folder ?? "", path)) ?? ""]),
  );
}
