import * as z from "zod/mini";

const atLeast = (least: number, unit: string) =>
  z.optional(z.int({ error: `a whole number of ${unit}` }).check(z.gte(least, { error: `at least ${least}` })));
const text = z.optional(z.string({ error: "text" }));
const endpoint = { name: text, url: text, key: text, timeoutSeconds: atLeast(1, "seconds") };

const schema = z.object(
  {
    keepChats: z.optional(z.boolean({ error: "true or false" })),
    chatDays: atLeast(1, "days"),
    receiptDays: atLeast(1, "days"),
    model: z.optional(
      z.object({ ...endpoint, api: text, windowTokens: atLeast(1000, "tokens") }, { error: "an object with a name" }),
    ),
    embeddings: z.optional(z.object(endpoint, { error: "an object with a name and a url" })),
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
  } catch {
    return "It is not valid JSON.";
  }
}
