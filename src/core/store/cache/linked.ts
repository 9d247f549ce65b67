import { lstatSync, readdirSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import type { Source } from "../../formats/importer.ts";
import type { Report } from "../../records/record.ts";
import type { Zone } from "../../records/times.ts";
import { statIfPresent, textIfPlain } from "../files/read-file.ts";

const listings = new Map<string, { atMs: number; names: string[] }>();

/**
 * Lists a folder, with "/" after each subfolder's name. The listing is kept for a moment, since every file of the
 * folder asks for it.
 */
function namesIn(folder: string): string[] {
  const known = listings.get(folder);
  if (known && Date.now() - known.atMs < 20) return known.names;
  try {
    const names = readdirSync(folder, { withFileTypes: true })
      .map((entry) => entry.name + (entry.isDirectory() ? "/" : ""))
      .sort();
    listings.set(folder, { atMs: Date.now(), names });
    return names;
  } catch {
    return [];
  }
}

const MAX_OTHER_BYTES = 1_000_000;

/**
 * Describes a foreign file for its importer. `file` is where it really is, and `path` is what it is known by. `onLook`
 * is told of each other file and folder that the importer looks at.
 */
export function sourceAt(
  file: string,
  path: string,
  text: string,
  zone: Zone,
  report: Report,
  onLook?: (absolute: string) => void,
): Source {
  const neighbours = (): string[] => {
    const own = posix.dirname(path);
    const above = posix.dirname(own);
    const beside =
      own === "." ? [] : namesIn(dirname(dirname(file))).filter((name) => name.endsWith("/") && !name.startsWith("."));
    const folders = new Map([
      ...beside.map((name) => [posix.join(above, name.slice(0, -1)), join(dirname(dirname(file)), name)] as const),
      [own, dirname(file)],
    ]);
    for (const real of folders.values()) onLook?.(real);
    return [...folders].flatMap(([known, real]) =>
      namesIn(real).flatMap((name) => (name.endsWith("/") ? [] : [posix.join(known, name)])),
    );
  };
  const otherFile = (other: string): string | undefined => {
    const absolute = join(dirname(file), posix.relative(posix.dirname(path), other));
    onLook?.(absolute);
    // A link that came with a clone could lead anywhere.
    const isFile = statIfPresent(absolute) && lstatSync(absolute).isFile();
    return isFile ? textIfPlain(absolute, MAX_OTHER_BYTES) : undefined;
  };
  return { path, text, zone, report, neighbours, otherFile };
}
