import { guardLines } from "../../core/records/guard.ts";
import type { Draft } from "./api.ts";

/** All that accepting a draft would save beside its words. */
export function draftKeys({ keys = {} }: Draft): string[] {
  const { when, paths, tags, cites, supersedes, amends, type, expires, pin } = keys;
  const others = Object.entries({ for: paths, when, tags, cites, supersedes, amends, type, expires, pin });
  return [
    ...guardLines(keys),
    ...others.flatMap(([name, value]) => (value ? `${name}: ${[value].flat().join(", ")}` : [])),
  ];
}
