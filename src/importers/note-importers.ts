import { autoMemory } from "./auto-memory.ts";
import type { Importer } from "./importer.ts";
import { memoryBank } from "./memory-bank.ts";
import { projectContext, workingNotes } from "./project-notes.ts";
import { instructionFile, ruleFiles } from "./rule-files.ts";
import { taskList } from "./task-list.ts";

/** A host's folder says more about a file than its name does, and a memory bank takes what is left in it. */
export const NOTE_IMPORTERS: readonly Importer[] = [
  autoMemory,
  ruleFiles,
  instructionFile,
  taskList,
  projectContext,
  workingNotes,
  memoryBank,
];
