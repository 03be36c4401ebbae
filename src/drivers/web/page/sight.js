/** Whether an element can be seen through what lies over it. */
/** @import { Box, Entry, Float, Point, Root } from "./shapes.js" */
import { boxAround, encloses, hasArea, overlap, pointsOn } from "./boxes.js";
import { summarize } from "./facts.js";
import { ancestry, matches, shadowOf } from "./flat_tree.js";
import { contentsOf, textBoxesOf } from "./text_boxes.js";

/** Notes whether an element that no touch reaches can be seen. @param {Entry} entry @param {Box} view */
export function noteSight(entry, view) {
  const { element, node: { native } } = entry;
  // The browser says what lies above an element only if that takes touches, and a toast may take
  // none. An animation changes this for a moment, and the page is not told of it.
  // A dialog may make the whole page take none, and is above it.
  const [own, page] = [element, document.body ?? element]
    .map((it) => getComputedStyle(it).pointerEvents === "none");
  const touchable = own && !page
    ? element.animate({ pointerEvents: ["auto", "auto"] }, 1000)
    : undefined;
  if (showsThrough(entry, view)) native.showsThrough = "true";
  else if (!isPaintedOver(entry, view)) native.legible = "true";
  else if (isBuried(entry, view)) native.buried = "true";
  touchable?.cancel();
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
export function hasFill({ backgroundColor, backgroundImage, backdropFilter }) {
  return backgroundColor !== "rgba(0, 0, 0, 0)" || isSolidImage(backgroundImage) ||
    (backdropFilter || "none") !== "none";
}

/** A fixed box that dims or blurs what is under it. @param {CSSStyleDeclaration} style */
export function isBackdrop(style) {
  return style.position === "fixed" && style.pointerEvents !== "none" && dims(style);
}

/**
 * Whether a cover dims the whole window. Unlike a backdrop that is found by its style, it need not be fixed.
 * @param {Element} cover @param {Box} view
 */
export function dimsPage(cover, view) {
  return takesPlaceOf(overlap(cover.getBoundingClientRect(), view), view) &&
    dims(getComputedStyle(cover));
}

/** @param {CSSStyleDeclaration} style */
function dims(style) {
  const { backgroundColor, backgroundImage, backdropFilter, opacity } = style;
  const alpha = alphaOf(backgroundColor) * Number(opacity);
  const isTinted = backgroundImage !== "none" && !isSolidImage(backgroundImage);
  return alpha < 1 && (alpha > 0 || isTinted || (backdropFilter || "none") !== "none");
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
function showsThrough({ element, standIn, node }, view) {
  const [point] = pointsOn(standIn ?? element, node.clip, view);
  return !!point && showsThroughAt(element, point);
}

/** @param {Element} element @param {Point} point */
export function showsThroughAt(element, point) {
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
export function isMasking(over, element, point) {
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
function isPaintedOver({ element, standIn, node }, view) {
  const [point] = pointsOn(standIn ?? element, node.clip, view);
  return !!point && isPaintedOverAt(element, point);
}

/** A badge may be wider than the small icon that it sits on. */
const WIDEST_BADGE_PX = 48;

/**
 * Notes whether a bar or a button that floats over the page hides a part of an element.
 * @param {Entry} entry @param {Float[]} floats
 */
export function notePartialCover({ element, node }, floats) {
  const shown = overlap(node.bounds, node.clip);
  const hides = (/** @type {Float} */ float) => {
    const part = overlap(shown, float.node.bounds);
    if (!hasArea(part, EDGE_TOLERANCE + 1)) return false;
    // A badge on a button floats along with it. A bar in an app's fixed shell is wider.
    const { left, right } = float.node.bounds;
    const widest = Math.max(shown.right - shown.left, WIDEST_BADGE_PX);
    const isBadge = right - left < widest && float.pinned.contains(element);
    if (isBadge || element.contains(float.pinned) || float.element.contains(element)) return false;
    return isPaintedOverAt(element, middleOf(part));
  };
  if (floats.some(hides)) node.native.partlyCovered = "true";
}

/** A label that floats on a box's border reaches less far into it. */
const LEAST_OVERLAP_PX = 12;

/**
 * The same for a box that is positioned over a button or a text. One over a field or a picture is
 * most often a part of it.
 * @param {Entry} entry @param {Entry[]} layers
 */
export function noteOverlap({ element, node }, layers) {
  const isWords = node.text && /^(link|text|heading)$/.test(node.role ?? "");
  if (!isWords && node.role !== "button") return;
  const near = layersOver({ element, node }, layers).filter((it) =>
    it.node.bounds.right - it.node.bounds.left > WIDEST_BADGE_PX && !element.contains(it.element)
  );
  if (near.length === 0) return;
  // A ribbon may lie over the empty end of a title's line.
  const boxes = isWords ? [...contentsOf(element).getClientRects()] : [node.bounds];
  const parts = near.flatMap((it) =>
    boxes.map((box) => overlap(overlap(box, node.clip), it.node.bounds))
  );
  if (parts.some((it) => hasArea(it, LEAST_OVERLAP_PX) && isPaintedOverAt(element, middleOf(it)))) {
    node.native.partlyCovered = "true";
  }
}

/** Those that share a part of its box and do not hold it. @param {Entry} entry @param {Entry[]} layers */
function layersOver({ element, node }, layers) {
  return layers.filter((it) =>
    hasArea(overlap(it.node.bounds, node.bounds)) && !it.element.contains(element)
  );
}

/** @param {Box} box */
function middleOf({ left, top, right, bottom }) {
  return { x: (left + right) / 2, y: (top + bottom) / 2 };
}

/**
 * A block is wider than its words, so a drawer may hide them all while a touch still reaches the block.
 * @param {Entry} entry @param {Entry[]} layers
 */
export function noteCoveredWords({ element, node, owner }, layers) {
  if (!node.native.ownText || node.clickable || owner) return;
  const near = layersOver({ element, node }, layers);
  const boxes = near.length > 0 ? textBoxesOf(element) : [];
  if (boxes.length === 0) return;
  const words = overlap(boxes.reduce(boxAround), node.clip);
  const middle = middleOf(words);
  const cover = hasArea(words) && near.find((layer) => {
    if (!encloses(layer.node.bounds, words, EDGE_TOLERANCE)) return false;
    const stack = document.elementsFromPoint(middle.x, middle.y);
    const above = stack.slice(0, Math.max(0, stack.indexOf(element)));
    return above.includes(layer.element) && isSolidAt(layer.element, middle);
  });
  if (cover) node.native.wordsUnder = summarize(cover.element);
}

/** @param {Element} element @param {Point} point */
function isPaintedOverAt(element, point) {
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
function isBuried({ element, standIn, node }, view) {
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

/**
 * React Navigation keeps a tab that has been left, behind the open one. A page under a dialog is
 * hidden from a screen reader too, but is not sent to the back.
 * @param {Element} element @param {CSSStyleDeclaration} style
 */
export function isInactiveTab(element, { position, zIndex }) {
  if (position !== "absolute" || !zIndex.startsWith("-")) return false;
  if (!matches(element, "[aria-hidden=true], :has(> [aria-hidden=true]:only-child)")) return false;
  const box = element.getBoundingClientRect();
  const hidesIt = (/** @type {Element | null} */ it) =>
    !!it && takesPlaceOf(it.getBoundingClientRect(), box) && isOpaque(it) &&
    it.checkVisibility({ visibilityProperty: true });
  return [...element.parentElement?.children ?? []].some((tab) =>
    !getComputedStyle(tab).zIndex.startsWith("-") && [tab, tab.firstElementChild].some(hidesIt)
  );
}

/** @param {Box} upper @param {Box} lower */
export function takesPlaceOf(upper, lower) {
  const gaps = [upper.left - lower.left, upper.top - lower.top, upper.right - lower.right];
  return gaps.every((gap) => Math.abs(gap) <= EDGE_TOLERANCE) &&
    upper.bottom >= lower.bottom - EDGE_TOLERANCE;
}
