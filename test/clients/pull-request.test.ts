import { expect, test } from "vitest";
import { tempProject } from "../support/project.ts";
import { DIALECTS, UNASKED } from "./dialects.ts";
import { hasClient, session } from "./session.ts";

const { create, shell } = DIALECTS.claude;
const COMMIT = shell("git add -A && git commit -qm 'Round totals'");

test.runIf(hasClient("claude"))(
  "after a rejected attempt and a squash merge, main is told only what was shipped",
  async () => {
    const project = tempProject({ memory: false });
    project.run(["init", "--yes", "--host", "claude"]);
    project.commit();
    const run = (prompt, script, more) =>
      session(project, { home: project.env.HOME, prompt, script, ...UNASKED.claude, ...more });

    await run("Totals are off by a cent. Please fix that.", [
      create(project.path("src/epsilon.ts"), "export const EPSILON = 0.001;\n"),
      shell(
        'memslip log "Add an epsilon to totals" --changed "Totals gain an epsilon" --pitfalls "Tune the epsilon" --tag totals',
      ),
      { text: "I added an epsilon." },
    ]);
    const [{ id }] = project.json(["list", "--kind", "log"]);
    const correction = `memslip log "Keep totals in cents" --supersedes ${id} --changed "Totals are whole cents" --why "Floats drift" --pitfalls "A tolerance was tried, and hid real errors"`;
    const second = await run(
      "No, that only hides it. Use whole cents, and commit on a branch.",
      [
        shell("git checkout -qb fix && rm src/epsilon.ts"),
        create(project.path("src/cents.ts"), "export const cents = Math.round;\n"),
        COMMIT,
        shell(correction),
        COMMIT,
        shell('memslip handoff --now "It is committed" --next "Open the PR"'),
        { text: "Committed. Open the PR next." },
      ],
      { resume: true },
    );
    expect(second.turns[3]).toMatch(new RegExp(`this commit was held once.*--supersedes ${id}`));
    project.run(["synthesize"]);

    project.git("checkout", "-q", "main");
    project.git("merge", "-q", "--squash", "fix");
    project.git("commit", "-qm", "Round totals");
    project.git("branch", "-D", "fix");
    const added = project.git("show", "--format=", "--numstat", "--", ".memory").split("\n");
    expect(added).toHaveLength(1);
    expect(Number.parseInt(added[0], 10)).toBeLessThan(20);

    const { turns } = await run("What is left to do about totals?", [
      { tool: "Read", input: { file_path: project.path("src/cents.ts") } },
    ]);
    expect(turns.at(-1)).toMatch(/Keep totals in cents[\s\S]*A tolerance was tried/);
    expect(turns.at(-1)).not.toMatch(/epsilon|open the PR|## Hand-off|Checkpoint/i);
    expect(project.json(["drafts"]).filter(({ sourceKind }) => sourceKind === "branch")).toEqual([]);
  },
);
