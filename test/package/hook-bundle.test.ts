import { basename } from "node:path";
import { build } from "rolldown";
import { expect, test } from "vitest";
import { packageFolderOf, surfaceOptions } from "../../scripts/bundle-options.mjs";

/** Before it is minified. The whole of `@exodus/bytes`, of which one function is used, would not fit. */
const MAX_LIBRARY_CHARS = 50_000;

test("every hook starts with a few small libraries, and no zod, js-yaml or secretlint", async () => {
  const { output } = await build({ ...surfaceOptions("hook"), write: false });
  const chunks = output.filter(({ type }) => type === "chunk");
  const loaded = new Set(chunks.filter(({ isEntry }) => isEntry));
  for (const { imports } of loaded)
    for (const chunk of chunks.filter(({ fileName }) => imports.includes(fileName))) loaded.add(chunk);
  const libraries = [...loaded]
    .flatMap(({ modules }) => Object.entries(modules))
    .filter(([id, { renderedLength }]) => packageFolderOf(id) && renderedLength);

  const names = new Set(libraries.map(([id]) => basename(packageFolderOf(id))));
  expect([...names].sort()).toEqual(["bytes", "stemmer", "valibot"]);
  expect(libraries.reduce((sum, [, { renderedLength }]) => sum + renderedLength, 0)).toBeLessThan(MAX_LIBRARY_CHARS);
});
