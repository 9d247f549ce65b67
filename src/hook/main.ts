import { readSync, writeSync } from "node:fs";
import { HOSTS } from "../hosts/hosts.ts";
import { runHook } from "../memory/hooks/run-hook.ts";
import { codeOf, messageOf } from "../memory-error.ts";

/** Repeats a call on a pipe that is not ready. The standard streams would cost more to load than a hook takes. */
function whenReady(call: () => number): number {
  for (;;) {
    try {
      return call();
    } catch (error) {
      if (codeOf(error) === "EOF") return 0;
      if (codeOf(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

function readInput(): string {
  const chunks: Buffer[] = [];
  for (let size = 1; size > 0; ) {
    const chunk = Buffer.allocUnsafe(65_536);
    size = whenReady(() => readSync(0, chunk));
    chunks.push(chunk.subarray(0, size));
  }
  return Buffer.concat(chunks).toString();
}

function print(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) done += whenReady(() => writeSync(descriptor, bytes, done));
}

/** `memslip hook HOST [EVENT]`. It never fails: any other exit status can block the agent. */
export async function hook([name, eventName]: readonly string[]): Promise<void> {
  try {
    const host = HOSTS.find((each) => each.name === name);
    if (!host) throw new Error(`HOST must be one of: ${HOSTS.map((each) => each.name).join(", ")}.`);
    const call = {
      host,
      eventName,
      input: readInput(),
      env: process.env,
      cwd: process.cwd(),
      program: process.argv[1] ?? "",
    };
    print(1, await runHook(call));
  } catch (error) {
    if (codeOf(error) !== "EPIPE") print(2, `memslip hook: ${messageOf(error)}\n`);
  }
}
