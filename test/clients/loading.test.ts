// What memslip says that a host loads by itself is compared with what the real client sends its model.
import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { hostNamed } from "../../src/core/hosts/hosts.ts";
import { instructionsOf } from "../../src/core/hosts/instructions/instructions-of.ts";
import { tempProject } from "../support/project.ts";
import { DIALECTS } from "./dialects.ts";
import { hasClient, session } from "./session.ts";

const FORMS = ["plain", "comma", "bracket", "span", "fence", "comment", "anchor", "bold", "ü"];

/** A file that takes in others in each of the ways in which people write it, and those others. */
function including(file, prefix) {
  const path = (form) => `notes/${prefix}-${form}.md`;
  const at = (form) => `@${file.includes("/") ? "../" : ""}${path(form)}`;
  const text = `${at("plain")}\nSee ${at("comma")}, and (${at("bracket")})\n\n\`${at("span")}\`\n\n\`\`\`\n${at("fence")}\n\`\`\`\n\n<!-- ${at("comment")} -->\n\n- ${at("anchor")}#top\n- **${at("bold")}**\n- ${at("ü")}\n- ${at(1)}`;
  return Object.fromEntries([
    [file, text],
    ...FORMS.map((form) => [path(form), ""]),
    ...[1, 2, 3, 4, 5, 6].map((depth) => [path(depth), `@${prefix}-${depth + 1}.md`]),
  ]);
}

const empty = (paths) => Object.fromEntries(paths.split(/\s+/).map((path) => [path, ""]));

const LAYOUTS = {
  "every host's files": {
    ...including("CLAUDE.md", "c"),
    ...including("GEMINI.md", "g"),
    ...including("AGENTS.md", "a"),
    ...including(".github/copilot-instructions.md", "p"),
    ...empty(`.claude/CLAUDE.md CLAUDE.local.md .claude/rules/a.md .claude/rules/deep/b.md .claude/rules/c.txt
      .claude/rules/.hidden.md .claude/rules/skipped.md common/one.md .cursor/rules/a.mdc .cursorrules guides/a.md
      guides/deep/b.md .github/instructions/a.instructions.md .github/instructions/plain.md web/CLAUDE.md
      web/CLAUDE.local.md web/AGENTS.md web/GEMINI.md web/.claude/CLAUDE.md web/.claude/rules/a.md
      web/.github/copilot-instructions.md web/src/CLAUDE.md`),
    ".claude/settings.json": '{"claudeMdExcludes": ["**/skipped.md", "**/web/src/**"]}',
    "opencode.json": '{"instructions": ["guides/*.md"]}',
  },
  "AGENTS.md alone at the top": empty("AGENTS.md .claude/AGENTS.md web/AGENTS.md web/src/CLAUDE.md web/src/AGENTS.md"),
  "an override": empty("CLAUDE.local.md AGENTS.md AGENTS.override.md web/AGENTS.md"),
};

describe.each(Object.keys(DIALECTS))("the real %s client", (host) => {
  test.runIf(hasClient(host)).each(Object.entries(LAYOUTS))("loads what memslip expects of %s", async (_, layout) => {
    const project = tempProject({ memory: false });
    const paths = Object.keys(layout).filter((path) => !path.endsWith(".json"));
    const mark = (path) => `MARK${paths.indexOf(path)}X`;
    for (const [path, text] of Object.entries(layout))
      project.write(path, paths.includes(path) ? `${mark(path)}\n\n${text}\n` : text);
    if (project.has("common")) symlinkSync("../../common/one.md", project.path(".claude/rules/one.md"));
    project.write("web/src/a.ts", "x");

    const { turns } = await session(project, { host, script: [DIALECTS[host].read(project.path("web/src/a.ts"))] });
    const { loadStatusOf } = instructionsOf(hostNamed(host), project.root, project.env);
    expect(paths.filter((path) => loadStatusOf(path).is === "loaded")).toEqual(
      paths.filter((path) => turns.at(-1).includes(mark(path))),
    );
  });
});
