/** Turns the drawn elements of this document into a tree of nodes. */
/** @import { Box, Clips, Entry, Float, PageNode, Root, Style } from "./shapes.js" */
import {
  boxAround,
  boxOf,
  clipsAtTop,
  documentScrolls,
  emptyAt,
  frameOrigin,
  hasArea,
  innerClips,
  inTopLayer,
  isTurnedAway,
  overlap,
  ownClip,
  scrolls,
} from "./boxes.js";
import { collapse, controlOf, describe, isControl, isToggle } from "./facts.js";
import { isCalendar } from "./fields.js";
import {
  drawnChildren,
  focusedElement,
  isElement,
  matches,
  shadowOf,
  suspect,
} from "./flat_tree.js";
import { hitTest } from "./hit.js";
import { noteIcons } from "./icons.js";
import { fadingOut, watch } from "./motion.js";
import { pickerNodes } from "./picker.js";
import {
  hasFill,
  isInactiveTab,
  noteCoveredWords,
  noteOverlap,
  notePartialCover,
  noteSight,
  takesPlaceOf,
} from "./sight.js";
import {
  contentsOf,
  noteClippedText,
  noteOverflowingText,
  noteSplitNumber,
  noteWordsOutOfView,
  splitLineOf,
} from "./text_boxes.js";

/**
 * @typedef {object} Walk
 * @property {string} [selector]
 * @property {Element | null} focused
 * @property {number} offScreen
 * @property {boolean} [cutOff]
 * @property {Root[]} roots
 * @property {Element[]} frames
 * @property {Entry[]} touchable
 * @property {Set<Element>} fadingOut
 * @property {Entry[]} layers The filled boxes that are taken out of the flow.
 * @property {Float[]} floats The outermost filled boxes in what is fixed or sticky.
 *
 * @typedef {{ clips: Clips, cursor: string, owner?: Element, pinned?: Element }
 *   & Partial<Record<"faded" | "fading" | "caption" | "disabled" | "inPassiveRow", boolean>>} Inherited
 * @typedef {{ nodes: PageNode[], words: string, line: string, own: boolean, runs: number }} Content
 * @typedef {Pick<Content, "nodes" | "words"> & Partial<Content>} Part
 */

/** A page and its frames together must stay within the limit on a screen's elements. */
const OFF_SCREEN_KEPT = globalThis.top === globalThis.self ? 20_000 : 5000;
const OPAQUE = /^(textarea|canvas|video|audio|iframe|frame|object|noscript|defs|symbol)$/;
const READ_WHOLE = /^(button|link|heading|tab)$/;
/** @type {Part} */
const UNDRAWN = { nodes: [], words: "" };

/** @param {Box} view @param {string | undefined} selector */
export function walkDocument(view, selector) {
  /** @type {Walk} */
  const walk = {
    selector,
    focused: focusedElement(),
    offScreen: 0,
    roots: [document],
    frames: [],
    touchable: [],
    fadingOut: new Set(fadingOut()),
    layers: [],
    floats: [],
  };
  const html = document.documentElement;
  /** @type {PageNode} */
  const root = { type: "html", role: "group", bounds: view, clip: view, native: {} };
  if (html) {
    const inside = { clips: clipsAtTop(view), cursor: "auto" };
    root.children = walkChildren(html, getComputedStyle(html), inside, walk).nodes;
    root.scrollable = documentScrolls();
    if (selector && matches(html, selector)) root.matched = true;
  }
  // One that fills the window is a background, or else it covers all.
  const floats = walk.floats.filter(({ node }) => !takesPlaceOf(overlap(node.bounds, view), view));
  for (const entry of walk.touchable) {
    const hit = entry.node.hit = hitTest(entry, view);
    if ("cover" in hit) noteSight(entry, view);
    else {
      notePartialCover(entry, floats);
      noteOverlap(entry, walk.layers);
      noteCoveredWords(entry, walk.layers);
    }
  }
  return { root, cutOff: walk.cutOff, roots: walk.roots, frames: walk.frames };
}

/**
 * `line` is the text that runs on in the element itself; `words` also has that of its blocks.
 * @param {Element} element @param {Style} style @param {Inherited} inside @param {Walk} walk
 */
function walkChildren(element, style, inside, walk) {
  /** @type {Content} */
  const content = { nodes: [], words: "", line: "", own: false, runs: 0 };
  const shadow = shadowOf(element);
  if (shadow) {
    watch(shadow);
    walk.roots.push(shadow);
  }
  const folded = style.contentVisibility === "hidden" ||
    (element instanceof HTMLSelectElement && !element.multiple && element.size <= 1);
  if (folded || OPAQUE.test(element.localName)) return content;
  for (const child of drawnChildren(element)) {
    if (child.nodeType === Node.TEXT_NODE) {
      const text = child.nodeValue ?? "";
      content.words += text;
      content.line += text;
      content.own ||= /\S/.test(text);
    } else if (isElement(child)) {
      const part = walkElement(child, inside, walk);
      for (const node of part.nodes) content.nodes.push(node);
      content.words += part.words;
      content.line += part.line ?? (part === UNDRAWN ? "" : " ");
      content.own ||= part.own ?? false;
      content.runs += part.runs ?? 0;
    }
  }
  return content;
}

/**
 * A checkbox that is styled away is operated through its label, which then gives its place. So does
 * the switch that a page draws after its input, and the thumb that it draws around a range input.
 * @param {Element} element @param {Box} box @param {Box} clip
 */
function standInFor(element, box, clip) {
  if (hasArea(overlap(box, clip), 2)) return undefined;
  if (element instanceof HTMLInputElement && element.type === "range") {
    const thumb = element.parentElement;
    const around = thumb?.getBoundingClientRect();
    const fills = around && hasArea(box) && Math.abs(around.width - (box.right - box.left)) <= 2;
    return fills && thumb || undefined;
  }
  if (!isToggle(element)) return undefined;
  const face = element.getAttribute("role") === "switch" && element.nextElementSibling;
  const faces = face && !matches(face, "a, button, input, select, [role]") &&
      getComputedStyle(face).cursor === "pointer"
    ? [face]
    : [];
  return [...element.labels ?? [], ...faces].find((it) =>
    it.checkVisibility({ visibilityProperty: true })
  );
}

/** @param {Element} element @param {Inherited} outside @param {Walk} walk @returns {Part} */
function walkElement(element, outside, walk) {
  if (element.localName === "br") return { nodes: [], words: " " };
  const style = getComputedStyle(element);
  const display = style.display;
  if (display === "none" && !isToggle(element)) return UNDRAWN;
  if (display === "contents") return walkBoxless(element, style, outside, walk);
  /** @type {Inherited} */
  const above = inTopLayer(element, style)
    ? { clips: clipsAtTop(outside.clips.view), cursor: outside.cursor }
    : outside;
  const box = boxOf(element.getBoundingClientRect());
  const clip = ownClip(element, style, box, above.clips);
  const standIn = standInFor(element, box, clip);
  if (display === "none" && !standIn) return UNDRAWN;
  suspect(element, box);

  /** @type {PageNode} */
  const node = Object.assign(describe(element, style, above.cursor), {
    bounds: standIn ? boxOf(standIn.getBoundingClientRect()) : box,
    clip: standIn ? above.clips.flow : clip,
  });
  // React Native disables a row that has no action, and lets touches through to the switch in it.
  const passesTouches = style.pointerEvents === "none";
  const inPassiveRow = node.enabled === false
    ? passesTouches && !isControl(element)
    : above.inPassiveRow;
  const works = above.inPassiveRow && node.clickable && !passesTouches;
  if (above.disabled && !works) node.enabled = false;
  if (element === walk.focused) node.focused = true;
  if (isCalendar(element)) node.native.calendar = "true";
  if (scrolls(element, style)) node.scrollable = true;
  const caption = above.caption || controlOf(element) !== null;
  const faded = above.faded || style.opacity === "0" || isTurnedAway(element, style) ||
    isInactiveTab(element, style);
  if (faded || style.visibility !== "visible" || display === "none") {
    node.native.concealed = "true";
    const styledAway = isToggle(element) && !above.faded &&
      (standIn || style.visibility === "visible");
    if (!styledAway) node.hidden = true;
  }

  const fading = above.fading || walk.fadingOut.has(element);
  if (fading) node.native.fading = "true";

  const isPinned = style.position === "fixed" || style.position === "sticky";
  const pinned = isPinned ? element : above.pinned;
  const isFloat = pinned && !node.hidden && hasFill(style);
  if (isFloat) walk.floats.push({ element, node, pinned });
  const isLayer = isFloat || (style.position === "absolute" && !node.hidden && hasFill(style));
  if (isLayer && hasArea(overlap(box, clip))) walk.layers.push({ element, node });

  const layersBefore = walk.layers.length;
  const clips = innerClips(element, style, box, clip, above.clips);
  const content = walkChildren(element, style, {
    clips,
    cursor: style.cursor,
    faded,
    fading,
    pinned: isFloat ? undefined : pinned,
    caption,
    disabled: node.enabled === false && node.type !== "fieldset",
    inPassiveRow,
    owner: node.clickable ? element : above.owner,
  }, walk);
  if (node.role === "select") content.nodes.push(...pickerNodes(element, box, above.clips.view));
  const isValue = node.text !== undefined;
  fill(element, node, content, style);
  noteIcons(node, style);
  if (caption && node.role === "text") node.native.caption = "true";
  if (node.role === "webview") {
    node.frame = { index: walk.frames.push(element) - 1, ...frameOrigin(element, style, box) };
  }
  // Text that overflows a box of no height is drawn all the same.
  const overflow = content.own && !hasArea(box) && style.overflow === "visible"
    ? contentsOf(element)
    : undefined;
  if (overflow) node.bounds = boxOf(overflow.getBoundingClientRect());
  const wrapped = overflow || standIn
    ? undefined
    : takeBoxOfContent(element, node, above.clips.view);
  if (clips.flow !== clip || style.fontSize === "0px") noteClippedText(element, style, node, above);
  noteOverflowingText(element, style, node);
  noteWordsOutOfView(element, node, above);
  const holdsBackdropOrPanel = walk.layers.length > layersBefore;
  if (!holdsBackdropOrPanel && isClosedSheet(node, style)) {
    node.clip = emptyAt(node.bounds);
  }
  const kept = keep(
    { element, node, owner: above.owner, standIn: standIn ?? overflow ?? wrapped },
    walk,
  );

  const nodes = kept ? [node] : [];
  const words = node.hidden || isValue || !hasArea(overflow ? node.bounds : box, 1)
    ? ""
    : content.words;
  // A button is no part of the sentence beside it, though a link is.
  const standsApart = node.clickable && display !== "inline";
  if (!display.startsWith("inline") || standsApart) return { nodes, words: ` ${words} ` };
  const plain = display === "inline" && node.role === "text" && !node.clickable && words !== "";
  return { nodes, words, line: words, runs: plain ? 1 : 0 };
}

/**
 * A modal's wrapper has no height, since all in it is fixed or floats. A test that names it means
 * what it holds. Gives that content, if any of it shows.
 * @param {Element} element @param {PageNode} node @param {Box} view
 */
function takeBoxOfContent(element, node, view) {
  const isNamed = (node.id && !node.clickable) || node.role === "dialog";
  if (!isNamed || node.hidden || hasArea(node.bounds)) return;
  const boxes = shownBoxesIn(node);
  if (boxes.length === 0) return;
  Object.assign(node, { bounds: boxes.reduce(boxAround), clip: view });
  return contentsOf(element);
}

/**
 * A sheet's clear wrapper may stay over the page, and let touches through, once its panel has left.
 * @param {PageNode} node @param {Style} style
 */
function isClosedSheet(node, style) {
  return node.role === "dialog" && style.pointerEvents === "none" && !node.native.ownText &&
    !hasFill(style) && shownBoxesIn(node).length === 0;
}

/** Of the outermost that show, but not of a clear layer with nothing in it. @type {(node: PageNode) => Box[]} */
function shownBoxesIn({ children = [] }) {
  return children.flatMap((child) => {
    const [box, inner] = [overlap(child.bounds, child.clip), shownBoxesIn(child)];
    const isDrawn = child.text || child.role !== "group" || inner.length > 0;
    return !child.hidden && isDrawn && hasArea(box, 1) ? [box] : inner;
  });
}

/**
 * A slot, or any `display: contents`, gives its content to its parent, unless it has a name.
 * @param {Element} element
 * @param {Style} style
 * @param {Inherited} outside
 * @param {Walk} walk
 * @returns {Part}
 */
function walkBoxless(element, style, outside, walk) {
  const facts = describe(element, style, outside.cursor);
  suspect(element, outside.clips.view);
  const content = walkChildren(element, style, outside, walk);
  if (element instanceof HTMLSlotElement || !(facts.id || facts.role || facts.clickable)) {
    return content;
  }
  const range = contentsOf(element);
  /** @type {PageNode} */
  const node = { ...facts, bounds: boxOf(range.getBoundingClientRect()), clip: outside.clips.flow };
  if (outside.faded || style.visibility !== "visible") {
    node.hidden = true;
    node.native.concealed = "true";
  }
  fill(element, node, content, style);
  const kept = keep({ element, node, owner: outside.owner, standIn: range }, walk);
  return { nodes: kept ? [node] : [], words: content.words };
}

/** @param {Element} element @param {PageNode} node @param {Content} content @param {Style} style */
function fill(element, node, content, style) {
  if (content.nodes.length > 0) node.children = content.nodes;
  if (node.text === undefined) {
    const runsOn = content.own || content.runs > 1;
    // A host's own text is drawn somewhere inside its shadow tree.
    const whole = READ_WHOLE.test(node.role ?? "") || (node.native.ownText && !content.own);
    const text = whole ? content.words : runsOn ? content.line : "";
    node.text = /^(pre|break)/.test(style.whiteSpace) ? text.trim() : collapse(text);
  }
  Object.assign(node.native, splitLineOf(element, content, style));
  node.text ||= undefined;
  node.role ??= node.scrollable ? "scroll" : node.text ? "text" : "group";
}

/**
 * Empty wrappers go, and so does what lies off screen once enough of that has been kept.
 * @param {Entry} entry @param {Walk} walk
 */
function keep(entry, walk) {
  const { element, node } = entry;
  if (walk.selector && matches(element, walk.selector)) node.matched = true;
  const named = node.text || node.id || node.native.maestroId || node.label || node.clickable ||
    node.native.interactive;
  const visible = !node.hidden && hasArea(overlap(node.bounds, node.clip));
  if (visible && node.text) noteSplitNumber(walk.touchable.at(-1), entry);
  if (visible && (named || node.matched)) walk.touchable.push(entry);
  const needed = node.children || node.matched || node.focused;
  if (!needed && !named && node.role === "group" && !node.native.role) return false;
  if (visible || walk.offScreen++ < OFF_SCREEN_KEPT || needed) return true;
  walk.cutOff = true;
  return false;
}
