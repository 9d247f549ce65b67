// Whether a record in the memory folder is in force by its own account.
import type { Fields } from "../front-matter.ts";
import { hasIdInName } from "../ids.ts";
import { headingOf, proseOf } from "../markdown.ts";
import type { Kind, Report } from "../record.ts";
import { isAboutDecisions } from "./about-decisions.ts";
import { announcedIn } from "./banner.ts";
import { isRetired, type Mark, markedTitle, unmarkedTitle } from "./marks.ts";
import { isSet, markInKeys, markOfPath, readStanding } from "./standing.ts";
import { statusLineIndexes } from "./status-lines.ts";
import { readStatusValue } from "./status-value.ts";

export interface OwnFile {
  /** The path inside its memory folder. */
  inner: string;
  title: string;
  body: string;
  fields: Fields;
}

interface OwnStanding {
  standing: "active" | "retired" | "never-in-force";
  title: string;
}

function standingOf(mark: Mark | undefined, title: string): OwnStanding {
  if (!mark) return { standing: "active", title };
  return isRetired(mark)
    ? { standing: "retired", title }
    : { standing: "never-in-force", title: markedTitle(title, mark) };
}

function markInFrontMatter(fields: Fields, report: Report): Mark | undefined {
  const status = isSet(fields.status) ? readStatusValue([String(fields.status)]) : undefined;
  if (status === "unknown")
    report(
      "misread-key",
      'Its "status" is none that memslip knows, so the record is taken to hold.',
      "Write active, superseded or proposed, or remove the key.",
    );
  return markInKeys(fields) ?? (status === "unknown" || status === "accepted" ? undefined : status);
}

/**
 * A decision that memslip saved is in force whatever its words are ("Status: pending, until it is paid"), unless someone
 * has since added a Status section or a key, or moved it. A move to `superseded/` is memslip's own, and follows the links.
 */
function savedDecision({ inner, title, body, fields }: OwnFile, report: Report): OwnStanding {
  const hasSection = /^#+ +status\s*$/im.test(body);
  const prose = hasSection ? proseOf(body.split("\n")) : [];
  const start = prose.findIndex((line) => headingOf(line)?.text.toLowerCase() === "status");
  const folder = inner.replace(/^sources\/[^/]+\/|superseded\/|[^/]+$/g, "");
  const filedAs = folder === "decisions/" ? undefined : markOfPath(folder, "");
  const hasKeys = Object.keys(fields).some((key) => /^sta/.test(key));
  if (start < 0 && !hasKeys && !fields.imported) return standingOf(markInKeys(fields) ?? filedAs, title);
  const written = { title: fields.imported ? title : "", prose: start < 0 ? [] : prose.slice(start), fields, filedAs };
  return standingOf(readStanding(written, report).mark, title);
}

export function ownStanding(kind: Kind, file: OwnFile, report: Report): OwnStanding {
  const { inner, title, body, fields } = file;
  if (kind === "rule" || kind === "fact" || kind === "log") return standingOf(markInFrontMatter(fields, report), title);
  if (kind !== "decision") return { standing: "active", title };
  if (hasIdInName(inner)) return savedDecision(file, report);
  const prose = proseOf(body.split("\n"));
  if (isAboutDecisions(inner, title, fields, prose)) return { standing: "never-in-force", title };
  const read = readStanding(
    { title, prose, lines: body.split("\n"), fields, filedAs: markOfPath(inner, title) },
    report,
  );
  return standingOf(read.mark, read.title);
}

/** Lines that are changed along with a status: its date, its links, and the opening of a notice. */
const BESIDE_STATUS =
  /^\W*(?:date|(?:last )?updated|super[sc]ede(?:s|d by)|amend(?:s|ed by)|replace(?:s|d by))\W*[:|[]|^>\s*\[!\w+\]\s*$/i;

/** What a decision says, apart from whether it is in force. */
export function withoutStanding({ title, body }: Pick<OwnFile, "title" | "body">): Pick<OwnFile, "title" | "body"> {
  const lines = body.split("\n");
  const prose = proseOf(lines);
  const statuses = statusLineIndexes(prose);
  const isStanding = (line: string, index: number): boolean =>
    statuses.has(index) || BESIDE_STATUS.test(line) || announcedIn([line]) !== undefined;
  const kept = lines.filter((line, index) => line.trim() && !isStanding(prose[index] ?? "", index));
  return { title: unmarkedTitle(title), body: kept.join("\n") };
}
