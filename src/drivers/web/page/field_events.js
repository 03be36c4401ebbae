/** What a page's own handlers do to a field during a tap, which no read before or after shows. */

/** @type {{ field: HTMLInputElement | HTMLTextAreaElement, was: string } | undefined} */
let leaving;

/**
 * What became of the field that the last press left. The click that follows may send the form and
 * remove the field.
 * @type {{ was: string, now: string } | undefined}
 */
export let changedOnBlur;

/** The text after the caret at the last click, before the page's handlers ran. @type {string | undefined} */
export let tailAtClick;

/** @param {Event} event */
function plainFieldOf(event) {
  const [field] = event.composedPath();
  const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  return isField && field.type !== "password" ? field : undefined;
}

/** A stepper that acts on the press has done so before these events. @param {Event} event */
function noteLeaving(event) {
  const field = plainFieldOf(event);
  if (field) leaving ??= { field, was: field.value };
}

/** A stepper that acts on the release has not done so yet, so any change came from the blur. */
function noteRelease() {
  if (leaving && leaving.field.value !== leaving.was) {
    changedOnBlur = { was: leaving.was, now: leaving.field.value };
  }
  leaving = undefined;
}

function forgetLeaving() {
  leaving = changedOnBlur = undefined;
}

/** @param {Event} event */
function noteCaret(event) {
  const field = plainFieldOf(event);
  tailAtClick = field?.value.slice(field.selectionStart ?? 0);
}

/** @param {AbortSignal} signal */
export function watchFields(signal) {
  const handlers = {
    pointerdown: forgetLeaving,
    keydown: forgetLeaving,
    change: noteLeaving,
    blur: noteLeaving,
    pointerup: noteRelease,
    mouseup: noteRelease,
    click: noteCaret,
  };
  for (const [type, handler] of Object.entries(handlers)) {
    globalThis.addEventListener(type, handler, { capture: true, passive: true, signal });
  }
}
