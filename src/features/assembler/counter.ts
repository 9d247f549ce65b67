import { countTokens } from "../../core/budget/tokens.ts";
import { memoised } from "../../core/text/memoised.ts";
import type { Count } from "./messages.ts";

/** Models' tokenizers differ, and here an overflow is a refused request. */
const MARGIN = 1.15;

export const estimate: Count = memoised((text) => Math.ceil(countTokens(text) * MARGIN));
