import type { JSX } from "preact";
import { Editor } from "../forms/file-editor.tsx";
import { Loading } from "../shared/parts.tsx";
import { link } from "../shared/route.ts";
import { call, useAnswer } from "../shared/server.ts";

export function Context(): JSX.Element {
  return (
    <Loading of={useAnswer("context", {})}>
      {(file) => (
        <article class="card" aria-labelledby="context">
          <h2 id="context" class="title">
            Project context
          </h2>
          <p class="soft">What every session should know first. It is committed with the code.</p>
          <Editor file={file} save={(change) => call("editContext", change)} back={link("now")} />
        </article>
      )}
    </Loading>
  );
}
