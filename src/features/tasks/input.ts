import { choice, flag, LABELS, optionalText, text, texts } from "../../core/project/input.ts";
import { PRIORITIES } from "../../core/records/record.ts";

export const TASK_ADD_INPUT = {
  text,
  under: optionalText,
  priority: choice(PRIORITIES),
  after: texts,
  own: flag,
  ...LABELS,
};

/** For start, done, drop, release and reopen. */
export const TASK_CHANGE_INPUT = { task: text };

export const TASK_BLOCK_INPUT = { ...TASK_CHANGE_INPUT, reason: optionalText };

export const TASK_NEXT_INPUT = { claim: flag };

export const TASK_LIST_INPUT = { all: flag };
