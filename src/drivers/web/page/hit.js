/** Finds a point at which a touch really reaches an element. */
/** @import { Box, Entry, Point, Root } from "./shapes.js" */
import { frameOrigin, hasArea, overlap, viewportBox } from "./boxes.js";
import { controlOf, isControl, summarize } from "./facts.js";
import { ancestry, elementAt, matches, shadowOf } from "./flat_tree.js";
import { after } from "./motion.js";

const SPOTS = [
  [0.5, 0.5],
  [0.2, 0.5],
  [0.8, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.05, 0.1],
  [0.95, 0.1],
  [0.05, 0.9],
  [0.95, 0.9],
];
const LINES_TRIED = 4;

/**
 * A link that wraps has a box on each line, and nothing in the middle of them all.
 * @param {Element | Range} element @param {Box} clip @param {Box} view
 */
function pointsOn(element, clip, view) {
  const boxes = [...element.getClientRects()].map((box) => overlap(box, clip))
    .filter((box) => hasArea(box)).slice(0, LINES_TRIED);
  // Whole numbers on the screen, whose origin is the viewport's.
  /** @type {(low: number, high: number, share: number, origin: number) => number} */
  const between = (low, high, share, origin) =>
    origin + Math.floor(low + (high - low) * share - origin);
  return SPOTS.flatMap(([across, down]) =>
    boxes.map((box) => ({
      x: between(box.left, box.right, across, view.left),
      y: between(box.top, box.bottom, down, view.top),
    }))
  );
}

/**
 * "yes", "no", or "nested" when another control inside the element would take the touch.
 * @param {Element} target @param {Entry} given
 */
function reaches(target, { element, node, owner }) {
  if (target === element) return "yes";
  const chain = ancestry(target);
  const depth = chain.indexOf(element);
  if (depth > 0) {
    const taken = node.type !== "label" &&
      chain.slice(0, depth).some((at) => element.contains(at) && isControl(at));
    return taken ? "nested" : "yes";
  }
  if (chain.some((at) => controlOf(at) === element)) return "yes";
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
  return above.includes(target) && !passed.some(isControl) ? "yes" : "no";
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

/** @param {Entry} entry @param {Box} view */
export function hitTest(entry, view) {
  let cover, nested, face;
  for (const point of pointsOn(entry.standIn ?? entry.element, entry.node.clip, view)) {
    const target = elementAt(point);
    const verdict = target ? reaches(target, entry) : "no";
    const isMask = !!target && !entry.owner && isMasking(target, entry.element, point);
    if (verdict === "yes" && !isMask) return point;
    if (verdict === "nested") nested ??= point;
    else if (!cover && target) {
      cover = target;
      if (isTouchFace(target, entry, point, view)) face = point;
    }
  }
  return nested ?? face ?? { cover: summarize(cover) };
}

/**
 * For each point, what lies over the frame there; null where nothing does.
 * @param {Element} frame @param {Point[]} points
 */
export function frameCovers(frame, points) {
  return points.map(elementAt).map((target) => target === frame ? null : summarize(target));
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

/** @param {Element} element @param {Point} point */
function isBeside(element, { x, y }) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return x < left || x > right || y < top || y > bottom;
}

/** @param {string} colour */
function alphaOf(colour) {
  return Number(/(?:^rgba.*,|\/) ([\d.]+)\)$/.exec(colour)?.[1] ?? 1);
}

/**
 * Whether a background image may hide what is under it. A gradient with no solid colour does not.
 * @param {string} image
 */
function isSolidImage(image) {
  const colours = image.match(/\b(rgba?|color|oklch|oklab|lch|lab)\([^()]*\)/g);
  if (image.includes("url(") || !colours) return image !== "none";
  return colours.some((it) => alphaOf(it) >= SOLID);
}

/** @param {CSSStyleDeclaration} style */
function hasFill({ backgroundColor, backgroundImage, backdropFilter }) {
  return backgroundColor !== "rgba(0, 0, 0, 0)" || isSolidImage(backgroundImage) ||
    (backdropFilter || "none") !== "none";
}

/**
 * Errs towards yes: whatever may draw something of its own is taken to hide what is under it.
 * @param {Element} element @param {Point} point
 */
function paints(element, point) {
  const style = getComputedStyle(element);
  if (style.opacity === "0") return false;
  const hasGeneratedPaint = ["::before", "::after"].some((part) => {
    const generated = getComputedStyle(element, part);
    if (generated.content === "none" || generated.visibility === "hidden") return false;
    return generated.content !== '""' || hasFill(generated) || generated.maskImage !== "none";
  });
  if (hasGeneratedPaint) return true;
  if (element.localName === "a" && isBeside(element, point)) return false;
  if (element instanceof HTMLInputElement && /^(text|search)$/.test(element.type)) {
    return hasFill(style) || element.value + element.placeholder !== "";
  }
  const plain = /^(div|span|ul|ol|li|a|p|label|section|nav|header|footer|main|aside)$/;
  return !plain.test(element.localName) || shadowOf(element) !== undefined || hasFill(style) ||
    [...element.childNodes].some((child) => child instanceof Text && /\S/.test(child.data));
}

/**
 * Whether all that lies over the middle of an element is clear, and so stops touches but not sight.
 * @param {Entry} entry @param {Box} view
 */
export function showsThrough({ element, standIn, node }, view) {
  const [point] = pointsOn(standIn ?? element, node.clip, view);
  return !!point && showsThroughAt(element, point);
}

/** @param {Element} element @param {Point} point */
function showsThroughAt(element, point) {
  const own = ancestry(element);
  for (const over of document.elementsFromPoint(point.x, point.y)) {
    if (own.includes(over)) return !isMasking(over, element, point);
    if (!element.contains(over) && paints(over, point)) return false;
  }
  return false;
}

/** Words can still be read through a layer that is less solid than this. */
const SOLID = 0.8;

/** @param {CSSStyleDeclaration} style */
function hasSolidColour({ backgroundColor, opacity }) {
  return alphaOf(backgroundColor) * Number(opacity) >= SOLID;
}

/**
 * Whether a box around an element has drawn a solid generated box over it, as a loading mask does.
 * @param {Element} over The first at that point. @param {Element} element @param {Point} point
 */
function isMasking(over, element, point) {
  return over !== element && over.contains(element) && ["::before", "::after"].some((part) => {
    const style = getComputedStyle(over, part);
    // A stripe or a badge is smaller, and a backdrop lies behind.
    const fills = parseFloat(style.width) >= Math.min(over.clientWidth, innerWidth) * 0.9 &&
      parseFloat(style.height) >= Math.min(over.clientHeight, innerHeight) * 0.9;
    return style.content !== "none" && /absolute|fixed/.test(style.position) && fills &&
      !style.zIndex.startsWith("-") && hasSolidColour(style);
  }) && document.elementsFromPoint(point.x, point.y).includes(element);
}

/**
 * Unlike `paints`, it errs towards no: only a fill, a blur or a picture counts.
 * @param {Element} element @param {Point} point @returns {boolean}
 */
function isSolidAt(element, point) {
  if (Number(getComputedStyle(element).opacity) < SOLID) return false;
  if (/^(img|video|canvas|iframe|object|embed)$/.test(element.localName)) return true;
  const shadow = shadowOf(element);
  const inner = shadow?.elementsFromPoint(point.x, point.y) ?? [];
  if (inner.some((it) => it.getRootNode() === shadow && isSolidAt(it, point))) return true;
  // Beside its own box, it is a generated box or a dialog's backdrop that took the touch.
  return (isBeside(element, point) ? ["::before", "::after", "::backdrop"] : [null]).some(
    (part) => {
      const style = getComputedStyle(element, part);
      return hasSolidColour(style) || isSolidImage(style.backgroundImage) ||
        (style.backdropFilter || "none") !== "none";
    },
  );
}

/**
 * Whether something opaque lies over the middle of an element.
 * @param {Entry} entry @param {Box} view
 */
export function isPaintedOver({ element, standIn, node }, view) {
  const [point] = pointsOn(standIn ?? element, node.clip, view);
  if (!point) return false;
  const around = ancestry(element);
  const stack = document.elementsFromPoint(point.x, point.y);
  const depth = stack.findIndex((over) => around.includes(over));
  if (depth >= 0 && isMasking(stack[depth], element, point)) return true;
  return stack.slice(0, depth < 0 ? undefined : depth)
    .some((over) => !element.contains(over) && isSolidAt(over, point));
}

const EDGE_TOLERANCE = 2;

/**
 * Stricter than `isSolidAt`, since what is under it goes unlisted: a picture or a frame may be clear.
 * @param {Element} element
 */
function isOpaque(element) {
  return /^\w+(?<!rgba)\([^/]*\)$/.test(getComputedStyle(element).backgroundColor) &&
    ancestry(element).every((at) => getComputedStyle(at).opacity === "1");
}

/**
 * Whether an opaque panel has taken the place of the one that the element is in, as the open tab
 * does with the others. A bar or a banner covers only a part of a panel.
 * @param {Entry} entry @param {Box} view
 */
export function isBuried({ element, standIn, node }, view) {
  const [point] = pointsOn(standIn ?? element, node.clip, view);
  if (!point) return false;
  const own = ancestry(element);
  const root = /** @type {Root} */ (element.getRootNode());
  const stack = root.elementsFromPoint(point.x, point.y);
  const depth = stack.findIndex((at) => own.includes(at));
  return stack.slice(0, depth).some((over) => {
    const around = ancestry(over);
    const panel = own.findLast((at) => !around.includes(at));
    if (!panel || !isOpaque(over)) return false;
    // What takes no touches is not in the stack, and may as well be drawn on top.
    const isUnder = !around.includes(stack[depth]) ||
      matches(panel, "[inert], [aria-hidden=true]");
    const upper = overlap(over.getBoundingClientRect(), view);
    const lower = overlap(panel.getBoundingClientRect(), view);
    return isUnder && (takesPlaceOf(upper, view) || takesPlaceOf(upper, lower));
  });
}

/** @param {Box} upper @param {Box} lower */
function takesPlaceOf(upper, lower) {
  const gaps = [upper.left - lower.left, upper.top - lower.top, upper.right - lower.right];
  return gaps.every((gap) => Math.abs(gap) <= EDGE_TOLERANCE) &&
    upper.bottom >= lower.bottom - EDGE_TOLERANCE;
}
