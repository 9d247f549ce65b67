const VAGUE = new Set(
  "fix fixes fixed bug bugs bugfix misc miscellaneous update updates change changes stuff other general work wip todo code task tasks chore minor tweak tweaks cleanup refactor feature feat improvement improvements log note notes temp 修复 其他 杂项 更新".split(
    " ",
  ),
);

/** Tags as they are stored: lower case, hyphens for spaces, no `#`, no repeats. A comma separates two. */
export function cleanTags(tags: readonly string[]): string[] {
  const clean = (tag: string): string => tag.trim().replace(/^#+/, "").replace(/\s+/g, "-").toLowerCase();
  return [...new Set(tags.flatMap((tag) => tag.split(",")).map(clean))].filter(Boolean);
}

/** Whether no tag would help anyone find the record again. */
export function areVague(tags: readonly string[]): boolean {
  return tags.every((tag) => VAGUE.has(tag.toLowerCase()));
}
