// A store of realistic records: real sentences of commits and tasks from ../shared, shuffled into 1.5 KB records.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { loadSets, writeConfig, writeFile } from "./sets.mjs";

const RECORD_CHARS = 1500;
const RULES = 20;
/** Of each hundred records. */
const MIX = Object.entries({ logs: 76, decisions: 8, facts: 8, handoffs: 4, tasks: 3, knowledge: 1 }).flatMap(
  ([folder, share]) => Array(share).fill(folder),
);

/** Seeded, so that every run measures the same store. */
export function textSource() {
  const docs = loadSets()
    .filter(({ name }) => ["commits", "tasks", "prompts"].includes(name))
    .flatMap(({ corpora }) => corpora[0].docs);
  const sentences = docs
    .flatMap(({ body }) => body.replace(/[\s`#]+/g, " ").split(/(?<=\.) /))
    .filter(({ length }) => length > 30 && length < 300);
  const paths = docs.flatMap((doc) => doc.paths ?? []);
  let seed = 1;
  const pick = (items) => {
    seed = (seed * 48271) % 2147483647;
    return items[seed % items.length];
  };
  const prose = (chars) => {
    let text = "";
    while (text.length < chars - 50) text += `${pick(sentences)} `;
    return text.trim();
  };
  return {
    prose,
    title: () => pick(docs).title,
    path: () => pick(paths),
    prompt: () => prose(600).split(" ").slice(0, 30).join(" "),
  };
}

function recordOf(folder, text, index) {
  const sections = (...headings) =>
    headings.map((heading) => `## ${heading}\n\n${text.prose((RECORD_CHARS - 250) / headings.length)}\n`).join("\n");
  const title = text.title();
  if (folder === "rules") return `# ${title}\n`;
  if (folder === "logs") return `# ${title}\n\n${sections("Request", "What changed", "Why", "Pitfalls")}`;
  if (folder === "handoffs") return `# Hand-off on main\n\n${sections("Current work", "Findings", "Next steps")}`;
  if (folder === "tasks") return `- [${index % 7 ? "x" : " "}] ${title}\n  ${text.prose(RECORD_CHARS - 250)}\n`;
  return `# ${title}\n\n${text.prose(RECORD_CHARS - 250)}\n`;
}

/** Five years of records, in month folders. */
export function writeStore(root, count, text) {
  writeConfig(root, { timezone: "Europe/Berlin", lookBack: ["lib/**"] });
  for (let index = 0; index < count; index++) {
    const folder = index < RULES ? "rules" : MIX[index % MIX.length];
    const created = new Date(
      Date.UTC(2020, 0, 1) + Math.floor((index / count) * 5 * 365 * 86_400) * 1000,
    ).toISOString();
    const paths = folder === "logs" || index % 4 === 0 ? [text.path(), text.path()] : [];
    const tags = paths.map((path) => /[a-z]*(?=\.\w+$|$)/i.exec(path)[0] || "build");
    const own = folder === "handoffs" ? "branch: main\nauthor: Dev\n" : "";
    const fields = `created: ${created}\nby: agent\ntags: ${JSON.stringify(tags)}\npaths: ${JSON.stringify(paths)}\n${own}`;
    const month = folder === "logs" || folder === "handoffs" ? created.slice(0, 7) : "";
    const name = `record-of-some-work--r${String(index).padStart(9, "0")}.md`;
    writeFile(join(root, ".memory", folder, month, name), `---\n${fields}---\n${recordOf(folder, text, index)}`);
  }
}

const GUARD_KEYS = [
  (n) => `forbid: ["legacyCall${n}("]`,
  (n) => `paths: ["src/**/*.ts"]\nforbid: ["old helper ${n}"]`,
  (n) => `forbid: ['/\\bunsafe${n}\\s*\\(/']`,
  (n) => `paths: ["packages/p${n}/**"]\nforbid: ['/todo\\(${n}\\)/i']`,
  (n) => `forbid-command: ["git push --option${n}"]`,
  (n) => `forbid-command: ['/^npm (i|install) .*package${n}/']`,
  (n) => `paths: ["db/m${n}/**"]\nforbid-edit: true`,
  (n) => `forbid-reply: ["phrase number ${n}"]`,
  (n) => `forbid-command: ["tool${n} destroy"]`,
  (n) => `paths: ["packages/p${n}/**"]\nrequire: ["npm run check${n}"]\nbefore: "git commit"`,
];

export function writeGuards(root, count) {
  for (let n = 0; n < count; n++) {
    const keys = GUARD_KEYS[n % GUARD_KEYS.length](n);
    writeFile(join(root, `.memory/rules/guard${n}.md`), `---\n${keys}\n---\n# Guard ${n}\n`);
  }
}

/** Adds commits to `main`, of which one in ten explains a fix. */
export function writeHistory(place, count, text) {
  const data = (value) => `data ${Buffer.byteLength(value)}\n${value}\n`;
  const commits = Array.from({ length: count }, (_, n) => {
    const message = n % 10 ? text.title() : `Fix ${text.title()}\n\nIt failed because ${text.prose(300)}`;
    const committer = `committer Dev <dev@example.com> ${1_700_000_000 + n * 3600} +0000`;
    return `commit refs/heads/main\n${committer}\n${data(message)}M 644 inline ${text.path()}\n${data(`${n}`)}`;
  });
  execFileSync("git", ["fast-import", "--quiet"], { ...place, input: commits.join("") });
  execFileSync("git", ["reset", "-q", "--hard"], place);
}

/** A team's records: a few guards and rules, and the rest decisions, facts and knowledge. */
export function writeSource(root, count, text) {
  const [guards, rules] = [10, 20];
  writeConfig(root);
  writeGuards(root, guards);
  for (let n = guards; n < count; n++) {
    const folder = n < guards + rules ? "rules" : ["decisions", "facts", "knowledge"][n % 3];
    const keys = folder === "rules" ? `---\npaths: ["${text.path()}"]\n---\n` : "";
    writeFile(join(root, `.memory/${folder}/${n}.md`), `${keys}# ${text.title()}\n\n${text.prose(400)}\n`);
  }
}
