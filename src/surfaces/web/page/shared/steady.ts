// An action must hit what the person aimed at. So a list that is marked `data-steady` does not change while the pointer is
// at work in it, a click on something that has just slid under the pointer is ignored, and the keyboard keeps its place.

/** Longer than any double click. */
const REST_MS = 700;
/** A person needs this long to see that something has moved. */
const REACTION_MS = 500;
const CONTROL = "a, button, input, select, summary, label";

const pointer = { x: -1, y: -1, activeMs: Number.NEGATIVE_INFINITY, aimedAt: null as Element | null };
let shiftedMs = Number.NEGATIVE_INFINITY;

const steadyPartOf = ({ target }: Event): Element | null =>
  target instanceof Element ? target.closest("[data-steady]") : null;

const controlOf = ({ target }: Event): Element | null => (target instanceof Element ? target.closest(CONTROL) : null);

/** Call it when new data is about to be drawn. */
export function noteShift(): void {
  shiftedMs = performance.now();
}

/** Resolves once the pointer has left the steady lists, or has been still in one for a moment. */
export async function untilPointerRests(): Promise<void> {
  while (performance.now() - pointer.activeMs < REST_MS) await new Promise((resolve) => setTimeout(resolve, 50));
}

function followPointer(event: PointerEvent): void {
  const hasMoved = event.clientX !== pointer.x || event.clientY !== pointer.y;
  if (hasMoved) Object.assign(pointer, { x: event.clientX, y: event.clientY, aimedAt: controlOf(event) });
  if (hasMoved || event.type === "pointerdown")
    pointer.activeMs = steadyPartOf(event) ? performance.now() : Number.NEGATIVE_INFINITY;
}

function ignoreStrayClick(event: MouseEvent): void {
  // A click that a key or a label makes has no count.
  if (!event.detail || !steadyPartOf(event) || !controlOf(event)) return;
  const isStray = controlOf(event) !== pointer.aimedAt && performance.now() - shiftedMs < REACTION_MS;
  const isSecond = event.detail > 1 && controlOf(event)?.matches("button, [type=checkbox]");
  if (!isStray && !isSecond) return;
  event.preventDefault();
  event.stopPropagation();
}

/** The focused element and those around it, innermost first, each with its place among its siblings. */
let focused: { element: Element; index: number }[] = [];

function rememberFocus({ target }: FocusEvent): void {
  focused = [];
  for (let element = target as Element | null; element?.parentElement; element = element.parentElement)
    focused.push({ element, index: [...element.parentElement.children].indexOf(element) });
}

/** The focus goes to the row that took the place of one that went, and not to its button, which the same key would press. */
function restoreFocus(): void {
  if (document.activeElement !== document.body || focused[0]?.element.isConnected !== false) return;
  const depth = focused.findIndex(({ element }) => element.isConnected);
  const around = focused[depth]?.element;
  if (!around) return;
  const rows = around.matches("ul, ol") ? [...around.children] : [];
  const nearest = rows[focused[depth - 1]?.index ?? 0] ?? rows.at(-1) ?? around.closest("li, section, article, main");
  if (!(nearest instanceof HTMLElement)) return;
  nearest.tabIndex = -1;
  nearest.focus({ preventScroll: true });
}

/** A browser also drops the focus of a control whose row only moves within its list. */
function refocusMoved(changes: MutationRecord[]): void {
  const control = focused[0]?.element;
  if (document.activeElement !== document.body || !(control instanceof HTMLElement) || !control.isConnected) return;
  const hasMoved = changes.some(({ removedNodes }) => [...removedNodes].some((node) => node.contains(control)));
  if (hasMoved) control.focus({ preventScroll: true });
}

export function keepSteady(): void {
  addEventListener("pointermove", followPointer, true);
  addEventListener("pointerdown", followPointer, true);
  addEventListener("click", ignoreStrayClick, true);
  addEventListener("focusin", rememberFocus);
  for (const keepFocus of [refocusMoved, restoreFocus])
    new MutationObserver(keepFocus).observe(document.body, { childList: true, subtree: true });
}
