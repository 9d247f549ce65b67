// Every word here is in each request that a host makes, so descriptions are short. The core checks the arguments.
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { usageError } from "../../core/records/memory-error.ts";
import { FACT_TYPES, KINDS, PRIORITIES } from "../../core/records/record.ts";
import type { Memory } from "../../features/api.ts";
import { hitsText, tasksText, wholeText, writtenText } from "./results.ts";

const MAX_HITS = 20;
const HIT_CHARS = 400;

const text = (description?: string) => ({ type: "string", description });
const texts = (description?: string) => ({ type: "array", items: { type: "string" }, description });
const oneOf = (values: readonly string[]) => ({ type: "string", enum: values });
const [flag, count] = [{ type: "boolean" }, { type: "integer" }];

const READS = { readOnlyHint: true, openWorldHint: false };
const ADDS = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

// biome-ignore lint/suspicious/noExplicitAny: whatever a model sends is passed on, and checked where it is used
type Arguments = Record<string, any>;

export interface MemoryTool extends Tool {
  /** `pageChars` shortens what is read, for a small window. */
  run(memory: Memory, input: Arguments, pageChars?: number): Promise<string>;
}

function tool(
  name: string,
  description: string,
  annotations: Tool["annotations"],
  [properties, ...required]: [Record<string, object>, ...string[]],
  run: MemoryTool["run"],
): MemoryTool {
  return {
    name,
    description,
    annotations,
    inputSchema: { type: "object", properties, ...(required.length > 0 && { required }) },
    run,
  };
}

/** Some models fill in every field, with nothing in those that they do not mean. */
export function given(input: Arguments = {}): Arguments {
  return Object.fromEntries(
    Object.entries(input).filter(([, value]) => value !== null && value !== "" && value !== false),
  );
}

async function remember(memory: Memory, { kind = "fact", why, ...input }: Arguments): Promise<string> {
  const reasoned = { ...input, text: why && input.text ? `${input.text}\n\nWhy: ${why}` : input.text };
  if (kind === "decision") return writtenText("Saved", await memory.decide({ ...input, text: input.text, why }));
  if (kind === "rule" || kind === "fact")
    return writtenText("Saved", await memory[kind === "rule" ? "rule" : "remember"](reasoned));
  throw usageError(`"${kind}" is not a kind that can be remembered.`, "Give fact, rule or decision.");
}

const PAST = { start: "Started", done: "Finished", drop: "Dropped", release: "Released" } as const;

async function task(
  { task: tasks }: Memory,
  { action, task: ref, reason, all, offset, ...input }: Arguments,
): Promise<string> {
  if (action === "add") return writtenText("Saved", await tasks.add({ text: ref, ...input }));
  if (action === "list") return tasksText(await tasks.list({ all }), offset);
  if (action === "block") return writtenText("Blocked", await tasks.block(ref ?? input.text, reason));
  if (action === "next" || action === "claim") {
    const next = await tasks.next({ claim: action === "claim" });
    return next ? tasksText([next]) : "No task is ready.";
  }
  if (!Object.hasOwn(PAST, action))
    throw usageError(`"${action}" is not an action.`, "Give one of those that the tool lists.");
  const verb = action as keyof typeof PAST;
  return writtenText(PAST[verb], await tasks[verb](ref ?? input.text));
}

export const TOOLS: readonly MemoryTool[] = [
  tool(
    "brief",
    "The project's rules, decisions, tasks and hand-off. Call first, unless you have a [memslip] brief.",
    READS,
    [{}],
    async (memory) => (await memory.brief()).text,
  ),
  tool(
    "search",
    "Search project memory and past chats by keywords.",
    READS,
    [{ query: text(), kind: oneOf(KINDS), since: text("YYYY-MM-DD"), limit: count, all: flag }, "query"],
    async (memory, { query, limit = 8, ...options }, pageChars) => {
      const most = Math.min(limit, pageChars ? Math.ceil(pageChars / HIT_CHARS) : MAX_HITS);
      return hitsText(await memory.search(query, { ...options, limit: most + 1 }), most);
    },
  ),
  tool(
    "show",
    "Read one record whole.",
    READS,
    [{ id: text("Id or path"), offset: count }, "id"],
    async (memory, { id, offset }, pageChars) => wholeText(await memory.show(id), offset, pageChars),
  ),
  tool(
    "remember",
    "Save a rule (lasting instruction), a decision (needs why) or a fact, for later sessions.",
    ADDS,
    [
      {
        ...{
          kind: oneOf(["fact", "rule", "decision"]),
          text: text(),
          why: text(),
          tags: texts(),
          paths: texts("Globs it holds for"),
        },
        ...{ cites: texts("FILE:FROM-TO"), supersedes: texts("Ids it replaces"), amends: texts() },
        ...{ type: oneOf(FACT_TYPES), expires: text(), private: flag },
      },
      "kind",
      "text",
    ],
    remember,
  ),
  tool(
    "log",
    "Log finished work.",
    ADDS,
    [
      {
        title: text(),
        request: text(),
        changed: text(),
        why: text(),
        pitfalls: text(),
        unclear: text(),
        tags: texts("Specific topics"),
        paths: texts(),
      },
      "title",
    ],
    async (memory, input) => writtenText("Saved", await memory.log({ title: input.title, ...input })),
  ),
  tool(
    "handoff",
    "Note where work stands, for the next session.",
    ADDS,
    [{ now: text(), changed: text(), problems: text(), findings: text(), next: text() }],
    async (memory, input) => writtenText("Saved", await memory.handoff(input)),
  ),
  tool(
    "task",
    "Manage tasks. claim starts the next ready one.",
    ADDS,
    [
      {
        action: oneOf(["add", "list", "next", "claim", "start", "block", "done", "drop", "release"]),
        ...{
          task: text("Id or text"),
          under: text("Parent task"),
          priority: oneOf(PRIORITIES),
          after: texts(),
          reason: text(),
          all: flag,
          offset: count,
        },
      },
      "action",
    ],
    task,
  ),
  tool(
    "forget",
    "Remove a fact or rule.",
    { ...ADDS, destructiveHint: true },
    [{ id: text() }, "id"],
    async (memory, { id }) => writtenText("Forgot", await memory.forget(id)),
  ),
];
