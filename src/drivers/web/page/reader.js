/** What the drivers call in a page. Each frame has a reader of its own. */
/** @import { Point, Root } from "./shapes.js" */
import { viewportBox, visibleArea } from "./boxes.js";
import { changedOnBlur } from "./field_events.js";
import { prepareTyping, setValueAt } from "./fields.js";
import {
  clearSuspects,
  closedRoots,
  focusedElement,
  suspects,
  suspectSubtree,
} from "./flat_tree.js";
import { frameCovers, frameUnder, newcomerAt, nudgeFrameAt } from "./hit.js";
import { ANIMATED_MS } from "./limits.js";
import {
  after,
  announceInput,
  currentWork,
  endsSoon,
  isAnimating,
  isMoving,
  isRecolouring,
  isScrolling,
  longQuiet,
  nextFrame,
  nextStep,
  onNextChange,
  quietFrame,
  revision,
  setHolding,
  stopWatching,
  watch,
} from "./motion.js";
import { movedTouch } from "./moved_touch.js";
import { optionAt } from "./picker.js";
import { findSealedHosts, unreadHost } from "./sealed.js";
import { controlBroughtTo, pastNumberField, watchPoint } from "./under_mouse.js";
import { walkDocument } from "./walk.js";

const LOAD_GRACE_MS = 5000;
const RECOLOUR_MS = 600;
const SCROLL_FRAMES = 120;

/** @type {{ roots: Root[], frames: Element[] }} */
let lastWalk = { roots: [document], frames: [] };
/** @type {((value?: unknown) => void) | undefined} */
let wake;
/** The last read found an input's animation running. */
let sawInputAnimation = false;
/** It found one of any kind, be it only of a colour. */
let sawAnyAnimation = false;

/** Deferred scripts run between `interactive` and DOMContentLoaded, and often build the page. */
function isParsed() {
  if (document.readyState !== "interactive") return document.readyState === "complete";
  const [timing] = performance.getEntriesByType("navigation");
  return timing instanceof PerformanceNavigationTiming && timing.domContentLoadedEventEnd > 0;
}

/** @param {string} selector */
function isSelector(selector) {
  try {
    document.createDocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}

/** Firefox's error page keeps the address that failed as its location. */
function address() {
  return /^about:\w+\?/.test(document.documentURI) ? document.documentURI : location.href;
}

/** WebKit does not tell it, and a document that came from no server has none. */
function httpStatus() {
  const [timing] = performance.getEntriesByType("navigation");
  const status = timing instanceof PerformanceNavigationTiming && timing.responseStatus;
  return (/^(https?|chrome-error):/.test(location.protocol) && status) || undefined;
}

/** Over CDP the driver gives the page this function; elsewhere `changed` waits in the page. */
function announce() {
  /** @type {{ mautoChanged?: (payload: string) => void }} */ (globalThis).mautoChanged?.("");
  wake?.();
  wake = undefined;
}

/** @param {{ selector?: string, top: boolean }} given */
async function read({ selector, top }) {
  if (selector !== undefined && !isSelector(selector)) return { badSelector: true };
  watch(document);
  onNextChange(undefined);
  if (top) await nextStep();
  // An animation that ends during this read has not yet told the page so.
  const [wasEnding, wasAnimating] = [endsSoon(lastWalk.roots), isAnimating(lastWalk.roots)];
  // One whose time is up is no longer listed, and tells the page only in the next frame.
  const hasEnded = (sawInputAnimation && !wasEnding) || (sawAnyAnimation && !wasAnimating);
  if (top && hasEnded) await nextFrame().then(() => after(0));
  // A frame that is out of sight draws nothing, so only the top document waits for a frame.
  const quiet = top ? await quietFrame() : longQuiet();
  const view = viewportBox();
  suspects.clear();
  const { root, cutOff, ...walked } = walkDocument(view, selector);
  lastWalk = walked;
  const moving = isMoving(lastWalk.roots);
  const work = currentWork();
  const atRest = quiet && !moving && !work.rendering && document.readyState === "complete";
  sawAnyAnimation = wasAnimating || isAnimating(walked.roots);
  if (work.quietForMs && (!atRest || sawAnyAnimation)) work.quietForMs = 0;
  sawInputAnimation = Date.now() - Math.max(work.inputAt, work.answeredAt ?? 0) < ANIMATED_MS &&
    (wasEnding || endsSoon(walked.roots));
  if (sawInputAnimation) {
    work.sequels.push({ name: "an animation is running", causedAt: work.inputAt });
  }
  wake = () => {};
  onNextChange(announce);
  if (moving || (top && !quiet)) nextFrame().then((drawn) => drawn && announce());
  return {
    root,
    url: address(),
    response: { status: httpStatus(), at: performance.timeOrigin },
    parsed: isParsed(),
    atRest,
    work,
    movedTouch,
    changedOnBlur,
    revision: revision(),
    cutOff,
    unprobed: suspects.size > 0,
    unreadHost: unreadHost(),
  };
}

/** @param {string} type */
function event(type) {
  return new Promise((resolve) => globalThis.addEventListener(type, resolve, { once: true }));
}

function focusedFrame() {
  return lastWalk.frames.findIndex((frame) => frame === focusedElement());
}

/** @param {number} index */
function windowOf(index) {
  return /** @type {HTMLIFrameElement} */ (lastWalk.frames[index]).contentWindow;
}

/**
 * What WebDriver switches to that frame by. An element of another frame's making does not cross.
 * @param {number} index
 */
function frameId(index) {
  if (lastWalk.frames[index] instanceof Element) return lastWalk.frames[index];
  return Array.from(globalThis.frames).indexOf(/** @type {Window} */ (windowOf(index)));
}

export const reader = {
  read,
  suspectSubtree,
  clearSuspects,
  findSealedHosts,
  optionAt,
  setHolding,
  newcomerAt,
  nudgeFrameAt,
  watchPoint,
  pastNumberField,
  controlBroughtTo,
  prepareTyping,
  setValueAt,
  announceInput,
  focusedFrame,
  focusFrame: (/** @type {number} */ index) =>
    void (focusedFrame() === index || windowOf(index)?.focus()),
  frameId,
  adopt: (/** @type {ShadowRoot} */ root) => void closedRoots.set(root.host, root),
  frame: (/** @type {number} */ index) => lastWalk.frames[index],
  /** @param {number} index @param {Point[]} points */
  covers: (index, points) => frameCovers(lastWalk.frames[index], points),
  frameUnder: (/** @type {Point[]} */ points) => frameUnder(lastWalk.frames, points),
  view: viewportBox,
  zoom: () => visibleArea().scale,
  url: address,
  httpStatus,
  darkMode: () => matchMedia("(prefers-color-scheme: dark)").matches,
  offline: () => !navigator.onLine,

  /**
   * Whether anything has changed since the last read, waiting that long for it.
   * @param {number} timeoutMs
   */
  async changed(timeoutMs) {
    if (wake) await Promise.race([new Promise((resolve) => wake = resolve), after(timeoutMs)]);
    return !wake;
  },

  /** An image that never arrives must not hold up a page that is otherwise ready. */
  async loaded() {
    watch(document);
    if (!isParsed()) await Promise.race([event("DOMContentLoaded"), event("load")]);
    if (document.readyState === "complete") return;
    await Promise.race([event("load"), after(LOAD_GRACE_MS)]);
  },

  async scrolled() {
    watch(document);
    for (let frames = 0; frames < 2 || (isScrolling() && frames < SCROLL_FRAMES); frames++) {
      if (!await nextFrame()) return;
    }
  },

  /** A fading colour leaves the tree at rest, but not the pixels. */
  async recoloured() {
    const fades = lastWalk.roots.flatMap((root) => root.getAnimations()).filter(isRecolouring);
    const ended = Promise.allSettled(fades.map(({ finished }) => finished));
    if (fades.length > 0) await Promise.race([ended, after(RECOLOUR_MS)]);
  },

  /** As a process loses its memory when it ends. Some documents have no storage. */
  endSession() {
    if (globalThis.origin !== "null") sessionStorage.clear();
    Reflect.set(globalThis, "name", "");
  },

  stop() {
    stopWatching();
    Reflect.deleteProperty(globalThis, Symbol.for("mauto"));
  },
};
