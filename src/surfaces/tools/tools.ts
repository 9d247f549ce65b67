// Every word here is in each request that a host makes, so descriptions are short.

import type { Tool } from "@modelcontextprotocol/server";
import * as z from "zod/mini";
import type { InputOf } from "../../core/project/input.ts";
import { parseInput, type Shape, wholeNumber } from "../../core/project/input.ts";
import { objectOf, parseIfJson } from "../../core/records/loose-json.ts";
import { usageError } from "../../core/records/memory-error.ts";
import { withoutSureSecrets } from "../../core/records/secrets/scrubbed.ts";
import type { Written } from "../../core/records/written.ts";
import type { Memory } from "../../features/api.ts";
import { INPUTS } from "../../features/inputs.ts";
import type { ToolNamer } from "./advice.ts";
import { inputSchemaOf, type ToolFields } from "./input-schema.ts";
import { hitsForModel, recordForModel, tasksText, writtenForModel } from "./results.ts";

const MAX_HITS = 20;
const HIT_CHARS = 400;
const REMEMBERED_KINDS = ["fact", "rule", "decision"] as const;
const TASK_ACTIONS = ["add", "list", "next", "claim", "start", "block", "done", "drop", "release", "reopen"] as const;
const PAST_TENSE = {
  start: "Started",
  done: "Finished",
  drop: "Dropped",
  release: "Released",
  reopen: "Reopened",
} as const;
const PAGED = { offset: wholeNumber(0) };

const WHEN = "Other words a later request would use. Always give 5-8";

const READS = { readOnlyHint: true, openWorldHint: false };
const ADDS = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

type Arguments = Record<string, unknown>;

export interface ToolContext {
  memory: Memory;
  nameOf: ToolNamer;
  /** Shortens what is read, for a small window. */
  pageChars?: number;
}

type Run = (input: Arguments, context: ToolContext) => Promise<string>;

export interface ToolWithHandler extends Tool {
  run: Run;
}

interface Definition extends Pick<Tool, "name" | "description" | "annotations">, ToolFields {
  /** An empty text means something to this tool, so it is passed on. */
  keepsEmpty?: boolean;
  run: Run;
}

/** Drops empty arguments. Some models fill in every field, with null, false, [] or "" in the ones that they do not mean. */
export function withoutEmptyArguments(input: object, keepsEmpty = false): Arguments {
  const isMeant = (value: unknown): boolean => value !== null && value !== false && (keepsEmpty || `${value}` !== "");
  return Object.fromEntries(Object.entries(input).filter(([, value]) => isMeant(value)));
}

/** Some models send a list as its JSON text. */
function withListsParsed(input: Arguments, { properties = {} }: Tool["inputSchema"]): Arguments {
  const entries = Object.entries(input).map(([name, value]) => {
    const parsed = objectOf(properties[name]).type === "array" ? parseIfJson(value) : value;
    return [name, Array.isArray(parsed) && parsed.every((item) => typeof item === "string") ? parsed : value];
  });
  return Object.fromEntries(entries);
}

function tool({ name, description, annotations, keepsEmpty, run, ...fields }: Definition): ToolWithHandler {
  const inputSchema = inputSchemaOf(fields);
  return {
    name,
    description,
    annotations,
    inputSchema,
    run: (input, context) =>
      run(withoutEmptyArguments(withListsParsed(input, inputSchema), keepsEmpty), context).then(withoutSureSecrets),
  };
}

/** Checks the fields that a shape has, and passes over the others, which belong to another use of the same tool. */
function parseOwn<Fields extends Shape>(name: string, shape: Fields, input: Arguments) {
  return parseInput(
    name,
    shape,
    Object.fromEntries(Object.entries(input).filter(([key]) => Object.hasOwn(shape, key))),
  );
}

/** Checks an input, and returns it as it was given: a successor takes over only the keys that its input leaves out. */
function checked<Fields extends Shape>(name: string, shape: Fields, input: Arguments): InputOf<Fields> {
  parseInput(name, shape, input);
  return input as InputOf<Fields>;
}

async function search(input: Arguments, { memory, pageChars }: ToolContext): Promise<string> {
  // A model that fills in every field gives 0 for no limit of its own.
  const given = { ...input, limit: input.limit || undefined };
  const { query, limit = 8, ...options } = parseInput("search", INPUTS.search, given);
  const most = Math.min(limit, pageChars ? Math.ceil(pageChars / HIT_CHARS) : MAX_HITS);
  return hitsForModel(await memory.search(query, { ...options, limit: most + 1 }), most);
}

function remember(memory: Memory, { kind = "fact", ...input }: Arguments): Promise<Written> {
  if (kind === "decision") return memory.decide(checked("decide", INPUTS.decide, input));
  // Only a decision has a field for its reason. A rule or a fact keeps one in its text.
  const { why, ...fields } = input;
  if (why && fields.text) fields.text = `${fields.text}\n\nWhy: ${why}`;
  if (kind === "rule") return memory.rule(checked("rule", INPUTS.rule, fields));
  if (kind === "fact") return memory.remember(checked("remember", INPUTS.remember, fields));
  throw usageError(`"${kind}" is not a kind that can be remembered.`, "Give fact, rule or decision.");
}

async function task(input: Arguments, { memory, nameOf }: ToolContext): Promise<string> {
  // The tool has one field for a new task's text and an old task's name.
  const { action: asked, task: named = input.text, reason, all, offset, ...rest } = input;
  const action = TASK_ACTIONS.find((each) => each === asked);
  switch (action) {
    case undefined:
      throw usageError(`"${asked}" is not an action.`, "Give one of those that the tool lists.");
    case "add": {
      if (!named) throw usageError('task add: "task" is missing.', "Give the new task's text in it.");
      const added = parseInput("task add", INPUTS["task.add"], { text: named, ...rest });
      return writtenForModel("Saved", await memory.task.add(added), nameOf);
    }
    case "list": {
      const { offset: from, ...options } = parseInput(
        "task list",
        { ...INPUTS["task.list"], ...PAGED },
        { all, offset },
      );
      return tasksText(await memory.task.list(options), from);
    }
    case "next":
    case "claim": {
      const next = await memory.task.next({ claim: action === "claim" });
      return next ? tasksText([next]) : "No task is ready.";
    }
    case "block": {
      const blocked = parseInput("task block", INPUTS["task.block"], { task: named, reason });
      return writtenForModel("Blocked", await memory.task.block(blocked.task, blocked.reason), nameOf);
    }
    default: {
      const changed = parseInput(`task ${action}`, INPUTS[`task.${action}`], { task: named });
      return writtenForModel(PAST_TENSE[action], await memory.task[action](changed.task), nameOf);
    }
  }
}

export const TOOLS: readonly ToolWithHandler[] = [
  tool({
    name: "brief",
    description: "The project's rules, decisions, tasks and hand-off. Call first, unless you have a [memslip] brief.",
    annotations: READS,
    shape: {},
    run: async (_, { memory }) => (await memory.brief()).text,
  }),
  tool({
    name: "search",
    description: "Search project memory and past chats by keywords.",
    annotations: READS,
    shape: INPUTS.search,
    unlisted: ["tagsOnly", "explain"],
    descriptions: { since: "YYYY-MM-DD" },
    run: search,
  }),
  tool({
    name: "show",
    description: "Read one record whole.",
    annotations: READS,
    shape: { ...INPUTS.show, ...PAGED },
    descriptions: { id: "Id or path" },
    async run(input, { memory, pageChars }) {
      const { id, offset } = parseOwn("show", { ...INPUTS.show, ...PAGED }, input);
      return recordForModel(await memory.show(id), offset, pageChars);
    },
  }),
  tool({
    name: "remember",
    description:
      "Save a rule (lasting instruction), a decision (needs why) or a fact, for later sessions. If code can check a rule, add a forbid or require guard.",
    annotations: ADDS,
    shape: {
      kind: z.enum(REMEMBERED_KINDS),
      ...INPUTS.rule,
      ...INPUTS.decide,
      ...INPUTS.remember,
      why: z.optional(INPUTS.decide.why),
    },
    descriptions: {
      paths: "Globs it holds for",
      cites: "FILE:FROM-TO",
      supersedes: "Ids it replaces",
      when: WHEN,
      pin: "Send before all else",
      forbid: "Text or /regex/ that no edit may add",
      forbidEdit: "Committed files under paths may not change",
      require: "Commands that must pass after edits",
      before: "Command that waits for require",
      global: "Private, in all projects",
    },
    run: async (input, { memory, nameOf }) => writtenForModel("Saved", await remember(memory, input), nameOf),
  }),
  tool({
    name: "log",
    description: "Log work before you commit.",
    annotations: ADDS,
    shape: INPUTS.log,
    descriptions: {
      pitfalls: "And what was tried and dropped",
    },
    run: async (input, { memory, nameOf }) =>
      writtenForModel("Saved", await memory.log(checked("log", INPUTS.log, input)), nameOf),
  }),
  tool({
    name: "handoff",
    description: 'Note where work stands, for the next session. A section that you omit is kept; "" clears it.',
    annotations: ADDS,
    shape: INPUTS.handoff,
    unlisted: ["text", "tags", "paths", "cites"],
    keepsEmpty: true,
    run: async (input, { memory, nameOf }) =>
      writtenForModel("Saved", await memory.handoff(parseInput("handoff", INPUTS.handoff, input)), nameOf),
  }),
  tool({
    name: "task",
    description: "Manage tasks. claim starts the next ready one.",
    annotations: ADDS,
    shape: {
      action: z.enum(TASK_ACTIONS),
      ...z.partial(z.object({ ...INPUTS["task.block"], ...INPUTS["task.add"], ...INPUTS["task.list"] })).shape,
      ...PAGED,
    },
    unlisted: ["text", "own", "tags", "paths", "cites"],
    descriptions: { task: "Id or text", under: "Parent task" },
    run: task,
  }),
  tool({
    name: "confirm",
    description: "Say that a STALE record still holds.",
    annotations: ADDS,
    shape: INPUTS.confirm,
    descriptions: { cites: "FILE:FROM-TO" },
    async run(input, { memory, nameOf }) {
      const { id, ...options } = parseInput("confirm", INPUTS.confirm, input);
      return writtenForModel("Confirmed", await memory.confirm(id, options), nameOf);
    },
  }),
  tool({
    name: "forget",
    description: "Remove a fact, rule or log.",
    annotations: { ...ADDS, destructiveHint: true },
    // A purge removes decisions too, and cannot be undone, so no tool offers it.
    shape: { id: INPUTS.forget.id },
    async run(input, { memory, nameOf }) {
      const { id } = parseOwn("forget", { id: INPUTS.forget.id }, input);
      return writtenForModel("Forgot", await memory.forget(id), nameOf);
    },
  }),
];
