/** The one error that memslip throws on purpose. `code` is stable; `hint` says what to do next. */
export class MemoryError extends Error {
  readonly code: string;
  readonly hint: string;

  constructor(code: string, message: string, options: { hint: string; cause?: unknown }) {
    super(message, "cause" in options ? { cause: options.cause } : undefined);
    this.name = "MemoryError";
    this.code = code;
    this.hint = options.hint;
  }
}

/** The caller asked for something that makes no sense, as opposed to something that failed. */
export function usageError(message: string, hint: string): MemoryError {
  return new MemoryError("usage", message, { hint });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
