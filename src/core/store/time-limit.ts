import { runInThisContext } from "node:vm";
import { codeOf } from "../records/memory-error.ts";

const WORK = "memslipTimedWork";

/** Returns whether `work` finished. Only a script can be given a time limit, so it is called from one. */
export function finishesIn(limitMs: number, work: () => void): boolean {
  Reflect.set(globalThis, WORK, work);
  try {
    runInThisContext(`${WORK}()`, { timeout: Math.ceil(limitMs) });
    return true;
  } catch (error) {
    if (codeOf(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT") return false;
    throw error;
  } finally {
    Reflect.deleteProperty(globalThis, WORK);
  }
}
