/** Rows of a list, also where the tree has no element for a row. */
import { centerOf, heightOf, holdsRect, widthOf } from "../core/geometry.ts";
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
 * Whether `node` belongs to a tile beside the anchor's. React Native lists a tile's background as an
 * empty box before its texts. Without one, a twin of each in the other's column shows two tiles.
 */
export function isInOtherTile(anchor: ScreenNode, node: ScreenNode): boolean {
  const cells = anchor.parent?.children ?? [];
  if (node.parent !== anchor.parent || node === anchor) return false;
  const [own, other] = [anchor, node].map(({ index, bounds }) =>
    cells.findLast((it) =>
      it.index < index && it.children.length === 0 && nameOf(it) === "" &&
      holdsRect(it.bounds, bounds)
    )
  );
  if (own && other && own !== other && heightOf(own.bounds) === heightOf(other.bounds)) {
    return Math.abs(widthOf(own.bounds) - widthOf(other.bounds)) <= 1;
  }
  if (sharesRow(anchor, node) || sharesColumn(anchor, node)) return false;
  const hasTwin = (of: ScreenNode, beside: ScreenNode) =>
    cells.some((it) =>
      it.type === of.type && it.id === of.id && it.bounds.top === of.bounds.top &&
      it.bounds.bottom === of.bounds.bottom && isAligned(it, beside)
    );
  // The lines of a card that are all alike are no titles with their figures.
  return heightOf(anchor.bounds) !== heightOf(node.bounds) && hasTwin(anchor, node) &&
    hasTwin(node, anchor);
}

/** By their left edges or their middles. A row's right-hand texts line up at their right edges. */
function isAligned({ bounds: a }: ScreenNode, { bounds: b }: ScreenNode): boolean {
  return a.left === b.left || Math.abs(centerOf(a).x - centerOf(b).x) <= 1;
}
