// The person's own linked folders, such as a host's built-in memory, or notes in the project that git ignores.
// A cloned config could not be trusted with these.
import { isAbsolute, resolve } from "node:path";
import { splitLines } from "../records/lines.ts";
import { requireTextIfPlain } from "./files/read-file.ts";
import { writeWhole } from "./files/write-file.ts";
import { type Places, pathInside, withSlashes } from "./places.ts";

export const PERSONAL_LINKS_FILE = ".links";

const fileOf = ({ folders }: Pick<Places, "folders">): string => `${folders.private}/${PERSONAL_LINKS_FILE}`;

/** Returns the person's links as full paths. */
export function personalLinks(places: Pick<Places, "root" | "folders">): string[] {
  const lines = splitLines(requireTextIfPlain(fileOf(places)) ?? "").filter(Boolean);
  return lines.map((line) => (isAbsolute(line) ? line : withSlashes(resolve(places.root, line))));
}

/** Links inside the project are stored relative to its root, so that they hold after a move and in each worktree. */
export function setPersonalLinks(places: Places, links: readonly string[]): void {
  const lines = links.map((link) => `${pathInside(places.root, link) || link}\n`);
  writeWhole(fileOf(places), lines.join(""), { secret: true });
}
