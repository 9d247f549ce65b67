// Where a chat is shown. As elsewhere, results go to standard output and asides to standard error.

import { printable, withThousands } from "../../../core/records/lines.ts";
import type { MemoryError } from "../../../core/records/memory-error.ts";
import { isTerminal, writeTo } from "../../../core/store/stdio.ts";
import { errorStyle, lineWidth, print, printAside, printError, printJson } from "../terminal.ts";
import { actionText, keptText, turnText } from "./format.ts";
import type { ToolAction } from "./tools.ts";
import type { ChatTurn } from "./turn.ts";
import { createLineWrapper } from "./wrap.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 120;

export interface Screen {
  /** Shows that the model is being waited for, until something else is shown. */
  wait(): void;
  /** Makes way for a line of other text. */
  clear(): void;
  onText(text: string): void;
  onAction(action: ToolAction): void;
  onNotice(notice: string): void;
  turn(turn: ChatTurn): void;
  result(value: object, text: string): void;
  error(error: MemoryError): void;
}

/** One line of JSON for each line of input. */
export function jsonScreen(chatId: () => string): Screen {
  const emit = (value: object): void => printJson({ chat: chatId(), ...value }, 0);
  const plain = ({ code, message, hint }: MemoryError): object => ({ code, message, hint });
  const nothing = (): void => {};
  return {
    wait: nothing,
    clear: nothing,
    onText: nothing,
    onAction: nothing,
    onNotice: printAside,
    result: emit,
    turn: ({ window, error, ...turn }) => emit({ ...turn, ...window, error: error && plain(error) }),
    error: (error) => emit({ error: plain(error) }),
  };
}

export function textScreen(): Screen {
  let spinner: NodeJS.Timeout | undefined;
  let isMidLine = false;
  /** White space is held until a word follows it, so that a reply neither starts nor ends with blank lines. */
  let gap = "";
  let wrap = createLineWrapper(lineWidth());
  const stopSpinner = (): void => {
    if (spinner) writeTo("stderr", "\r\x1b[K");
    clearInterval(spinner);
    spinner = undefined;
  };
  const clear = (): void => {
    stopSpinner();
    if (isMidLine) writeTo("stdout", "\n");
    isMidLine = false;
    gap = "";
    wrap = createLineWrapper(lineWidth());
  };
  const wait = (): void => {
    clear();
    if (!isTerminal("stderr") || process.env.TERM === "dumb") return;
    let frame = 0;
    spinner = setInterval(() => {
      const seconds = Math.floor((++frame * FRAME_MS) / 1000);
      writeTo("stderr", `\r${errorStyle.dim(`${FRAMES[frame % FRAMES.length]}${seconds > 2 ? ` ${seconds} s` : ""}`)}`);
    }, FRAME_MS);
  };
  return {
    wait,
    clear,
    onText(piece) {
      const text = gap + printable(piece.replaceAll("\r", ""));
      const words = text.trimEnd();
      gap = text.slice(words.length);
      if (!words) return;
      stopSpinner();
      writeTo("stdout", wrap(isMidLine ? words : words.replace(/^\s*\n/, "")));
      isMidLine = true;
    },
    onAction(action) {
      clear();
      writeTo("stderr", `${actionText(action)}\n`);
      wait();
    },
    onNotice(notice) {
      clear();
      printAside(`• ${printable(notice)}`);
      wait();
    },
    turn(turn) {
      const { end, error, window } = turn;
      clear();
      if (error) printError(error.message, `${error.hint} ${keptText(turn)}`);
      if (end === "stopped") printAside(`Stopped. ${keptText(turn)}`);
      if (end === "length") {
        const limit = withThousands(window?.receipt.replyTokens ?? 0);
        printAside(`The reply was cut at its limit of ${limit} tokens. ${keptText(turn)}`);
      }
      if (window) writeTo("stderr", `${turnText(window)}\n`);
    },
    result(_, text) {
      clear();
      print(createLineWrapper(lineWidth())(text));
    },
    error({ message, hint }) {
      clear();
      printError(message, hint);
    },
  };
}
