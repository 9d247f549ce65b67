import { adrFolder } from "./adr-folder.ts";
import { autoMemory } from "./auto-memory.ts";
import { backlogMd } from "./backlog-md.ts";
import { beads } from "./beads.ts";
import { decisionBook } from "./decision-book.ts";
import type { Importer } from "./importer.ts";
import { memoryBank } from "./memory-bank.ts";
import { memoryGraph } from "./memory-graph.ts";
import { projectContext, workingNotes } from "./project-notes.ts";
import { instructionFile, ruleFiles } from "./rule-files.ts";
import { taskList } from "./task-list.ts";
import { workLogFile, workLogFolder } from "./work-log.ts";

/**
 * The first that claims a file reads it. A tool's own folder says most about a file, then its name, then an ordinary
 * folder. A memory bank takes what is left in it.
 */
export const IMPORTERS: readonly Importer[] = [
  autoMemory,
  ruleFiles,
  backlogMd,
  beads,
  memoryGraph,
  instructionFile,
  decisionBook,
  workLogFile,
  taskList,
  projectContext,
  workingNotes,
  adrFolder,
  workLogFolder,
  memoryBank,
];
