import { describe, expect, test } from "vitest";
import { parseFile } from "../records/parse-file.ts";
import type { TaskChange } from "../records/tasks/checklist.ts";
import type { Source } from "./importer.ts";
import { IMPORTERS } from "./importers.ts";
import { idOf, REST_KEY, readSource } from "./read-source.ts";
import { taskList } from "./readers/task-list.ts";

function sourceOf(path: string, text: string, codes: string[] = []): Source {
  return { path, text, neighbours: () => [], zone: () => 0, report: (code) => codes.push(code) };
}
const read = (path: string, text: string, codes?: string[]) =>
  readSource(sourceOf(path, text, codes)).records.filter(({ key }) => key !== REST_KEY);
const change = (text: string, key: string | undefined, to: TaskChange) =>
  taskList.changeTask?.(sourceOf("TODO.md", text), key ?? "", to);
const DONE = { status: "done", date: "2026-03-04" } as const;

test.for([
  ["docs/Project_Context.md", "docs/Project_Context.md"],
  ["app/Memory-Bank/extra/glossary.md", "app/Memory-Bank"],
  ["cline_docs/progress.md", "cline_docs"],
  ["web/todo.md", "web/todo.md"],
  [".claude/projects/-a-b/memory/x.md", ".claude/projects/-a-b/memory"],
  [".cursor/rules/web/a.mdc", ".cursor/rules"],
  [".clinerules", ".clinerules"],
  [".clinerules/a.md", ".clinerules"],
  ...["progress.md", "src/memory-bank/a.ts", "memory/a.md"].map((path) => [path]),
  ...[".clinerules/workflows/a.md", ".clinerules/hooks/Start", ".claude/commands/todo.md"].map((path) => [path]),
])("%s links %s", ([path = "", linked]) => {
  expect(IMPORTERS.map((importer) => importer.claims(path)).find(Boolean)).toBe(linked);
});

describe("context and notes", () => {
  test("a file is one record, and a template is none", () => {
    expect(read("AI_CONTEXT.md", "# Shop\r\n\r\nSells tea.\r\n")).toMatchObject([
      { kind: "context", title: "Shop", body: "Sells tea." },
    ]);
    expect(
      read("memory-bank/techContext.md", "# Tech\n\n## Stack\n-\n- **Language**: [name]\nList the tools.\n"),
    ).toEqual([]);
  });

  test.for([
    ["Last updated: March 4, 2026", "2026-03-04", []],
    ["업데이트: 2026년 3월 4일", "2026-03-04", []],
    ["- [2026-03-05 10:00] - b\n- [2026-03-04 10:00] - a", "2026-03-05T10:00:00+00:00", []],
    ["Updated: 03/04/2026", undefined, ["ambiguous-date"]],
  ] as const)("notes with %j", ([line, created, problems]) => {
    const codes: string[] = [];
    expect(read("WORKING_NOTES.md", `Fixing the till.\n${line}`, codes)).toMatchObject([{ kind: "handoff", created }]);
    expect(codes).toEqual(problems);
  });
});

describe("task lists", () => {
  test("checkboxes have the ids that the checklist code gives them", () => {
    const text =
      "## To do\n- [ ] Pack <!-- abcdefghij -->\n  Gently.\n  - [x] Pack\n- [ ] Pack (AFTER: abcdefghij)\n- prose\n";
    const tasks = read("TODO.md", text);
    const own = parseFile(text, { path: "", inner: "tasks/TODO.md", scope: "shared" }, () => 0).records;
    expect(tasks.map((task) => task.id ?? idOf("tasks/TODO.md", task))).toEqual(own.slice(0, 3).map(({ id }) => id));
    const first = { key: tasks[0]?.key };
    expect(tasks).toMatchObject([{ line: 2, endLine: 3, body: "Gently." }, { parent: first }, { after: [first] }]);
    expect(change(text, tasks[1]?.key, DONE)).toBe(text.replace("[x] Pack", "[x] Pack ✅ 2026-03-04"));
  });

  test.for([
    ["🔴 HIGH PRIORITY", "In Progress", "Completed", "Backlog", "Not done"],
    ["高优先级", "进行中", "已完成", "低优先级", "未完成"],
    ["優先度：高", "作業中", "完了", "バックログ", "未着手"],
    ["높은 우선순위", "진행 중", "완료", "백로그", "할 일"],
    ["Prioridad alta", "En curso", "Completadas", "Baja prioridad", "Próximos pasos"],
    ["YÜKSEK ÖNCELİK", "Devam Edenler", "Tamamlananlar", "Düşük öncelik", "YAPILACAKLAR"],
  ])("sections such as %s", (headings) => {
    for (const box of [false, true]) {
      const text = headings
        .map((heading, at) => `## ${heading}\n- ${box ? `[${at === 2 ? "x" : " "}] ` : ""}Brew\n`)
        .join("");
      const found = read("TASKS.md", text).map(({ status, priority }) => `${status} ${priority}`);
      expect(found).toEqual(["open high", "in-progress normal", "done normal", "open backlog", "open normal"]);
    }
  });

  test.for(["Complete the form", "完成表单"])("the heading %s finishes nothing", (heading) => {
    expect(read("TODO.md", `## To do\n### ${heading}\n- Brew\n`)).toMatchObject([{ status: "open" }]);
  });

  test("changing a plain bullet keeps its key, its id and the other bullets", () => {
    const text =
      "## Doing\r\n* [2026-03-01] - Brew\r\n  * slowly\r\n* Pour\r\n* Pour\r\n* None\r\n## Notes\r\n* Hot\r\n";
    const before = read("TODO.md", text);
    expect(before).toMatchObject([{ title: "Brew", created: "2026-03-01", body: "* slowly" }, {}, {}]);
    const ticked = change(text, before[1]?.key, DONE) ?? "";
    expect(ticked.replace(/\[x\] Pour ✅ 2026-03-04 <!-- \w+ -->/, "Pour")).toBe(text);
    const after = read("TODO.md", change(ticked, before[2]?.key, { status: "open" }) ?? "");
    expect(after.map(({ status }) => status)).toEqual(["in-progress", "done", "open"]);
    expect(after.map(({ key }) => key)).toEqual(before.map(({ key }) => key));
    expect(after.map((task) => task.id ?? idOf("TODO.md", task))).toEqual(before.map((task) => idOf("TODO.md", task)));
  });

  test("a section's status is read and rewritten", () => {
    const text =
      "### Task: Brew\n**Status:** `review`\n**Priority**: High\n#### Steps\n- [ ] Boil\n### Task: <name>\n- Status: a | b\n";
    const [task, ...others] = read("TODO.md", text);
    expect(task).toMatchObject({ title: "Brew", status: "in-progress", priority: "high", endLine: 5 });
    expect(others).toMatchObject([{ title: "Boil", parent: { key: task?.key } }]);
    expect(change(text, task?.key, DONE)).toBe(text.replace("review", "done"));
    const blocked = change(text, task?.key, { status: "blocked", reason: "not done: no water" }) ?? "";
    expect(read("TODO.md", blocked)[0]).toMatchObject({
      key: task?.key,
      status: "blocked",
      blocker: "not done: no water",
    });
  });
});

describe("auto-memory", () => {
  test.for(['"Short" answers: always', "See PR #12 first"])("the description %s survives", (description) => {
    const codes: string[] = [];
    const text = `---\nname: style\nDescription: ${description}\nmetadata:\n  type: User\n---\nBe brief.\n`;
    expect(read("any/style.md", text, codes)).toMatchObject([
      { kind: "fact", title: description, body: "Be brief.", type: "preference", isPersonal: true },
    ]);
    expect(codes).toEqual([]);
  });

  test("an index gives facts only for what is written in it", () => {
    const text =
      "# Memory\n## Links\n- [A](a.md) — hook\n## Build\n- [B](b.md)\n- Needs Zig.\n## User preferences\nTabs.\n";
    expect(read(".claude/memory/MEMORY.md", text)).toMatchObject([
      { title: "Build", body: "- Needs Zig.", isPersonal: undefined },
      { title: "User preferences", isPersonal: true },
    ]);
  });
});

describe("rules", () => {
  test.for([
    ["a.mdc", "globs: **/*.{c,h}, Makefile", "rule", ["**/*.{c,h}", "Makefile"]],
    ["a.mdc", 'globs: "*.c", "*.h"', "rule", ["*.c", "*.h"]],
    ["a.mdc", "globs: *.c\nalwaysApply: True", "rule", []],
    ["a.mdc", "globs:\nalwaysApply: false", "knowledge", []],
    ["web/.cursor/rules/a.mdc", "globs: *.c", "rule", ["web/**/*.c"]],
    [".github/instructions/a.instructions.md", "applyTo: '**'", "rule", []],
    [".claude/rules/a.md", "paths:\n  - ./src/**", "rule", ["src/**"]],
    ["web/AGENTS.md", "description: Web", "rule", ["web/**"]],
    [".claude/CLAUDE.md", "description: All", "rule", []],
  ] as const)("%s with %j", ([path, fields, kind, paths]) => {
    expect(read(path, `---\n${fields}\n---\nUse tabs.\n`)).toMatchObject([{ kind, paths, body: "Use tabs." }]);
  });

  test("a long file is split into sections, and imports make no rule", () => {
    const long = "Keep it small. ".repeat(60);
    const text = `@a.md\n# Shop\nTea.\n## Git\nRebase.\n### Tags\nSign.\n## Code\n### C\n${long}\n### Zig\n${long}\n## More\n@b.md\n`;
    expect(read("CLAUDE.md", text).map(({ title }) => title)).toEqual(["Shop", "Git", "Code: C", "Code: Zig"]);
    expect(read("CLAUDE.md", "@AGENTS.md\n")).toEqual([]);
  });
});
