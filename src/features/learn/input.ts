import { flag, optionalText, text, texts } from "../../core/project/input.ts";

export const SYNTHESIZE_INPUT = { model: flag };

export const ACCEPT_INPUT = { id: text, text: optionalText, private: flag, share: flag, supersedes: texts };

export const REJECT_INPUT = { id: text };
