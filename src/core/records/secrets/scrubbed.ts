// This is a separate file from secrets.ts, so that a hook loads the rules only when it has text to check.

/** Returns the text with its secrets redacted. */
export async function scrubbed(text: string): Promise<string> {
  return text && (await (await import("./secrets.ts")).redact(text)).text;
}

/** For memory that goes to a model, since files that were written by hand or linked have never been redacted. */
export async function withoutSureSecrets(text: string): Promise<string> {
  return text && (await (await import("./secrets.ts")).redact(text, "sure")).text;
}
