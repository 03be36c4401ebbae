/**
 * A page may change a field as it loses the focus. The click that follows may then send the form and
 * remove the field, so no read would show it.
 */

/** @type {{ field: HTMLInputElement | HTMLTextAreaElement, was: string } | undefined} */
let leaving;

/** What the last press made of the field that it left. @type {{ was: string, now: string } | undefined} */
export let changedOnBlur;

/** A stepper that acts on the press has done so before these events. @param {Event} event */
export function noteLeaving(event) {
  const [field] = event.composedPath();
  const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  if (isField && field.type !== "password") leaving ??= { field, was: field.value };
}

export function noteRelease() {
  if (leaving && leaving.field.value !== leaving.was) {
    changedOnBlur = { was: leaving.was, now: leaving.field.value };
  }
}

export function forgetLeaving() {
  leaving = changedOnBlur = undefined;
}
