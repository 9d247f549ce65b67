import { countTokens } from "../../core/budget/tokens.ts";
import { remembered } from "../../core/text/remembered.ts";
import type { Count } from "./messages.ts";

/** Models' tokenizers differ, and here an overflow is a refused request. */
const MARGIN = 1.15;

export const estimate: Count = remembered((text) => Math.ceil(countTokens(text) * MARGIN));
