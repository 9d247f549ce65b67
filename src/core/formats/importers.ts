import type { Importer } from "./importer.ts";
import { adrFolder } from "./readers/adr-folder.ts";
import { autoMemory } from "./readers/auto-memory.ts";
import { backlogMd } from "./readers/backlog-md.ts";
import { beads } from "./readers/beads.ts";
import { constitution } from "./readers/constitution.ts";
import { ctx } from "./readers/ctx.ts";
import { decisionBook } from "./readers/decision-book.ts";
import { hookify } from "./readers/hookify.ts";
import { instructionFile } from "./readers/instruction-file.ts";
import { lessons } from "./readers/lessons.ts";
import { memoryBank } from "./readers/memory-bank.ts";
import { memoryGraph } from "./readers/memory-graph.ts";
import { mulch } from "./readers/mulch.ts";
import { projectContext, workingNotes } from "./readers/project-notes.ts";
import { ruleFiles } from "./readers/rule-files.ts";
import { serena } from "./readers/serena.ts";
import { taskList } from "./readers/task-list.ts";
import { taskMaster } from "./readers/task-master.ts";
import { taskPlan } from "./readers/task-plan.ts";
import { workLogFile, workLogFolder } from "./readers/work-log.ts";

/**
 * The first importer that claims a file reads it. So those that go by a tool's own folder come first, then those that
 * go by a file's name, then those that go by an ordinary folder. The memory bank takes the files that are left in it.
 */
export const IMPORTERS: readonly Importer[] = [
  autoMemory,
  ruleFiles,
  hookify,
  backlogMd,
  beads,
  taskMaster,
  memoryGraph,
  serena,
  mulch,
  ctx,
  constitution,
  instructionFile,
  decisionBook,
  workLogFile,
  taskList,
  taskPlan,
  projectContext,
  workingNotes,
  lessons,
  adrFolder,
  workLogFolder,
  memoryBank,
];
