import { describe, expect, test } from "vitest";
import type { Source } from "./importer.ts";
import { IMPORTERS } from "./importers.ts";
import { readSource } from "./read-source.ts";
import { backlogMd } from "./readers/backlog-md.ts";

function sourceOf(path: string, text: string, neighbours: string[] = [], problems: string[] = []): Source {
  return {
    path,
    text,
    neighbours: () => neighbours,
    zone: () => 0,
    report: (_code, message) => problems.push(message),
  };
}

const read = (...args: Parameters<typeof sourceOf>) => readSource(sourceOf(...args)).records;
const titles = (kind: string, path: string, text: string) =>
  read(path, text).flatMap((record) => (record.kind === kind ? record.title : []));
const jsonLines = (...values: unknown[]): string =>
  values.map((value) => (typeof value === "string" ? value : JSON.stringify(value))).join("\n");

test.each([
  ["doc/ADR/0001-queue.md", "doc/ADR"],
  ["docs/decision-records/data/queue.md", "docs/decision-records"],
  ["Decision-Log.md", "Decision-Log.md"],
  ["memory-bank/decisionLog.md", "memory-bank"],
  ["docs/work-log/ana/2031-01-02.md", "docs/work-log"],
  ["journal/2031/01/02.md", "journal"],
  [".backlog/decisions/decision-1 - Queue.md", ".backlog"],
  [".beads/beads.jsonl", ".beads/beads.jsonl"],
  [".beads/beads.base.jsonl", undefined],
  ["CHANGELOG.md", undefined],
  ["src/journal/README.md", undefined],
  ["src/decisions/README.md", undefined],
  ["docs/adr/AGENTS.md", "docs/adr/AGENTS.md"],
  ["docs/adr/diagram.svg", undefined],
])("%s links %s", (path, linked) => {
  expect(IMPORTERS.map((importer) => importer.claims(path)).find(Boolean)).toBe(linked);
});

describe("ADR folders", () => {
  const others = ["adr/0001-files.md", "adr/0003-broker.md", "adr/20310102-use-cron.md"];
  const [first, third, dated] = others.map((path) => [{ path, key: "" }]);
  const adr = (text: string, problems: string[] = []) => read("adr/0002-queue.md", text, others, problems)[0];

  test.each([
    ["## Status\n\nSuperseded by [3. Broker](0003-broker.md)", { supersededBy: third }],
    ["## STATUS\n\nAccepted\n\nSupersedes ADR-1", { supersedes: first }],
    ["**Status:** Accepted (supersedes ADR-001; amended by ADR-003)", { supersedes: first, amendedBy: third }],
    ["- Status: superseded by [20310102-use-cron](20310102-use-cron.md)", { supersededBy: dated }],
    ["| Status | Superseded |\n|---|---|\n| Superseded by | ADR-3 |", { supersededBy: third }],
    ["Status: Accepted\nSupersedes: 0001\nSuperseded by: none", { supersedes: first }],
    ["Status: Partially superseded by ADR-3", { amendedBy: third }],
    ["Status: Superseded by ADR-3 (see also ADR-1)", { supersededBy: third }],
    ["Status: Accepted\n\n## Supersedes\n\n- [Files](0001-files.md)", { supersedes: first }],
    ["- 状态：已被 ADR-0003 取代", { supersededBy: third }],
    ["## ステータス\n\nADR-0003 により置き換えられた", { supersededBy: third }],
    ["## 상태\n\nADR-0003에 의해 대체됨", { supersededBy: third }],
    ["Estado: Reemplazada por ADR-3", { supersededBy: third }],
    ["DURUM: ADR-3 tarafından değiştirildi", { supersededBy: third }],
    ["Status: Proposed\n\nSupersedes ADR-1", { title: "Queue [proposed]" }],
    ["Status: Rejected", { title: "Queue [rejected]" }],
    ["## 状态\n已废弃", { title: "Queue [deprecated]" }],
    ["```\nStatus: Rejected\n```", { title: "Queue [rejected]" }],
    ["A job looks like this:\n\n```\nStatus: Rejected\n```", {}],
    ["Status: Accepted\n\nADR-1 was superseded by ADR-3. This may be replaced by ADR-3.", {}],
  ])("%j", (text, expected) => {
    const { kind, title, supersedes, supersededBy, amends, amendedBy } =
      adr(`# Queue\n\n${text}\n\n## Context\n\nJobs pile up.`) ?? {};
    expect({ kind, title, supersedes, supersededBy, amends, amendedBy }).toEqual({
      kind: "decision",
      title: "Queue",
      ...expected,
    });
  });

  test("front matter is read even where it is not YAML, and its words are kept", () => {
    expect(adr("---\ntitle: Jobs: a queue\nsuperseded_by: [3]\ndeciders: Ana\n---\nText.")).toMatchObject({
      title: "Jobs: a queue",
      supersededBy: third,
      body: expect.stringContaining("Ana"),
    });
  });

  test.each([
    "2031/3/4",
    "March 4th, 2031",
    "4 de marzo de 2031",
    "4 Mart 2031",
    "2031年3月4日",
    "2031년 3월 4일",
    "2031. 3. 4.",
  ])("%s is a date", (date) => {
    expect(adr(`# Queue\nDate: ${date}`)?.created).toBe("2031-03-04");
  });

  test("an ambiguous date is reported, not guessed", () => {
    const problems: string[] = [];
    expect(adr("# Queue\nDate: 03/04/2031", problems)?.created).toBeUndefined();
    expect(problems).toEqual([expect.stringContaining("03/04/2031 is ambiguous")]);
  });

  test("indexes and templates are no decisions, but a decision about templates is", () => {
    for (const name of ["README", "index", "0000-template", "adr-template"])
      expect(titles("decision", `adr/${name}.md`, "# A\nText")).toEqual([]);
    expect(titles("decision", "adr/0009-new.md", "# {short title}\nText")).toEqual([]);
    expect(titles("decision", "adr/0009-template-engine.md", "# Engine\nText")).toEqual(["Engine"]);
  });

  test("a numbered file elsewhere is known by its structure", () => {
    expect(titles("decision", "x/004-a.md", "# Queue\n## Context\nSlow.\n## Decision\nQueue it.")).toEqual(["Queue"]);
  });
});

describe("decision books", () => {
  test.each([
    ["## D-1: Queue\nWhy.\n### Notes\nMore.\n## D-2: Cache\nWhy.", ["D-1: Queue", "D-2: Cache"]],
    ["## 2031-01-02\n### Queue\nWhy.\n### Cache\nWhy.", ["Queue", "Cache"]],
    ["## 2031-01-02 — Queue\n### Context\nSlow.\n### Decision\nDo.\n## 2031-01-03: Cache\nWhy.", ["Queue", "Cache"]],
    ["## Storage\n### Queue\n**Decision:** Do.\n### Cache\n**理由**：速い", ["Queue", "Cache"]],
    ["## Queue\nIt is slow.\n## Cache\nIt is far.", ["Queue", "Cache"]],
    ["## Queue\n**Why:** slow.\n## Cache\nIt is far.", ["Queue", "Cache"]],
    ["| Fecha | Decisión |\n|--|--|\n| 2031-01-02 | Cola |\n| YYYY-MM-DD | [title] |", ["Cola"]],
    ["| ID | Title |\n|--|--|\n| ADR-1 | Queue |\n## ADR-1 Queue\nWhy.", ["ADR-1 Queue"]],
    ["## 2031-01-02\n- [DECISION] Queue\n  the jobs\n- [BUG] Slow\n- [결정] 캐시", ["Queue the jobs", "캐시"]],
    ["- 2031-01-02: Queue\n- **2031-01-03** — Cache", ["Queue", "Cache"]],
    ["## Decision\n[2031-01-02 10:00:00] - Queue\n## Rationale\nSlow.\n## Decision\n*\n## Rationale\n*", ["Queue"]],
    ["## Template\n### ADR-1: Name it\n**Status:** x\n## [YYYY-MM-DD] - [Title]\n**Decision:** [what]", []],
  ])("%j", (text, expected) => {
    expect(titles("decision", "DECISIONS.md", `# Decisions\n\n${text}`)).toEqual(expected);
  });

  test("entries name each other by number, and keep their keys when one is added", () => {
    const text = "## D-1 Files\nStatus: Superseded by D-2\n## D-2 Queue\nDate: 2031-01-02\n";
    const [old, current] = read("DECISIONS.md", text);
    expect(old?.supersededBy).toEqual([{ key: current?.key }]);
    expect(read("DECISIONS.md", `## D-3 Cache\nWhy.\n${text}`)[2]).toMatchObject({
      key: current?.key,
      created: "2031-01-02",
    });
  });
});

describe("work logs", () => {
  test("a file in a folder is one log, dated by its name", () => {
    expect(read("devlog/ana/2031-01-02.md", "# 2031-01-02\r\n## Queue\r\nBuilt.")).toMatchObject([
      { key: "", kind: "log", title: "2031-01-02: Queue", created: "2031-01-02" },
    ]);
    expect(titles("log", "devlog/INDEX.md", "## 2031-01-02\nA\n## 2031-01-03\nB")).toEqual([]);
  });

  test("dated headings are logs and the rest is knowledge, except in a changelog", () => {
    const text = "# Diary\n## Jan 2, 2031 - Queue\nBuilt.\n## 2031-01-03 - Cache\nBuilt.\n## Ideas\nShard.";
    expect(read("diary-of-ana.md", text).map(({ kind }) => kind)).toEqual(["log", "log", "knowledge"]);
    expect(titles("log", "CHANGELOG.md", text)).toEqual([]);
  });

  test("dated bullets are logs where there are no dated headings", () => {
    expect(titles("log", "WORKLOG.md", "- 2031-01-02 Queue\n  more\n- 2031-01-03 Cache")).toHaveLength(2);
  });
});

describe("trackers", () => {
  test("Beads issues keep their links, and a bad line costs only itself", () => {
    const problems: string[] = [];
    const dependencies = [
      { depends_on_id: "q-1", type: "parent-child" },
      { depends_on_id: "q-3", type: "blocks" },
    ];
    const text = jsonLines(
      { id: "q-1", title: "Epic", status: "in_progress", priority: 0 },
      "{broken",
      { id: "q-2", title: "Part", priority: 4, dependencies, notes: "Mind\nthe gap" },
      { id: "q-3", title: "First", status: "closed", closed_at: "2031-01-02T03:04:05.123456789Z" },
    );
    expect(read(".beads/issues.jsonl", text, [], problems)).toMatchObject([
      { status: "in-progress", priority: "high" },
      {
        priority: "backlog",
        parent: { key: "q-1" },
        after: [{ key: "q-3" }],
        body: expect.stringContaining("Mind\nthe gap"),
      },
      { status: "done", completed: "2031-01-02" },
      { kind: "knowledge", body: "{broken" },
    ]);
    expect(problems).toEqual([expect.stringContaining("Line 2")]);
  });

  test("a Backlog.md task finds others by id, and only its status is rewritten", () => {
    const others = ["backlog/tasks/task-1 - Epic.md", "backlog/completed/task-02 - First.md"];
    const text = "---\r\ntitle: Part\r\nstatus: To Do\r\nassignee: @ana\r\ndependencies: [TASK-2]\r\n---\r\nText\r\n";
    const source = sourceOf("backlog/tasks/task-1.1 - Part.md", text, others);
    expect(backlogMd.read(source)).toMatchObject([
      { title: "Part", status: "open", parent: { path: others[0] }, after: [{ path: others[1] }] },
    ]);
    expect(backlogMd.changeTask?.(source, "", { status: "done", date: "2031-01-02" })).toBe(
      text.replace("To Do", "Done"),
    );
    for (const change of [
      { status: "blocked", reason: "No key" },
      { status: "dropped" },
      { status: "in-progress" },
    ] as const) {
      expect(backlogMd.read({ ...source, text: backlogMd.changeTask?.(source, "", change) ?? "" })[0]?.status).toBe(
        change.status,
      );
    }
    expect(read("backlog/archive/tasks/task-5 - Old.md", text)[0]?.status).toBe("dropped");
  });

  test("a memory graph keeps dangling relations, and other JSON of its name is knowledge", () => {
    const entity = { type: "entity", name: "Queue", entityType: "service", observations: ["Retries twice"] };
    const relation = (from: string, to: string) => ({ type: "relation", from, to, relationType: "calls" });
    expect(read("memory.json", jsonLines(entity, relation("Queue", "Mail"), relation("Cron", "Queue")))).toMatchObject([
      { kind: "fact", title: "Queue", body: "- Retries twice\nentityType: service\n- Queue calls Mail" },
      { kind: "fact", title: "Cron", body: "- Cron calls Queue" },
    ]);
    expect(read("memory.json", JSON.stringify({ entities: [entity], relations: [] }, null, 2))).toMatchObject([
      { kind: "fact" },
    ]);
    expect(read("memory.json", '{\n"limit": 512\n}')).toMatchObject([{ kind: "knowledge" }]);
  });
});
