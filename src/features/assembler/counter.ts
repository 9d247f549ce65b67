import { countTokens } from "../../core/budget/tokens.ts";
import { memoised } from "../../core/text/memoised.ts";
import type { Count } from "./messages.ts";

/** The estimate is raised by this factor, because tokenizers differ and a request that is too long is refused. */
const MARGIN = 1.15;

export const estimate: Count = memoised((text) => Math.ceil(countTokens(text) * MARGIN));
