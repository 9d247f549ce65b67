import { countTokens } from "../tokens.ts";
import type { Count } from "./messages.ts";

/** Models' tokenizers differ, and here an overflow is a refused request. */
const MARGIN = 1.15;
const MAX_REMEMBERED_CHARS = 8_000_000;

/** A conversation is assembled again on every turn, so work on its texts is done once. */
export function remembered<Result>(work: (text: string) => Result): (text: string) => Result {
  const known = new Map<string, Result>();
  let chars = 0;
  return (text) => {
    let result = known.get(text);
    if (result !== undefined) return result;
    chars += text.length;
    if (chars > MAX_REMEMBERED_CHARS) [chars] = [text.length, known.clear()];
    result = work(text);
    known.set(text, result);
    return result;
  };
}

export const estimate: Count = remembered((text) => Math.ceil(countTokens(text) * MARGIN));
