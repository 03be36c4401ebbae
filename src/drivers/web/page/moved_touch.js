/**
 * Chromium gives a touch to an element up to 10 px away, if that has a handler and what was touched
 * has none. Nothing turns this off, so it can only be reported.
 */
import { controlOf, isControl, summarize } from "./facts.js";
import { ancestry, elementAt, matches } from "./flat_tree.js";

const FIELD = "[role=combobox], textarea, input:read-write";
const HAS_WORDS = /\p{L}.*\p{L}/u;

/** What took the last touch, if it was not what lay under it. @type {{ by: string, at: number } | undefined} */
export let movedTouch;

/** @param {Event} event */
export function notePointerDown(event) {
  movedTouch = undefined;
  const [taker] = event.composedPath();
  const isTouch = event instanceof PointerEvent && event.pointerType === "touch";
  if (!isTouch || !event.isTrusted || !(taker instanceof Element)) return;
  const under = elementAt({ x: event.clientX, y: event.clientY });
  if (!under || !taker.isConnected || leadsTo(under, taker) || leadsTo(taker, under)) return;
  if (!actsAlike(under, taker)) movedTouch = { by: summarize(taker), at: Date.now() };
}

/**
 * Whether a touch on either does the same. A `:hover` style draws a touch as a handler does.
 * @param {Element} under @param {Element} taker
 */
function actsAlike(under, taker) {
  // A library's field or select takes the focus alike at its prefix, its value and its input.
  if (matches(taker, FIELD)) return !!under.parentElement?.contains(taker);
  const control = ancestry(taker).find(isControl);
  if (control && !leadsTo(under, control)) return false;
  if (control && matches(control, "a[href], button")) return true;
  // An icon has a handler of its own, as a chip's cross does. Another line of the same row has none.
  return HAS_WORDS.test(taker.textContent ?? "") && !!taker.parentElement?.contains(under) &&
    getComputedStyle(taker).cursor === getComputedStyle(under).cursor;
}

/** Whether it lies in the other, or in its label. @param {Element} element @param {Element} other */
function leadsTo(element, other) {
  return ancestry(element).some((it) => it === other || controlOf(it) === other);
}
