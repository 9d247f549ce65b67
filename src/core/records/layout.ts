import type { Kind } from "./record.ts";

export const MEMORY_FOLDER = ".memory";
export const CONTEXT_FILE = "PROJECT_CONTEXT.md";
export const CONTEXT_PATH = `${MEMORY_FOLDER}/${CONTEXT_FILE}`;
/** Holds the further project context that an import copies in. */
export const CONTEXT_FOLDER = "context";
/** Holds a folder for each source: a copy of another project's records. */
export const SOURCES_FOLDER = "sources";
export const SOURCE_FILE = "source.json";
export const ATTRIBUTES_FILE = ".gitattributes";
export const SUPERSEDED_FOLDER = "superseded";
export const ARCHIVE_FOLDER = "archive";
export const VIEW_FILES = {
  index: "INDEX.md",
  decisions: "DECISIONS.md",
  facts: "MEMORY.md",
  notes: "WORKING_NOTES.md",
} as const;
/** Ends the name under which a hand-edited view is kept. */
export const EDITED_SUFFIX = ".edited.md";

/** The folders are listed in the order in which a new index reads them: what the brief needs most comes first. */
export const KIND_FOLDERS = {
  rule: "rules",
  handoff: "handoffs",
  decision: "decisions",
  task: "tasks",
  fact: "facts",
  log: "logs",
  knowledge: "knowledge",
  chat: "chats",
} as const;

const KIND_BY_FOLDER = new Map(Object.entries(KIND_FOLDERS).map(([kind, folder]) => [folder as string, kind as Kind]));
const OWN_NAMES = new Set(["README.md", "config.json", ARCHIVE_FOLDER, ...Object.values(VIEW_FILES)]);
const LEFTOVER = /^[.#]|~$|\.(?:swp|tmp|bak|orig|rej)$|^(?:Thumbs\.db|desktop\.ini)$/;
/** The copies that `git mergetool` keeps beside a file while it runs. */
const MERGE_TOOL_COPY = /[._](?:LOCAL|REMOTE|BASE|BACKUP)[._]\d+(?:\.\w+)?$/;

/** Whether an entry of a memory folder holds no record: hidden files, editors' leftovers and memslip's own files. */
export function isIgnored(name: string, atTop: boolean): boolean {
  return LEFTOVER.test(name) || MERGE_TOOL_COPY.test(name) || (atTop && OWN_NAMES.has(name));
}

/** The name of the source whose copy holds a path of the memory folder, and the rest of that path. */
export function inCopy(inner: string): { name: string; rest: string } | undefined {
  const [, name, rest] = /^sources\/([^/]+)\/((?:rules|decisions|facts|knowledge)\/.*|source\.json)$/.exec(inner) ?? [];
  return name && rest ? { name, rest } : undefined;
}

/** The kind of a file, from its path inside the memory folder. Text with no other place is knowledge. */
export function kindOf(inner: string): Kind {
  const path = (inCopy(inner)?.rest ?? inner).toLowerCase();
  if (path === CONTEXT_FILE.toLowerCase() || path.startsWith(`${CONTEXT_FOLDER}/`)) return "context";
  if (path === "tasks.md" || path === "todo.md") return "task";
  if (path.endsWith("/readme.md")) return "knowledge";
  return KIND_BY_FOLDER.get(path.split("/", 1)[0] ?? "") ?? "knowledge";
}

/** Whether a folder of the memory folder holds rules, decisions or facts, or leads to some. */
export function mayBeStatements(inner: string): boolean {
  return /^(?:sources(?:\/[^/]+)?)?$|^(?:sources\/[^/]+\/)?(?:rules|decisions|facts)(?:\/|$)/i.test(inner);
}

export function nameOf(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}

export function stemOf(path: string): string {
  return nameOf(path).replace(/\.[a-z]+$/i, "");
}

const MAX_SLUG_CHARS = 48;

/** The name holds only letters and digits of any script, and hyphens. With `--<id>.md` at its end it is legal everywhere. */
export function fileNameFor(title: string, id: string): string {
  const words = title
    .normalize("NFC")
    .toLowerCase()
    .replace(/['’]/g, "")
    .match(/[\p{L}\p{N}\p{M}]+/gu);
  const slug = [...(words ?? ["record"]).join("-").slice(0, 200)];
  const kept = slug.slice(0, MAX_SLUG_CHARS).join("");
  const endsAtWord = slug.length <= MAX_SLUG_CHARS || slug[MAX_SLUG_CHARS] === "-";
  const whole = endsAtWord ? kept : kept.replace(/-[^-]{0,15}$/, "");
  return `${whole}--${id}.md`;
}

/** Whether a file of memory can have front matter and a title. Any other is data, and is read as it is. */
export function isProse(path: string): boolean {
  return /\.(?:md|markdown|mdx|mdc|txt)$|^[^.]+$/i.test(nameOf(path));
}

/** Markdown files are linked rather than copied. `.cursorrules` and its like have no extension, but count too. */
export function isMarkdown(path: string): boolean {
  return /\.(?:md|markdown|mdx|mdc)$|(?:^|\/)\.(?:cursor|cline|windsurf)rules$/i.test(path);
}

export function isPicture(path: string): boolean {
  return /\.(?:png|jpe?g|gif|webp|avif|ico|bmp)$/i.test(path);
}

/** Copies of other projects, and test data, have an AGENTS.md and a TODO.md that are not this project's. */
export function isOwnFile(path: string): boolean {
  return !/(?:^|\/)(?:node_modules|vendor|third[-_]party|fixtures|__fixtures__|testdata|templates?)\//i.test(path);
}
