// The schemas from which each operation's input is built, and the function that checks an input against them.

import * as z from "zod/mini";
import { clip, printable } from "../records/lines.ts";
import { trimBlankLines } from "../records/markdown.ts";
import { usageError } from "../records/memory-error.ts";
import { parseTime, type Time, type Zone } from "../records/times.ts";

const tidy = (value: string): string => trimBlankLines(printable(value));

export const optionalText = z.optional(z.pipe(z.string({ error: "must be text" }), z.transform(tidy)));

export const text = z.pipe(
  z
    .string({ error: (issue) => (issue.input === undefined ? "is missing" : "must be text") })
    .check(z.refine((value) => tidy(value) !== "", { error: "is empty" })),
  z.transform((value) => tidy(value).trimStart()),
);

export const texts = z.pipe(
  z.optional(z.union([z.string(), z.readonly(z.array(z.string()))], { error: "must be text or a list of texts" })),
  z.transform((value) => [...new Set([value ?? []].flat().map((each) => printable(each).trim()))].filter(Boolean)),
);

/** Like `texts`, but the spaces at either end of a pattern are part of it. */
export const patterns = z.pipe(
  z.optional(z.union([z.string(), z.readonly(z.array(z.string()))], { error: "must be text or a list of texts" })),
  z.transform((value) => [value ?? []].flat()),
);

export const flag = z.optional(z.boolean({ error: "must be true or false" }));

export function requiredChoice<const Choices extends readonly [string, ...string[]]>(choices: Choices) {
  return z.enum(choices, { error: `must be one of ${choices.join(", ")}` });
}

export function choice<const Choices extends readonly [string, ...string[]]>(choices: Choices) {
  return z.optional(requiredChoice(choices));
}

export function wholeNumber(least: number) {
  const error = `must be a whole number, at least ${least}`;
  return z.optional(z.int({ error }).check(z.gte(least, { error })));
}

export const LABELS = { tags: texts, paths: texts, cites: texts };

/** The fields of an operation's input, each with its check. */
export type Shape = Record<string, z.core.$ZodType>;

/** What a caller may give for a shape. */
export type InputOf<Fields extends Shape> = z.input<z.ZodMiniObject<Fields, z.core.$strict>>;

/** Checks an operation's arguments. An unknown name is refused, since a misspelt one would lose its text. */
export function parseInput<Fields extends Shape>(
  command: string,
  shape: Fields,
  input: unknown,
  hint = `See \`memslip ${command} --help\`.`,
): z.output<z.ZodMiniObject<Fields, z.core.$strict>> {
  const { data, error } = z.strictObject(shape).safeParse(input ?? {});
  if (!error) return data;
  const reasons = error.issues.map((issue) => {
    if (issue.code === "unrecognized_keys") return `"${issue.keys[0]}" is not one of ${Object.keys(shape).join(", ")}`;
    return issue.path.length
      ? `"${issue.path.join(".")}" ${issue.message}`
      : `it takes an object with ${Object.keys(shape).join(", ")}`;
  });
  throw usageError(`${command}: ${reasons.join("; ")}.`, hint, { plain: "Correct the arguments, and try again." });
}

export function parseDate(written: string, zone: Zone): Time {
  const time = parseTime(written, zone);
  if (time) return time;
  throw usageError(`"${clip(written, 40)}" is not a date that can be read one way only.`, "Write it as YYYY-MM-DD.");
}
