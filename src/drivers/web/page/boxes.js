/** Rectangles in this document's client coordinates, and how CSS clips them. */
/** @import { Box, Clips, Style } from "./shapes.js" */
import { matches } from "./flat_tree.js";

/** @param {Box} given */
export function boxOf({ left, top, right, bottom }) {
  return { left, top, right, bottom };
}

/** @param {Box} a @param {Box} b */
export function overlap(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/** @param {Box} a @param {Box} b */
export function boxAround(a, b) {
  return {
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  };
}

/** @param {Box} outer @param {Box} inner */
export function encloses(outer, inner, slack = 0) {
  return inner.left >= outer.left - slack && inner.top >= outer.top - slack &&
    inner.right <= outer.right + slack && inner.bottom <= outer.bottom + slack;
}

/** @param {Box} box */
export function hasArea(box, least = 0) {
  return box.right - box.left > least && box.bottom - box.top > least;
}

const WIDEST_SCROLLBAR = 32;

/** Only a document that has been left has none. */
export function visibleArea() {
  return /** @type {VisualViewport} */ (visualViewport);
}

/** What the user sees of the document. A zoomed-out page shows more CSS pixels than the device. */
export function viewportBox() {
  const { offsetLeft, offsetTop, width, height, scale } = visibleArea();
  /** @type {(inner: number, outer: number) => number} */
  const withBar = (inner, outer) => scale === 1 && outer - inner < WIDEST_SCROLLBAR ? outer : inner;
  return {
    left: offsetLeft,
    top: offsetTop,
    right: offsetLeft + withBar(width, innerWidth),
    bottom: offsetTop + withBar(height, innerHeight),
  };
}

/**
 * The clips for in-flow, absolute and fixed elements, which escape different ancestors.
 * @param {Box} view
 */
export function clipsAtTop(view) {
  return { view, flow: view, absolute: view, fixed: view };
}

/** @param {Element} element @param {Style} style */
export function inTopLayer(element, style) {
  return (style.position === "fixed" || style.position === "absolute") &&
    matches(element, ":modal, :popover-open");
}

/** A clip that leaves nothing of a box. @param {Box} box */
export function emptyAt(box) {
  return { ...box, right: box.left };
}

/**
 * Whether `clip-path` leaves nothing of a box, as with a menu that grows from a point or an edge.
 * @param {Style} style @param {Box} box
 */
function isClippedAway({ clipPath }, box) {
  if (clipPath === "none") return false;
  const [, shape, given = ""] = /^(\w+)\((.*?)(?: (?:at|round) .*)?\)/.exec(clipPath) ?? [];
  const sizes = [box.right - box.left, box.bottom - box.top];
  /** NaN for a keyword or a sum. @type {(length: string, axis: number) => number} */
  const px = (length, axis) => parseFloat(length) * (length?.endsWith("%") ? sizes[axis] / 100 : 1);
  const lengths = given.split(" ");
  if (shape === "circle" || shape === "ellipse") return lengths.some((it) => px(it, 0) === 0);
  if (shape === "inset") {
    const [top, right = top, bottom = top, left = right] = lengths;
    return px(top, 1) + px(bottom, 1) >= sizes[1] || px(left, 0) + px(right, 0) >= sizes[0];
  }
  const points = given.split(", ").map((point) => point.split(" "));
  return shape === "polygon" &&
    [0, 1].some((axis) => points.every((it) => px(it[axis], axis) === px(points[0][axis], axis)));
}

/** Folded up, so that at most its border is left. @param {Element} element @param {Style} style */
function isCollapsed(element, style) {
  return style.overflowY !== "visible" && element instanceof HTMLElement &&
    ownsOverflow(element, style) && element.clientHeight === 0 && element.scrollHeight > 0;
}

/** @param {Element} element @param {Style} style @param {Box} box @param {Clips} clips */
export function ownClip(element, style, box, clips) {
  const { position } = style;
  const clip = position === "absolute" || position === "fixed" ? clips[position] : clips.flow;
  const erased = position === "absolute" && /^rect\((\S+), (\S+), \1, \2\)$/.test(style.clip);
  return erased || isClippedAway(style, box) || isCollapsed(element, style) ? emptyAt(box) : clip;
}

/**
 * The body's overflow belongs to the viewport, unless the root element has its own.
 * @param {Element} element @param {Style} style
 */
function ownsOverflow(element, style) {
  if (element === document.body) {
    return getComputedStyle(document.documentElement).overflow !== "visible";
  }
  return style.display !== "inline" || element instanceof SVGElement;
}

/** @param {Style} style */
function holdsFixed(style) {
  return ["transform", "translate", "scale", "rotate", "perspective", "filter", "backdrop-filter"]
    .some((name) => (style.getPropertyValue(name) || "none") !== "none") ||
    /transform|perspective|filter/.test(style.willChange) ||
    /layout|paint|strict|content/.test(style.contain) || style.contentVisibility === "auto";
}

/**
 * @param {Element} element
 * @param {Style} style
 * @param {Box} box
 * @param {Box} clip
 * @param {Clips} clips
 */
export function innerClips(element, style, box, clip, clips) {
  if (isClippedAway(style, box)) return { ...clipsAtTop(clip), view: clips.view };
  let flow = clip;
  const painted = /paint|strict|content/.test(style.contain) || style.contentVisibility === "auto";
  if ((painted || style.overflow !== "visible") && ownsOverflow(element, style)) {
    const x = painted || style.overflowX !== "visible" ? box : clip;
    const y = painted || style.overflowY !== "visible" ? box : clip;
    flow = overlap(clip, { left: x.left, right: x.right, top: y.top, bottom: y.bottom });
  }
  if (flow === clips.absolute && flow === clips.fixed) return { ...clips, flow };
  const fixed = holdsFixed(style);
  return {
    view: clips.view,
    flow,
    absolute: fixed || style.position !== "static" ? flow : clips.absolute,
    fixed: fixed ? flow : clips.fixed,
  };
}

/**
 * @param {Element} element
 * @param {string} overflowX
 * @param {string} overflowY
 * @param {RegExp} allowed
 */
function overflows(element, overflowX, overflowY, allowed) {
  return (allowed.test(overflowY) && element.scrollHeight > element.clientHeight + 1) ||
    (allowed.test(overflowX) && element.scrollWidth > element.clientWidth + 1);
}

/** @param {Element} element @param {Style} style */
export function scrolls(element, style) {
  return style.overflow !== "visible" && ownsOverflow(element, style) &&
    overflows(element, style.overflowX, style.overflowY, /auto|scroll/);
}

export function documentScrolls() {
  const root = getComputedStyle(document.documentElement);
  const style = root.overflow === "visible" && document.body
    ? getComputedStyle(document.body)
    : root;
  const scroller = document.scrollingElement ?? document.documentElement;
  return overflows(scroller, style.overflowX, style.overflowY, /visible|auto|scroll/);
}

/**
 * Where a frame's own (0, 0) is drawn, and how a transform scales it.
 * @param {Element} frame @param {Style} style @param {Box} box
 */
export function frameOrigin(frame, style, box) {
  const element = /** @type {HTMLElement} */ (frame);
  const scaleX = (box.right - box.left) / (element.offsetWidth || 1);
  const scaleY = (box.bottom - box.top) / (element.offsetHeight || 1);
  return {
    x: box.left + (element.clientLeft + parseFloat(style.paddingLeft)) * scaleX,
    y: box.top + (element.clientTop + parseFloat(style.paddingTop)) * scaleY,
    scaleX,
    scaleY,
  };
}

/** Its own turn in space, by `rotate` and `transform`. @param {Style} style */
function turnOf({ rotate, transform }) {
  const [, axis, angle] = /^(.+) (\S+)$/.exec(rotate) ?? [];
  const vector = { x: "1,0,0", y: "0,1,0" }[axis] ?? axis?.replaceAll(" ", ",");
  const rotation = new DOMMatrix(angle ? `rotate3d(${vector},${angle})` : undefined);
  return rotation.multiply(new DOMMatrix(transform));
}

/** CSS flattens an element that has any other value for one of these. */
const KEEPS_DEPTH = {
  "transform-style": /^preserve-3d$/,
  "overflow": /^(visible|clip)\b/,
  "opacity": /^1$/,
  "filter": /^none$/,
  "backdrop-filter": /^(none)?$/,
  "clip-path": /^none$/,
  "mask-image": /^(none)?$/,
  "mix-blend-mode": /^normal$/,
  "isolation": /^auto$/,
};

/** @param {Style} style */
function keepsDepth(style) {
  return Object.entries(KEEPS_DEPTH).every(([name, it]) => it.test(style.getPropertyValue(name)));
}

/**
 * Whether it shows its back and that is not drawn, as with one face of a card that flips.
 * @param {Element} element @param {Style} style
 */
export function isTurnedAway(element, style) {
  // The children of an element that keeps its depth are turned, and hidden, each by itself.
  if (style.backfaceVisibility !== "hidden" || keepsDepth(style)) return false;
  let turn = turnOf(style);
  for (let parent = element.parentElement; parent; parent = parent.parentElement) {
    const outer = getComputedStyle(parent);
    if (!keepsDepth(outer)) break;
    turn = turnOf(outer).multiply(turn);
  }
  return turn.inverse().m33 < 0;
}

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
export function pointsOn(element, clip, view) {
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
