import { flag, optionalText } from "../../core/project/input.ts";

export const CHECK_INPUT = { fix: flag, base: optionalText, staged: flag };
