import { CONTEXT_PATH } from "../../records/layout.ts";
import type { FileWiring } from "../host.ts";
import { addBlock, removeBlock } from "./marked-block.ts";

const CONTEXT_IMPORT = `@${CONTEXT_PATH}`;

/** Cursor and Windsurf load a file in their rule folders at the start only if it says so. */
const HEADERS: Readonly<Record<string, string>> = {
  ".cursor/rules/memslip.mdc": "---\nalwaysApply: true\n---\n",
  ".windsurf/rules/memslip.md": "---\ntrigger: always_on\n---\n",
};

const MARKS = { start: "<!-- memslip:start -->", end: "<!-- memslip:end -->" };
const LOG_LINE =
  "Before you commit, `memslip log` the work. If some is left, `memslip handoff`. Or use the MCP tools of those names, or write them as `.memory/README.md` shows.";
/** The line of version 0.1.0. An agent that follows it commits first, and has its commit held for want of a log. */
const OLD_LOG_LINE =
  "After work, write a log and a hand-off: `memslip log` and `memslip handoff`, or as `.memory/README.md` shows.";
const BLOCK = `## Project memory

Read memory before you start: the [memslip] brief if you were sent one, else run \`memslip brief\`.
Without memslip, read \`.memory/rules/\`, \`decisions/\` (not \`superseded/\`), \`tasks/\` and the newest of \`handoffs/\`.
Before you change an area, look for it in \`.memory/logs/\` by file name and tag.
${LOG_LINE}

Project context: ${CONTEXT_IMPORT}`;

/** The marked block that sends an agent with no hooks, or no memslip, to the memory folder. */
export function instructionBlock(path: string): FileWiring {
  const header = HEADERS[path];
  return {
    path,
    holds: "instructions to use memory",
    wire: (text = header ?? "") => addBlock(text.replace(OLD_LOG_LINE, LOG_LINE), MARKS, BLOCK),
    unwire(text) {
      const rest = removeBlock(text, MARKS);
      return rest?.replaceAll("\r", "") === header ? undefined : rest;
    },
  };
}

/** Whether a file holds the block and nothing else. */
export function isOnlyBlock(text: string): boolean {
  return text.includes(MARKS.start) && !removeBlock(text, MARKS)?.trim();
}

/** Strips the block from a link's stored target, to which an earlier version may have appended it. */
export function withoutBlock(target: string): string {
  return target.split(MARKS.start, 1)[0]?.trimEnd() ?? target;
}
