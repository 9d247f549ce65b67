import { parseInput } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { asWhole, readFresh } from "../../core/project/read.ts";
import { FORMAT } from "../../core/records/config.ts";
import { EDITED_SUFFIX } from "../../core/records/layout.ts";
import { type CachedRecord, knownFiles } from "../../core/store/cache/queries.ts";
import { textIfPlain } from "../../core/store/files/read-file.ts";
import { placeOf, realInside, scopeOf } from "../../core/store/places.ts";
import type { ExportOptions } from "./api.ts";
import { filesFor, linkForward, type MemoryFile } from "./as-files.ts";
import { exportView } from "./export-view.ts";
import { EXPORT_INPUT } from "./input.ts";

/** Memory's own files as they are, and linked records as `import --copy` would write them. */
function filesOf({ places }: Project, paths: readonly string[], records: readonly CachedRecord[]): MemoryFile[] {
  const own = paths.flatMap((path) => {
    const { scope, inner, isLinked, relative } = scopeOf(places, path);
    const text =
      isLinked || relative || path.endsWith(EDITED_SUFFIX)
        ? undefined
        : textIfPlain(scope === "shared" ? realInside(places.root, path) : placeOf(places, path));
    return text === undefined ? [] : [{ inner, scope, text }];
  });
  const linked = records
    .filter(({ path }) => scopeOf(places, path).isLinked)
    .map(({ supersededBy = [], amendedBy = [], status, ...record }) => ({
      ...record,
      status: status === "superseded" || status === "expired" || status === "stale" ? ("active" as const) : status,
      laterLinks: { supersededBy, amendedBy },
    }));
  linkForward(linked);
  return [...own, ...filesFor(linked)];
}

/** The whole memory as one text. In JSON, `records` is for reading and `files` is what `import` puts back. */
export function exportMemory(project: Project, options?: ExportOptions): Promise<string> {
  const { format, private: withPrivate } = parseInput("export", EXPORT_INPUT, options);
  return readFresh(project, ({ cache, select }) => {
    const records = select({ order: "written" }).filter(({ scope }) => withPrivate || scope === "shared");
    if (format !== "json") return exportView(records);
    const files = filesOf(project, knownFiles(cache), records).filter(({ scope }) => withPrivate || scope === "shared");
    const json = {
      memslip: FORMAT,
      records: records.map(asWhole),
      files: files.map(({ inner, scope, text }) => ({ path: inner, scope, text })),
    };
    return JSON.stringify(json, null, 2);
  });
}
