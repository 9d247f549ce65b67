import { optionalText, wholeNumber } from "../../core/project/input.ts";
import { MIN_BUDGET_TOKENS } from "../../core/records/limits.ts";

export const BRIEF_INPUT = { budgetTokens: wholeNumber(MIN_BUDGET_TOKENS), host: optionalText, path: optionalText };
