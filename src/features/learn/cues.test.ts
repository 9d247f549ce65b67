import { expect, test } from "vitest";
import type { Remark } from "./claim.ts";
import { cuedClaims } from "./cues.ts";

test.each([
  ["From now on, run the linter before every commit.", "rule", "Run the linter before every commit"],
  ["FYI the staging database lives in eu-west-1.", "fact", "The staging database lives in eu-west-1"],
  ["Remember that invoices are kept for ten years.", "fact", "Invoices are kept for ten years"],
  ["OK, let's go with Kafka for the event bus.", "decision", "Go with Kafka for the event bus"],
  ["Let's use Redis for the cache.", "decision", "Use Redis for the cache"],
  ["We chose Fly over Render since it is cheaper.", "decision", "We chose Fly over Render"],
  ["FYI the orders API only returns 100 rows.", "fact", "The orders API only returns 100 rows"],
  ["我们决定用 Redis 做缓存，因为延迟低。", "decision", "我们决定用 Redis 做缓存"],
])("plain cues draft %s", (prompt, kind, title) => {
  const remark: Remark = { source: "chat", by: "person", text: prompt };
  expect(cuedClaims([remark])).toMatchObject([{ kind, title, quote: prompt }]);
});
