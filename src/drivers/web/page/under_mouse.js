/** What under the mouse would take a click or a turn of the wheel that is not meant for it. */
/** @import { Box, Point } from "./shapes.js" */
import { boxOf, overlap } from "./boxes.js";
import { isControl, summarize } from "./facts.js";
import { ancestry, elementAt, focusedElement, matches } from "./flat_tree.js";

/** A taller button may be a card. */
const TALLEST_BUTTON = 64;
/** How much of its box another element covers if it stands for a control, or for a card. */
const COVERED = { control: 0.5, card: 0.8 };

/** What lay at the point, from the inside out. @type {{ chain: Element[], name: string, controlBox?: Box }} */
let pointedAt = { chain: [], name: "" };

/**
 * Call it before the mouse comes, at which a row or a card may show a control of its own. Gives
 * whether to look for one. That costs a frame, and nothing comes up over an ordinary button or field.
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
  const earlier = chain.find(isControl);
  return !!controlBox && earlier?.localName === control.localName && !earlier.isConnected &&
    covers(control, controlBox, COVERED.control);
}

/** A link over a whole card leads where a tap on the card should. @param {Element} control */
function isCardLink(control) {
  const card = ancestry(control).find((it) => pointedAt.chain.includes(it));
  const leadsOn = matches(control, "a[href]:not([href='#'], [href^='javascript:'])");
  const box = card?.getBoundingClientRect();
  return !!box && leadsOn && box.height > TALLEST_BUTTON && covers(control, box, COVERED.card);
}

/** @param {Element} element @param {Box} box @param {number} share */
function covers(element, box, share) {
  const size = (/** @type {Box} */ it) =>
    Math.max(0, it.right - it.left) * Math.max(0, it.bottom - it.top);
  return size(overlap(element.getBoundingClientRect(), box)) >= size(box) * share;
}

/**
 * A focused number field counts up or down at the wheel. Gives how far down the mouse must move
 * to be off it.
 * @param {Point} at
 */
export function pastNumberField(at) {
  const field = elementAt(at);
  if (!field || field !== focusedElement() || !matches(field, "input[type=number]")) return 0;
  return Math.ceil(field.getBoundingClientRect().bottom - at.y) + 1;
}
