// The person's own linked folders, such as a host's built-in memory. A cloned config could not be trusted with these.
import { isAbsolute } from "node:path";
import { splitLines } from "../records/lines.ts";
import { textIfPlain } from "./files/read-file.ts";
import { writeWhole } from "./files/write-file.ts";
import type { Places } from "./places.ts";

const fileOf = ({ folders }: Pick<Places, "folders">): string => `${folders.private}/.links`;

export function personalLinks(places: Pick<Places, "folders">): string[] {
  return splitLines(textIfPlain(fileOf(places)) ?? "").filter((line) => isAbsolute(line));
}

export function setPersonalLinks(places: Places, links: readonly string[]): void {
  writeWhole(fileOf(places), links.map((link) => `${link}\n`).join(""), { secret: true });
}
