/** Which elements lie in one row or column. */
import type { Screen, ScreenNode } from "../core/screen.ts";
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
