// For the AI SDK: middleware that assembles each request, and tools with which the model reads and writes memory.
import { jsonSchema, type LanguageModelMiddleware, type ToolSet, tool } from "ai";
import type { Receipt } from "../../core/budget/receipt.ts";
import type { Memory } from "../../features/api.ts";
import type { PromptOptions } from "../../features/assembler/api.ts";
import { errorText } from "../tools/results.ts";
import { TOOLS } from "../tools/tools.ts";

export interface MiddlewareOptions extends Omit<PromptOptions, "system"> {
  onReceipt?: ((receipt: Receipt) => void) | undefined;
}

/** A call's `providerOptions.memslip.session` names its conversation, and its `maxOutputTokens` is the reply's reserve. */
export function memoryMiddleware(
  memory: Memory,
  { onReceipt, ...options }: MiddlewareOptions = {},
): LanguageModelMiddleware {
  return {
    specificationVersion: "v3",
    async transformParams({ params }) {
      const [first, ...rest] = params.prompt;
      const own = first?.role === "system" ? first : undefined;
      const session = params.providerOptions?.memslip?.session;
      const { system, messages, receipt } = await memory.assemble({
        ...options,
        replyTokens: params.maxOutputTokens ?? options.replyTokens,
        session: typeof session === "string" ? session : options.session,
        system: own?.content,
        history: own ? rest : params.prompt,
        tools: params.responseFormat?.type === "json" ? [params.tools, params.responseFormat] : params.tools,
      });
      onReceipt?.(receipt);
      // With no `message` given, every message that comes back is one that went in.
      const kept = messages as typeof params.prompt;
      return { ...params, prompt: system ? [{ ...own, role: "system", content: system }, ...kept] : kept };
    },
  };
}

/** The MCP server's tools, less the brief, which the middleware sends. Their names start with `memory_`. */
export function memoryTools(memory: Memory): ToolSet {
  const nameOf = (name: string): string => `memory_${name}`;
  const entries = TOOLS.filter(({ name }) => name !== "brief").map(({ name, description = "", inputSchema, run }) => [
    nameOf(name),
    tool({
      description,
      inputSchema: jsonSchema<Record<string, unknown>>(inputSchema as Parameters<typeof jsonSchema>[0]),
      execute: (input) =>
        run(input, { memory, nameOf }).catch((error: unknown) =>
          Promise.reject(new Error(errorText(error, nameOf), { cause: error })),
        ),
    }),
  ]);
  return Object.fromEntries(entries);
}
