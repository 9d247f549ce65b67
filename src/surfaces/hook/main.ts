import { HOSTS } from "../../core/hosts/hosts.ts";
import { PLUGIN_FLAG } from "../../core/hosts/plugin.ts";
import { messageOf } from "../../core/records/memory-error.ts";
import { readStdin, writeTo } from "../../core/store/stdio.ts";
import { startChore } from "../../features/hooks/chores.ts";
import { runHook } from "../../features/hooks/run-hook.ts";

/** `memslip hook HOST [EVENT]`. It never fails: any other exit status can block the agent. */
export async function main(args: readonly string[]): Promise<string> {
  const [name, eventName] = args.filter((arg) => arg !== PLUGIN_FLAG);
  try {
    const host = HOSTS.find((each) => each.name === name);
    if (!host) throw new Error(`HOST must be one of: ${HOSTS.map((each) => each.name).join(", ")}.`);
    const input = readStdin();
    const call = { host, eventName, input, env: process.env, cwd: process.cwd(), isPlugin: args.includes(PLUGIN_FLAG) };
    const { output, event, chore } = await runHook(call);
    writeTo("stdout", output);
    if (chore) startChore(process.argv[1] ?? "", chore);
    return `${name} ${event?.type} ${output ? "spoke" : "silent"}`;
  } catch (error) {
    writeTo("stderr", `memslip hook: ${messageOf(error)}\n`);
    return "failed";
  }
}
