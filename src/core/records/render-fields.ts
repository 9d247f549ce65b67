// Writes front matter. This is a separate file from the reader, so that writing does not load the YAML parser.

export type FieldValue = string | readonly string[] | true | undefined;

function scalar(text: string): string {
  // Quoted unless every YAML reader, whatever its schema, sees the same text or a date.
  const plain = /^[a-z][\w./-]*$/i.test(text) && !/^(?:true|false|null|yes|no|on|off|y|n)$/i.test(text);
  const plainId = /^[0-9a-z]{10}$/.test(text) && /[g-np-wyz]/.test(text);
  return plain || plainId || /^\d{4}-\d\d-\d\d(?:T[\d:.+-]+)?$/.test(text) ? text : JSON.stringify(text);
}

export function fieldLines(key: string, value: FieldValue): string[] {
  if (value === true) return [`${key}: true`];
  if (!value?.length) return [];
  return [`${key}: ${typeof value === "string" ? scalar(value) : `[${value.map(scalar).join(", ")}]`}`];
}

/** Empty values are left out. */
export function renderFrontMatter(fields: Readonly<Record<string, FieldValue>>): string {
  return ["---", ...Object.entries(fields).flatMap(([key, value]) => fieldLines(key, value)), "---", ""].join("\n");
}
