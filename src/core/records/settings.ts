import * as z from "zod/mini";
import { messageOf } from "./memory-error.ts";

const atLeast = (least: number, unit: string) =>
  z.optional(z.int({ error: `a whole number of ${unit}` }).check(z.gte(least, { error: `at least ${least}` })));
const text = z.optional(z.string({ error: "text" }));
/** The object is strict, because a misspelt `url` would send the text to the default address instead. */
function endpoint<More extends z.core.$ZodLooseShape>(more: More) {
  const shape = { name: text, url: text, key: text, timeoutSeconds: atLeast(1, "seconds"), ...more };
  return z.optional(z.strictObject(shape, { error: `an object with no keys but ${Object.keys(shape).join(", ")}` }));
}

const schema = z.object(
  {
    keepChats: z.optional(z.boolean({ error: "true or false" })),
    chatDays: atLeast(1, "days"),
    receiptDays: atLeast(1, "days"),
    model: endpoint({ api: text, windowTokens: atLeast(1000, "tokens") }),
    embeddings: endpoint({}),
    autoSynthesis: z.optional(z.enum(["off", "cues", "model"], { error: '"off", "cues" or "model"' })),
    synthesisTokens: atLeast(2000, "tokens"),
  },
  { error: "an object" },
);

/** One person's settings, for all of their projects. */
export type Settings = Required<z.infer<typeof schema>>;

/** The settings that a file gives, or what is wrong with it. */
export function parseSettings(text: string): Partial<Settings> | string {
  try {
    const { data, error } = schema.safeParse(JSON.parse(text));
    return (
      data ??
      error.issues
        .map(({ path, message }) => `${path.length ? `"${path.join(".")}"` : "It"} must be ${message}.`)
        .join(" ")
    );
  } catch (error) {
    // Some messages quote an excerpt of the file. It is removed, because it could hold a key.
    return `It is not valid JSON (${messageOf(error).replace(/,? (?:\.\.\.)?".*/s, "")}).`;
  }
}
