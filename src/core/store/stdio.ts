// The standard streams, without Node's objects for them, which cost more to load than a hook takes.
import { fstatSync, readSync, writeSync } from "node:fs";
import { codeOf } from "../records/memory-error.ts";

/** Repeats a call on a pipe that is not ready. */
function whenReady(call: () => number): number {
  for (;;) {
    try {
      return call();
    } catch (error) {
      if (codeOf(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

/** The other end has closed, as `head` does once it has enough. */
const isClosed = (error: unknown): boolean => codeOf(error) === "EPIPE" || codeOf(error) === "EOF";

export function readStdin(): Buffer {
  const chunks: Buffer[] = [];
  try {
    for (let size = 1; size > 0; ) {
      const chunk = Buffer.allocUnsafe(65_536);
      size = whenReady(() => readSync(0, chunk));
      chunks.push(chunk.subarray(0, size));
    }
  } catch (error) {
    if (!isClosed(error)) throw error;
  }
  return Buffer.concat(chunks);
}

export type Stream = "stdout" | "stderr";

const DESCRIPTORS = { stdout: 1, stderr: 2 };
const terminals: Partial<Record<Stream, boolean>> = {};

export function isTerminal(stream: Stream): boolean {
  terminals[stream] ??= fstatSync(DESCRIPTORS[stream]).isCharacterDevice() && Boolean(process[stream].isTTY);
  return terminals[stream];
}

export function writeTo(stream: Stream, text: string): void {
  // A Windows console takes Unicode only through Node's own object.
  if (isTerminal(stream)) {
    process[stream].write(text);
    return;
  }
  const bytes = Buffer.from(text);
  try {
    for (let done = 0; done < bytes.length; ) done += whenReady(() => writeSync(DESCRIPTORS[stream], bytes, done));
  } catch (error) {
    if (!isClosed(error)) throw error;
  }
}
