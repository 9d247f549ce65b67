// Checks the direction of imports in src/. Type imports count too.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";

const within = (layer, names) => names.split(" ").map((name) => `${layer}/${name}`);

const PURE_FOLDERS = within("core", "records text formats budget");

/** Each part may import from itself and from those before it. */
const ORDER = [
  ...PURE_FOLDERS,
  ...within("core", "store models hosts project"),
  ...within(
    "features",
    "search branches save tasks sessions guards learn forget brief check hooks assembler diagnose import sources setup",
  ),
  ...within("features", "list.ts edit.ts api.ts inputs.ts operations.ts"),
  ...within("surfaces", "tools library mcp hook web cli"),
  "memslip.ts",
];

/** The files in which features make their decisions. They take all that they need as arguments, and do no I/O. */
const PURE_FILES = [
  ...within("features/assembler", "counter.ts gap-note.ts layers.ts messages.ts stack.ts trim.ts"),
  ...within("features/branches", "compare.ts recall.ts unreviewed.ts"),
  ...within("features/brief", "carried.ts layout.ts others.ts own-words.ts repeated-rules.ts summary.ts"),
  ...within("features/check", "placement.ts"),
  ...within("features/diagnose", "deliveries.ts history.ts signs.ts timeline.ts"),
  ...within("features/diagnose/why", "broken.ts diagnose.ts fixes.ts in-window.ts judgement.ts sent.ts stored.ts"),
  ...within(
    "features/guards",
    "breach.ts judge-commands.ts judge-files.ts judge-reply.ts past-steps.ts spellings.ts weakened.ts",
  ),
  ...within("features/guards/shell", "line.ts parse.ts wrappers.ts"),
  ...within("features/hooks/guarding", "text.ts"),
  ...within("features/hooks", "action-text.ts changes-text.ts look-back-text.ts requests.ts"),
  ...within("features/import", "as-files.ts export-view.ts"),
  ...within("features/import/chats", "chatgpt.ts claude-ai.ts conversation.ts"),
  ...within(
    "features/learn",
    "claim.ts cues.ts evidence.ts material.ts question.ts remarks.ts subjects.ts summary-file.ts",
  ),
  ...within("features/search/meaning", "fuse.ts vectors.ts"),
  ...within("features/search/recall", "error-lines.ts failure-lines.ts gate.ts packages.ts statement-gate.ts text.ts"),
  ...within("features/search/history", "lessons.ts"),
  ...within("features/search", "snippet.ts"),
  ...within("features/sessions", "digest.ts meter.ts own-words.ts"),
  ...within("features/tasks", "board.ts task-order.ts"),
];

function faultOf(file, { name, isType }) {
  const target = name.startsWith(".") ? posix.join(posix.dirname(file), name) : name;
  const isPure = PURE_FOLDERS.includes(partOf(file)) || PURE_FILES.includes(file);
  const isIo = /^(?:node:|core\/(?:store|project)\/)/.test(target);
  if (isPure && isIo && !isType) return "a pure file does no I/O";
  if (ORDER.indexOf(partOf(target)) > ORDER.indexOf(partOf(file))) return "a folder imports only those before it";
  return undefined;
}

function partOf(path) {
  return path.split("/").slice(0, 2).join("/");
}

export function faultsOf(file, source) {
  if (!ORDER.includes(partOf(file))) return [`${file} is in no known folder`];
  // A host's own database is not memslip's store.
  if (/\b(?:SELECT|DELETE FROM|INSERT INTO|UPDATE \w+ SET) /.test(source) && !/^core\/(?:store|hosts)\//.test(file))
    return [`${file} holds SQL, which belongs in core/store`];
  const imports = /(?:\b(import type)\b[^;]*?from|\bfrom|\bimport|getBuiltinModule)\s*\(?\s*"([^"]+)"/g;
  return [...source.matchAll(imports)].flatMap(([, type, name]) => {
    const fault = faultOf(file, { name, isType: Boolean(type) });
    return fault ? [`${file} imports ${name}: ${fault}`] : [];
  });
}

if (process.argv[1] === import.meta.filename) {
  const src = join(import.meta.dirname, "../src");
  const files = readdirSync(src, { recursive: true })
    .filter((file) => /(?<!\.test)\.tsx?$/.test(file))
    .map((file) => file.replaceAll("\\", "/"));
  const faults = [
    ...files.flatMap((file) => faultsOf(file, readFileSync(join(src, file), "utf8"))),
    ...PURE_FILES.filter((path) => !files.includes(path)).map((path) => `${path} is listed as pure, but is gone`),
  ];
  console.log(faults.join("\n") || `Imports point one way in ${files.length} files.`);
  process.exitCode = faults.length ? 1 : 0;
}
