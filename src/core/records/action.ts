// An action is advice to run something, held as data. Each surface words it for itself, and this file words it for a
// shell.

import { shellWord } from "./lines.ts";

/** Each operation by its name in the library, with the fields that its command takes as arguments and not as flags. */
const ARGUMENTS = {
  rule: ["text"],
  remember: ["text"],
  decide: ["text"],
  log: ["title"],
  handoff: ["text"],
  edit: ["id"],
  confirm: ["id"],
  forget: ["id"],
  waive: ["id"],
  "task.add": ["text"],
  "task.start": ["task"],
  "task.block": ["task"],
  "task.done": ["task"],
  "task.drop": ["task"],
  "task.release": ["task"],
  "task.reopen": ["task"],
  "task.next": [],
  "task.list": [],
  brief: [],
  search: ["query"],
  show: ["id"],
  list: [],
  why: ["text"],
  sessions: [],
  session: ["session"],
  status: [],
  diff: [],
  check: [],
  synthesize: [],
  learn: [],
  drafts: [],
  "drafts.add": ["text"],
  "drafts.accept": ["id"],
  "drafts.reject": ["id"],
  "drafts.restore": ["id"],
  import: ["paths"],
  export: [],
  "source.add": ["address"],
  "source.update": ["name"],
  "source.list": [],
  "source.remove": ["name"],
  // Only the command line has these two.
  init: [],
  join: ["folder"],
} as const;

/** The flags that are not simply the field's name with hyphens. */
const FLAGS: Readonly<Record<string, string>> = { tags: "tag", paths: "path", cites: "cite", budgetTokens: "budget" };

export type Operation = keyof typeof ARGUMENTS;

/** A value that the reader has to supply, such as `TEXT`. */
export interface Placeholder {
  placeholder: string;
}

export type ActionValue = string | number | boolean | Placeholder | readonly (string | Placeholder)[];

export interface Action {
  /** `again` means the call that was just made, with `input` added to it. */
  operation: Operation | "again";
  /** The keys are the library's field names. */
  input: Readonly<Record<string, ActionValue | undefined>>;
}

/** What a hint, an error or a problem carries beside its sentence, if that sentence is worded for the command line. */
export interface Advice {
  action?: Action | undefined;
  /** The sentence with no command or flag in it. If there is an `action`, it ends with what that would do. */
  plain?: string | undefined;
}

export function placeholder(name: string): Placeholder {
  return { placeholder: name };
}

function shellWordsOf(value: ActionValue | undefined): string[] {
  return [value ?? []].flat().map((each) => (typeof each === "object" ? each.placeholder : shellWord(String(each))));
}

function flagWords(field: string, value: ActionValue | undefined): string[] {
  const flag = `--${FLAGS[field] ?? field.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
  if (typeof value === "boolean") return value ? [flag] : [];
  return shellWordsOf(value).flatMap((word) => [flag, word]);
}

/** Writes an action as a command to paste into a shell. For `again`, it writes only the flags to add. */
export function commandOf({ operation, input }: Action): string {
  const argumentFields: readonly string[] = operation === "again" ? [] : ARGUMENTS[operation];
  const flags = Object.entries(input)
    .filter(([field]) => !argumentFields.includes(field))
    .flatMap(([field, value]) => flagWords(field, value));
  if (operation === "again") return flags.join(" ");
  const command = operation === "session" ? "sessions" : operation.replace(".", " ");
  const args = argumentFields.flatMap((field) => shellWordsOf(input[field]));
  // An argument that starts with a hyphen would be read as a flag, unless it follows "--".
  const rest = args.some((word) => /^["']-/.test(word)) ? [...flags, "--", ...args] : [...args, ...flags];
  return ["memslip", command, ...rest].join(" ");
}

/** The action that writes a rule, a decision or a fact in place of other records, in words still to be chosen. */
export function superseding(kind: string, ids: readonly string[], scope = "shared"): Action {
  const text = placeholder("TEXT");
  const links = { supersedes: ids, ...(scope !== "shared" && { [scope]: true }) };
  if (kind === "decision") return { operation: "decide", input: { text, why: text, ...links } };
  return { operation: kind === "rule" ? "rule" : "remember", input: { text, ...links } };
}
