import { remembered } from "../../search/remembered.ts";
import { countTokens } from "../tokens.ts";
import type { Count } from "./messages.ts";

/** Models' tokenizers differ, and here an overflow is a refused request. */
const MARGIN = 1.15;

export const estimate: Count = remembered((text) => Math.ceil(countTokens(text) * MARGIN));
