import { objectOf, textsOf } from "../payload.ts";

export const EDIT_TOOLS = ["Edit", "Write", "MultiEdit", "NotebookEdit"];

export function filesOf(tool: unknown, input: unknown): { read: string[]; changed: string[] } {
  const files = textsOf(objectOf(input).file_path, objectOf(input).notebook_path);
  return EDIT_TOOLS.includes(String(tool)) ? { read: [], changed: files } : { read: files, changed: [] };
}
