import type { JSX } from "preact";
import { statementInFix } from "../../../features/diagnose/fixes.ts";
import { Action, Badge, capital, Loading, RecordList, Words } from "./parts.tsx";
import { go, link, memoryLink, route } from "./route.ts";
import { useAnswer } from "./server.ts";

function Fix({ fix }: { fix: string }): JSX.Element {
  const statement = statementInFix(fix);
  if (!fix.startsWith("memslip "))
    return (
      <p class="fix">
        <strong>Fix</strong>{" "}
        <span>
          <Words text={fix} />
        </span>
      </p>
    );
  return (
    <div class="fix">
      <strong>Fix</strong> <code>{fix}</code>
      {statement ? (
        <a
          class="button primary"
          href={memoryLink("new", {
            as: statement.kind,
            text: statement.text,
            scope: statement.scope,
            supersedes: statement.supersedes,
          })}
        >
          Save as a {statement.scope === "shared" ? statement.kind : `${statement.scope} ${statement.kind}`}
        </a>
      ) : (
        <Action run={() => navigator.clipboard.writeText(fix).then(Object)} done="Copied.">
          Copy
        </Action>
      )}
    </div>
  );
}

function Verdict({ text, session }: { text: string; session: string | undefined }): JSX.Element {
  return (
    <Loading of={useAnswer("why", { text, session })}>
      {({ verdict, evidence: [first = "", ...rest], records, fix }) => (
        <div class="verdict">
          <p>
            <Badge tone={verdict === "in-context" ? "good" : "warn"}>{verdict}</Badge> <Words text={capital(first)} />
          </p>
          {rest.map((line) => (
            <p key={line} class="soft">
              <Words text={line} />
            </p>
          ))}
          {records.length > 0 && <RecordList records={records} />}
          <Fix fix={fix} />
        </div>
      )}
    </Loading>
  );
}

export function Why({ session }: { session?: string }): JSX.Element {
  const { why, mark } = route.use().params;
  const ask = (event: JSX.TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    go(link("sessions", session, { mark, why: String(new FormData(event.currentTarget).get("why")).trim() }));
  };
  return (
    <section class="card" aria-labelledby="why">
      <form class="ask" onSubmit={ask}>
        <h2>
          <label id="why" for="search">
            Why did it forget…?
          </label>
        </h2>
        <input
          id="search"
          name="why"
          defaultValue={why}
          required
          autocomplete="off"
          placeholder="what it should have known"
        />
        <button type="submit">Ask</button>
      </form>
      <div aria-live="polite">{why && <Verdict key={why} text={why} session={session} />}</div>
    </section>
  );
}
