import { text, wholeNumber } from "../../core/project/input.ts";

export const WAIVE_INPUT = { id: text, minutes: wholeNumber(0) };
