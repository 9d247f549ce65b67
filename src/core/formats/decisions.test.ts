import { describe, expect, test } from "vitest";
import { recordsIn } from "./as-records.ts";

function read(path: string, text: string, neighbours: string[] = []) {
  const problems: string[] = [];
  const report = (_code: string, message: string): void => void problems.push(message);
  const { records } = recordsIn({ path, text, neighbours: () => neighbours, zone: () => 0, report }, path, "shared");
  const inForce = records.filter(({ kind, status }) => kind === "decision" && status === "active");
  return { records, problems, inForce: inForce.map(({ title }) => title) };
}

const PATH = "docs/adr/0002-queue.md";
const REST = "\n\n## Context\n\nJobs pile up.\n\n## Decision\n\nQueue them.\n";
const adr = (top: string): string => (/^(?:---|#[^#])/.test(top) ? top : `# Queue\n\n${top}`) + REST;

describe("an ADR is not in force", () => {
  test.each([
    ["## Status\n\nSuperceded", "superseded"],
    ["Status\n------\n\nSuperseeded", "superseded"],
    ["## Status: Rejected", "rejected"],
    ["## 1. Status\n\n### Rejected", "rejected"],
    ["## Status\n\n**Rejected**", "rejected"],
    ["**Status**\n\nWithdrawn", "rejected"],
    ["* __Status__: _On-hold_", "on hold"],
    ["**Date:** 2031-01-02 **Status:** Draft", "draft"],
    ["Date: 2031-01-02 | Status: Proposed | By: Ana", "proposed"],
    ["**Status** — 🚧 Under review", "pending"],
    ["Status: :x: Rejected", "rejected"],
    ['Status: <span style="color:red">DEPRECATED</span>', "deprecated"],
    ["<table><tr><th>Status</th><td>Rejected</td></tr></table>", "rejected"],
    ["| | |\n|-|-|\n| **Status** | Obsolete |", "deprecated"],
    ["| Status | Rejected |\n|---|---|\n| Date | 2031-01-02 |", "rejected"],
    ["| Date | Status | By |\n|---|---|---|\n| 2031-01-02 | Proposed | Ana |", "proposed"],
    ["## Status\n\n| Date | Status |\n|---|---|\n| 2031-01-02 | Accepted |\n| 2031-05-02 | Deprecated |", "deprecated"],
    ["## Status\n\n- 2031-05-02 Deprecated\n- 2031-01-02 Accepted", "deprecated"],
    ["## Status\n\nAccepted\n\nSuperceded by [9. Gone](0009-gone.md)", "superseded"],
    ["## Status\n\nDate: 2031-01-02\n\nThis ADR has been rejected.", "rejected"],
    ["## Status\n\n- [ ] Accepted\n- [x] Rejected", "rejected"],
    ["Status: Proposed | Accepted | **Deprecated**", "deprecated"],
    ["Status: Accepted → Superseded", "superseded"],
    ["Status: Accepted, later reverted on 2031-03-04", "deprecated"],
    ["Status: ~~Accepted~~ Deprecated", "deprecated"],
    ["Status: ~~Accepted~~", "deprecated"],
    ["Status: Not accepted", "rejected"],
    ["![Status](https://img.shields.io/badge/status-superseded_by_ADR_9-red)", "superseded"],
    ["![Rejected](https://img.shields.io/badge/-Rejected-red)", "rejected"],
    ["> ⚠️ **DEPRECATED**: see the new design.", "deprecated"],
    ["Status: Accepted\n\n> [!WARNING]\n> This decision is no longer valid.", "deprecated"],
    ['!!! warning "Superseded"\n\n    We use timers.', "superseded"],
    [":::caution\nDeprecated since 2031\n:::", "deprecated"],
    ["Status: Accepted\nSuperseded by: the platform team's scheduler", "superseded"],
    ["**REJECTED**", "rejected"],
    ["Status: Superseded by [9. Use partial indexes](0009-partial-indexes.md)", "superseded"],
    ["## Status\n\nAccepted\n\nDeprecated: we moved to timers.", "deprecated"],
    ["## Status (Proposed)", "proposed"],
    ["Status: Final draft", "draft"],
    ["Status: Accepted (pending approval)", "pending"],
    ["**Status:** Accepted pending security review", "pending"],
    ["Status: Approved, subject to the board's sign-off", "pending"],
    ["## Status\n\nAccepted - legal review pending", "pending"],
    ["Status: Accepted\n\n> **Update (2025):** we no longer do this. See ADR-0016.", "deprecated"],
    ["Status: Accepted\n\n## Consequences\n\nEdit, March 2031: this approach is no longer used.", "deprecated"],
    ["# DO NOT USE - Queue", "deprecated"],
    ["# [Do not use] Queue\n\nStatus: Accepted", "deprecated"],
    ["# Deprecated: Queue\n\nStatus: Accepted", "deprecated"],
    ["Lifecycle: deprecated", "deprecated"],
    ["Status: Accepted\n\n## Superseded by\n\nThe scheduler", "superseded"],
    ["> Esta decisión ha sido reemplazada por ADR-9.", "superseded"],
    ["> Этот документ устарел.", "deprecated"],
    ["---\nmetadata:\n  status: rejected\n---\n# Queue", "rejected"],
    ["---\ntags: [adr, superseded]\n---\n# Queue", "superseded"],
    ["# [DEPRECATED] Queue", "deprecated"],
    ["# Queue (superseded by the scheduler)", "superseded"],
    ["# Queue — Rejected", "rejected"],
    ["# DRAFT: Queue", "draft"],
    ["# ~~Queue~~", "deprecated"],
    ["---\nstatus: 'rejected'\n---\n# Queue", "rejected"],
    ["---\nadr_status: [proposed]\n---\n# Queue", "proposed"],
    ["---\ndraft: true\n---\n# Queue", "draft"],
    ["---\nstatus: accepted\nsuperseded-by: 9\n---\n# Queue", "superseded"],
    ["## Статус\n\nОтклонено", "rejected"],
    ["## Статус\n\nПредложено", "proposed"],
    ["Статус: Заменён ADR-9", "superseded"],
    ["## Statut\n\nRejetée", "rejected"],
    ["**Statut :** Remplacé par ADR-9", "superseded"],
    ["Status: Durch ADR-9 ersetzt", "superseded"],
    ["Status: Substituído", "superseded"],
    ["Stato: Proposta", "proposed"],
    ["Status: Odrzucony", "rejected"],
    ["## ステータス\n\n承認待ち", "pending"],
    ["상태: 폐기됨", "deprecated"],
  ])("by %j", (top, mark) => {
    const { records, problems } = read(PATH, adr(top));
    expect([records.map(({ kind, title }) => `${kind} ${title}`), problems]).toEqual([
      [`knowledge Queue [${mark}]`],
      [],
    ]);
  });

  test.each([
    ["docs/adr/rejected/0002-queue.md", "rejected"],
    ["docs/adr/_archive/2031/0002-queue.md", "archived"],
    ["docs/archive/adr/0002-queue.md", "archived"],
    ["docs/adr/Superseded-ADRs/0002-queue.md", "superseded"],
    ["docs/decisions/01-proposed/queue.md", "proposed"],
    ["docs/adr/drafts/0002-queue.md", "draft"],
    ["docs/adr/0002-queue.deprecated.md", "deprecated"],
    ["docs/adr/0002-queue-REJECTED.md", "rejected"],
    ["docs/adr/0002-queue-superseded-by-0009.md", "superseded"],
    ["docs/adr/DRAFT-0002-queue.md", "draft"],
    ["backlog/decisions/decision-2 - Queue (rejected).md", "rejected"],
  ])("in %s, whatever its text says", (path, mark) => {
    expect(read(path, adr("Status: Accepted")).records).toMatchObject([
      { kind: "knowledge", title: `Queue [${mark}]` },
    ]);
  });

  test.each([
    "## Status\n\nSimmering",
    "Status: Proposed | Accepted | Rejected",
    "---\nstatus: maybe\n---\n# Queue",
    "Status: ???",
  ])("and is reported, if its status is %j", (top) => {
    const { records, problems } = read(PATH, adr(top));
    expect(records).toMatchObject([{ kind: "knowledge", title: "Queue [status unknown]" }]);
    expect(problems).toEqual([expect.stringContaining('status of "Queue" cannot be read')]);
  });
});

describe("an ADR stays in force", () => {
  test.each([
    "",
    "## Status",
    "Status: ✅ Accepted (2031-01-02)",
    "Status: Implemented",
    "Status: Conditionally approved",
    "Status: Accepted, pending implementation",
    "Status: Accepted, implementation pending",
    "Status: Accepted (implementation pending review)",
    "Status: Accepted, subject to review in 2032",
    "## Status\n\nAccepted pending review\n\nApproved on 2031-02-03",
    "We used to run jobs by hand.\nWe no longer do this.",
    "> **Update:** we no longer do this by hand.",
    "Status: Accepted (option B was rejected)",
    "Status: Accepted (supersedes ADR-1, which is deprecated)",
    "Status: Accepted; partly superseded by ADR-9",
    "Status: ~~Proposed~~ Accepted",
    "Status: Proposed -> Accepted",
    "Status: Proposed 2031-01-02, accepted 2031-02-03",
    "## Status\n\nProposed\n\nAccepted on 2031-02-03",
    "## Status\n\nAmended by [9. Retry](0009-retry.md)",
    "## Status\n\nAccepted\n\nSupercedes [1. Files](0001-files.md)",
    "## Статус\n\nПринято",
    "Status: Angenommen",
    "Status: Accepted\nProposed by: Ana\nSuperseded by: N/A\nDeprecated: no",
    "| Status | Accepted |\n|---|---|\n| Superseded by | — |",
    "---\nstatus: accepted\nsuperseded_by: null\ndraft: false\nrejected: [Redis]\n---\n# Queue",
    "<!-- ![](https://img.shields.io/badge/status-proposed-blue) -->\n![](https://img.shields.io/badge/status-accepted-green)",
    "Deprecated APIs slow us down, and the old worker was\nreplaced by cron.",
    "State: kept in Redis",
    "## Current state\n\nDeprecated libraries abound.",
    "## Notes\n\n- status: 404 if it is missing",
    "## Alternatives\n\n### Redis\n\nThis proposal was rejected.",
    "## Superseded by\n\nN/A",
    "Rejected: Redis, which costs more.",
    "## Options\n\n### Redis\n\n**Status:** Rejected",
    "## Plan\n\n| Step | Status |\n|---|---|\n| Worker | Pending |\n| Retry | Done |",
    "If load doubles, this decision is superseded.",
  ])("with %j", (top) => {
    expect(read(PATH, adr(top))).toMatchObject({ inForce: ["Queue"], problems: [] });
  });

  test.each([
    ["docs/adr/0002-mark-v1-as-deprecated.md", "Mark v1 as deprecated"],
    ["docs/adr/0002-draft-orders-expire.md", "Draft orders expire"],
    ["docs/adr/0002-postgres.md", "Use Postgres (replaced MySQL)"],
    ["docs/adr/0002-code-review.md", "Code review"],
    ["docs/adr/0002-adr-process.md", "ADR process"],
    ["docs/adr/email-template.md", "One email template"],
    ["docs/adr/workflows/0002-queue.md", "Queue"],
    ["packages/archive/docs/adr/0002-queue.md", "Queue"],
  ])("as %s", (path, title) => {
    expect(read(path, adr(`# ${title}`)).inForce).toEqual([title]);
  });
});

test.each([
  [".windsurf/workflows/adr.md", "# Recording\n## Step 1: Number it\nLook.\n## Step 2: List it\nAdd."],
  [".github/prompts/decisions.md", "# Recording\n## First\nLook."],
  [".claude/agents/adr/0001-example.md", adr("")],
  ["plugin/commands/adr.md", adr("")],
  ["tools/decision-log.md", "---\nargument-hint: title\n---\n## First\nLook."],
  ["docs/adr.md", "# ADRs\n## What they are\nNotes.\n## When to write one\nOften."],
  ["docs/ADR.md", "# ADRs\n## 1. Copy the template\nName it.\n## 2. Ask for a review\nWait."],
  ["docs/adr/YYYYMMDD-name.md", adr("")],
  ["docs/adr/decision_record_template.md", adr("")],
  ["docs/adr/new.md", adr("# NUMBER. TITLE")],
  ["docs/adr/process.md", adr("")],
  ["docs/adr/writing.md", adr("# How to write an ADR")],
  ["docs/adr/all.md", "# All\n- [Queue](0002-queue.md)\n- [Cache](0003-cache.md)"],
  ["docs/adr/reviews/0002-queue.md", adr("")],
  ["docs/adr/ADR-002-review.md", adr("")],
  ["docs/adr/0002-queue-review.md", adr("")],
  ["docs/adr/2031-01-02-notes.md", adr("# Security review of ADR-002")],
])("%s is no decision", (path, text) => {
  const { records, problems } = read(path, text, [PATH]);
  expect([records.map(({ kind }) => kind), problems]).toEqual([["knowledge"], []]);
});

test.each([
  ["# 2. Use a queue", "2. Use a queue"],
  ["# **ADR-2:** Use [a queue](https://example.com) &amp; `List<T>` {#queue}", "ADR-2: Use a queue & List<T>"],
  [
    "# Keep `__init__`, snake_case_names and *.ts or *.js _short_ #",
    "Keep __init__, snake_case_names and *.ts or *.js short",
  ],
  ['<h1 align="center">Use a <em>queue</em></h1>', "Use a queue"],
  ["# Use a queue [Accepted] <!-- omit in toc -->", "Use a queue"],
  ["# Use `a queue", "Use a queue"],
  ["## Use a queue", "Use a queue"],
  ["**Use a queue**", "Use a queue"],
  ["# ADR-002\n\n## Title\n\nUse a queue", "ADR-002: Use a queue"],
  ["# Architecture Decision Record\n\n**Title:** Use a queue", "Use a queue"],
  ["| Title | Use a queue |\n|---|---|", "Use a queue"],
  ["---\ntitle: 0002-queue\n---\n# Use a queue", "Use a queue"],
  ['+++\ntitle = "Use a queue"\n+++', "Use a queue"],
  ["", "2. Queue"],
])("%j is titled %j", (top, title) => {
  expect(read(PATH, top + REST).inForce).toEqual([title]);
});

describe("a book", () => {
  const entry = (heading: string, status = "Accepted"): string =>
    `## ${heading}\n\n**Status**: ${status}\n\n**Decision**: Do it.\n\n`;

  test.each([
    [`# backend\n\n${entry("[2031-02-03] Queue")}${entry("[2031-01-09] Cookies")}`, ["Queue", "Cookies"]],
    [`# backend\n\n${entry("[2031-02-03-101500] Queue")}`, ["Queue"]],
    [`# Backend\n\n${entry("Queue")}${entry("Cookies", "Rejected")}`, ["Queue"]],
    [`# ADR-1: Queue${REST}\n# ADR-2: Cookies${REST}`, ["ADR-1: Queue", "ADR-2: Cookies"]],
    ["# Backend\n\n| Date | Decision |\n|-|-|\n| 2031-01-02 | Queue |\n| 2031-01-03 | Cookies |", ["Queue", "Cookies"]],
    [`# Queue${REST}\n## 2031-01-02 Retries\nAdded.\n## 2031-01-03 Limits\nAdded.`, ["Queue"]],
    [`# Queue\n\n${entry("Option 1: Redis", "Rejected")}${entry("Option 2: SQS")}`, ["Queue"]],
  ])("in a folder of decisions: %j", (text, expected) => {
    expect(read("docs/decisions/backend.md", text).inForce).toEqual(expected);
  });

  test.each([
    "## Current\n### Queue\n**Why:** slow.\n## Rejected ideas\n### FTP\n**Why:** old.",
    "## Current\n- 2031-01-02: Queue\n## Superseded / deprecated\n- 2031-01-01: FTP",
    "- 2031-01-02: Queue\n- ~~2031-01-01: FTP~~",
    "- 2031-01-02: Queue\n- 2031-01-01: FTP (reverted)",
    "## 2031-01-02 Queue\nWhy.\n**Rejected:** Redis.\n## ~~2031-01-01 FTP~~\nWhy.",
    "## 2031-01-02 Queue\nWhy.\n## [2031-01-01] [Rejected] FTP\nWhy.",
    "## Queue\nWhy.\n## Open decisions\nFTP or not.",
    "| Decision | Status |\n|-|-|\n| **Queue** | ✅ |\n| FTP | Proposed |\n| ~~Cron~~ | |",
  ])("has only one in force in %j", (text) => {
    expect(read("DECISIONS.md", `# Decisions\n\n${text}`).inForce).toEqual(["Queue"]);
  });

  test("of ctx has stamps, an index, a template in a comment, themes, and its own way to supersede", () => {
    const text = [
      "# Decisions\n\n<!-- INDEX:START -->\n| Date | Decision |\n|--|--|\n| 2031-03-01 | Timers |\n<!-- INDEX:END -->\n",
      "<!-- FORMATS\n## [YYYY-MM-DD] Decision Title\n**Status**: Accepted | Superseded\n-->\n",
      `${entry("[2031-03-01-091500] Timers")}**Related**: See also Mail | Supersedes [2031-02-01-080000]\n\n---\n`,
      `${entry("[2031-02-01-080000] Cron")}---\n`,
      `${entry("[2031-01-01-080000] FTP")}~~Superseded by something newer~~\n`,
      "## Themes\n\n- backend — Mail and sessions → [backend](decisions/backend.md)",
    ].join("\n");
    const [timers, cron, ftp, ...rest] = read(".context/DECISIONS.md", text).records;
    expect(timers).toMatchObject({ title: "Timers", created: "2031-03-01", supersedes: [cron?.id] });
    expect(cron?.body).toBe("**Status**: Accepted\n\n**Decision**: Do it.");
    expect(ftp).toMatchObject({ kind: "knowledge", title: "FTP [superseded]" });
    expect(rest.map(({ kind }) => kind)).toEqual(["knowledge"]);
  });
});

test.each(["Deprecated: how we mark APIs", "Do not use: eval", "DO NOT USE FTP"])(
  "the title %j is no status",
  (title) => {
    expect(read(PATH, adr(`# ${title}\n\nStatus: Accepted`)).inForce).toEqual([title]);
  },
);

test("a status before a title that starts with a question word counts", () => {
  expect(read(PATH, adr("# Deprecated: How we deploy\n\nStatus: Accepted")).inForce).toEqual([]);
});
