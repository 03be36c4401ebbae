/** Rows of a list, also where the tree has no element for a row. */
import { centerOf, holdsRect, widthOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { nameOf } from "./text.ts";
import { closest, descendantsOf, holds } from "./tree.ts";

export function sharesRow({ bounds: a }: ScreenNode, { bounds: b }: ScreenNode): boolean {
  const shared = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
  return shared * 2 > Math.min(a.bottom - a.top, b.bottom - b.top);
}

/** Its own row has a cell in the anchor's column. A side bar's entries lie in no such row. */
export function isInOtherRow(screen: Screen, anchor: ScreenNode, picked: ScreenNode): boolean {
  const row = closest(picked, (it) => !it.parent || holds(it.parent, anchor))!;
  const isFlat = row === picked && picked.parent === anchor.parent;
  const cells = isFlat ? picked.parent?.children ?? [] : descendantsOf(screen, row);
  return !sharesRow(anchor, picked) &&
    cells.some((cell) =>
      cell !== picked && cell.text !== "" && cell.type === anchor.type &&
      Math.abs(cell.bounds.left - anchor.bounds.left) < 1 && sharesRow(cell, picked)
    );
}

export function sharesColumn({ bounds: a }: ScreenNode, { bounds: b }: ScreenNode): boolean {
  return a.left < b.right && b.left < a.right;
}

/**
 * Tells whether a node belongs to a tile beside the anchor's. React Native lists a tile's background
 * as an empty box before its texts. Without one, a twin of each in the other's column shows two tiles.
 */
export function tilesBeside(anchor: ScreenNode): (node: ScreenNode) => boolean {
  const cells = anchor.parent?.children ?? [];
  const boxes = cells.filter((it) => it.children.length === 0 && nameOf(it) === "");
  const own = boxes.findLast((it) =>
    it.index < anchor.index && holdsRect(it.bounds, anchor.bounds)
  );
  const backgrounds = boxes.filter((it) =>
    own && areTwins(it, own) && Math.abs(widthOf(it.bounds) - widthOf(own.bounds)) <= 1
  );
  const titles = cells.filter((it) => areTwins(it, anchor));
  const column = cells.filter((it) => isAligned(it, anchor));
  return (node) => {
    if (node.parent !== anchor.parent) return false;
    if (backgrounds.some((it) => holdsRect(it.bounds, node.bounds))) return true;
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
  return a.left === b.left || Math.abs(centerOf(a).x - centerOf(b).x) <= 1;
}
