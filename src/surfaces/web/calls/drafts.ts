import type { Input } from "../../../features/inputs.ts";
import { withPageHints } from "../advice.ts";
import type { Operations } from "./calls.ts";

export function draftCalls(memory: Operations) {
  return {
    accept: ({ id, ...options }: Input<"drafts.accept">) => withPageHints(memory.drafts.accept(id, options)),
    reject: ({ id }: Input<"drafts.reject">) => memory.drafts.reject(id),
  };
}
