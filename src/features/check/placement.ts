// Advice on what belongs where.
import { clip, splitLines } from "../../core/records/lines.ts";
import { scanBlocks } from "../../core/records/markdown.ts";

const PASSING =
  /\b(?:currently (?:working|in progress|blocked|broken|migrating|debugging|down|failing)|(?:we(?:'re| are)|i(?:'m| am)) (?:currently |now )?(?:working on|in the middle of|migrating|debugging)|this (?:week|sprint)|right now|at the moment|for now|until (?:next|\w+day|\d{4}-|the end of)|as of (?:today|\d{4}|\w+ \d)|work in progress)\b|^\W*(?:current (?:status|task|focus|sprint|work)|todo|wip|next steps?)\W*(?::|$)|目前正在|当前任务|本周|暂时/i;
const BULK_CHARS = 2000;
const BULK_ROWS = 15;

/** The first line, outside code, that tells how things stand for now. */
export function passingState(text: string): { line: number; text: string } | undefined {
  const lines = splitLines(text);
  const { literal } = scanBlocks(lines);
  const index = lines.findIndex((line, at) => !literal[at] && PASSING.test(line.slice(0, 2000)));
  return index < 0 ? undefined : { line: index + 1, text: clip(lines[index] ?? "", 70) };
}

export function isBulk(text: string): boolean {
  return text.length > BULK_CHARS || splitLines(text).filter((line) => line.trim()).length > BULK_ROWS;
}
