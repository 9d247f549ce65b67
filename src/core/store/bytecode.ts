// Compiling the bundle would cost a hook more than its work does. So V8's bytecode for the functions that have run is
// kept: beside the bundle, or in the person's folder where that cannot be written.
import {
  accessSync,
  constants,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { removeFile } from "./files/write-file.ts";
import { homeFolder } from "./home.ts";

type Require = (name: string) => unknown;

interface BytecodeBundle {
  /** Changes with the bundle. */
  build: string;
  /** The sorts of work, such as one hook event, whose functions it holds. */
  uses: string[];
  code: Map<string, Buffer>;
}

function packPath(folder: string, name: string): string | undefined {
  const file = `${name}-${process.version}-${process.arch}.bytecode`;
  try {
    accessSync(folder, constants.W_OK);
    return join(folder, file);
  } catch {
    const home = homeFolder(process.env);
    return existsSync(home) ? join(home, file) : undefined;
  }
}

/** V8 does not check bytecode, and crashes if it is damaged. */
const checksumOf = (bytes: Buffer): number => process.getBuiltinModule("node:zlib").crc32(bytes);

/** A pack is its checksum, a line of JSON, and each file's bytecode. */
function readPack(path: string, build: string): BytecodeBundle | undefined {
  try {
    const bytes = readFileSync(path);
    let end = bytes.indexOf("\n", 4) + 1;
    const head = JSON.parse(bytes.toString("utf8", 4, end));
    if (head.build !== build || bytes.readUInt32LE() !== checksumOf(bytes.subarray(4))) return undefined;
    const code = new Map<string, Buffer>();
    for (const [file, size] of head.sizes as [string, number][]) {
      code.set(file, bytes.subarray(end, end + size));
      end += size;
    }
    return { build, uses: head.uses, code };
  } catch {
    return undefined;
  }
}

function writePack(path: string, { build, uses, code }: BytecodeBundle): void {
  const head = JSON.stringify({ build, uses, sizes: [...code].map(([file, { length }]) => [file, length]) });
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(`${head}\n`), ...code.values()]);
  bytes.writeUInt32LE(checksumOf(bytes.subarray(4)));
  const temporary = `${path}.${process.pid}`;
  try {
    writeFileSync(temporary, bytes);
    renameSync(temporary, path);
  } catch {
    removeFile(temporary);
  }
}

/**
 * Runs the CommonJS files of one folder. `keep` saves their bytecode, if this use or one of the files is new to it.
 * `readAll` reads them now, so that a long-lived process never mixes two versions after an upgrade.
 */
export function bytecodeLoader(
  folder: string,
  name: string,
  nodeRequire: Require,
): { load: Require; keep: (use: string) => void; readAll: () => void } {
  const path = packPath(folder, name);
  const { size, ctimeMs } = statSync(`${folder}/main.cjs`);
  const build = `${size} ${ctimeMs}`;
  const pack = (path && readPack(path, build)) || { build, uses: [] as string[], code: new Map<string, Buffer>() };
  const loaded = new Map<string, { exports: unknown; script: Script }>();
  const sources = new Map<string, Buffer>();
  const readAll = (): void => {
    for (const file of readdirSync(folder).filter((each) => each.endsWith(".cjs")))
      sources.set(`./${file}`, readFileSync(join(folder, file)));
  };
  const load: Require = (file) => {
    if (!file.startsWith("./")) return process.getBuiltinModule(file) ?? nodeRequire(file);
    const known = loaded.get(file);
    if (known) return known.exports;
    const filename = folder + file.slice(1);
    const source = `(function (exports, require, module, __filename) {${sources.get(file) ?? readFileSync(filename, "utf8")}\n})`;
    const module = { exports: {}, script: new Script(source, { filename, cachedData: pack.code.get(file) }) };
    loaded.set(file, module);
    module.script.runInThisContext()(module.exports, load, module, filename);
    return module.exports;
  };
  const keep = (use: string): void => {
    if (!path || (pack.uses.includes(use) && [...loaded.keys()].every((file) => pack.code.has(file)))) return;
    for (const [file, { script }] of loaded) pack.code.set(file, script.createCachedData());
    writePack(path, { ...pack, uses: [...new Set([...pack.uses, use])] });
  };
  return { load, keep, readAll };
}
