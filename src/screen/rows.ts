/** Which elements lie in one row or column. */
import type { Screen, ScreenNode } from "../core/screen.ts";
import { cardOf } from "./row_titles.ts";
import { closest, descendantsOf, holds, rowOf } from "./tree.ts";

export function sharesRow({ bounds: a }: ScreenNode, { bounds: b }: ScreenNode): boolean {
  const shared = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
  return shared * 2 > Math.min(a.bottom - a.top, b.bottom - b.top);
}

/** Its own row has a cell in the anchor's column. A side bar's entries lie in no such row. */
export function isInOtherRow(screen: Screen, anchor: ScreenNode, picked: ScreenNode): boolean {
  // The second line of a list's item is no other row.
  if (rowOf(anchor) === picked.parent) return false;
  if (isInOtherCard(screen, anchor, picked)) return true;
  const row = closest(picked, (it) => !it.parent || holds(it.parent, anchor))!;
  const isFlat = row === picked && picked.parent === anchor.parent;
  const cells = isFlat ? picked.parent?.children ?? [] : descendantsOf(screen, row);
  return !sharesRow(anchor, picked) &&
    cells.some((cell) =>
      cell !== picked && cell.text !== "" && cell.type === anchor.type &&
      Math.abs(cell.bounds.left - anchor.bounds.left) < 1 && sharesRow(cell, picked)
    );
}

/** The card around it is built like the anchor's, and has a text of its own in the anchor's place. */
export function isInOtherCard(screen: Screen, anchor: ScreenNode, picked: ScreenNode): boolean {
  const marked = cardOf({ screen, node: picked });
  const card = marked ?? closest(picked, (it) => !!it.parent && holds(it.parent, anchor));
  const own = card && closest(anchor.parent, (it) => it.parent === card.parent);
  if (!own || own === card || own.type !== card.type) return false;
  const textsIn = (box: ScreenNode) => descendantsOf(screen, box).filter((it) => it.text !== "");
  const areInOnePlace = (inOwn: ScreenNode, inCard: ScreenNode) =>
    (["left", "top"] as const).every((edge) =>
      Math.abs(inCard.bounds[edge] - card.bounds[edge] - inOwn.bounds[edge] + own.bounds[edge]) < 2
    );
  // Two sections of a page begin alike too, so an unmarked card must go on as the anchor's does.
  if (!marked && !textsIn(own).some((it) => areInOnePlace(it, picked))) return false;
  return textsIn(own).length > 1 &&
    textsIn(card).some((it) =>
      it.index < picked.index && it.type === anchor.type && areInOnePlace(anchor, it)
    );
}

export function sharesColumn({ bounds: a }: ScreenNode, { bounds: b }: ScreenNode): boolean {
  return a.left < b.right && b.left < a.right;
}
