// A check gates CI, so it fails only on a fault of the memory itself.

import { isPicture, MEMORY_FOLDER } from "../../core/records/layout.ts";
import { type Places, scopeOf } from "../../core/store/places.ts";
import type { Finding } from "./finding.ts";

/** What reading a file can report. A breach of a guard, or a link between records, is a fault wherever it is. */
const OF_READING = /^(?:bad-(?!guard$).*|unknown-.*|ambiguous-date|not-text|too-large|unreadable)$/;

/** Leaves out the findings that are no fault, and turns those about other tools' files or this machine into advice. */
export function withSeverity(places: Places, findings: readonly Finding[]): Finding[] {
  const hasGitFailed = findings.some(({ code }) => code === "git-failed");
  return findings.flatMap((finding) => {
    const { code, path } = finding;
    const isLinked = path !== MEMORY_FOLDER && scopeOf(places, path).isLinked;
    if (code === "not-text" && isPicture(path)) return [];
    if (code === "unreadable" && isLinked && hasGitFailed) return [];
    return code === "git-failed" || (isLinked && OF_READING.test(code)) ? { ...finding, isAdvice: true } : finding;
  });
}
