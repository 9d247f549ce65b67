// Hook inputs are read field by field: hosts add to them freely, and a schema library would slow each hook.

export type Payload = Readonly<Record<string, unknown>>;

export function objectOf(value: unknown): Payload {
  return value && typeof value === "object" && !Array.isArray(value) ? (value as Payload) : {};
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value ? value : undefined;
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function textsOf(...values: unknown[]): string[] {
  return values.flatMap((value) => textOf(value) ?? []);
}

export function numberOf(value: unknown): number {
  return typeof value === "number" && value > 0 ? value : 0;
}

/** A value that some versions of a host give as JSON text. */
export function parsed(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}
