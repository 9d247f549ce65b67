// Imports point one way: surfaces, then memory/, then the folders that do I/O, then the pure ones.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";

const PURE = ["records", "search", "context", "sessions", "synthesis", "importers"];
const IO = ["store", "hosts", "models"];
const SURFACES = ["cli", "hook", "mcp", "adapters", "index.ts", "memslip.ts"];
// Each part may import from itself and from those before it.
const ORDER = ["memory-error.ts", ...PURE, "stdio.ts", ...IO, "memory", "tools", "chat", "web", ...SURFACES];

export function faultsOf(file, source) {
  const part = file.split("/")[0];
  if (!ORDER.includes(part)) return [`${file} is in no known layer`];
  return [...source.matchAll(/(?:from|import|getBuiltinModule)\s*\(?"([^"]+)"/g)].flatMap(([, name]) => {
    const target = name.startsWith(".") ? posix.join(posix.dirname(file), name).split("/")[0] : undefined;
    const fault =
      (PURE.includes(part) && name.startsWith("node:") && "a pure folder does no I/O") ||
      (ORDER.indexOf(target) > ORDER.indexOf(part) && !name.endsWith("store/topics.ts") && "imports point down") ||
      ([...SURFACES, "web"].includes(part) &&
        target === "store" &&
        part !== "memslip.ts" &&
        "surfaces go through memory/") ||
      (SURFACES.includes(target) && target !== part && part !== "memslip.ts" && "surfaces are independent");
    return fault ? [`${file} imports ${name}: ${fault}`] : [];
  });
}

if (process.argv[1] === import.meta.filename) {
  const src = join(import.meta.dirname, "../src");
  const files = readdirSync(src, { recursive: true }).filter((file) => /(?<!\.test)\.tsx?$/.test(file));
  const faults = files.flatMap((file) => faultsOf(file.replaceAll("\\", "/"), readFileSync(join(src, file), "utf8")));
  console.log(faults.join("\n") || `Imports point one way in ${files.length} files.`);
  process.exitCode = faults.length ? 1 : 0;
}
