import { CONTEXT_PATH } from "../records/layout.ts";
import type { FileWiring } from "./host.ts";
import { addBlock, removeBlock } from "./marked-block.ts";

const CONTEXT_IMPORT = `@${CONTEXT_PATH}`;

/** Every file that a host's wiring can name for the block. */
export const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md"];

const MARKS = { start: "<!-- memslip:start -->", end: "<!-- memslip:end -->" };
const BLOCK = `## Project memory

Read memory before you start: the [memslip] brief if you were sent one, else run \`memslip brief\`.
Without memslip, read \`.memory/rules/\`, \`decisions/\` (not \`superseded/\`), \`tasks/\` and the newest of \`handoffs/\`.
Before you change an area, look for it in \`.memory/logs/\` by file name and tag.
After work, write a log and a hand-off: \`memslip log\` and \`memslip handoff\`, or as \`.memory/README.md\` shows.

Project context: ${CONTEXT_IMPORT}`;

/** The marked block that sends an agent with no hooks, or no memslip, to the memory folder. */
export function instructionBlock(path: string): FileWiring {
  return {
    path,
    holds: "instructions to use memory",
    wire: (text = "") => addBlock(text, MARKS, BLOCK),
    unwire: (text) => removeBlock(text, MARKS),
  };
}
