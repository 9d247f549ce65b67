import { optionalText, text, wholeNumber } from "../../core/project/input.ts";

export const SESSIONS_INPUT = { limit: wholeNumber(1) };

export const SESSION_INPUT = { session: optionalText, transcript: optionalText };

export const STEP_INPUT = { session: text, step: wholeNumber(1) };

export const WHY_INPUT = { text, ...SESSION_INPUT };
