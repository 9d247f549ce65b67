import fc from "fast-check";
import { expect, test } from "vitest";
import { appendItem, removeValue, valueAt } from "./json-edits.ts";

function addAndRemove(text) {
  const index = valueAt(text, ["a", "list"])?.length ?? 0;
  const added = appendItem(text, ["a", "list"], { new: [1] });
  expect(valueAt(added, ["a", "list", index])).toEqual({ new: [1] });
  expect(removeValue(added, ["a", "list", index], (path) => valueAt(text, path) !== undefined)).toBe(text);
  return added;
}

test.each([
  '{"b":1}',
  '{ "a": { "list": [1, 2] } }',
  '{\r\n\t"b": 1 // why\r\n}\r\n',
  '{\n    "a": {\n        "list": [\n            1, // one\n        ],\n    },\n}',
  '// top\n{\n  "b": "http://x" /* c */\n  // last\n}',
  '{\n  "a": {\n    "list": [\n      // none yet\n    ]\n  }\n}',
])("a removal undoes an addition to %j", (text) => {
  addAndRemove(text);
});

test("an addition follows the file's indentation and line ends", () => {
  expect(addAndRemove('{\r\n\t"a": {\r\n\t\t"list": []\r\n\t}\r\n}')).toContain('[\r\n\t\t\t{\r\n\t\t\t\t"new": [\r\n');
});

test("a removal undoes an addition to any formatted JSON", () => {
  const json = fc.jsonValue({ maxDepth: 2 });
  const inner = fc.record({ list: fc.array(json, { maxLength: 3 }), c: json }, { requiredKeys: [] });
  const value = fc.record({ z: json, a: inner, b: json }, { requiredKeys: [] });
  fc.assert(
    fc.property(
      value,
      fc.constantFrom(0, 2, 4, "\t"),
      (each, indent) => void addAndRemove(JSON.stringify(each, null, indent)),
    ),
  );
});
