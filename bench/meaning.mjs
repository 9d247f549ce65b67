// What search by meaning adds to a search, and how often it invents a match. The model is a mock with random vectors.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { writeConfig, writeFile } from "./sets.mjs";
import { BIN, median } from "./speed.mjs";
import { textSource } from "./store.mjs";

const PASSAGES = 10_000;
const DIMENSIONS = 768;
const QUERIES = 120;

function vectorOf(text) {
  const bytes = createHash("shake256", { outputLength: DIMENSIONS }).update(text).digest();
  return [...bytes].map((byte) => byte - 127.5);
}

export async function meaning(folder, node) {
  const server = createServer(async (request, response) => {
    const { input } = await json(request);
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ data: input.map((text, index) => ({ index, embedding: vectorOf(text) })) }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const [cwd, text] = [join(folder, "meaning"), textSource()];
  writeConfig(cwd);
  for (let n = 0; n < PASSAGES; n++)
    writeFile(join(cwd, `.memory/knowledge/${n}.md`), `# ${text.title()}\n\n${text.prose(500)}\n`);
  const plain = { HOME: join(folder, "meaning-home") };
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  const withModel = { ...plain, MEMSLIP_EMBEDDINGS: "mock", MEMSLIP_EMBEDDINGS_URL: url };

  async function search(query, env) {
    const start = performance.now();
    const { stdout, stderr } = await promisify(execFile)(node, [BIN, "search", "--", query], { cwd, env });
    return { ms: performance.now() - start, hits: stdout.split("(by meaning)").length - 1, warning: stderr };
  }
  async function searches(count, queryOf, env) {
    const results = [];
    for (let n = 0; n < count; n++) results.push(await search(queryOf(n), env));
    return results;
  }
  const medianMs = async (env) => Math.round(median((await searches(15, text.title, env)).map(({ ms }) => ms)));

  try {
    // Without a terminal, each search computes vectors for five seconds, and warns while some are missing.
    const filling = await searches(10, text.title, withModel);
    if (filling.at(-1).warning) throw new Error(filling.at(-1).warning);
    const nonsense = await searches(QUERIES, (n) => `zqx${n}vjk`, withModel);
    return {
      "search by keywords, ms": await medianMs(plain),
      "search by meaning too, ms": await medianMs(withModel),
      [`of ${QUERIES} nonsense queries, those with a match`]: nonsense.filter(({ hits }) => hits).length,
      "the most matches for one of them": Math.max(...nonsense.map(({ hits }) => hits)),
    };
  } finally {
    server.close();
  }
}
