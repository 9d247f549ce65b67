// Lines from a keyboard or a pipe.

import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { decodeChunks } from "../../../core/records/encoding.ts";
import { printable, splitLines } from "../../../core/records/lines.ts";
import { printAside } from "../terminal.ts";

const PASTE = { on: "\x1b[?2004h", off: "\x1b[?2004l", start: "\x1b[200~", end: "\x1b[201~" };
const CTRL_C = "\x03";
const MAX_SHOWN_CHARS = 500;

export interface LineInput {
  /** Resolves to `undefined` at the end of the input. */
  line(prompt: string): Promise<string | undefined>;
  close(): void;
}

async function* pipedLines(): AsyncGenerator<string, undefined> {
  let unfinished = "";
  for await (const text of decodeChunks(process.stdin, "Standard input")) {
    const lines = (unfinished + text).split(/\r?\n/);
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
  if (unfinished) yield unfinished;
}

export function pipedInput(): LineInput {
  const lines = pipedLines();
  return { line: async () => (await lines.next()).value, close: () => void lines.return(undefined) };
}

/** Turns each long paste into a label, since readline would send its lines one by one. `expand` puts it back. */
function pasteKeeper(): { keysOf(chunk: string): string; expand(line: string): string } {
  const pastes = new Map<string, string>();
  let pending = "";
  const labelOf = (pasted: string): string => {
    const lines = splitLines(pasted.trimEnd());
    if (lines.length === 1 && pasted.length <= MAX_SHOWN_CHARS) return printable(pasted).replace(/\n+$/, " ");
    const label = `[paste ${pastes.size + 1}: ${lines.length > 1 ? `${lines.length} lines` : `${pasted.length} characters`}]`;
    pastes.set(label, splitLines(pasted).join("\n"));
    return label;
  };
  return {
    keysOf(chunk) {
      // Where a terminal does not mark pastes, only a paste brings a line's end and more text at once.
      if (!pending && !chunk.includes("\x1b") && /[\r\n]\s*[!-\uffff]/.test(chunk)) return labelOf(chunk);
      let keys = "";
      pending += chunk;
      for (let start = pending.indexOf(PASTE.start); start >= 0; start = pending.indexOf(PASTE.start)) {
        const end = pending.indexOf(PASTE.end, start);
        if (end < 0 && !chunk.includes(CTRL_C)) return keys;
        keys += end < 0 ? CTRL_C : pending.slice(0, start) + labelOf(pending.slice(start + PASTE.start.length, end));
        pending = end < 0 ? "" : pending.slice(end + PASTE.end.length);
      }
      keys += pending;
      pending = "";
      return keys;
    },
    expand: (line) => line.replace(/\[paste \d+: \d+ \w+\]/g, (label) => pastes.get(label) ?? label),
  };
}

/** Keys that are typed during a reply wait for the next prompt, except for Ctrl-C, which calls `onInterrupt`. */
export function keyboardInput(onInterrupt: () => void): LineInput {
  const { stdin, stdout } = process;
  const setRawMode = (isRaw: boolean): void => {
    stdin.setRawMode(isRaw);
    stdout.write(isRaw ? PASTE.on : PASTE.off);
  };
  const keys = Object.assign(new PassThrough(), { setRawMode });
  const editor = createInterface({ input: keys, output: stdout, terminal: true, historySize: 200 });
  const { keysOf, expand } = pasteKeeper();
  let waiting = "";
  let isClosed = false;
  let deliver: ((line: string | undefined) => void) | undefined;
  const settle = (line?: string): void => {
    deliver?.(line);
    deliver = undefined;
  };
  const feed = (): void => {
    const [upToEnter = ""] = (deliver && /^[^\r\n]*[\r\n]?/.exec(waiting)) || [];
    waiting = waiting.slice(upToEnter.length);
    if (upToEnter) keys.write(upToEnter);
  };
  editor.on("line", (line) => settle(expand(line)));
  editor.on("SIGCONT", () => editor.prompt(true));
  editor.on("SIGINT", () => {
    if (editor.line) {
      for (const name of ["e", "u"]) editor.write("", { ctrl: true, name });
      return;
    }
    stdout.write("\n");
    printAside("Ctrl-D or /exit leaves.");
    editor.prompt();
  });
  editor.on("close", () => {
    isClosed = true;
    if (deliver) stdout.write("\n");
    settle();
    stdin.pause();
  });
  stdin.setEncoding("utf8").on("end", () => editor.close());
  stdin.on("data", (chunk: string) => {
    waiting += keysOf(chunk);
    if (deliver || !waiting.includes(CTRL_C)) return feed();
    waiting = "";
    onInterrupt();
  });
  return {
    line: (prompt) =>
      new Promise((resolve) => {
        if (isClosed) return resolve(undefined);
        deliver = resolve;
        editor.setPrompt(prompt);
        editor.prompt();
        feed();
      }),
    close: () => editor.close(),
  };
}
