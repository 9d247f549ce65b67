// A decision that is not in force is kept as knowledge, with the reason at the end of its title.

const MARKS = [
  "superseded",
  "deprecated",
  "archived",
  "rejected",
  "proposed",
  "draft",
  "pending",
  "on hold",
  "status unknown",
] as const;
export type Mark = (typeof MARKS)[number];

export function markedTitle(title: string, mark: Mark | undefined): string {
  return mark && !title.endsWith(`[${mark}]`) ? `${title} [${mark}]` : title;
}

export function unmarkedTitle(title: string): string {
  const mark = MARKS.find((each) => title.endsWith(` [${each}]`));
  return mark ? title.slice(0, -` [${mark}]`.length) : title;
}

export function isOutOfForce({ kind, title }: { kind: string; title: string }): boolean {
  return kind === "knowledge" && MARKS.some((mark) => title.endsWith(`[${mark}]`));
}

/** Whether a decision with this status was once in force. */
export function isRetired(word: string | undefined): boolean {
  return word === "superseded" || word === "deprecated" || word === "archived";
}
