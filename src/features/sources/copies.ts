// What this project's copies say of their sources, with no use of the network.

import type { Project } from "../../core/project/project.ts";
import { asRecord, readFresh } from "../../core/project/read.ts";
import { MemoryError } from "../../core/records/memory-error.ts";
import type { MemoryRecord } from "../../core/records/record.ts";
import { keysInFiles } from "../../core/store/cache/queries.ts";
import { copyPath, readPin, sourceNames } from "../../core/store/source-copies.ts";
import type { Source } from "./api.ts";
import { described, knownName } from "./sources.ts";

export function copiedSources({ places: { root } }: Project): Omit<Source, "behind">[] {
  return sourceNames(root).map((name) => {
    try {
      return described(name, readPin(root, name));
    } catch (error) {
      if (!(error instanceof MemoryError)) throw error;
      return { ...described(name, { address: "", commit: null, files: {} }), error: `${error.message} ${error.hint}` };
    }
  });
}

/** The first of a source's records, rules first. */
export function copiedRecords(project: Project, name: string, limit: number | undefined): Promise<MemoryRecord[]> {
  const { files } = readPin(project.places.root, knownName(project, name));
  const paths = Object.keys(files).map((inner) => `${copyPath(name)}/${inner}`);
  return readFresh(project, ({ select, cache }) =>
    select({ keys: keysInFiles(cache, paths), order: "binding", withoutBody: true, limit }).map(asRecord),
  );
}
