import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Editable, Edited } from "../../../features/save/edit-file.ts";
import { submitOnCtrlEnter, useForm } from "./forms.ts";
import { showNotice } from "./notice.tsx";
import { SaveOrCancel } from "./parts.tsx";
import { go, memoryLink } from "./route.ts";

interface Props {
  /** The file as it is on disk now, which may be newer than the version being edited. */
  file: Editable;
  save(change: { text: string; version: string }): Promise<Edited>;
  back: string;
}

export function Editor({ file, save, back }: Props): JSX.Element {
  const form = useForm(`edit ${file.path}`, {
    text: file.text,
    version: file.version,
  });
  const { typed, change, submit } = form;
  const area = useRef<HTMLTextAreaElement>(null);
  useEffect(() => area.current?.focus(), []);
  const saveOver =
    (version: string) =>
    async (event: Event): Promise<void> => {
      const saved = await submit(event, () => save({ text: typed.text, version }));
      if (!saved) return;
      showNotice("Saved.", saved);
      go(saved.id ? memoryLink(saved.id) : back, { replace: true });
    };
  return (
    <form class="form" onSubmit={saveOver(typed.version)} onKeyDown={submitOnCtrlEnter}>
      <label>
        <span>
          Markdown of <code>{file.path}</code>
        </span>
        <textarea
          ref={area}
          class="source"
          rows={14}
          spellcheck={false}
          value={typed.text}
          onInput={({ currentTarget }) => change({ text: currentTarget.value })}
        />
      </label>
      <SaveOrCancel form={form} back={back} />
      {file.version !== typed.version && (
        <section class="callout warn" aria-label="The file as it is now">
          <p>
            <strong>The file has changed since you began.</strong> Your text is still above. This is what the file says
            now:
          </p>
          <pre>{file.text}</pre>
          <div class="actions">
            <button type="button" onClick={saveOver(file.version)}>
              Save mine over it
            </button>
            <button type="button" class="quiet" onClick={() => change({ text: file.text, version: file.version })}>
              Start again from the file
            </button>
          </div>
        </section>
      )}
    </form>
  );
}
