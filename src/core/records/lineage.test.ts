import { expect, test } from "vitest";
import { deriveLineage } from "./lineage.ts";

/** "b>a" means that b supersedes a, and "b~a" that it amends it. */
function derive(links, forgotten = "") {
  const parsed = links.split(" ").map((link) => {
    const [from, sign, to] = link.split(/([>~])/);
    return { from, to, relation: sign === ">" ? "supersedes" : "amends" };
  });
  const { lineage, cycles } = deriveLineage(parsed, new Set(forgotten));
  return { ...Object.fromEntries(lineage), cycles };
}

test("a chain leads to its live end", () => {
  expect(derive("b>a c>b")).toEqual({ a: { supersededBy: ["c"] }, b: { supersededBy: ["c"] }, cycles: [] });
});

test("a fork lasts through later successors, until one record supersedes both sides", () => {
  expect(derive("b>a c>a d>b")).toMatchObject({ c: { conflictsWith: ["d"] }, d: { conflictsWith: ["c"] } });
  expect(derive("b>a c>a d>b d>c").d).toBeUndefined();
});

test("a forgotten record retires but is nobody's successor", () => {
  expect(derive("b>a c>a", "b")).toEqual({ a: { supersededBy: ["c"] }, cycles: [] });
  expect(derive("b>a", "b").a).toEqual({ supersededBy: [] });
});

test("an amendment lasts while the amender does", () => {
  expect(derive("b~a").a).toEqual({ amendedBy: ["b"] });
  expect(derive("b~a c>b").a).toBeUndefined();
});

test("a circle retires nobody", () => {
  expect(derive("a>b b>a")).toEqual({ a: { conflictsWith: ["b"] }, b: { conflictsWith: ["a"] }, cycles: [["a", "b"]] });
});

test("a very long chain does not overflow the stack", () => {
  const links = Array.from({ length: 30_000 }, (_, index) => `r${index + 1}>r${index}`);
  expect(derive(links.join(" ")).r0).toEqual({ supersededBy: ["r30000"] });
});
