// The editor for a file that is no rule, decision, fact or log.
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Editable } from "../../../../features/save/edit-file.ts";
import type { FileEdit, FileSaved } from "../../form/whole-file.ts";
import { showNotice } from "../shared/notice.tsx";
import { type Clashes, FormEnd, leaveForm, Resumed } from "./form-parts.tsx";
import { submitOnCtrlEnter, useForm } from "./use-form.ts";

interface Props {
  /** The file as it is on disk now, which may be newer than the version being edited. */
  file: Pick<Editable, "path" | "text">;
  /** What the unsaved text is kept under, if not the file's path. */
  id?: string;
  save(edit: FileEdit): Promise<FileSaved>;
  back: string;
}

export type TypedFile = FileEdit & { path: string; clashes: Clashes };

export const fileKey = (id: string): string => `file ${id}`;

export function Editor({ file: { path, text }, id = path, save, back }: Props): JSX.Element {
  const form = useForm<TypedFile>(fileKey(id), { path, text, base: text, clashes: [] });
  const { typed, change, submit } = form;
  const area = useRef<HTMLTextAreaElement>(null);
  useEffect(() => area.current?.focus(), []);
  const onSubmit = async (event: Event): Promise<void> => {
    const saved = await submit(event, async () => {
      const result = await save({ text: typed.text, base: typed.base });
      if (!("conflict" in result)) return result;
      const { merged, base, clashes } = result.conflict;
      change({ text: merged.text, base: base.text, clashes });
      return undefined;
    });
    if (!saved) return;
    showNotice(`Saved ${path.slice(path.lastIndexOf("/") + 1)}.`, saved);
    leaveForm(back, saved.id);
  };
  return (
    <form class="form" onSubmit={onSubmit} onKeyDown={submitOnCtrlEnter}>
      <Resumed form={form} />
      <label>
        <span>
          Markdown of <code>{path}</code>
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
      <FormEnd form={form} clashes={typed.clashes} back={back} />
    </form>
  );
}
