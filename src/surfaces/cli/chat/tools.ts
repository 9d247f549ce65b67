// The few tools that a chat offers. They are few because every request holds their definitions, and a local model's
// window is small.

import { jsonSchema, type ToolSet } from "ai";
import { usageError } from "../../../core/records/memory-error.ts";
import type { Memory } from "../../../features/api.ts";
import { estimate } from "../../../features/assembler/counter.ts";
import type { Input } from "../../../features/inputs.ts";
import { errorText, PAGE_CHARS } from "../../tools/results.ts";
import { TOOLS, withoutEmptyArguments } from "../../tools/tools.ts";

const MIN_PAGE_CHARS = 250;
const FIELDS: Readonly<Record<string, readonly string[]>> = {
  search: ["query"] satisfies (keyof Input<"search">)[],
  show: ["id", "offset"] satisfies (keyof Input<"show"> | "offset")[],
  remember: ["kind", "text", "why", "supersedes", "private"] satisfies (keyof Input<"decide"> | "kind")[],
  forget: ["id"] satisfies (keyof Input<"forget">)[],
};

const OFFERED = TOOLS.filter(({ name }) => name in FIELDS);

const nameOf = (tool: string): string | undefined => (tool in FIELDS ? tool : undefined);

export const DEFINITIONS = OFFERED.map(({ name, description = "", inputSchema: { properties = {}, ...schema } }) => ({
  name,
  description,
  parameters: {
    ...schema,
    properties: Object.fromEntries(Object.entries(properties).filter(([key]) => FIELDS[name]?.includes(key))),
  },
}));

/** The tools have no `execute`, so that a call runs only after its whole reply has arrived. */
export const TOOL_SET: ToolSet = Object.fromEntries(
  DEFINITIONS.map(({ name, description, parameters }) => [
    name,
    { description, inputSchema: jsonSchema(parameters as Parameters<typeof jsonSchema>[0]) },
  ]),
);

/** One tool call that the model made, with its result. */
export interface ToolAction {
  tool: string;
  input: Record<string, unknown>;
  result: string;
  failed: boolean;
}

/** Runs a tool call. The result of a read is cut to `roomTokens`, since the next request must hold it. */
export async function runTool(memory: Memory, name: string, sent: unknown, roomTokens: number): Promise<ToolAction> {
  const isObject = typeof sent === "object" && sent !== null && !Array.isArray(sent);
  const input = isObject ? withoutEmptyArguments(sent) : {};
  const tool = OFFERED.find((each) => each.name === name);
  try {
    if (!tool) throw usageError(`There is no tool "${name}".`, `Use one of ${Object.keys(FIELDS).join(", ")}.`);
    if (!isObject) throw usageError("The arguments are not a JSON object.", "Correct them, and call it again.");
    for (let pageChars = PAGE_CHARS; ; pageChars /= 2) {
      const result = await tool.run(input, { memory, nameOf, pageChars });
      if (!tool.annotations?.readOnlyHint || estimate(result) <= roomTokens || pageChars <= MIN_PAGE_CHARS)
        return { tool: name, input, result, failed: false };
    }
  } catch (error) {
    return { tool: name, input, result: errorText(error, nameOf), failed: true };
  }
}
