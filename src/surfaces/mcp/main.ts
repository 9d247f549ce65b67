import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { usageError } from "../../core/records/memory-error.ts";
import { writeTo } from "../../core/store/stdio.ts";
import { errorText } from "../tools/results.ts";
import { openServedMemory } from "./served.ts";
import { createServer, mcpToolName } from "./server.ts";

/** `memslip mcp [FOLDER] [--create]`. It ends when its client closes standard input. */
export async function main(args: readonly string[]): Promise<string> {
  try {
    const [folder, extra] = args.filter((arg) => arg !== "--create");
    if (extra || folder?.startsWith("-"))
      throw usageError(`"${extra ?? folder}" is not an argument of mcp.`, "Use: memslip mcp [FOLDER] [--create]");
    const served = await openServedMemory(folder, args.includes("--create"), process.env);
    const ended = new Promise((resolve) => {
      process.stdin.on("end", resolve).on("close", resolve);
      process.stdout.on("error", resolve);
    });
    await createServer(served).connect(new StdioServerTransport());
    await ended;
    // Calls that are under way finish by themselves, and nothing else keeps the process alive.
    process.stdin.destroy();
    process.once("beforeExit", () => void served.close());
    return "served";
  } catch (error) {
    writeTo("stderr", `memslip mcp: ${errorText(error, mcpToolName)}\n`);
    process.exitCode = 2;
    return "failed";
  }
}
