// ChatGPT writes a canvas through the tool `canmore`. An update is a list of Python regular expressions with their
// replacements, and ".*" stands for the whole document.
import { listOf, objectIn, objectOf, stringOf, trimmedTextOf } from "../../../core/records/loose-json.ts";
import { finishesIn } from "../../../core/store/time-limit.ts";
import { type Artifacts, editArtifact, MAX_ARTIFACT_CHARS, type Passage, writeArtifact } from "./artifacts.ts";

/** The patterns were written by a model, for another engine, and one may never finish. */
const PATTERN_LIMIT_MS = 250;
const WHOLE_DOCUMENT = /^(?:\(\?[a-z]+\))?\^?(?:\.|\[\\s\\S\])[*+]\$?$/;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", "\\": "\\" };

export interface Canvas {
  artifacts: Artifacts;
  /** The key of the document that is open, to which an update goes unless it names another. */
  current?: unknown;
}

function regexOf(pattern: string): RegExp {
  const [inline = "", flags = ""] = /^\(\?([a-z]+)\)/.exec(pattern) ?? [];
  const source = pattern
    .slice(inline.length)
    .replaceAll("(?P<", "(?<")
    .replace(/\\./gs, (escaped) => ({ "\\A": "(?<![^])", "\\Z": "(?![^])" })[escaped] ?? escaped);
  return new RegExp(source, `gs${flags.replace(/[^im]/g, "")}`);
}

/** Fills in a replacement as Python's `Match.expand` does. */
function expand(replacement: string, match: RegExpMatchArray): string {
  return replacement.replace(/\\(?:g<(\w+)>|([1-9]\d?)|([ntr\\]))/g, (_, name, number, letter) =>
    letter ? (ESCAPES[letter] ?? "") : (match[Number(name ?? number)] ?? match.groups?.[name] ?? ""),
  );
}

function replaced(text: string, pattern: string, replacement: string, isMultiple: boolean): string | undefined {
  let result: string | undefined;
  const replace = (): void => {
    let start = "";
    let end: number | undefined;
    for (const match of text.matchAll(regexOf(pattern))) {
      start += text.slice(end, match.index) + expand(replacement, match);
      end = match.index + match[0].length;
      if (!isMultiple || start.length > MAX_ARTIFACT_CHARS) break;
    }
    if (end !== undefined) result = start + text.slice(end);
  };
  try {
    finishesIn(PATTERN_LIMIT_MS, replace);
  } catch (error) {
    // JavaScript cannot read every pattern that Python can. The edit is then kept unapplied.
    if (!(error instanceof SyntaxError)) throw error;
  }
  return result;
}

/** Returns what a call adds to the chat. `repliedId` is the document's id in the tool's reply, if the export has that. */
export function canvasPassages(canvas: Canvas, call: string, repliedId: string | undefined): Passage[] {
  const input = objectIn(call);
  // A call that was stopped halfway is no valid JSON, but it holds what the person saw.
  if (!input) return [{ text: call }];
  const message: Passage[] = [];
  const text = stringOf(input.content);
  const id = repliedId ?? stringOf(input.textdoc_id);
  if (text) canvas.current = id ?? Symbol();
  else if (canvas.artifacts.has(id) || (id && typeof canvas.current === "string")) canvas.current = id;
  const { artifacts, current: key } = canvas;
  if (text) writeArtifact(artifacts, message, { key, name: trimmedTextOf(input.name), text });
  for (const update of listOf(input.updates).map(objectOf)) {
    const pattern = stringOf(update.pattern);
    const newText = stringOf(update.replacement) ?? "";
    if (!pattern || WHOLE_DOCUMENT.test(pattern)) {
      writeArtifact(artifacts, message, { key, name: undefined, text: newText });
      continue;
    }
    const apply = (old: string): string | undefined => replaced(old, pattern, newText, update.multiple === true);
    editArtifact(artifacts, message, { key }, { apply, newText });
  }
  return message;
}
