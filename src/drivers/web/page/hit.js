/** Finds a point at which a touch really reaches an element. */
/** @import { Box, Entry, Point } from "./shapes.js" */
import { frameOrigin, overlap, pointsOn, viewportBox } from "./boxes.js";
import { controlOf, isControl, summarize } from "./facts.js";
import { ancestry, elementAt, matches, shadowOf } from "./flat_tree.js";
import { after, nextFrame } from "./motion.js";
import { dimsPage, isMasking, showsThroughAt, takesPlaceOf } from "./sight.js";

/**
 * "yes", "no", or "nested" when another control inside the element would take the touch.
 * @param {Element} target @param {Entry} given
 */
function reaches(target, { element, node, owner, standIn }) {
  if (target === element) return "yes";
  const chain = ancestry(target);
  const depth = chain.indexOf(element);
  if (depth > 0) {
    // A label's own control is no other one, but a link in its words is.
    const isOther = (/** @type {Element} */ at) =>
      node.type === "label" ? matches(at, "a[href]") : isControl(at);
    const taken = chain.slice(0, depth).some((at) => element.contains(at) && isOther(at));
    if (!taken) return "yes";
    return !node.clickable && isFrameOf(element, target) ? "yes" : "nested";
  }
  const face = standIn === element.nextElementSibling && standIn;
  if (chain.some((at) => controlOf(at) === element || at === face)) return "yes";
  const above = ancestry(element);
  if (above.some((at) => at.hasAttribute("inert"))) return "no";
  // Text put into a slot is reported as its host.
  const root = element.getRootNode();
  if (root instanceof ShadowRoot && target === root.host) return "yes";
  if (node.native.interactive) return "no";
  if (above.some((at) => controlOf(at) === target)) return "yes";
  if (owner && chain.includes(owner)) return "yes";
  // The words of a button that lets touches through must not lead to the card behind it.
  const passed = above.slice(0, above.indexOf(target));
  // A component may take the touches of its own button.
  const isOtherControl = (/** @type {Element} */ at) =>
    isControl(at) && shadowOf(target) !== at.getRootNode();
  return above.includes(target) && !passed.some(isOtherControl) ? "yes" : "no";
}

/** A search bar is a box around its text field. @param {Element} box @param {Element} field */
function isFrameOf(box, field) {
  const isOnlyField = matches(field, "input:read-write, textarea") && box.textContent.trim() === "";
  return isOnlyField &&
    box.getBoundingClientRect().height < 2.5 * field.getBoundingClientRect().height;
}

/**
 * Whether a clear part of a control lies over plain words in order to take their touches, as a
 * card's stretched link or a select's input does. A layer over the whole page is a cover.
 * @param {Element} target @param {Entry} entry @param {Point} point @param {Box} view
 */
function isTouchFace(target, { element, node, owner }, point, view) {
  if (owner || node.native.interactive || !(isControl(target) || target.querySelector("input"))) {
    return false;
  }
  const around = ancestry(target);
  const shared = ancestry(element).find((at) => around.includes(at));
  if (!shared || matches(shared, "html, body, main")) return false;
  if (getComputedStyle(target).position === "fixed") return false;
  return !takesPlaceOf(overlap(shared.getBoundingClientRect(), view), view) &&
    showsThroughAt(element, point);
}

/**
 * Whether a row's own button is drawn over another of its parts, as its actions are over its date.
 * @param {Element} target @param {Entry} entry @param {Point} point
 */
function isUnderOtherControl(target, { element, owner }, point) {
  const control = ancestry(target).find(isControl);
  return !!owner && !!control && owner.contains(control) && !ancestry(element).includes(control) &&
    matches(control, "button, [role=button], a[href]") && !showsThroughAt(element, point);
}

/** Also notes on the node if its cover is a backdrop. @param {Entry} entry @param {Box} view */
export function hitTest(entry, view) {
  let cover, nested, face;
  for (const point of pointsOn(entry.standIn ?? entry.element, entry.node.clip, view)) {
    const target = elementAt(point);
    const verdict = target ? reaches(target, entry) : "no";
    const isHidden = (/** @type {Element} */ by) =>
      entry.owner
        ? by !== entry.element && isUnderOtherControl(by, entry, point)
        : isMasking(by, entry.element, point);
    if (target && verdict === "yes" && !isHidden(target)) return point;
    if (verdict === "nested") nested ??= point;
    else if (!cover && target) {
      cover = target;
      if (isTouchFace(target, entry, point, view)) face = point;
    }
  }
  if (cover && !nested && !face && dimsPage(cover, view)) entry.node.native.underBackdrop = "true";
  return nested ?? face ?? { cover: coverName(cover) };
}

/**
 * The browser draws a view transition over the page, and its touches reach none of what it shows.
 * @param {Element | null | undefined} cover
 */
function coverName(cover) {
  const active = ":active-view-transition";
  const isTransition = !!cover && CSS.supports(`selector(${active})`) &&
    matches(document.documentElement, active);
  return isTransition ? "a view transition" : summarize(cover);
}

/**
 * For each point, what lies over the frame there; null where nothing does.
 * @param {Element} frame @param {Point[]} points
 */
export function frameCovers(frame, points) {
  return points.map(elementAt).map((target) => target === frame ? null : coverName(target));
}

/**
 * The frame that holds all these points, if one does, and the points as its document has them.
 * @param {Element[]} frames @param {Point[]} points
 */
export function frameUnder(frames, points) {
  const [frame, ...others] = points.map(elementAt);
  if (!frame || !frames.includes(frame)) return null;
  if (others.some((other) => other !== frame)) return null;
  const origin = frameOrigin(frame, getComputedStyle(frame), frame.getBoundingClientRect());
  const inner = points.map(({ x, y }) => ({
    x: Math.round((x - origin.x) / origin.scaleX),
    y: Math.round((y - origin.y) / origin.scaleY),
  }));
  return { index: frames.indexOf(frame), points: inner };
}

/**
 * Under an emulated pixel ratio, Chromium may give no touch to a frame from another site until that
 * frame has moved. An animation moves it and leaves the DOM alone. Gives whether one was there.
 * @param {Point} at
 */
export async function nudgeFrameAt(at) {
  const frame = elementAt(at);
  if (!(frame instanceof HTMLIFrameElement) || frame.contentDocument) return false;
  const nudge = frame.animate({ translate: "1px" }, { fill: "forwards", composite: "add" });
  await nextFrame() && await nextFrame();
  nudge.cancel();
  await nextFrame() && await nextFrame();
  return true;
}

/**
 * Lets time pass, and gives what has taken the place of the element at that point of the screen, or
 * null. A page may draw the same thing anew, so a look-alike will do.
 * @param {Point} at @param {number} waitMs
 */
export async function newcomerAt(at, waitMs) {
  const target = () => {
    const { left, top } = viewportBox();
    return elementAt({ x: left + at.x, y: top + at.y });
  };
  const was = target();
  await after(waitMs);
  const now = target();
  const same = was?.isConnected
    ? now && ancestry(now).includes(was)
    : summarize(now) === summarize(was);
  return same ? null : summarize(now);
}
