import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretMatch } from "./match.ts";

// Text must not be able to switch the check off, so the rule that obeys "secretlint-disable" comments is left out.
// So are the rules that report a whole URL or assignment: assignments.ts finds the value alone.
const LINT_RULES = rules
  .filter(({ meta }) => !/filter-comments|basicauth|connection-string/.test(meta.id))
  .map((rule) => ({ id: rule.meta.id, rule }));
const WHOLE_ASSIGNMENTS = ["AWSSecretAccessKey", "Npmrc_authToken", "PackageJSON_xOauthToken"];

// secretlint compares each of its findings with every other, so a long text goes in parts, cut where no token can be.
const PART = /[\s\S]{1,20000}[\w+/=.:-]{0,20000}/g;

/** The keys and tokens that secretlint's recommended rules know. */
export async function findByLint(text: string): Promise<SecretMatch[]> {
  const matches: SecretMatch[] = [];
  for (const { 0: part, index } of text.matchAll(PART)) {
    const { messages } = await lintSource({
      source: { content: part, filePath: "record.md", ext: ".md", contentType: "text" },
      options: { config: { rules: LINT_RULES }, noPhysicFilePath: true },
    });
    for (const { range, messageId } of messages) {
      if (WHOLE_ASSIGNMENTS.includes(messageId)) continue;
      // Some rules stop before the end of a longer token.
      const rest = /^[\w+/=-]*/.exec(part.slice(range[1], range[1] + 500))?.[0] ?? "";
      matches.push({ start: index + range[0], end: index + range[1] + rest.length, sort: "key", grade: "sure" });
    }
  }
  return matches;
}
