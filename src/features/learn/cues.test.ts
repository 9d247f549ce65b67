import { expect, test } from "vitest";
import type { Remark } from "./claim.ts";
import { cuedClaims } from "./cues.ts";

test.each([
  ["From now on, run the linter before every commit.", "rule", "Run the linter before every commit"],
  ["Remember that invoices are kept for ten years.", "fact", "Invoices are kept for ten years"],
  ["We use pnpm, not npm.", "rule", "We use pnpm, not npm"],
  ["记住：发票保存十年。", "fact", "发票保存十年"],
])("plain cues draft %s", (prompt, kind, title) => {
  const remark: Remark = { source: "chat", sourceKind: "chat", atMs: 0, by: "person", text: prompt };
  expect(cuedClaims([remark])).toMatchObject([{ kind, title, quote: prompt }]);
});
