// The chat's loop and its commands.

import { constants } from "node:os";
import { withThousands } from "../../../core/records/lines.ts";
import { MemoryError, messageOf, usageError } from "../../../core/records/memory-error.ts";
import { isTerminal } from "../../../core/store/stdio.ts";
import { numbersOf } from "../../../features/assembler/messages.ts";
import { terminalCaller } from "../command.ts";
import { shown } from "../format/records.ts";
import { diagnosisText } from "../format/sessions.ts";
import { print, printAside, printWarning, style } from "../terminal.ts";
import { attach, detach } from "./attach.ts";
import { type Chat, closeChat, currentWindow, openChat } from "./chat.ts";
import { contextText, droppedText, freshText, welcomeText } from "./format.ts";
import { startFresh } from "./fresh.ts";
import { keyboardInput, type LineInput, pipedInput } from "./input.ts";
import { jsonScreen, type Screen, textScreen } from "./screen.ts";
import { type ChatTurn, retry, sendMessage, type TurnListener } from "./turn.ts";

const HELP = {
  "/attach FILE": "send a file, or a record by its id, whole with every message",
  "/detach [FILE]": "stop sending one, or all",
  "/context": "what is in the window",
  "/why [TEXT]": "what was dropped and why, or what became of one thing",
  "/fresh": "write a hand-off, then start a clean chat from it",
  "/retry": "ask for the last answer again",
  "/undo": "bring back the last thing that the model forgot",
  "/exit": "leave. `memslip chat --resume` comes back",
};

const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

interface ChatContext {
  chat: Chat;
  screen: Screen;
  signal: AbortSignal;
}

/** Runs one turn and shows it. Returns false if it failed. */
async function takeTurn(
  { screen, signal }: ChatContext,
  take: (listener: TurnListener) => Promise<ChatTurn>,
): Promise<boolean> {
  screen.wait();
  const turn = await take({ signal, onText: screen.onText, onAction: screen.onAction, onNotice: screen.onNotice });
  screen.turn(turn);
  return turn.end !== "failed";
}

async function explain({ chat, screen }: ChatContext, text: string): Promise<void> {
  if (!text) {
    const window = await currentWindow(chat);
    return screen.result(window, droppedText(window));
  }
  if (!chat.isKept)
    throw usageError("With keepChats off, there is no record to look in.", "/why alone lists what was dropped.");
  if (!chat.messages.length) throw usageError("Nothing has been sent yet.", "Send a message first.");
  const diagnosis = await chat.memory.why(text, { session: chat.id });
  screen.result(diagnosis, diagnosisText(diagnosis));
}

async function runCommand(context: ChatContext, name: string, text: string): Promise<void> {
  const { chat, screen, signal } = context;
  if (name === "why") return explain(context, text);
  if (name === "context") {
    const window = await currentWindow(chat);
    return screen.result(window, contextText(window, chat));
  }
  if (name === "attach") {
    if (!text) throw usageError("/attach needs a file.", "Try: /attach README.md");
    const attached = await attach(chat, text);
    return screen.result(
      { attached },
      `Attached ${shown(attached.name)}: ${withThousands(attached.tokens)} tokens in every request.`,
    );
  }
  if (name === "detach") {
    const detached = await detach(chat, text);
    return screen.result({ detached }, `Detached ${shown(detached.join(", "))}.`);
  }
  if (name === "fresh") {
    screen.wait();
    const result = await startFresh(chat, { signal, onNotice: screen.onNotice });
    return screen.result(result, freshText(result, chat));
  }
  if (name === "undo") {
    const undo = chat.undos.at(-1);
    if (!undo)
      throw usageError("There is nothing to undo.", "/undo brings back what the model forgot since you started.");
    const restored = await undo();
    chat.undos.pop();
    chat.isWindowStale = true;
    return screen.result({ restored }, `Brought back: ${shown(restored.title)}`);
  }
  if (name !== "help")
    throw usageError(`There is no command /${name}.`, "/help lists them. To send it as a message, start with a space.");
  const rows = Object.entries(HELP).map(([usage, about]) => `${style.cyan(usage.padEnd(16))}${about}`);
  screen.result(
    { commands: HELP },
    [...rows, style.dim("End a line with \\ to go on in the next. A paste is one message.")].join("\n"),
  );
}

/** Handles one line of input, and returns false if that failed. A failure is shown, and never ends the chat. */
async function respond(context: ChatContext, line: string): Promise<boolean> {
  const { chat, screen } = context;
  const [, name, text = ""] = /^\/([a-z]+)(?: +(.*))?$/.exec(line.trimEnd()) ?? [];
  try {
    if (!name) return await takeTurn(context, (listener) => sendMessage(chat, line, listener));
    if (name === "retry") return await takeTurn(context, (listener) => retry(chat, listener));
    await runCommand(context, name, text);
    return true;
  } catch (error) {
    screen.error(
      error instanceof MemoryError ? error : new MemoryError("failed", messageOf(error), { hint: "The chat goes on." }),
    );
    return false;
  }
}

async function readMessage(input: LineInput, { messages }: Chat): Promise<string | undefined> {
  const number = String((numbersOf(messages).at(-1) ?? 0) + 1);
  let text = await input.line(`${style.dim(number)} ${style.cyan(">")} `);
  while (text?.endsWith("\\")) {
    const more = await input.line(`${" ".repeat(number.length)} ${style.dim("|")} `);
    if (more === undefined) break;
    text = `${text.slice(0, -1)}\n${more}`;
  }
  return text;
}

/** Holds off the signals that would end the process, so that `work` can stop and save the reply so far. Returns the one that came. */
async function holdingSignals<Value>(
  stop: AbortController,
  work: Promise<Value>,
): Promise<{ value: Value; signal: NodeJS.Signals | undefined }> {
  let received: NodeJS.Signals | undefined;
  const listener = (signal: NodeJS.Signals): void => {
    received = signal;
    stop.abort();
  };
  for (const signal of ENDING_SIGNALS) process.once(signal, listener);
  try {
    const value = await work;
    return { value, signal: received };
  } finally {
    for (const signal of ENDING_SIGNALS) process.off(signal, listener);
  }
}

export async function converse(resume: string | true | undefined, asJson: boolean): Promise<void> {
  // The SDK would print its own warnings in the middle of a reply.
  Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });
  const screen = asJson ? jsonScreen(() => chat.id) : textScreen();
  const onWarning: typeof printWarning = (problem) => {
    screen.clear();
    // A chat's budget is the model's window, which is a setting of its own.
    const fix =
      problem.code === "rules-overflow" ? "Shorten or retire rules, or raise model.windowTokens." : problem.fix;
    printWarning({ ...problem, fix, path: problem.code === "summary-failed" ? "chat" : problem.path });
  };
  const chat: Chat = await openChat(process.cwd(), { ...terminalCaller(), onWarning }, resume);
  const isLive = Boolean(process.stdin.isTTY) && isTerminal("stdout") && !asJson;
  let stop = new AbortController();
  const input = isLive ? keyboardInput(() => stop.abort()) : pipedInput();
  try {
    if (isLive) print(`${welcomeText(chat)}\n`);
    for (let line = await readMessage(input, chat); line !== undefined; line = await readMessage(input, chat)) {
      if (/^\/(?:exit|quit)\s*$/.test(line)) break;
      if (!line.trim()) continue;
      stop = new AbortController();
      const { value: isFine, signal } = await holdingSignals(
        stop,
        respond({ chat, screen, signal: stop.signal }, line),
      );
      if (!isFine && !isLive) process.exitCode = 1;
      if (signal) {
        process.exitCode = 128 + constants.signals[signal];
        break;
      }
      if (isLive) print(" ");
    }
  } finally {
    input.close();
    await closeChat(chat, process.argv[1] ?? "");
  }
  if (chat.isKept && chat.messages.length && !asJson) printAside(`Go on with: memslip chat --resume ${chat.id}`);
}
