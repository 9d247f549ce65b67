import { choice, flag, LABELS, optionalText, patterns, text, texts } from "../../core/project/input.ts";
import { FACT_TYPES, PRIORITIES } from "../../core/records/record.ts";

const STATEMENT_INPUT = { text, supersedes: texts, amends: texts, when: texts, private: flag, global: flag, ...LABELS };

const GUARD_INPUT = {
  forbid: patterns,
  forbidCommand: patterns,
  forbidEdit: flag,
  forbidReply: patterns,
  require: patterns,
  before: optionalText,
};

export const RULE_INPUT = { ...STATEMENT_INPUT, pin: flag, ...GUARD_INPUT };

export const DECIDE_INPUT = { ...RULE_INPUT, why: text };

export const REMEMBER_INPUT = { ...STATEMENT_INPUT, type: choice(FACT_TYPES), expires: optionalText };

export const LOG_INPUT = {
  title: text,
  request: optionalText,
  changed: optionalText,
  why: optionalText,
  pitfalls: optionalText,
  unclear: optionalText,
  supersedes: texts,
  when: texts,
  ...LABELS,
};

export const HANDOFF_INPUT = {
  text: optionalText,
  now: optionalText,
  changed: optionalText,
  problems: optionalText,
  findings: optionalText,
  next: optionalText,
  ...LABELS,
};

export const EDIT_INPUT = {
  id: text,
  text: optionalText,
  clear: texts,
  supersedes: texts,
  amends: texts,
  when: texts,
  pin: flag,
  type: choice(FACT_TYPES),
  expires: optionalText,
  priority: choice(PRIORITIES),
  ...GUARD_INPUT,
  ...LABELS,
};

export const CONFIRM_INPUT = { id: text, cites: texts };
