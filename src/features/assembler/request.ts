// The arguments of `assemble`, checked.
import * as z from "zod/mini";
import { optionalText, parseInput, texts, wholeNumber } from "../../core/project/input.ts";
import type { Project } from "../../core/project/project.ts";
import { usageError } from "../../core/records/memory-error.ts";
import { memoised } from "../../core/text/memoised.ts";
import type { AssembleInput } from "./api.ts";
import { estimate } from "./counter.ts";
import type { Count, Message } from "./messages.ts";

const HINT = "See docs/assembler.md in the memslip package.";
const ROLES = ["system", "user", "assistant", "tool"];

function isMessage(value: unknown): boolean {
  const { role = "", content } = (value ?? {}) as Partial<Message>;
  const isParts = Array.isArray(content) && content.every((part) => typeof part === "object" && part);
  return ROLES.includes(role) && (isParts || (typeof content === "string" && role !== "tool"));
}

const NOT_A_MESSAGE = { error: "must be a message: {role, content}" };
const callable = z.optional(z.custom((value) => typeof value === "function", { error: "must be a function" }));
const SHAPE = {
  system: z.optional(z.string({ error: "must be text" })),
  history: z.optional(z.array(z.custom(isMessage, NOT_A_MESSAGE), { error: "must be a list of messages" })),
  message: z.optional(z.custom((value) => typeof value === "string" || isMessage(value), NOT_A_MESSAGE)),
  attachments: z.optional(
    z.array(
      z.object(
        { name: z.string({ error: "must be text" }), text: z.string({ error: "must be text" }) },
        { error: "must be {name, text}" },
      ),
      {
        error: "must be a list of {name, text}",
      },
    ),
  ),
  tools: z.optional(z.unknown()),
  load: texts,
  budgetTokens: wholeNumber(1),
  replyTokens: wholeNumber(0),
  session: optionalText,
  countTokens: callable,
  summarise: callable,
};

export interface CheckedRequest<Given extends Message> extends Pick<AssembleInput<Given>, "tools" | "summarise"> {
  system: string;
  /** The history, then the new message. */
  messages: Given[];
  attachments: { name: string; text: string }[];
  load: string[];
  budgetTokens: number;
  replyTokens: number;
  session: string;
  count: Count;
}

function checked(count: Count): Count {
  return memoised((text) => {
    const tokens = count(text);
    if (!(tokens >= 0 && Number.isFinite(tokens)))
      throw usageError("assemble: countTokens must return a number at once.", HINT);
    return Math.ceil(tokens);
  });
}

export function requestOf<Given extends Message>(
  { caller }: Project,
  input: AssembleInput<Given>,
): CheckedRequest<Given> {
  const parsed = parseInput("assemble", SHAPE, input, HINT);
  const { system = "", attachments = [], load, budgetTokens = 200_000 } = parsed;
  const { history = [], message, tools, summarise, countTokens } = input ?? {};
  const latest = typeof message === "string" ? ({ role: "user", content: message } as Given) : message;
  const messages = latest ? [...history, latest] : [...history];
  if (!messages.some(({ role }) => role === "user"))
    throw usageError("assemble: there is no message from the user.", HINT);
  return {
    system,
    messages,
    attachments,
    load,
    tools,
    summarise,
    budgetTokens,
    replyTokens: parsed.replyTokens ?? Math.min(8000, Math.floor(budgetTokens / 8)),
    session: parsed.session ?? caller.session ?? "default",
    count: countTokens ? checked(countTokens) : estimate,
  };
}
