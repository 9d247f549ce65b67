import { expect, test } from "vitest";
import { duplicatesAmong, hashed, isSaidBy, keyWordsOf, repeats, withoutPunctuation } from "./compare.ts";
import { subjectOf } from "./subject.ts";

/** What each way of comparing says of two texts. They must all agree. */
function answers(a, b) {
  return {
    isSaidBy: isSaidBy(a, [b]),
    repeats: repeats(keyWordsOf(a), keyWordsOf(b)),
    duplicate: duplicatesAmong([{ title: a }, { title: b }]).length > 0,
    asked: subjectOf(a).shareIn(b) > 0 && !subjectOf(a).differsFrom(b),
  };
}

test.each([
  ["Use npm, not pnpm", "Use pnpm, not npm"],
  ["Don't use npm in CI, use pnpm", "Don't use pnpm in CI, use npm"],
  ["Never use default exports", "Always use default exports"],
  ["Take a database backup before running a migration", "Take a database backup after running a migration"],
  ["Run the linter before the formatter", "Run the formatter before the linter"],
  ["Turn strict mode on for the compiler", "Turn strict mode off for the compiler"],
  ["Replace moment with dayjs", "Replace dayjs with moment"],
  ["Prefer composition to inheritance", "Prefer inheritance to composition"],
  ["Use Node 20 for the API and Node 22 for the worker", "Use Node 22 for the API and Node 20 for the worker"],
  ["The API layer may import the domain layer", "The domain layer may import the API layer"],
  ["使用 pnpm，不用 npm", "使用 npm，不用 pnpm"],
  ["Round invoice totals up", "Round invoice totals down"],
  ["Write the parser in C#", "Write the parser in C++"],
  ["Run the frontend unit tests before every commit", "Run the backend unit tests before every commit"],
  ["Always export tests for webhook handlers", "Always export types for webhook handlers"],
  ["Keep the pool at 10 connections", "Keep the pool at 25 connections"],
])("%j and %j differ, however they are compared", (a, b) => {
  const none = { isSaidBy: false, repeats: false, duplicate: false, asked: false };
  expect([answers(a, b), answers(b, a)]).toEqual([none, none]);
});

test.each([
  ["From now on, use pnpm, not npm.", "Use pnpm instead of npm"],
  ["Always run the linter before a commit", "Before you commit, run the linter"],
  ["Never use default exports", "Don't use default exports!"],
  ["Lint the schemas and migrations", "Lint the migrations and schemas"],
  ["Write the parser in C#", "write the parser in c#"],
])("%j and %j say the same, however they are compared", (a, b) => {
  const all = { isSaidBy: true, repeats: true, duplicate: true, asked: true };
  expect([answers(a, b), answers(b, a)]).toEqual([all, all]);
});

test.each([
  ["Never use default exports", ["Default exports are banned"], true],
  ["I told you, never use default exports.", ["Never use default exports"], true],
  ["As I said, always run the linter", ["Run the linter"], true],
  ["Never commit to main, and never force push", ["Never commit to main. Force push is fine."], false],
  ["以后一律用 pnpm，不要用 npm。", ["使用 pnpm，不用 npm"], true],
  ["Use pnpm, not npm", ["Use pnpm\n\nWhy: npm is slow"], true],
  ["Use pnpm, not npm", ["Package manager\n\nUse npm, not pnpm."], false],
  ["Always indent with tabs and sort the imports", ["Indent with tabs", "Sort the imports"], true],
  ["Always indent with tabs and sort the imports", ["Indent with tabs"], false],
])("whether %j is said by %j is %s", (statement, texts, expected) => {
  expect(isSaidBy(statement, texts)).toBe(expected);
});

test.each([
  ["提交前运行测试", "提交前，运行测试", true],
  ["不要直接修改生产数据库", "禁止直接修改生产数据库", true],
  ["提交前运行测试", "提交后运行测试", false],
  ["不要直接修改生产数据库", "直接修改生产数据库", false],
  ["Write snapshots for new components", "Write snapshots for all components", false],
])("whether %j and %j are duplicates is %s", (a, b, expected) => {
  expect(answers(a, b).duplicate).toBe(expected);
});

test("punctuation counts only where it makes a name", () => {
  expect(withoutPunctuation("**Use** C#, not C++ (or C).")).toBe("UseC#notC++orC");
});

test("the stored form of key words stays the same", () => {
  expect(hashed(keyWordsOf("Never squash merges before a release"))).toMatchInlineSnapshot(`
    {
      "denied": [
        "dhzwc",
        "xuuao",
        "mj11n",
      ],
      "terms": [
        "dhzwc",
        "xuuao",
        "mj11n",
        "mgl4j",
      ],
    }
  `);
});
