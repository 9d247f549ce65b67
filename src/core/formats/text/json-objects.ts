import { splitLines } from "../../records/lines.ts";
import { isObject, objectIn, type Payload } from "../../records/loose-json.ts";
import type { Source } from "../importer.ts";

/**
 * Returns the objects that pass `accepts`, with their line numbers from 1. Every other line is reported as not being
 * `what`.
 */
export function objectLines(
  { text, report }: Source,
  what: string,
  accepts: (value: Payload) => boolean,
): { value: Payload; line: number }[] {
  return splitLines(text).flatMap((written, index) => {
    if (!written.trim()) return [];
    const value = written.trimStart().startsWith("{") ? objectIn(written) : undefined;
    if (value && accepts(value)) return [{ value, line: index + 1 }];
    report(
      "bad-line",
      `Line ${index + 1} is not ${value ? what : "a JSON object"}, so it was kept as text.`,
      "Correct or remove the line.",
    );
    return [];
  });
}

/** A value as words, so that search finds them without JSON's escapes. */
export function valueAsText(value: unknown, depth = 0): string {
  if (typeof value !== "object" || value === null)
    return String(value ?? "")
      .replace(/\r\n?/g, "\n")
      .trim();
  if (depth > 20) return "…";
  if (Array.isArray(value))
    return value.map((item) => valueAsText(item, depth + 1)).join(value.some(isObject) ? "\n" : ", ");
  return Object.entries(value)
    .map(([key, item]) => `${key}: ${valueAsText(item, depth + 1)}`)
    .join(", ");
}

/** One labelled line or paragraph for each field that is not empty. */
export function labelledFields(fields: Payload): string {
  return Object.entries(fields)
    .flatMap(([key, value]) => {
      const words = valueAsText(value);
      return words ? `${key}:${words.includes("\n") ? "\n" : " "}${words}` : [];
    })
    .join("\n");
}
