import { expect, test } from "vitest";
import { decode, encode } from "./encoding.ts";

const TEXT = "Café 数据 🙂\r\n";

test.each([
  ["UTF-8", Buffer.from(TEXT)],
  ["UTF-8 with a mark", Buffer.from(`\uFEFF${TEXT}`)],
  ["UTF-16 with a mark", Buffer.from(`\uFEFF${TEXT}`, "utf16le")],
  ["big-endian UTF-16 with a mark", Buffer.from(`\uFEFF${TEXT}`, "utf16le").swap16()],
])("%s is read, and written back as it came", (_, bytes) => {
  const decoded = decode(bytes);
  expect(decoded?.text).toBe(TEXT);
  expect(decoded && encode(decoded)).toEqual(bytes);
});

test.each([
  ["Windows-1252", Buffer.from("Café", "latin1")],
  ["GBK", Buffer.from("d3c0d4b6b2bbd2aa", "hex")],
  ["Shift-JIS", Buffer.from("93fa967b8cea", "hex")],
  ["UTF-16 with no mark", Buffer.from("Cafe", "utf16le")],
  ["UTF-16 that is cut short", Buffer.from("fffe430061", "hex")],
  ["UTF-32", Buffer.from("fffe000043000000", "hex")],
  ["a binary file", Buffer.of(0x50, 0x4b, 0, 0)],
])("%s is refused", (_, bytes) => {
  expect(decode(bytes)).toBeUndefined();
});
