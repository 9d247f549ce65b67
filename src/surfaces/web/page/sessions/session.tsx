import type { JSX } from "preact";
import { plural, withThousands } from "../../../../core/records/lines.ts";
import { shortTime } from "../../../../core/records/times.ts";
import type { SessionDetail } from "../../../../features/diagnose/api.ts";
import { Loading, Words } from "../shared/parts.tsx";
import type { Titles } from "../shared/receipt.tsx";
import { link, route } from "../shared/route.ts";
import { useAnswer } from "../shared/server.ts";
import { Chart } from "./chart.tsx";
import { ChosenMark } from "./chosen-mark.tsx";
import { findMark, marksOf } from "./marks.ts";
import { Why } from "./why.tsx";

function Timeline({ session }: { session: SessionDetail & { titles: Titles } }): JSX.Element {
  const marks = marksOf(session);
  const mark = findMark(marks, session, route.value.params.mark);
  return (
    <>
      <Chart session={session} marks={marks} chosen={mark} />
      {mark && <ChosenMark session={session} marks={marks} mark={mark} />}
    </>
  );
}

export function SessionView({ id }: { id: string }): JSX.Element {
  return (
    <div class="stack detail" tabIndex={-1}>
      <a class="back" href={link("sessions")}>
        All sessions
      </a>
      <Why session={id} />
      <Loading of={useAnswer("session", { id })}>
        {(session) => (
          <section class="card" aria-labelledby="session">
            <h2 id="session" class="title">
              <Words text={session.title || "Untitled session"} />
            </h2>
            <p class="soft">
              {session.host} · {shortTime(session.started)} · {plural(session.messages, "message")}
              {session.window &&
                session.window.tokens > 0 &&
                ` · window ${Math.round((100 * session.window.tokens) / session.window.windowTokens)}% of ${session.window.assumed ? "an assumed " : ""}${withThousands(session.window.windowTokens)}`}
              {` · memory takes ${withThousands(session.memoryTokens)} tokens`}
            </p>
            {!session.hooked && (
              <p class="callout warn">No memslip hook ran in this session, so it was sent nothing.</p>
            )}
            {session.sent.some(({ receipt }) => receipt.moment === "prompt") && (
              <p class="callout">
                Only its latest request is kept. The chart shows how that one adds up, and the messages before a cut
                were left out of it.
              </p>
            )}
            <Timeline session={session} />
          </section>
        )}
      </Loading>
    </div>
  );
}
