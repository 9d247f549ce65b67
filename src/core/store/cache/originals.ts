// Reads a file of the project that tasks were copied from. This needs the importers, so it is loaded only on a change.
import { recordsIn } from "../../formats/as-records.ts";
import { currentTagOf } from "../../formats/readers/task-master.ts";
import { changedCopies, type Originals } from "../../records/tasks/copied-tasks.ts";
import type { Zone } from "../../records/times.ts";
import { textIfPlain } from "../files/read-file.ts";
import { type Places, realInside } from "../places.ts";
import type { Database } from "../sqlite.ts";
import { sourceAt } from "./linked.ts";
import { selectRecords } from "./queries.ts";

/** `onLook` is told of the other files that the originals are read with. */
export function readOriginals(
  cache: Database,
  places: Places,
  zone: Zone,
  path: string,
  onLook: (absolute: string) => void,
): Originals {
  const file = realInside(places.root, path);
  const text = textIfPlain(file);
  if (!file || text === undefined) return { changed: {} };
  let isSound = true;
  const source = sourceAt(
    file,
    path,
    text,
    zone,
    () => {
      isSound = false;
    },
    onLook,
  );
  const { records } = recordsIn(source, path, "shared");
  const keys = cache
    .all<{ record: number }>("SELECT record FROM links WHERE relation = 'copied-from' AND target = ?", path)
    .map(({ record }) => record);
  const copies = selectRecords(cache, 0, { keys, withoutBody: true });
  const changed = Object.fromEntries(changedCopies(copies, records, isSound).map(({ id, original }) => [id, original]));
  return { changed, currentTag: currentTagOf(source) };
}
