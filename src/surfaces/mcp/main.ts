import { isMainThread } from "node:worker_threads";
import { PLUGIN_FLAG } from "../../core/hosts/plugin.ts";
import { messageOf } from "../../core/records/memory-error.ts";
import { writeTo } from "../../core/store/stdio.ts";

const FLAGS = ["--create", PLUGIN_FLAG];

/** `memslip mcp [FOLDER] [--create]`. The same program runs in the server's other threads. */
export async function main(args: readonly string[]): Promise<string> {
  if (!isMainThread) return (await import("./worker.ts")).work();
  try {
    const [folder, extra] = args.filter((arg) => !FLAGS.includes(arg));
    if (extra || folder?.startsWith("-"))
      throw new Error(`"${extra ?? folder}" is not an argument of mcp. Use: memslip mcp [FOLDER] [--create]`);
    const { serve } = await import("./router.ts");
    await serve({ folder, creates: args.includes("--create"), isPlugin: args.includes(PLUGIN_FLAG) });
    return "served";
  } catch (error) {
    writeTo("stderr", `memslip mcp: ${messageOf(error)}\n`);
    process.exitCode = 2;
    return "failed";
  }
}
