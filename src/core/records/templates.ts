export const CONTEXT_TEMPLATE = `# Project context

<!-- What every session should know first. Keep it short: agents read it whole. -->

## Stack

## Architecture

## Patterns
`;

export const ATTRIBUTES = `# Forges fold these in a pull request, so that a new rule stands out. To see them, empty this file.
logs/** linguist-generated=true gitlab-generated=true
handoffs/** linguist-generated=true gitlab-generated=true
`;

export const FOLDER_README = `# Project memory

What this project has agreed and learned, for people and coding agents. The \`memslip\` command keeps it, but these are
plain Markdown files: read, grep and edit them with anything.

| Place | Holds |
| --- | --- |
| \`PROJECT_CONTEXT.md\` | Stack, architecture and patterns. Read it first |
| \`rules/\` | Instructions that always hold, or hold for the \`paths\` that they name |
| \`decisions/\` | What was decided and why. Those in \`superseded/\` no longer hold |
| \`facts/\` | One thing each that is true for now |
| \`tasks/\` | Checklists, one file for each piece of work |
| \`handoffs/YYYY-MM/\` | Where work stood, until its branch is merged. Sections: Current work, Recent changes, Active problems, Findings, Next steps |
| \`logs/YYYY-MM/\` | Finished work. Sections: Request, What changed, Why, Pitfalls, Still unclear |
| \`knowledge/\` | Any other text documents |

To find something, look at the file names, then grep for a tag or a path. A record no longer holds once another names
its id under \`supersedes\`, or once its \`expires\` date has passed.

## Writing by hand

Add one file for each record, named after its subject. A line of text is enough, and all front matter is optional:

\`\`\`md
---
created: 2026-03-04
tags: [database, postgres]
paths: ["src/db/**"]
---
# Use PostgreSQL, not MongoDB

Why: orders and payments change in one transaction.
\`\`\`

- Never edit or delete a decision. Write a new one with \`supersedes: [ID]\`, and move the old file to
  \`decisions/superseded/\`. The id is the ten characters that end a file's name; the whole name works too.
- A rule with a key such as \`forbid\`, \`forbid-command\` or \`require\` is a guard: memslip refuses what breaks it.
- A task is a checkbox line. Its marks are \`(IN PROGRESS)\`, \`(BLOCKER: reason)\`, \`(HIGH)\`, \`(BACKLOG)\`,
  \`(AFTER: id)\`, \`[x]\` with \`✅ 2026-03-04\` when done, and \`[-]\` when dropped.
- Keep secrets out: git never forgets.
- INDEX.md, DECISIONS.md, MEMORY.md and WORKING_NOTES.md are generated where memslip is installed, and not committed.
`;
