// Reads JSON that other programs wrote, field by field. They add fields freely, and a schema library would slow each hook.

export type Payload = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is Payload {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function objectOf(value: unknown): Payload {
  return isObject(value) ? value : {};
}

export function stringOf(value: unknown): string | undefined {
  return typeof value === "string" && value ? value : undefined;
}

export function trimmedTextOf(value: unknown): string | undefined {
  return stringOf(value)?.trim() || undefined;
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function stringsOf(...values: unknown[]): string[] {
  return values.flatMap((value) => stringOf(value) ?? []);
}

export function numberOf(value: unknown): number {
  return typeof value === "number" && value > 0 ? value : 0;
}

/** The value that a JSON text stands for. Anything else, invalid JSON included, is returned as it is. */
export function parseIfJson(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** The object that a JSON text stands for, or `undefined` if it is invalid or is no object. */
export function objectIn(text: string): Payload | undefined {
  const value = parseIfJson(text);
  return isObject(value) ? value : undefined;
}

/** A copy of a JSON value in which `change` has been applied to every string. */
export function mapStrings<Value>(value: Value, change: (text: string) => string): Value {
  return JSON.parse(JSON.stringify(value), (_, each: unknown) => (typeof each === "string" ? change(each) : each));
}
