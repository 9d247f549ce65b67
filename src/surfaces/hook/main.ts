import { HOSTS } from "../../core/hosts/hosts.ts";
import { messageOf } from "../../core/records/memory-error.ts";
import { readStdin, writeTo } from "../../core/store/stdio.ts";
import { runHook } from "../../features/hooks/run-hook.ts";
import { startRun } from "../../features/learn/due.ts";

/** `memslip hook HOST [EVENT]`. It never fails: any other exit status can block the agent. */
export async function main([name, eventName]: readonly string[]): Promise<string> {
  try {
    const host = HOSTS.find((each) => each.name === name);
    if (!host) throw new Error(`HOST must be one of: ${HOSTS.map((each) => each.name).join(", ")}.`);
    const input = readStdin();
    const call = { host, eventName, input, env: process.env, cwd: process.cwd(), program: process.argv[1] ?? "" };
    const { output, event, synthesisRoot } = await runHook(call);
    writeTo("stdout", output);
    if (synthesisRoot) startRun(call.program, synthesisRoot);
    return `${name} ${event?.type} ${output ? "spoke" : "silent"}`;
  } catch (error) {
    writeTo("stderr", `memslip hook: ${messageOf(error)}\n`);
    return "failed";
  }
}
