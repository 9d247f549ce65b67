import { expect, onTestFinished, test } from "vitest";
import { matchTimezone, readMeta, writeMeta } from "../../src/core/store/cache/cache.ts";
import { cacheKeeper } from "../../src/core/store/cache/cache-keeper.ts";
import { tempFolder } from "../support/project.ts";

async function filledCache() {
  const told = { rebuilds: 0 };
  const keeper = cacheKeeper({ stateDir: tempFolder(), worktree: "main" }, 0, () => told.rebuilds++);
  onTestFinished(() => keeper.close());
  await keeper.use(async (cache) => writeMeta(cache, "timezone", "UTC"));
  return { keeper, told, timezone: () => keeper.use(async (cache) => readMeta(cache, "timezone")) };
}

test("a syntax error in the caller's work is passed on, and the cache is kept", async () => {
  const { keeper, told, timezone } = await filledCache();
  await expect(keeper.use(async () => JSON.parse("{"))).rejects.toBeInstanceOf(SyntaxError);
  expect([await timezone(), told.rebuilds]).toEqual(["UTC", 0]);
});

test("a cache that holds damaged JSON is made again, and that is reported", async () => {
  const { keeper, told, timezone } = await filledCache();
  await keeper.use(async (cache) => cache.run("UPDATE meta SET value = '{'"));
  expect([await timezone(), told.rebuilds]).toEqual([undefined, 1]);
});

test("a cache for another timezone is made again without a report", async () => {
  const { keeper, told, timezone } = await filledCache();
  await keeper.use(async (cache) => matchTimezone(cache, "Asia/Tokyo"));
  expect([await timezone(), told.rebuilds]).toEqual(["Asia/Tokyo", 0]);
});
