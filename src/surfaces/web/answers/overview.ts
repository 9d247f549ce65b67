// The brief that a new session would get, what it leaves out, and what waits for a person besides `check`'s list.

import type { Assembly, ReceiptItem } from "../../../core/budget/receipt.ts";
import { hostNamed } from "../../../core/hosts/hosts.ts";
import { optionalText, parseInput, text, wholeNumber } from "../../../core/project/input.ts";
import type { Project } from "../../../core/project/project.ts";
import { readFresh } from "../../../core/project/read.ts";
import { previewBrief, untriedCounts, untriedItems } from "../../../features/brief/brief.ts";
import type { Status } from "../../../features/diagnose/api.ts";
import { hostsOf } from "../../../features/diagnose/status.ts";

/** A section of the brief that is not all there. */
interface Gap {
  section: string;
  shortened: number;
  notSent: number;
}

interface Overview {
  brief: Assembly;
  gaps: Gap[];
  hosts: Status["hosts"];
  hasContext: boolean;
}

const isCut = ({ cause }: ReceiptItem): boolean => cause !== "chosen";

function gapsOf(items: readonly ReceiptItem[], untried: ReadonlyMap<string, number>): Gap[] {
  const cut = items.filter(isCut);
  return [...new Set([...cut.map(({ section }) => section), ...untried.keys()])]
    .map((section) => {
      const own = cut.filter((item) => item.section === section);
      const dropped = own.filter(({ outcome }) => outcome === "dropped").length;
      return { section, shortened: own.length - dropped, notSent: dropped + (untried.get(section) ?? 0) };
    })
    .filter(({ shortened, notSent }) => shortened + notSent > 0);
}

export async function overviewOf(project: Project, input: unknown): Promise<Overview> {
  const { host } = parseInput("ui", { host: optionalText }, input);
  const hosts = await hostsOf(project);
  return readFresh(project, (reader) => {
    const brief = previewBrief(project, reader, undefined, host ? hostNamed(host) : undefined);
    return {
      brief,
      gaps: gapsOf(brief.receipt.items, untriedCounts(reader, brief.receipt.items)),
      hosts,
      hasContext: reader.count({ kinds: ["context"], liveAtMs: reader.nowMs }) > 0,
    };
  });
}

/** The first of a section's records that the brief shortens or does not send. */
export function leftOutOf(project: Project, input: unknown): Promise<ReceiptItem[]> {
  const {
    section,
    limit = 20,
    ...named
  } = parseInput("ui", { host: optionalText, section: text, limit: wholeNumber(1) }, input);
  const host = named.host ? hostNamed(named.host) : undefined;
  return readFresh(project, (reader) => {
    const { items } = previewBrief(project, reader, undefined, host).receipt;
    const tried = items.filter((item) => isCut(item) && item.section === section);
    return [...tried, ...untriedItems(project, reader, items, { host, section, limit })].slice(0, limit);
  });
}
