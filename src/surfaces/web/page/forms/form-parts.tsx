// The pieces that the record form and the file editor share.
import type { JSX } from "preact";
import type { Merge } from "../../form/merge.ts";
import { showNotice } from "../shared/notice.tsx";
import { Failed } from "../shared/parts.tsx";
import { cameFrom, go, memoryLink } from "../shared/route.ts";
import { type FormState, unsavedForms } from "./use-form.ts";

export type Clashes = Merge<object>["clashes"];

/** Goes back to where the person was. If that was Memory's list or a record, it opens the record that was saved. */
export function leaveForm(fallback: string, savedId?: string): void {
  const back = cameFrom() ?? fallback;
  go(savedId && /^#\/memory(?:\/[0-9a-z]{10})?(?:\?|$)/.test(back) ? memoryLink(savedId) : back, { replace: true });
}

/** Offers to take back a change that replaces what was typed. */
export function offerTypedBack<Typed>(text: string, { typed, change }: FormState<Typed>): void {
  const run = async (): Promise<object> => {
    change(typed);
    return {};
  };
  showNotice(text, {}, { undo: { undone: "What you typed is back.", run } });
}

export function Resumed<Typed>({ form }: { form: FormState<Typed> }): JSX.Element | null {
  const discard = (): void => {
    offerTypedBack("Discarded what you typed.", form);
    form.discard();
  };
  return form.isResumed ? (
    <div class="callout actions">
      <p>You typed this earlier, and it is not saved.</p>
      <button type="button" onClick={discard}>
        Discard it
      </button>
    </div>
  ) : null;
}

/** Leads to unsaved text about a record that can no longer be edited. */
export function UnsavedLinks({ id }: { id: string }): JSX.Element {
  const addresses = unsavedForms(id).filter((address) => /[?&](?:edit|supersedes)=/.test(address));
  return (
    <>
      {addresses.map((address) => (
        <p key={address} class="callout">
          What you typed is not saved. <a href={address}>Open what you typed</a>
        </p>
      ))}
    </>
  );
}

interface EndProps<Typed> {
  form: FormState<Typed>;
  clashes: Clashes;
  /** Each field's label, if there are several fields. */
  labels?: Readonly<Record<string, string>>;
  back: string;
}

export function FormEnd<Typed>({ form: { failure }, clashes, labels, back }: EndProps<Typed>): JSX.Element {
  return (
    <>
      {clashes.length > 0 && (
        <section class="callout warn" role="alert">
          <p>
            <strong>The same lines were changed while you were editing. Nothing was saved.</strong> Your version of them
            is above, and the other is here. Keep what you want of it, then save again.
          </p>
          {clashes.map(({ field, theirs }, index) => (
            <div key={index}>
              {labels?.[field]}
              <pre>{theirs || "(removed)"}</pre>
            </div>
          ))}
        </section>
      )}
      {failure && <Failed failure={failure} />}
      <div class="actions">
        <button type="submit" class="primary">
          Save
        </button>
        <a class="button quiet" href={cameFrom() ?? back}>
          Cancel
        </a>
      </div>
    </>
  );
}
