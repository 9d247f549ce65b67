// A session's window over its messages, with a lane of marks for each sort of event.
import type { JSX } from "preact";
import { withThousands } from "../../../core/records/lines.ts";
import type { SessionDetail } from "../../../features/diagnose/api.ts";
import { capitalise } from "./parts.tsx";
import { linkWith } from "./route.ts";

export interface Mark {
  key: string;
  lane: string;
  /** The position on the chart's horizontal axis, which counts messages. */
  at: number;
  label: string;
  isLost: boolean;
}

const LANES = ["Compaction", "Brief", "Recall", "Look-back", "Reminder", "Request", "Other"];
const MOMENTS: Readonly<Record<string, readonly [lane: string, name: string]>> = {
  brief: ["Brief", "Brief"],
  words: ["Brief", "Your earlier messages"],
  resume: ["Brief", "Changes since it last ran"],
  changes: ["Brief", "Changes since the brief"],
  subagent: ["Brief", "A subagent's brief"],
  prompt: ["Brief", "The latest request"],
  recall: ["Recall", "Recall"],
  failure: ["Recall", "Recall for a failed command"],
  command: ["Recall", "Recall for a command"],
  history: ["Recall", "A lesson from git's history"],
  "look-back": ["Look-back", "Look-back"],
  dependency: ["Look-back", "A decision against a package"],
  refusal: ["Look-back", "Look-back that held up an edit"],
  reminder: ["Reminder", "Reminder"],
  "far-back": ["Reminder", "A record named again"],
  "log-request": ["Request", "Request for a log"],
  "save-request": ["Request", "Request to save an instruction"],
};

export const momentName = (moment: string): string => MOMENTS[moment]?.[1] ?? capitalise(moment);

/** What happens within one message is spread over its width, in order. */
function spread<Item extends { message: number }>(items: readonly Item[]): (Item & { at: number })[] {
  const sizes = new Map<number, number>();
  const placed = items.map((item) => {
    const index = (sizes.get(item.message) ?? 0) + 1;
    sizes.set(item.message, index);
    return { item, index };
  });
  return placed.map(({ item, index }) => ({
    ...item,
    at: Math.max(0, item.message - 1 + index / (sizes.get(item.message) ?? 1)),
  }));
}

export function marksOf({ sent, discards }: SessionDetail): Mark[] {
  return [
    ...discards.map(({ afterMessage }, index) => ({
      key: `compaction-${index + 1}`,
      lane: "Compaction",
      at: afterMessage,
      label: `Compaction after message ${afterMessage}`,
      isLost: false,
    })),
    ...spread(sent).map(({ at, message, arrived, receipt: { moment, usedTokens } }, index) => ({
      key: `sent-${index + 1}`,
      lane: MOMENTS[moment]?.[0] ?? "Other",
      at: moment === "brief" ? message : at,
      isLost: arrived === "cut" || arrived === "missing",
      label: `${momentName(moment)} at message ${message}, ${usedTokens} tokens`,
    })),
  ].sort((a, b) => a.at - b.at);
}

const short = (tokens: number): string =>
  tokens >= 1000 ? `${Math.round(tokens / 100) / 10}k` : String(Math.round(tokens));

function Plot({ session: { usage, window, discards }, width }: { session: SessionDetail; width: number }): JSX.Element {
  const peak = usage.reduce((most, { tokens }) => Math.max(most, tokens), 1);
  const limit = window?.windowTokens ?? peak;
  // Zoom in if little of the window was used, since a line along the bottom of the chart would show nothing.
  const zoom = peak > limit / 10 ? 4 : 10;
  const top = peak > limit / 4 ? Math.max(peak, limit) : limit / zoom;
  const points = spread(usage).flatMap(({ at, tokens }, index, all) => {
    const before = all[index - 1];
    const cut =
      before && discards.find(({ afterMessage }) => afterMessage >= before.at && afterMessage < at)?.afterMessage;
    return before && cut
      ? [
          [cut, before.tokens],
          [cut, tokens],
          [at, tokens],
        ]
      : [[at, tokens]];
  });
  const first = points[0]?.[1] ?? 0;
  const line = [[0, first], ...points]
    .map(([x = 0, y = 0]) => `${(1000 * x) / width},${100 - (100 * y) / top}`)
    .join(" ");
  const end = (1000 * (points.at(-1)?.[0] ?? 0)) / width;
  return (
    <>
      <div class="axis" aria-hidden="true">
        <span>{short(top)} tokens</span>
        <span>{short(top / 2)}</span>
        <span>0</span>
      </div>
      <svg
        viewBox="0 0 1000 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={`The window over ${width} messages. At its fullest it held ${withThousands(peak)} tokens.`}
      >
        <path class="grid" d="M0 0H1000M0 50H1000M0 100H1000" />
        <polygon points={`0,100 ${line} ${end},100`} />
        <polyline points={line} />
        {discards.map(({ afterMessage }, index) => (
          <path key={index} class="cut" d={`M${(1000 * afterMessage) / width} 0V100`} />
        ))}
      </svg>
    </>
  );
}

export function Chart({
  session,
  marks,
  chosen,
}: {
  session: SessionDetail;
  marks: readonly Mark[];
  chosen: Mark | undefined;
}): JSX.Element {
  const width = Math.max(1, session.messages, marks.at(-1)?.at ?? 0);
  const mark = ({ key, lane, at, label, isLost }: Mark): JSX.Element => (
    <a
      key={key}
      class={`mark ${lane === "Compaction" ? "cut" : ""} ${isLost ? "lost" : ""}`}
      href={linkWith({ mark: key })}
      title={label}
      aria-current={key === chosen?.key}
      style={{ left: `${(100 * at) / width}%` }}
    >
      <span class="unseen">{label}</span>
    </a>
  );
  return (
    <div class="chart">
      {session.usage.length ? (
        <Plot session={session} width={width} />
      ) : (
        <p class="soft wide">No transcript tells how full the window was.</p>
      )}
      {LANES.filter((lane) => marks.some((each) => each.lane === lane)).map((lane) => (
        <div class="lane" key={lane}>
          <span>{lane}</span>
          <div>{marks.filter((each) => each.lane === lane).map(mark)}</div>
        </div>
      ))}
      <div class="ends" aria-hidden="true">
        <span>start</span>
        <span>message {width}</span>
      </div>
    </div>
  );
}
