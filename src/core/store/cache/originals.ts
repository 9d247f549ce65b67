// Reads a file of the project that tasks were copied from. This needs the importers, so it is loaded only on a change.
import { recordsIn } from "../../formats/as-records.ts";
import { changedCopies } from "../../records/copied-tasks.ts";
import type { OriginalNow } from "../../records/record.ts";
import type { Zone } from "../../records/times.ts";
import { textIfPlain } from "../files/read-file.ts";
import { type Places, realInside } from "../places.ts";
import type { Database } from "../sqlite.ts";
import { sourceAt } from "./linked.ts";
import { selectRecords } from "./queries.ts";

/** What the originals that have changed say now, by the ids of their copies. */
export function changedOriginals(
  cache: Database,
  places: Places,
  zone: Zone,
  path: string,
): Record<string, OriginalNow> {
  const file = realInside(places.root, path);
  const text = textIfPlain(file);
  if (!file || text === undefined) return {};
  let isSound = true;
  const source = sourceAt(file, path, text, zone, () => {
    isSound = false;
  });
  const { records } = recordsIn(source, path, "shared");
  const keys = cache
    .all<{ record: number }>("SELECT record FROM links WHERE relation = 'copied-from' AND target = ?", path)
    .map(({ record }) => record);
  const copies = selectRecords(cache, 0, { keys, withoutBody: true });
  return Object.fromEntries(changedCopies(copies, records, isSound).map(({ id, original }) => [id, original]));
}
