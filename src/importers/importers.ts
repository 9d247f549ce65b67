import { adrFolder } from "./formats/adr-folder.ts";
import { autoMemory } from "./formats/auto-memory.ts";
import { backlogMd } from "./formats/backlog-md.ts";
import { beads } from "./formats/beads.ts";
import { decisionBook } from "./formats/decision-book.ts";
import { memoryBank } from "./formats/memory-bank.ts";
import { memoryGraph } from "./formats/memory-graph.ts";
import { projectContext, workingNotes } from "./formats/project-notes.ts";
import { instructionFile, ruleFiles } from "./formats/rule-files.ts";
import { taskList } from "./formats/task-list.ts";
import { workLogFile, workLogFolder } from "./formats/work-log.ts";
import type { Importer } from "./importer.ts";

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
