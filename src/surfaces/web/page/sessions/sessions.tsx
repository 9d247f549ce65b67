import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../../core/records/lines.ts";
import { shortTime } from "../../../../core/records/times.ts";
import { Badge, Empty, Loading, PageHeading, Words } from "../shared/parts.tsx";
import { link, route } from "../shared/route.ts";
import { useAnswer } from "../shared/server.ts";
import { SessionView } from "./session.tsx";
import { Why } from "./why.tsx";

const PAGE = 20;

export function SessionsView(): JSX.Element {
  const { id } = route.value;
  const [limit, setLimit] = useState(PAGE);
  const [first, setFirst] = useState<string>();
  const loaded = useAnswer("sessions", { limit });
  // The latest is shown until one is chosen, and another that becomes the latest does not take its place.
  if (!first && loaded.value?.[0]) setFirst(loaded.value[0].id);
  const shown = id ?? first;
  return (
    <>
      <PageHeading title="Sessions" lead="What each session was sent, and what it lost." />
      <Loading of={loaded}>
        {(sessions) =>
          shown ? (
            <div class={id ? "split opened" : "split"}>
              <nav class="list" aria-label="Sessions">
                <ul class="rows">
                  {sessions.map((each) => (
                    <li key={each.host + each.id}>
                      <a href={link("sessions", each.id)} aria-current={each.id === shown}>
                        <span class="name">
                          <Words text={each.title || "Untitled session"} />
                        </span>
                        <small>
                          {each.host} · {shortTime(each.last)} · {plural(each.messages, "message")}{" "}
                          {each.compactions > 0 && <Badge tone="warn">{plural(each.compactions, "compaction")}</Badge>}
                          {!each.hooked && <Badge>no hooks</Badge>}
                        </small>
                      </a>
                    </li>
                  ))}
                </ul>
                {sessions.length >= limit && (
                  <button type="button" class="quiet" onClick={() => setLimit(limit + PAGE)}>
                    Show older
                  </button>
                )}
              </nav>
              <SessionView key={shown} id={shown} />
            </div>
          ) : (
            <div class="stack">
              <Empty title="No sessions yet">
                Start your agent in this project, and its session will appear here as it runs.
              </Empty>
              <Why />
            </div>
          )
        }
      </Loading>
    </>
  );
}
