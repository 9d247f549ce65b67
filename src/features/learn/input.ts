import { flag, optionalText, requiredChoice, text, texts, wholeNumber } from "../../core/project/input.ts";
import { REMEMBER_INPUT, RULE_INPUT } from "../save/input.ts";
import { DRAFT_KINDS } from "./claim.ts";

export const LEARN_INPUT = { budgetTokens: wholeNumber(1000), all: flag, peek: flag };

// Who gets the record is for the person to say, on accepting it.
const { private: _private, global: _global, ...KEYS } = { ...RULE_INPUT, ...REMEMBER_INPUT };

export const DRAFT_INPUT = { ...KEYS, kind: requiredChoice(DRAFT_KINDS), source: text, quote: text, why: optionalText };

export const SYNTHESIZE_INPUT = { model: flag };

export const ACCEPT_INPUT = {
  id: text,
  text: optionalText,
  private: flag,
  global: flag,
  share: flag,
  supersedes: texts,
};

export const REJECT_INPUT = { id: text };

export const RESTORE_INPUT = { id: text };
