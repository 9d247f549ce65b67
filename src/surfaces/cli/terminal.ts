import { styleText } from "node:util";
import { printable } from "../../core/records/lines.ts";
import type { Problem } from "../../core/records/record.ts";
import { isTerminal, type Stream, writeTo } from "../../core/store/stdio.ts";

type Colour = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** Colours on a terminal, plain text anywhere else. `styleText` obeys NO_COLOR and FORCE_COLOR. */
function palette(stream: Stream): Record<Colour, (text: string) => string> {
  const paint = (colour: Colour) => (text: string) => {
    // Node's object for a stream is slow to load, so it is left alone where the answer is plain text anyway.
    const mayHaveColour = isTerminal(stream) || process.env.FORCE_COLOR !== undefined;
    return text && mayHaveColour ? styleText(colour, text, { stream: process[stream] }) : text;
  };
  return {
    bold: paint("bold"),
    dim: paint("dim"),
    red: paint("red"),
    green: paint("green"),
    yellow: paint("yellow"),
    cyan: paint("cyan"),
  };
}

export const style = palette("stdout");
export const errorStyle = palette("stderr");

/** How wide a line may be: unlimited unless a person is reading it. */
export function lineWidth(): number {
  return (isTerminal("stdout") && process.stdout.columns) || Number.POSITIVE_INFINITY;
}

export function print(text: string): void {
  if (text) writeTo("stdout", `${text}\n`);
}

export function printJson(value: unknown, indent = 2): void {
  // JSON leaves C1 controls raw, and a terminal would act on them.
  print(
    JSON.stringify(value, null, indent).replace(
      /[\x7f-\x9f]/g,
      (control) => `\\u00${control.charCodeAt(0).toString(16)}`,
    ),
  );
}

/** Prints a remark that is not part of the result. It goes to standard error, so that it stays out of a pipe. */
export function printAside(text: string): void {
  writeTo("stderr", `${errorStyle.dim(printable(text))}\n`);
}

export function printWarning({ path, message, fix }: Problem): void {
  writeTo("stderr", `${errorStyle.yellow("warning:")} ${printable(`${path}: ${message} ${fix}`)}\n`);
}

export function printError(message: string, hint: string): void {
  writeTo("stderr", `${errorStyle.red("error:")} ${printable(message)}\n${errorStyle.dim(printable(hint))}\n`);
}

const BAR_WIDTH = 24;
const QUIET_FILES = 200;

/** Draws indexing's progress on a terminal, if there is enough of it to wait for, and clears it at the end. */
export function progressBar(): ((done: number, total: number) => void) | undefined {
  if (!isTerminal("stderr")) return undefined;
  return (done, total) => {
    if (total < QUIET_FILES || (done % Math.ceil(total / 200) && done < total)) return;
    const bar = "█".repeat(Math.floor((done / total) * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
    writeTo("stderr", `\r\x1b[K${done < total ? `Reading ${bar} ${Math.floor((done / total) * 100)}%` : ""}`);
  };
}
