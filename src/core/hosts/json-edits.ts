// Edits to JSON with comments that touch nothing else, and that a removal undoes byte for byte.
// jsonc-parser's own `modify` reformats the lines around an edit.
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { lineEndOf } from "../records/lines.ts";

type Path = readonly (string | number)[];

export const EMPTY_JSON = "{}\n";

function parseObject(text: string): Node {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error)
    throw new Error(`${printParseErrorCode(error.error)} on line ${text.slice(0, error.offset).split("\n").length}`);
  if (tree?.type !== "object") throw new Error("it is not a JSON object");
  return tree;
}

function nodeAt(text: string, path: Path): Node | undefined {
  return findNodeAtLocation(parseObject(text), [...path]);
}

export function valueAt(text: string, path: Path): unknown {
  const node = nodeAt(text, path);
  return node && getNodeValue(node);
}

const endOf = (node: Node): number => node.offset + node.length;

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}

/** The comma and the comments that follow a value on its line. */
function trailerOf(text: string, node: Node): string {
  return /^(?:\s*,)?(?:[ \t]*\/\*.*?\*\/)*(?:[ \t]*\/\/[^\r\n]*)?/.exec(text.slice(endOf(node)))?.[0] ?? "";
}

function addChild(text: string, parent: Node, key: string | undefined, value: unknown): string {
  const last = parent.children?.at(-1);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const lineEnd = lineEndOf(text);
  const outer = indentAt(text, parent.offset);
  const isInline = last
    ? !text.slice(parent.offset, last.offset).includes("\n")
    : Boolean(parent.parent) && !text.trim().includes("\n");
  const indent = last && !isInline ? indentAt(text, last.offset) : outer + unit;
  const json = isInline ? JSON.stringify(value) : JSON.stringify(value, null, unit).replaceAll("\n", lineEnd + indent);
  const inlineGap = last ? " " : "";
  const gap = isInline ? inlineGap : lineEnd + indent;
  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const child = gap + label + json;
  if (!last) {
    const closing = isInline || text.slice(parent.offset, endOf(parent)).includes("\n") ? "" : lineEnd + outer;
    return text.slice(0, parent.offset + 1) + child + closing + text.slice(parent.offset + 1);
  }
  const trailer = isInline ? (/^\s*,/.exec(text.slice(endOf(last)))?.[0] ?? "") : trailerOf(text, last);
  const middle = /^\s*,/.test(trailer) ? `${trailer}${child},` : `,${trailer}${child}`;
  return text.slice(0, endOf(last)) + middle + text.slice(endOf(last) + trailer.length);
}

/** Sets a value, making the objects above it as needed. */
export function setValue(text: string, path: Path, value: unknown): string {
  const node = nodeAt(text, path);
  const key = String(path.at(-1) ?? "");
  if (node) {
    const json = Array.isArray(value)
      ? `[${value.map((item) => JSON.stringify(item)).join(", ")}]`
      : JSON.stringify(value);
    const isSame = JSON.stringify(getNodeValue(node)) === JSON.stringify(value);
    return isSame ? text : text.slice(0, node.offset) + json + text.slice(endOf(node));
  }
  const parent = nodeAt(text, path.slice(0, -1));
  if (!parent) return setValue(text, path.slice(0, -1), { [key]: value });
  if (parent.type !== "object") throw new Error(`"${path.slice(0, -1).join(".")}" is not an object`);
  return addChild(text, parent, key, value);
}

/** Adds an item to the end of a list, making the list as needed. */
export function appendItem(text: string, path: readonly string[], item: unknown): string {
  const list = nodeAt(text, path);
  if (!list) return setValue(text, path, [item]);
  if (list.type !== "array") throw new Error(`"${path.join(".")}" is not a list`);
  return addChild(text, list, undefined, item);
}

function removeChild(text: string, child: Node, parent: Node): string {
  const siblings = parent.children ?? [];
  const previous = siblings[siblings.indexOf(child) - 1];
  const comma = /^\s*,/.exec(text.slice(endOf(child)))?.[0] ?? "";
  const before = text.slice(0, child.offset);
  const after = text.slice(endOf(child) + comma.length);
  // A line comment before the child still needs its line's end.
  const endsInComment = /\/\/[^\n"]*\r?\n\s*$/.test(before.slice(-500)) && !/^[ \t]*\r?\n/.test(after);
  const kept = endsInComment ? before : before.trimEnd();
  if (siblings.length === 1 && kept.length === parent.offset + 1 && /^\s*[\]}]/.test(after))
    return kept + after.trimStart();
  if (comma || !previous) return kept + after;
  return (
    kept.slice(0, endOf(previous)) + kept.slice(endOf(previous)).replace(/^((?:\s|\/\*.*?\*\/|\/\/.*)*),/, "$1") + after
  );
}

/** Removes a value, and then each container above it that this empties, unless `keeps` says that it was there before. */
export function removeValue(text: string, path: Path, keeps: (container: Path) => boolean = () => false): string {
  const node = nodeAt(text, path);
  const child = node?.parent?.type === "property" ? node.parent : node;
  if (!child?.parent) return text;
  const result = removeChild(text, child, child.parent);
  const above = path.slice(0, -1);
  const container = nodeAt(result, above);
  const isEmpty = container?.length === "{}".length;
  return isEmpty && !keeps(above) ? removeValue(result, above, keeps) : result;
}
