/** Rows and tiles that have no element around their parts, as React Native and Compose list them. */
import { centerOf, heightOf, holdsRect, widthOf } from "../core/geometry.ts";
import type { ScreenNode } from "../core/screen.ts";
import { sharesColumn, sharesRow } from "./rows.ts";
import { nameOf } from "./text.ts";

/** Of a title's height. The lines of one row lie closer than this, and two rows lie further apart. */
const LINE_GAP = 0.6;
const MOST_LINES = 3;

export function hasLetters(node: ScreenNode): boolean {
  return /\p{L}/u.test(nameOf(node));
}

function isBlank(node: ScreenNode): boolean {
  return node.children.length === 0 && nameOf(node) === "" && !node.clickable && !node.checkable;
}

/**
 * The siblings in the anchor's row, if its parent holds several rows with a background each. React
 * Native lists that as an empty box before the row's texts.
 */
export function rowOnBackground(anchor: ScreenNode): ScreenNode[] | undefined {
  const cells = (anchor.parent?.children ?? []).filter((it) => it.visible);
  const on = (box: ScreenNode) =>
    cells.filter((it) => it.index > box.index && holdsRect(box.bounds, it.bounds));
  const boxes = cells.filter(isBlank);
  const own = boxes.findLast((it) =>
    it.index < anchor.index && holdsRect(it.bounds, anchor.bounds)
  );
  if (!own) return;
  const isPeer = (box: ScreenNode) =>
    box !== own && isNear(widthOf(box.bounds), widthOf(own.bounds)) &&
    on(box).some((it) =>
      it.type === anchor.type && nameOf(it) !== "" &&
      isNear(it.bounds.left - box.bounds.left, anchor.bounds.left - own.bounds.left) &&
      isNear(it.bounds.top - box.bounds.top, anchor.bounds.top - own.bounds.top)
    );
  return boxes.some(isPeer) ? on(own) : undefined;
}

/** The texts on the lines that hang close under a title, unless those lines are a list. */
export function linesUnder(title: ScreenNode): ScreenNode[] {
  const isText = (it: ScreenNode) => it.role === "text" && it.children.length === 0;
  const cells = title.parent?.children ?? [];
  const column = cells.filter((it) => isText(it) && isAligned(it, title));
  const areClose = (upper?: ScreenNode, lower?: ScreenNode) =>
    !!upper && !!lower &&
    lower.bounds.top - upper.bounds.bottom < heightOf(title.bounds) * LINE_GAP;
  const titleIndex = column.indexOf(title);
  if (titleIndex < 0) return [];
  const first = column.findLastIndex((it, at) => at <= titleIndex && !areClose(column[at - 1], it));
  const last = column.findIndex((it, at) => at >= titleIndex && !areClose(it, column[at + 1]));
  const close = column.slice(first, last + 1);
  const lines = column.slice(titleIndex + 1, last + 1);
  const textsBeside = (line: ScreenNode) =>
    cells.filter((it) => it !== line && isText(it) && sharesRow(it, line));
  // Subtotal, Shipping and Total are equally high, and have an amount each.
  const isTable = close.every((it) => isNear(heightOf(it.bounds), heightOf(title.bounds))) &&
    lines.some((line) => textsBeside(line).length > 0) &&
    (close[0] !== title || close.length === column.length);
  if (isTable || close.length > MOST_LINES) return [];
  // In a grid, a text may hang under the next tile's title. An amount beside words is no title.
  const neighbours = textsBeside(title).filter((it) =>
    it.bounds.top === title.bounds.top && (hasLetters(it) || !hasLetters(title))
  );
  return cells.filter((cell) =>
    isText(cell) && lines.some((line) => sharesRow(line, cell)) &&
    !neighbours.some((it) => isAligned(it, cell))
  );
}

/** Tells whether a node belongs to a tile beside the anchor's, where neither has a background. */
export function tilesBeside(anchor: ScreenNode): (node: ScreenNode) => boolean {
  const cells = anchor.parent?.children ?? [];
  const titles = cells.filter((it) => areTwins(it, anchor));
  const column = cells.filter((it) => isAligned(it, anchor));
  return (node) => {
    if (node.parent !== anchor.parent) return false;
    if (sharesRow(anchor, node) || sharesColumn(anchor, node)) return false;
    // A card's second line may have two columns as well, which then say different things.
    return titles.some((it) => isAligned(it, node)) &&
      column.some((it) => areTwins(it, node) && shapeOf(it) === shapeOf(node));
  };
}

/** The same for "3 orders" and "1 order", and not for "08:00" and "$420". */
function shapeOf(node: ScreenNode): string {
  const name = nameOf(node);
  return /\d/.test(name) ? name.replace(/\d[\d.,]*/g, "#").replace(/[\p{L}\s]/gu, "") : name;
}

/** Built alike, and side by side. */
function areTwins(a: ScreenNode, b: ScreenNode): boolean {
  return a.bounds.top === b.bounds.top && a.bounds.bottom === b.bounds.bottom &&
    a.type === b.type && a.id === b.id && !sharesColumn(a, b);
}

/** By their left edges or their middles. A row's right-hand texts line up at their right edges. */
function isAligned({ bounds: a }: ScreenNode, { bounds: b }: ScreenNode): boolean {
  return a.left === b.left || isNear(centerOf(a).x, centerOf(b).x);
}

/** Equal but for rounding to pixels. */
export function isNear(a: number, b: number): boolean {
  return Math.abs(a - b) <= 1;
}
