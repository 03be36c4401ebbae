/**
 * Chromium gives a touch to an element up to 10 px away, if that has a handler and what was touched
 * has none. Nothing turns this off, so it can only be reported.
 */
import { controlOf } from "./facts.js";
import { ancestry, elementAt, matches } from "./flat_tree.js";

/** What took the last touch, if it was not what lay under it. @type {{ by: string, at: number } | undefined} */
export let movedTouch;

/** @param {Event} event */
export function notePointerDown(event) {
  movedTouch = undefined;
  const [taker] = event.composedPath();
  const isTouch = event instanceof PointerEvent && event.pointerType === "touch";
  if (!isTouch || !event.isTrusted || !(taker instanceof Element)) return;
  const under = elementAt({ x: event.clientX, y: event.clientY });
  if (!under || leadsTo(under, taker) || leadsTo(taker, under)) return;
  // A library's select opens alike at its value and at the input beside that.
  if (matches(taker, "[role=combobox]") && under.parentElement?.contains(taker)) return;
  movedTouch = { by: `the <${taker.localName}>`, at: Date.now() };
}

/** Whether it lies in the other, or in its label. @param {Element} element @param {Element} other */
function leadsTo(element, other) {
  return ancestry(element).some((it) => it === other || controlOf(it) === other);
}
