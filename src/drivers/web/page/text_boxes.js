/** Where an element's words are drawn, which need not be where its box is. */
/** @import { Entry, PageNode, Style } from "./shapes.js" */
/** @import { Content, Inherited } from "./walk.js" */
import { boxOf, emptyAt, encloses, hasArea, overlap } from "./boxes.js";
import { collapse } from "./facts.js";
import { shadowOf } from "./flat_tree.js";

/** Letters may reach beyond a tight line, by this share of the font's size. */
const GLYPH_OVERHANG = 0.3;

/** @param {Node} node */
export function contentsOf(node) {
  const range = document.createRange();
  range.selectNodeContents(node);
  return range;
}

/**
 * For an element that clips its own words. Its box may have room for its padding alone.
 * @param {Element} element @param {Style} style @param {PageNode} node @param {Inherited} above
 */
export function noteClippedText(element, style, node, { owner }) {
  if (!node.native.ownText || shadowOf(element) || node.children) return;
  const words = contentsOf(element).getBoundingClientRect();
  const drawn = overlap(words, node.bounds);
  const room = element.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  const isTooWide = element.scrollWidth > element.clientWidth + 1 && words.width > room + 1;
  const slack = 2 * GLYPH_OVERHANG * parseFloat(style.fontSize);
  if (isTooWide || words.height - (drawn.bottom - drawn.top) > slack) {
    node.native.textCutOff = "true";
  }
  // A control stays in sight without its words, as one that shows an icon in their place does.
  if (node.clickable || owner) return;
  if (!hasArea(drawn, 1)) node.clip = emptyAt(node.bounds);
}

/**
 * Words may run out of their own box, and on past the edge of one around it.
 * @param {Element} element @param {Style} style @param {PageNode} node
 */
export function noteOverflowingText(element, style, node) {
  if (!node.native.ownText || !encloses(node.clip, node.bounds) || style.overflow !== "visible") {
    return;
  }
  const slack = GLYPH_OVERHANG * parseFloat(style.fontSize);
  const { scrollWidth, clientWidth, scrollHeight, clientHeight } = element;
  if (scrollWidth <= clientWidth + slack && scrollHeight <= clientHeight + slack) return;
  // A logo moves its words wholly out of sight.
  const shown = textBoxesOf(element).filter((box) => hasArea(overlap(box, node.clip)));
  if (shown.some((box) => !encloses(node.clip, box, slack))) node.native.textCutOff = "true";
}

/**
 * The box of a text that peeks into view may hold only padding there.
 * @param {Element} element @param {PageNode} node @param {Inherited} above
 */
export function noteWordsOutOfView(element, node, { owner }) {
  if (!node.native.ownText || node.children || node.clickable || owner) return;
  const shown = overlap(node.bounds, node.clip);
  if (encloses(node.clip, node.bounds) || !hasArea(shown) || shadowOf(element)) return;
  const words = contentsOf(element).getBoundingClientRect();
  if (hasArea(words) && !hasArea(overlap(words, shown))) node.native.wordsOutOfView = "true";
}

/** More digits, or decimals other than zeros, which leave the value as it is. */
const CONTINUES_NUMBER = /^([.,](?!0+$))?\d/;

/**
 * A badge or a price may give each digit, or its decimals, an element. Marks two that are drawn as
 * one number.
 * @param {Entry | undefined} first @param {Entry} second
 */
export function noteSplitNumber(first, second) {
  if (!first || first.owner !== second.owner) return;
  const [head, tail] = [first, second].map(({ node }) =>
    !node.children && !node.clickable && node.text || ""
  );
  if (!/\d$/.test(head) || !CONTINUES_NUMBER.test(tail)) return;
  const [a, b] = [textBoxesOf(first.element).at(-1), textBoxesOf(second.element).at(0)];
  if (!a || !b || Math.abs(b.left - a.right) > 1 || b.top >= a.bottom || a.top >= b.bottom) return;
  first.node.native.wholeNumber = second.node.native.wholeNumber = head + tail;
}

/** Without the element's empty children, such as a ripple that fills it. @param {Element} element */
export function textBoxesOf(element) {
  return [...element.childNodes].filter((it) => it instanceof Text && it.data.trim() !== "")
    .map((text) => boxOf(contentsOf(text).getBoundingClientRect()));
}

/**
 * A flex box, a grid, floats or inline blocks make each piece of a sentence a text of its own. This gives what
 * they read as together: a `lineText`, or a `rowText` if they are only elements side by side.
 * @param {Element} element @param {Content} content @param {Style} style
 */
export function splitLineOf(element, content, style) {
  const { nodes, own, words, line, runs } = content;
  const hasPieces = own ||
    (nodes.length > 1 && nodes.every((it) => !it.children) && /\p{L}/u.test(words));
  const isRow = hasPieces && nodes.length > 0 && laysOutOneRow(element, content, style);
  const hasInlineBlocks = !own && runs <= 1 && nodes.length > 1 && /\p{L}/u.test(line);
  const isShown = (/** @type {PageNode} */ it) =>
    !it.clickable && hasArea(overlap(it.bounds, it.clip));
  if (!(isRow || hasInlineBlocks) || !nodes.every(isShown)) return;
  if (!isRow) return { lineText: collapse(line) };
  return { [own ? "lineText" : "rowText"]: collapse(words) };
}

/** @param {Element} element @param {Content} content @param {Style} style */
function laysOutOneRow(element, { nodes, own, words, line }, style) {
  if (style.display.endsWith("flex")) return style.flexDirection === "row";
  // A block beside an element's own words floats there.
  const hasBlocks = style.display.endsWith("grid") || (own && collapse(words) !== collapse(line));
  if (!hasBlocks) return false;
  const boxes = [...nodes.map(({ bounds }) => bounds), ...textBoxesOf(element)];
  const { top, bottom } = boxes.reduce(overlap);
  return bottom - top > 1;
}
