import { flag, optionalText, text, texts } from "../../core/project/input.ts";

export const SOURCE_ADD_INPUT = { address: text, name: optionalText, ref: optionalText, tags: texts };

export const SOURCE_UPDATE_INPUT = { name: optionalText, check: flag };

export const SOURCE_REMOVE_INPUT = { name: text };
