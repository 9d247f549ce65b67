// This is a separate file from secrets.ts, so that a hook loads the rules only when it has text to check.

/** Returns the text with its secrets redacted. */
export async function scrubbed(text: string): Promise<string> {
  return text && (await (await import("./secrets.ts")).redact(text)).text;
}
