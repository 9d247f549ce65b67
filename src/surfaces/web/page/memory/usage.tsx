// How often a record was sent, and what it has stopped if it is a guard.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../../core/records/lines.ts";
import type { MemoryRecord } from "../../../../core/records/record.ts";
import { shortTime } from "../../../../core/records/times.ts";
import type { RecordUsage, UnsentCause, UsageDetail, UsagePeriod } from "../../../../features/diagnose/usage.ts";
import type { GuardCounts } from "../../../../features/guards/api.ts";
import type { GuardActivity } from "../../../../features/guards/history.ts";
import { BREACH_OUTCOMES, momentName } from "../shared/moments.ts";
import { ActionButton, Badge, capitalise, ExpandableList, Loading, Words } from "../shared/parts.tsx";
import { link } from "../shared/route.ts";
import { type CallResult, call, useAnswer } from "../shared/server.ts";

type Guard = NonNullable<CallResult<"usage">["guard"]>;

const UNSENT: Readonly<Record<UnsentCause, string>> = {
  "no-sessions": "no session has a receipt yet",
  ended: "not sent, and no longer in force",
  "loaded-by-host": "not sent: the host loads its file itself",
  newer: "not sent yet: its file is newer than the latest session",
  "over-budget": "never sent: there was no room for it",
  guard: "never sent, but checked as a guard",
  "looked-up": "never sent, but an agent looked it up",
  "waits-for-path": "never sent: it waits for a file under its paths",
};

const WAIVERS = { 15: "15 minutes", 60: "an hour", 480: "8 hours", 10080: "a week" };

/** As in "1,200 tokens, in 12 of 14 sessions". */
export function usageText({ times, tokens, sessions, unsentCause }: RecordUsage, period: UsagePeriod): string {
  if (!times) return unsentCause ? UNSENT[unsentCause] : "never sent";
  return `${plural(tokens, "token")}, in ${sessions} of ${plural(period.sessions, "session")}`;
}

export function periodText({ sessions, since, keptDays }: UsagePeriod): string {
  const kept = `Receipts are kept for ${plural(keptDays, "day")}.`;
  return since
    ? `Counted over ${plural(sessions, "session")} in this clone, since ${since.slice(0, 10)}. ${kept}`
    : kept;
}

/** As in "3 stopped, 1 waived". */
function breachesText(counts: GuardCounts): string {
  const parts = Object.entries(BREACH_OUTCOMES).flatMap(([outcome, { badge }]) => {
    const count = counts[outcome as keyof GuardCounts];
    return count ? `${count} ${badge}` : [];
  });
  return parts.join(", ") || "nothing stopped";
}

export function GuardBadges({ guard }: { guard: GuardActivity }): JSX.Element {
  return (
    <>
      <Badge tone={guard.stopped ? "good" : ""}>{breachesText(guard)}</Badge>
      {guard.waivedUntil && <Badge tone="warn">waived now</Badge>}
    </>
  );
}

function Waiver({ record: { id, title }, until }: { record: MemoryRecord; until: string | null }): JSX.Element {
  const [minutes, setMinutes] = useState(60);
  const end = () => call("waive", { id, minutes: 0 });
  const holds = `“${title}” holds again.`;
  return until ? (
    <div class="callout warn actions" data-steady>
      <p>Waived in this clone until {shortTime(until)}.</p>
      <ActionButton run={end} done={holds}>
        End the waiver
      </ActionButton>
    </div>
  ) : (
    <div class="actions waive" data-steady>
      <ActionButton
        run={() => call("waive", { id, minutes })}
        done={`Waived “${title}”.`}
        undo={{ undone: holds, run: end }}
      >
        Waive it
      </ActionButton>
      <select
        aria-label="For how long"
        value={minutes}
        onChange={({ currentTarget }) => setMinutes(Number(currentTarget.value))}
      >
        {Object.entries(WAIVERS).map(([value, words]) => (
          <option key={value} value={value}>
            for {words}
          </option>
        ))}
      </select>
    </div>
  );
}

function GuardHistory({
  record,
  guard,
  keptDays,
}: {
  record: MemoryRecord;
  guard: Guard;
  keptDays: number;
}): JSX.Element {
  return (
    <section aria-labelledby="stopped">
      <h3 id="stopped">What it stopped</h3>
      <p>
        {capitalise(breachesText(guard))}{" "}
        <span class="soft">in this clone. Each is kept for {plural(keptDays, "day")}.</span>
      </p>
      <ul class="items">
        <ExpandableList of={guard.breaches}>
          {({ session, number, at, outcome, breach }) => (
            <li key={`${session} ${number}`}>
              <Badge tone={BREACH_OUTCOMES[outcome].tone}>{BREACH_OUTCOMES[outcome].badge}</Badge>
              <div>{breach || "Forgotten with its session's chat"}</div>
              <a href={link("sessions", session, { mark: `breach-${number}` })}>{shortTime(at)}</a>
            </li>
          )}
        </ExpandableList>
      </ul>
      {guard.isInForce && <Waiver record={record} until={guard.waivedUntil} />}
    </section>
  );
}

function Sendings({ usage }: { usage: UsageDetail }): JSX.Element {
  const { times, period, sessionsSinceWritten, last, moments, sentIn } = usage;
  const earlier = period.sessions - sessionsSinceWritten;
  return (
    <section aria-labelledby="sendings">
      <h3 id="sendings">When it was sent</h3>
      <p>
        {capitalise(usageText(usage, period))}.{" "}
        {last && `Sent ${times > 1 ? `${plural(times, "time")}, last` : "once,"} on ${shortTime(last)}.`}
      </p>
      {moments.length > 0 && (
        <p class="soft">{moments.map((each) => `${momentName(each.moment)}: ${each.times}`).join(" · ")}</p>
      )}
      <ul class="items">
        <ExpandableList of={sentIn}>
          {(use) => (
            <li key={use.id}>
              <span class="soft">{use.last.slice(0, 10)}</span>
              <div class="one-line">
                <a href={link("sessions", use.id, { mark: `sent-${use.firstText}` })}>
                  <Words text={use.title || "Untitled session"} />
                </a>
              </div>
              <span class="soft number">{plural(use.tokens, "token")}</span>
            </li>
          )}
        </ExpandableList>
      </ul>
      <small>
        {periodText(period)} {earlier > 0 && `${plural(earlier, "session")} ended before this was written.`}
      </small>
    </section>
  );
}

export function RecordUse({ record }: { record: MemoryRecord }): JSX.Element {
  return (
    <Loading of={useAnswer("usage", { id: record.id })}>
      {({ usage, guard }) => (
        <>
          {guard && <GuardHistory record={record} guard={guard} keptDays={usage.period.keptDays} />}
          <Sendings usage={usage} />
        </>
      )}
    </Loading>
  );
}
