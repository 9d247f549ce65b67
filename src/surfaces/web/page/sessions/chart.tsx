// A session's window over its transcript, with a lane of marks for each sort of event.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { plural, withThousands } from "../../../../core/records/lines.ts";
import type { SessionDetail } from "../../../../features/diagnose/api.ts";
import { LANES } from "../shared/moments.ts";
import { go, linkWith } from "../shared/route.ts";
import type { Mark } from "./marks.ts";

/** The marks of a lane that fall in one of so many columns share a dot. */
const COLUMNS = 40;

const short = (tokens: number): string =>
  tokens >= 1000 ? `${Math.round(tokens / 100) / 10}k` : String(Math.round(tokens));

/** The line's corners. A compaction's effect shows only in the next request, but the drop is drawn at the compaction. */
function cornersOf({ usage, discards }: SessionDetail): (readonly [step: number, tokens: number])[] {
  return usage.flatMap(({ step, tokens }, index) => {
    const before = usage[index - 1];
    if (!before) return [[0, tokens] as const, [step, tokens] as const];
    const cut = discards.find((each) => each.step > before.step && each.step < step)?.step;
    const drop = cut ? [[cut, before.tokens] as const, [cut, tokens] as const] : [];
    return [...drop, [step, tokens] as const];
  });
}

function Plot({ session }: { session: SessionDetail }): JSX.Element {
  const { usage, window, discards, steps, messages } = session;
  const peak = usage.reduce((most, { tokens }) => Math.max(most, tokens), 1);
  const limit = window?.windowTokens ?? peak;
  // Zoom in if little of the window was used, since a line along the bottom of the chart would show nothing.
  const zoom = peak > limit / 10 ? 4 : 10;
  const top = peak > limit / 4 ? Math.max(peak, limit) : limit / zoom;
  const xOf = (step: number): number => (1000 * step) / steps;
  const corners = cornersOf(session);
  const line = corners.map(([step, tokens]) => `${xOf(step)},${100 - (100 * tokens) / top}`).join(" ");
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
        aria-label={`The window over ${plural(messages, "message")}. At its fullest it held ${withThousands(peak)} tokens.`}
      >
        <path class="grid" d="M0 0H1000M0 50H1000M0 100H1000" />
        <polygon points={`0,100 ${line} ${xOf(corners.at(-1)?.[0] ?? 0)},100`} />
        <polyline points={line} />
        {discards.map(({ step }) => (
          <path key={step} class="cut" d={`M${xOf(step)} 0V100`} />
        ))}
      </svg>
    </>
  );
}

export function choose(mark: Mark | undefined): void {
  if (mark) go(linkWith({ mark: mark.key }), { replace: true });
}

/** Left and right move along a lane, and up and down go to the nearest mark of the next lane. */
function markForKey(key: string, lanes: readonly Mark[][], chosen: Mark): Mark | undefined {
  const row = lanes.findIndex((lane) => lane.includes(chosen));
  const lane = lanes[row] ?? [];
  const index = lane.indexOf(chosen);
  const distance = ({ step }: Mark): number => Math.abs(step - chosen.step);
  const nearestIn = (other: readonly Mark[] = []): Mark =>
    other.toSorted((a, b) => distance(a) - distance(b))[0] ?? chosen;
  return {
    ArrowLeft: lane[index - 1] ?? chosen,
    ArrowRight: lane[index + 1] ?? chosen,
    Home: lane[0],
    End: lane.at(-1),
    ArrowUp: nearestIn(lanes[row - 1]),
    ArrowDown: nearestIn(lanes[row + 1]),
  }[key];
}

/** One lane's marks, grouped by the dot that they share. */
function dotsOf(lane: readonly Mark[], steps: number): [column: number, marks: Mark[]][] {
  const dots = new Map<number, Mark[]>();
  for (const mark of lane) {
    const column = Math.round((COLUMNS * mark.step) / steps);
    if (!dots.get(column)?.push(mark)) dots.set(column, [mark]);
  }
  return [...dots];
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
  const steps = Math.max(1, session.steps);
  const lanes = LANES.map((name) => marks.filter(({ lane }) => lane === name)).filter((lane) => lane.length);
  const chart = useRef<HTMLDivElement>(null);
  // The whole chart is one stop for the Tab key, so the focus follows the chosen mark.
  useLayoutEffect(() => {
    if (chart.current?.contains(document.activeElement))
      chart.current.querySelector<HTMLElement>("[aria-current=true]")?.focus();
  }, [chosen?.key]);
  const move = (event: KeyboardEvent): void => {
    const next = chosen && !event.altKey && !event.metaKey ? markForKey(event.key, lanes, chosen) : undefined;
    if (next) event.preventDefault();
    choose(next);
  };
  const dot = ([column, sharing]: [number, Mark[]]): JSX.Element | undefined => {
    const mark =
      sharing.find((each) => each === chosen) ??
      sharing.find(({ look }) => look === "lost") ??
      sharing.find(({ sent }) => sent) ??
      sharing[0];
    if (!mark) return undefined;
    const label = sharing.length > 1 ? `${mark.label}, and ${sharing.length - 1} more near it` : mark.label;
    return (
      <a
        key={column}
        class={`mark ${mark.look} ${sharing.length > 1 ? "several" : ""}`}
        href={linkWith({ mark: mark.key })}
        title={label}
        aria-current={mark === chosen}
        tabIndex={mark === chosen ? 0 : -1}
        onKeyDown={move}
        style={{ left: `${(100 * (sharing[0] ?? mark).step) / steps}%` }}
      >
        <span class="unseen">{label}</span>
      </a>
    );
  };
  return (
    <div class="chart" ref={chart}>
      {session.usage.length ? (
        <Plot session={session} />
      ) : (
        <p class="soft wide">No transcript tells how full the window was.</p>
      )}
      {lanes.map((lane) => (
        <div class="lane" key={lane[0]?.lane}>
          <span>
            {lane[0]?.lane} <small>{withThousands(lane.length)}</small>
          </span>
          <div>{dotsOf(lane, steps).map(dot)}</div>
        </div>
      ))}
      <div class="ends">
        <span aria-hidden="true">start</span>
        <span class="keys">Arrow keys move between marks</span>
        <span aria-hidden="true">{session.messages ? `message ${session.messages}` : "end"}</span>
      </div>
    </div>
  );
}
