import { typedText } from "../../core/hosts/typed.ts";
import { withoutComments } from "../../core/records/markdown.ts";
import type { WholeRecord } from "../../core/records/record.ts";
import { LOG_SECTIONS, readSections } from "../../core/records/sections.ts";
import { messagesIn } from "../sessions/digest.ts";
import type { Remark } from "./claim.ts";

/** Lists what was said in a chat or a log, in order, without memslip's own text. A chat only ever grows at its end. */
export function remarksOf({
  id: source,
  kind,
  title,
  body,
  by,
  instantMs: atMs,
}: WholeRecord & { instantMs: number }): Remark[] {
  const said =
    kind === "chat"
      ? messagesIn(body)
      : Object.entries({ title, ...readSections(withoutComments(body), LOG_SECTIONS) }).flatMap(([section, text]) =>
          text ? [{ by, section, text }] : [],
        );
  const sourceKind = kind === "chat" ? "chat" : "log";
  return said.map((each) => ({ ...each, source, sourceKind, atMs, text: typedText(each.text) }));
}
