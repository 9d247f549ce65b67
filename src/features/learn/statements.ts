import { typedText } from "../../core/hosts/typed.ts";
import { withoutComments } from "../../core/records/markdown.ts";
import type { WholeRecord } from "../../core/records/record.ts";
import { LOG_SECTIONS, readSections } from "../../core/records/sections.ts";
import { messagesIn } from "../sessions/digest.ts";
import type { Statement } from "./claim.ts";

/** What was said in a chat or a log, in order, without memslip's own text. A chat only ever gains more at its end. */
export function statementsOf({ id: source, kind, title, body, by }: WholeRecord): Statement[] {
  const said =
    kind === "chat"
      ? messagesIn(body)
      : Object.entries({ title, ...readSections(withoutComments(body), LOG_SECTIONS) }).flatMap(([section, text]) =>
          text ? [{ by, section, text }] : [],
        );
  return said.map((each) => ({ ...each, source, text: typedText(each.text) }));
}
