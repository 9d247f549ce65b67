// Reads a JSON array one item at a time, so that memory follows the largest item and not the size of the file.

/** Also reads a single value, or a sequence of values. If the text is damaged, it throws after the last whole value. */
export async function* jsonValues(texts: AsyncIterable<string>): AsyncGenerator<unknown> {
  const { JSONParser } = await import("@streamparser/json");
  const ready: unknown[] = [];
  let parser: InstanceType<typeof JSONParser> | undefined;
  let damage: Error | undefined;
  for await (const text of texts) {
    if (!parser) {
      if (!text.trim()) continue;
      const paths = text.trimStart().startsWith("[") ? ["$.*"] : ["$"];
      parser = new JSONParser({ paths, keepStack: false, separator: "" });
      parser.onValue = ({ value }) => ready.push(value);
      // The parser's own message quotes the text, which is private.
      parser.onError = (cause) => {
        damage ??= new Error("the file is cut short there, or is not valid JSON", { cause });
      };
    }
    parser.write(text);
    yield* ready.splice(0);
    if (damage) throw damage;
  }
  parser?.end();
  if (damage) throw damage;
}
