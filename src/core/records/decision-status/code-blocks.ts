// Some people write a decision's status in a code block, as they would write front matter.
import { headingOf, scanBlocks } from "../markdown.ts";
import { statusesIn } from "./status-lines.ts";
import { readStatusValue } from "./status-value.ts";

const FENCE = /^\s*(?:```|~~~)/;
const METADATA_HEADING = /^\W*(?:status|meta(?:data)?)\W*$/i;

/**
 * The statuses in code blocks that directly follow the title, or a heading "Status" or "Metadata". Any other block is
 * an example. `lines` may start just after the title.
 */
export function statusesInCode(lines: readonly string[]): string[][] {
  const { literal } = scanBlocks(lines);
  const found: string[][] = [];
  let above = -1;
  for (const [index, line] of lines.entries()) {
    const heading = literal[above] ? undefined : headingOf(lines[above] ?? "");
    const isMetadata = METADATA_HEADING.test(heading?.text ?? "");
    if (FENCE.test(line) && (above < 0 || heading?.level === 1 || isMetadata)) {
      const end = lines.findIndex((each, at) => at > index && FENCE.test(each));
      const block = lines.slice(index + 1, Math.max(end, 0));
      const labelled = statusesIn(block);
      found.push(...(labelled.length || !isMetadata ? labelled : [block]));
    }
    if (line.trim()) above = index;
  }
  return found.filter((status) => (readStatusValue(status) ?? "unknown") !== "unknown");
}
