import type { Action, Advice } from "./action.ts";

/** The one error that memslip throws on purpose. `code` is stable; `hint` says what to do next. */
export class MemoryError extends Error {
  readonly code: string;
  readonly hint: string;
  readonly action: Action | undefined;
  /** The hint in words that name no command or flag. It is set only if `hint` names one. */
  readonly plain: string | undefined;

  constructor(code: string, message: string, options: Advice & { hint: string; cause?: unknown }) {
    super(message, "cause" in options ? { cause: options.cause } : undefined);
    this.name = "MemoryError";
    this.code = code;
    this.hint = options.hint;
    this.action = options.action;
    this.plain = options.plain;
  }
}

/** The caller asked for something that makes no sense, as opposed to something that failed. */
export function usageError(message: string, hint: string, advice: Advice = {}): MemoryError {
  return new MemoryError("usage", message, { hint, ...advice });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
