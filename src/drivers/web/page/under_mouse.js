/** What under the mouse would take a click or a turn of the wheel that is not meant for it. */
/** @import { Box, Point } from "./shapes.js" */
import { boxOf, overlap } from "./boxes.js";
import { isControl, summarize } from "./facts.js";
import { ancestry, elementAt, focusedElement, matches } from "./flat_tree.js";

/** A taller button may be a card. */
const TALLEST_BUTTON = 64;

/** What lay at the point, from the inside out. @type {{ chain: Element[], name: string, controlBox?: Box }} */
let pointedAt = { chain: [], name: "" };

/**
 * A row or a card may show a control of its own once the mouse is there, so call this first.
 * False for an ordinary button or field: nothing comes up over
 * those, and to look costs a frame.
 * @param {Point} at
 */
export function watchPoint(at) {
  const element = elementAt(at);
  const widget = element?.closest("button, input, select, textarea");
  if (!element || (widget && widget.clientHeight <= TALLEST_BUTTON)) return false;
  const chain = ancestry(element);
  const control = chain.find(isControl);
  const controlBox = control && boxOf(control.getBoundingClientRect());
  pointedAt = { chain, name: summarize(element), controlBox };
  return true;
}

/** The control that has come to the watched point, or null. @param {Point} at */
export function controlBroughtTo(at) {
  const now = elementAt(at);
  const control = now && ancestry(now).find(isControl);
  if (!control || pointedAt.chain.includes(control)) return null;
  const isRedrawn = !pointedAt.chain[0].isConnected &&
    (summarize(now) === pointedAt.name || takesPlaceOfControl(control));
  return isRedrawn || isCardLink(control) ? null : summarize(control);
}

/** As "Unfollow" takes that of "Following". @param {Element} control */
function takesPlaceOfControl(control) {
  const { chain, controlBox } = pointedAt;
  return !!controlBox && !chain.find(isControl)?.isConnected &&
    fillsMostOf(control, controlBox, 0.5);
}

/** A link over a whole card leads where a tap on the card should. @param {Element} control */
function isCardLink(control) {
  const card = ancestry(control).find((it) => pointedAt.chain.includes(it));
  return !!card && matches(control, "a[href]") &&
    fillsMostOf(control, card.getBoundingClientRect(), 0.8);
}

/** @param {Element} element @param {Box} box @param {number} share */
function fillsMostOf(element, box, share) {
  const size = (/** @type {Box} */ it) =>
    Math.max(0, it.right - it.left) * Math.max(0, it.bottom - it.top);
  return size(overlap(element.getBoundingClientRect(), box)) >= size(box) * share;
}

/**
 * A focused number field counts up or down at the wheel. Gives how far below the point it has ended.
 * @param {Point} at
 */
export function pastNumberField(at) {
  const field = elementAt(at);
  if (!field || field !== focusedElement() || !matches(field, "input[type=number]")) return 0;
  return Math.ceil(field.getBoundingClientRect().bottom - at.y) + 1;
}
