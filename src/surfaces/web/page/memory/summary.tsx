import type { JSX } from "preact";
import { clip } from "../../../../core/records/lines.ts";
import { Editor } from "../forms/file-editor.tsx";
import { Badge, Loading } from "../shared/parts.tsx";
import { memoryLink, route } from "../shared/route.ts";
import { call, useAnswer } from "../shared/server.ts";

export function Summary(): JSX.Element {
  const { edit } = route.value.params;
  return (
    <Loading of={useAnswer("summary", {})}>
      {({ lines, file, titles }) => (
        <article class="card" aria-labelledby="summary">
          <h2 id="summary" class="title">
            Project summary
          </h2>
          <p class="soft">
            Private to you, and part of your brief. A line is sent while its sources are current. Your edits are never
            overwritten.
          </p>
          {edit ? (
            <Editor file={file} save={(change) => call("editSummary", change)} back={memoryLink("summary")} />
          ) : (
            <>
              {!lines.length && (
                <p>
                  It is empty. <code>memslip synthesize</code> writes it from your chats and logs, or you can.
                </p>
              )}
              <ul class="trail">
                {lines.map(({ id, text, sources, isEdited, withheld }) => (
                  <li key={id} class={withheld ? "" : "live"}>
                    {text} {isEdited && <Badge>yours</Badge>}{" "}
                    {withheld && <Badge tone="warn">not sent: {withheld}</Badge>}
                    <small class="sources">
                      {sources.map((source) => (
                        <a key={source} href={memoryLink(source)}>
                          {clip(titles[source] || source, 50)}
                        </a>
                      ))}
                    </small>
                  </li>
                ))}
              </ul>
              <div class="actions">
                <a class="button" href={memoryLink("summary", { edit: "1" })}>
                  Edit
                </a>
              </div>
            </>
          )}
        </article>
      )}
    </Loading>
  );
}
