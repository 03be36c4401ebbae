/** Rectangles in this document's client coordinates, and how CSS clips them. */
import { matches } from "./flat_tree.js";

export function boxOf({ left, top, right, bottom }) {
  return { left, top, right, bottom };
}

export function overlap(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

export function hasArea(box, least = 0) {
  return box.right - box.left > least && box.bottom - box.top > least;
}

const WIDEST_SCROLLBAR = 32;

/** What the user sees of the document. A zoomed-out page shows more CSS pixels than the device. */
export function viewportBox() {
  const { offsetLeft, offsetTop, width, height, scale } = visualViewport;
  const withBar = (inner, outer) => scale === 1 && outer - inner < WIDEST_SCROLLBAR ? outer : inner;
  return {
    left: offsetLeft,
    top: offsetTop,
    right: offsetLeft + withBar(width, innerWidth),
    bottom: offsetTop + withBar(height, innerHeight),
  };
}

/** The clips for in-flow, absolute and fixed elements, which escape different ancestors. */
export function clipsAtTop(view) {
  return { view, flow: view, absolute: view, fixed: view };
}

export function inTopLayer(element, style) {
  return (style.position === "fixed" || style.position === "absolute") &&
    matches(element, ":modal, :popover-open");
}

export function ownClip(style, box, clips) {
  const clip = clips[style.position] ?? clips.flow;
  const erased = style.position === "absolute" && /^rect\((\S+), (\S+), \1, \2\)$/.test(style.clip);
  return erased || style.clipPath === "inset(50%)" ? { ...box, right: box.left } : clip;
}

/** The body's overflow belongs to the viewport, unless the root element has its own. */
function ownsOverflow(element, style) {
  if (element === document.body) {
    return getComputedStyle(document.documentElement).overflow !== "visible";
  }
  return style.display !== "inline" || element instanceof SVGElement;
}

function holdsFixed(style) {
  return ["transform", "translate", "scale", "rotate", "perspective", "filter", "backdropFilter"]
    .some((name) => (style[name] ?? "none") !== "none") ||
    /transform|perspective|filter/.test(style.willChange) ||
    /layout|paint|strict|content/.test(style.contain) || style.contentVisibility === "auto";
}

export function innerClips(element, style, box, clip, clips) {
  let flow = clip;
  const painted = /paint|strict|content/.test(style.contain);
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

function overflows(element, overflowX, overflowY, allowed) {
  return (allowed.test(overflowY) && element.scrollHeight > element.clientHeight + 1) ||
    (allowed.test(overflowX) && element.scrollWidth > element.clientWidth + 1);
}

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

/** Where a frame's own (0, 0) is drawn, and how a transform scales it. */
export function frameOrigin(element, style, box) {
  const scaleX = (box.right - box.left) / (element.offsetWidth || 1);
  const scaleY = (box.bottom - box.top) / (element.offsetHeight || 1);
  return {
    x: box.left + (element.clientLeft + parseFloat(style.paddingLeft)) * scaleX,
    y: box.top + (element.clientTop + parseFloat(style.paddingTop)) * scaleY,
    scaleX,
    scaleY,
  };
}
