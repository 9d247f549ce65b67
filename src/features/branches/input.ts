import { optionalText } from "../../core/project/input.ts";

export const DIFF_INPUT = { base: optionalText };
