// Fetches the vectors that the cache lacks. The cache is never held open during a request to the endpoint.
import { embed, embedStart, isRefusal, textStart } from "../../../core/models/embeddings.ts";
import type { Endpoint } from "../../../core/models/endpoint.ts";
import type { Project } from "../../../core/project/project.ts";
import { derivedId } from "../../../core/records/hash.ts";
import { scrubbed } from "../../../core/records/secrets/scrubbed.ts";
import {
  countEmbeddable,
  digestsDue,
  dropVectorsOf,
  FIXED_SIGN,
  keepVectors,
  passageText,
  vectorOf,
} from "../../../core/store/cache/vectors.ts";
import type { Database } from "../../../core/store/sqlite.ts";
import { BASELINE_TEXTS, cosine, packed } from "./vectors.ts";

export const MAX_CHARS = 4000;
const FIRST_BATCH = 8;
const LARGEST_BATCH = 64;
/** Batches grow while they take less than half of this, and shrink when they take more. */
const BATCH_MS = 2000;
const LEAD_CHARS = 200;
/** One model's vectors of one text differ a little from request to request, but stay at least this similar. */
const SAME_MODEL = 0.95;
const FIXED = new Map(BASELINE_TEXTS.map((text) => [FIXED_SIGN + derivedId(text), text]));

interface PendingPassage {
  digest: string;
  path: string;
  text: string;
}

export function modelKey({ name }: Endpoint, dimensions: number): string {
  return `${name} ${dimensions}`;
}

/** A secret such as a private key can start in an earlier passage, so each line is also checked after the text before it. */
async function scrubPassage(text: string, before: string): Promise<string> {
  const alone = await scrubbed(text);
  const keyAt = before.lastIndexOf("-----BEGIN");
  const inPlace = before && (await scrubbed(`${before.slice(keyAt < 0 ? -LEAD_CHARS : keyAt)} ${text}`));
  const lines = alone.split("\n").filter((line) => !before || inPlace.includes(line));
  return textStart(lines.join("\n").trim(), MAX_CHARS);
}

/** Returns `undefined` if the model refuses this text but accepts others. */
async function embedAlone(endpoint: Endpoint, text: string, dimensions: number): Promise<number[] | undefined> {
  try {
    return await embedStart(endpoint, text, dimensions);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    await embed(endpoint, ["Hello"], dimensions);
    return undefined;
  }
}

function nextBatchSize(count: number, tookMs: number): number {
  if (tookMs < BATCH_MS / 2) return Math.min(LARGEST_BATCH, count * 2);
  return tookMs > BATCH_MS ? Math.ceil(count / 2) : count;
}

/**
 * A server can swap its model and keep the name, and two models' vectors cannot be compared. So one fixed text is
 * embedded again, and all the vectors go if its own has moved.
 */
export async function dropVectorsIfSwapped(project: Project, endpoint: Endpoint, dimensions: number): Promise<void> {
  const model = modelKey(endpoint, dimensions);
  const [digest = "", text = ""] = [...FIXED][0] ?? [];
  const stored = await project.read({ depth: "none" }, ({ cache }) => vectorOf(cache, model, digest));
  if (!stored) return;
  const current = packed(await embedStart(endpoint, text, dimensions));
  const isSame = stored.every((value, index) => value === current[index]) || cosine(stored, current) >= SAME_MODEL;
  if (!isSame) await project.read({ depth: "none" }, ({ cache }) => dropVectorsOf(cache, model));
}

/** Saves each batch as it arrives. Even past the deadline it saves one batch, so that every call makes progress. */
export async function fillVectors(
  project: Project,
  endpoint: Endpoint,
  dimensions: number,
  deadlineMs: number,
): Promise<void> {
  const model = modelKey(endpoint, dimensions);
  const inCache = <Result>(work: (cache: Database) => Result): Promise<Result> =>
    project.read({ depth: "none" }, ({ cache }) => work(cache));
  const keep = (batch: readonly PendingPassage[], vectors: readonly (number[] | undefined)[]): Promise<void> => {
    const byDigest = new Map(batch.map(({ digest }, index) => [digest, vectors[index] && packed(vectors[index])]));
    return inCache((cache) => keepVectors(cache, model, byDigest));
  };

  /** Embeds the passages, or only the first few if the endpoint refuses the whole batch. Returns how many it handled. */
  async function fill(digests: readonly string[]): Promise<number> {
    const sources = await inCache((cache) => digests.map((digest) => ({ digest, ...passageText(cache, digest) })));
    const all: PendingPassage[] = [];
    for (const { digest, path = "", text = "", before = "" } of sources)
      all.push({ digest, path, text: FIXED.get(digest) ?? (await scrubPassage(text, before)) });
    const batch = all.filter(({ text }) => text);
    const [first] = batch;
    if (batch.length > 1) {
      try {
        const texts = batch.map(({ text }) => text);
        await keep(batch, await embed(endpoint, texts, dimensions));
      } catch (error) {
        if (!isRefusal(error)) throw error;
        return fill(digests.slice(0, digests.length >> 1));
      }
    } else if (first) {
      const vector = await embedAlone(endpoint, first.text, dimensions);
      await keep(batch, [vector]);
      const message = `${endpoint.name} refused a passage of it, which only keywords will find.`;
      if (!vector && first.path)
        project.warn({ code: "passage-refused", path: first.path, message, fix: "It is sent again if it changes." });
    }
    const blank = all.filter(({ text }) => !text);
    if (blank.length) await keep(blank, []);
    return digests.length;
  }

  const due = await inCache((cache) => digestsDue(cache, model, [...FIXED.keys()]));
  const onProgress = Number.isFinite(deadlineMs) ? undefined : project.caller.onProgress;
  let done = 0;
  try {
    let size = FIRST_BATCH;
    while (done < due.length && (!done || Date.now() < deadlineMs)) {
      const startMs = Date.now();
      const count = await fill(due.slice(done, done + size));
      for (let index = 0; index < count; index++) {
        done++;
        onProgress?.(done, due.length);
      }
      size = nextBatchSize(count, Date.now() - startMs);
    }
  } finally {
    if (done < due.length) onProgress?.(due.length, due.length);
  }
  if (done === due.length) return;
  // The share is rounded up to ten per cent, because each new wording of a warning is shown again.
  const percent = Math.min(100, Math.ceil(((due.length - done) / (await inCache(countEmbeddable))) * 10) * 10);
  project.warn({
    code: "vectors-incomplete",
    path: "embeddings",
    message: `Up to ${percent}% of the passages have no vector yet, and were searched by keywords only.`,
    fix: "Each search adds more. One `memslip search` in a terminal adds all.",
  });
}
