// The hosts' folders with one rule a file. Each host has its own fields to say when a rule is sent.

import type { Fields } from "../../records/front-matter.ts";
import { nameOf } from "../../records/layout.ts";
import type { Imported, Importer, Source } from "../importer.ts";
import { instructionPlaceOf, type RuleTool } from "../instruction-paths.ts";
import { isProseFile, oneLineText } from "../text/note-text.ts";
import { globsOf, pathsWithin, readRuleNote, wholeRule } from "../text/rule-text.ts";

/** The globs for which a rule is sent, with none for all files; or else it is sent only when someone asks for it. */
type Activation = string[] | "on-request";

const word = (value: unknown): string => oneLineText(value).toLowerCase();

const orOnRequest = (globs: string[]): Activation => (globs.length ? globs : "on-request");

/** For a host that names a rule's mode in one field. A rule with no mode is always sent. */
function byMode({ report }: Source, field: string, given: unknown, modes: Record<string, Activation>): Activation {
  const mode = word(given);
  if (!mode) return [];
  const known = Object.entries(modes).find(([name]) => name.toLowerCase() === mode);
  if (known) return known[1];
  const message = `Its ${field} is "${oneLineText(given)}", which its host does not know, so it is not sent as a rule.`;
  report("unknown-mode", message, `Write one of: ${Object.keys(modes).join(", ")}.`);
  return "on-request";
}

function windsurf({ trigger, globs }: Fields, source: Source): Activation {
  if (!word(trigger)) return globsOf(globs);
  return byMode(source, "trigger", trigger, {
    always_on: [],
    glob: orOnRequest(globsOf(globs)),
    model_decision: "on-request",
    manual: "on-request",
  });
}

const ACTIVATIONS: Record<RuleTool, (fields: Fields, source: Source) => Activation> = {
  claude: ({ paths }, { path }) => (/\.md$/i.test(path) ? globsOf(paths) : "on-request"),
  // An empty list switches a Cline rule off.
  cline: ({ paths }) => (Array.isArray(paths) ? orOnRequest(globsOf(paths)) : globsOf(paths)),
  copilot({ applyto, excludeagent }, { path }) {
    const isForReviews = [excludeagent].flat().some((agent) => /(?:coding|cloud)-agent/.test(word(agent)));
    return isForReviews || !/\.instructions\.md$/i.test(path) ? "on-request" : globsOf(applyto);
  },
  cursor: ({ alwaysapply, globs }) => (word(alwaysapply) === "true" ? [] : orOnRequest(globsOf(globs))),
  devin: windsurf,
  kiro: ({ inclusion, filematchpattern }, source) =>
    byMode(source, "inclusion", inclusion, {
      always: [],
      fileMatch: orOnRequest(globsOf(filematchpattern)),
      auto: "on-request",
      manual: "on-request",
    }),
  windsurf,
};

function read(source: Source): Imported[] {
  const note = readRuleNote(source);
  const { folder = "", rules } = instructionPlaceOf(source.path) ?? {};
  const tool = rules?.tool ?? (/\.mdc$/i.test(source.path) ? "cursor" : "copilot");
  const activation = ACTIVATIONS[tool](note.fields, source);
  const isSent = activation !== "on-request";
  const found = wholeRule(note, nameOf(source.path), pathsWithin(folder, isSent ? activation : []));
  return isSent ? found : found.map((rule) => ({ ...rule, kind: "knowledge" }));
}

export const ruleFiles: Importer = {
  name: "rule files",
  claims(path) {
    const isText = isProseFile(path) || !nameOf(path).includes(".");
    const isOtherThanRule = /\.clinerules\/(?:hooks|workflows|skills)\//i.test(path);
    return isText && !isOtherThanRule ? instructionPlaceOf(path)?.rules?.path : undefined;
  },
  recognises: ({ path }) => /\.(?:mdc|instructions\.md)$/i.test(path),
  read,
};
