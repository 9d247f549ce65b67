// A tool's input as JSON Schema, made from the checks that its operations run.

import type { Tool } from "@modelcontextprotocol/server";
import * as z from "zod/mini";
import type { Shape } from "../../core/project/input.ts";

export interface ToolFields {
  shape: Shape;
  /** Fields that are not worth their tokens. Any other field that an operation gains is offered at once. */
  unlisted?: readonly string[];
  descriptions?: Readonly<Record<string, string>>;
}

/**
 * Keeps only what a model needs. A field that takes a text or a list is shown as a list, since not every host accepts
 * `anyOf`.
 */
function shortened(schema: z.core.JSONSchema._JSONSchema): object {
  if (typeof schema === "boolean") return {};
  const { type, items, enum: choices } = schema.anyOf?.find(({ type }) => type === "array") ?? schema;
  return { type, ...(items && { items }), ...(choices && { enum: choices }) };
}

export function inputSchemaOf({ shape, unlisted = [], descriptions = {} }: ToolFields): Tool["inputSchema"] {
  const { properties = {}, required = [] } = z.toJSONSchema(z.object(shape), { io: "input" });
  const listed = Object.entries(properties)
    .filter(([name]) => !unlisted.includes(name))
    .map(([name, schema]) => [
      name,
      { ...shortened(schema), ...(descriptions[name] && { description: descriptions[name] }) },
    ]);
  return { type: "object", properties: Object.fromEntries(listed), ...(required.length > 0 && { required }) };
}
