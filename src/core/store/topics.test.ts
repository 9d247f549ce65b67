import { expect, test } from "vitest";
import * as declared from "./topics.ts";

test("every topic is listed for pruning and purging, under a name of its own", () => {
  const names = Object.values(declared).flatMap((each) => (each.onPurge ? each.name : []));
  expect(declared.ALL_TOPICS.map(({ name }) => name).sort()).toEqual([...new Set(names)].sort());
});
