import { CONTEXT_FILE, MEMORY_FOLDER } from "../records/layout.ts";
import { lineEndOf } from "../records/lines.ts";
import type { FileWiring } from "./host.ts";

const CONTEXT_IMPORT = `@${MEMORY_FOLDER}/${CONTEXT_FILE}`;

const [START, END] = ["<!-- memslip:start -->", "<!-- memslip:end -->"];
const BLOCK = `${START}
## Project memory

Read memory before you start: the [memslip] brief if you were sent one, else run \`memslip brief\`.
Without memslip, read \`.memory/rules/\`, \`decisions/\` (not \`superseded/\`), \`tasks/\` and the newest of \`handoffs/\`.
Before you change an area, look for it in \`.memory/logs/\` by file name and tag.
After work, write a log and a hand-off: \`memslip log\` and \`memslip handoff\`, or as \`.memory/README.md\` shows.

Project context: ${CONTEXT_IMPORT}
${END}`;

function findBlock(text: string): { start: number; end: number } | undefined {
  const start = text.search(new RegExp(`^${START}`, "m"));
  if (start < 0) return undefined;
  const end = text.indexOf(END, start);
  if (end < 0) throw new Error(`it has ${START} but no ${END}`);
  return { start, end: end + END.length };
}

/** The marked block that sends an agent with no hooks, or no memslip, to the memory folder. */
export function instructionBlock(path: string): FileWiring {
  return {
    path,
    holds: "instructions to use memory",
    wire(text = "") {
      const lineEnd = lineEndOf(text);
      const block = BLOCK.replaceAll("\n", lineEnd);
      // A block that is there may have been adapted, and is the team's to keep.
      if (findBlock(text)) return text;
      if (!text) return block + lineEnd;
      return /[\r\n]$/.test(text) ? text + lineEnd + block + lineEnd : text + lineEnd + lineEnd + block;
    },
    unwire(text) {
      const found = findBlock(text);
      if (!found) return text;
      const [before, after] = [text.slice(0, found.start), text.slice(found.end)];
      const gap = after ? /(?<=\n)\r?\n$/ : /(?:\r?\n){1,2}$/;
      return before.replace(gap, "") + after.replace(/^\r?\n/, "") || undefined;
    },
  };
}
