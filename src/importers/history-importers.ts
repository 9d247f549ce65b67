import { adrFolder } from "./adr-folder.ts";
import { backlogMd } from "./backlog-md.ts";
import { beads } from "./beads.ts";
import { decisionBook } from "./decision-book.ts";
import type { Importer } from "./importer.ts";
import { memoryGraph } from "./memory-graph.ts";
import { workLogFile, workLogFolder } from "./work-log.ts";

/** A file's own name says more than its folder's, so books come before folders. */
export const HISTORY_IMPORTERS: readonly Importer[] = [
  backlogMd,
  beads,
  memoryGraph,
  decisionBook,
  workLogFile,
  adrFolder,
  workLogFolder,
];
