import { printable } from "../records/lines.ts";
import type { Problem } from "../records/record.ts";

type Paint = (text: string) => string;

function wantsColour(stream: NodeJS.WriteStream): boolean {
  const { FORCE_COLOR, NO_COLOR, TERM } = process.env;
  return FORCE_COLOR ? FORCE_COLOR !== "0" : Boolean(stream.isTTY) && !NO_COLOR && TERM !== "dumb";
}

/** Colours on a terminal, plain text anywhere else. */
function palette(
  stream: () => NodeJS.WriteStream,
): Record<"bold" | "dim" | "red" | "green" | "yellow" | "cyan", Paint> {
  const paint =
    (on: number, off: number): Paint =>
    (text) =>
      text && wantsColour(stream()) ? `\x1b[${on}m${text}\x1b[${off}m` : text;
  return {
    bold: paint(1, 22),
    dim: paint(2, 22),
    red: paint(31, 39),
    green: paint(32, 39),
    yellow: paint(33, 39),
    cyan: paint(36, 39),
  };
}

export const style = palette(() => process.stdout);
const errorStyle = palette(() => process.stderr);

/** How wide a line may be: unlimited unless a person is reading it. */
export function lineWidth(): number {
  return (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY;
}

export function print(text: string): void {
  if (text) process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  // JSON leaves C1 controls raw, and a terminal would act on them.
  print(
    JSON.stringify(value, null, 2).replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`),
  );
}

/** Words that are no part of the result, and so stay out of a pipe. */
export function printAside(text: string): void {
  process.stderr.write(`${errorStyle.dim(printable(text))}\n`);
}

export function printWarning({ path, message, fix }: Problem): void {
  process.stderr.write(`${errorStyle.yellow("warning:")} ${printable(`${path}: ${message} ${fix}`)}\n`);
}

export function printError(message: string, hint: string): void {
  process.stderr.write(`${errorStyle.red("error:")} ${printable(message)}\n${errorStyle.dim(printable(hint))}\n`);
}

const BAR_WIDTH = 24;
const QUIET_FILES = 500;

/** Draws indexing's progress on a terminal, if there is enough of it to wait for, and clears it at the end. */
export function progressBar(): ((done: number, total: number) => void) | undefined {
  if (!process.stderr.isTTY) return undefined;
  return (done, total) => {
    if (total < QUIET_FILES || (done % 100 && done < total)) return;
    const bar = "█".repeat(Math.floor((done / total) * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
    process.stderr.write(`\r\x1b[K${done < total ? `Indexing ${bar} ${done} of ${total} files` : ""}`);
  };
}
