import * as z from "zod/mini";

const days = z.optional(z.int({ error: "a whole number of days" }).check(z.gte(1, { error: "at least 1" })));
const schema = z.object(
  { keepChats: z.optional(z.boolean({ error: "true or false" })), chatDays: days, receiptDays: days },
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
  } catch {
    return "It is not valid JSON.";
  }
}
