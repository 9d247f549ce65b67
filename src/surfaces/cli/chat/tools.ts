// The chat's share of the tools. Their definitions are in every request, and a local model's window is small.

import { jsonSchema, type ToolSet } from "ai";
import { usageError } from "../../../core/records/memory-error.ts";
import type { Memory } from "../../../features/api.ts";
import { estimate } from "../../../features/assembler/counter.ts";
import type { Input } from "../../../features/inputs.ts";
import { errorText, PAGE_CHARS } from "../../tools/results.ts";
import { given, TOOLS } from "../../tools/tools.ts";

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

/** With no `execute`: a call runs only once its reply has arrived whole. */
export const TOOL_SET: ToolSet = Object.fromEntries(
  DEFINITIONS.map(({ name, description, parameters }) => [
    name,
    { description, inputSchema: jsonSchema(parameters as Parameters<typeof jsonSchema>[0]) },
  ]),
);

/** One thing that the model did. */
export interface Action {
  tool: string;
  input: Record<string, unknown>;
  result: string;
  failed: boolean;
}

/** What is read is cut to `roomTokens`, since the next request must hold it. */
export async function act(memory: Memory, name: string, sent: unknown, roomTokens: number): Promise<Action> {
  const isObject = typeof sent === "object" && sent !== null && !Array.isArray(sent);
  const input = isObject ? given(sent) : {};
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
