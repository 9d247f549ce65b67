// Words advice for a model that has tools. It names a tool call to make, and never a command-line flag.

import { type Action, type ActionValue, type Advice, commandOf } from "../../core/records/action.ts";

/** What a tool is called for this model, or `undefined` if it was not given that tool. */
export type ToolNamer = (tool: string) => string | undefined;

interface Call {
  tool: string;
  input: Action["input"];
}

function callOf({ operation, input }: Action): Call | undefined {
  switch (operation) {
    case "rule":
      return { tool: "remember", input: { kind: "rule", ...input } };
    case "remember":
      return { tool: "remember", input: { kind: "fact", ...input } };
    case "decide":
      return { tool: "remember", input: { kind: "decision", ...input } };
    case "task.next":
      return { tool: "task", input: { action: input.claim ? "claim" : "next" } };
    case "task.add":
    case "task.list":
    case "task.start":
    case "task.block":
    case "task.done":
    case "task.drop":
    case "task.release":
    case "task.reopen":
      return { tool: "task", input: { action: operation.slice("task.".length), ...input } };
    case "brief":
    case "search":
    case "show":
    case "log":
    case "handoff":
    case "confirm":
    case "forget":
      return { tool: operation, input };
    default:
      return undefined;
  }
}

function argumentsText(input: Action["input"]): string {
  return JSON.stringify(input, (_, value: ActionValue) =>
    typeof value === "object" && "placeholder" in value ? `<${value.placeholder}>` : value,
  );
}

function howTo(action: Action, nameOf: ToolNamer): string {
  if (action.operation === "again") return `To do so, repeat the call with ${argumentsText(action.input)}.`;
  const call = callOf(action);
  const name = call && nameOf(call.tool);
  if (name) return `To do so, call ${name} with ${argumentsText(call.input)}.`;
  return `Only the user can do that, with \`${commandOf({ ...action, input: {} })}\` in a terminal.`;
}

/** `sentence` is the command line's wording of the hint or fix. It is used if the advice has no `plain` wording. */
export function adviceForModel(sentence: string, { plain = sentence, action }: Advice, nameOf: ToolNamer): string {
  return action ? `${plain} ${howTo(action, nameOf)}` : plain;
}
