import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

// Without the rule that obeys "secretlint-disable" comments: text must not be able to switch the check off.
const LINT_RULES = rules
  .filter(({ meta }) => !meta.id.endsWith("filter-comments"))
  .map((rule) => ({ id: rule.meta.id, rule }));

/** Replaces what secretlint finds with `mark`, and adds to `found`. */
export async function redactByLint(text: string, mark: string, found: string[]): Promise<string> {
  const { messages } = await lintSource({
    source: { content: text, filePath: "record.md", ext: ".md", contentType: "text" },
    options: { config: { rules: LINT_RULES }, noPhysicFilePath: true },
  });
  let result = "";
  let done = 0;
  for (const { range, ruleId } of messages.toSorted((a, b) => a.range[0] - b.range[0])) {
    const [start, reported] = range;
    const end = reported + (/^[\w+/=-]*/.exec(text.slice(reported, reported + 500))?.[0].length ?? 0);
    // URLs with a password were dealt with already, in a way that keeps the host.
    if (end <= done || /basicauth|connection-string/.test(ruleId) || text.slice(start, end).includes(mark.slice(0, -1)))
      continue;
    found.push("key");
    result += text.slice(done, Math.max(done, start)) + mark;
    done = end;
  }
  return result + text.slice(done);
}
