/** Which elements lie in one row or column, and what names a row. */
import type { Element, Screen, ScreenNode } from "../core/screen.ts";
import { nameOf, normalize } from "./text.ts";
import { closest, descendantsOf, holds, isControl, ownerOf, rowOf } from "./tree.ts";

export interface NamedElement extends Element {
  /** What the user gave as `--within` to name it. */
  within?: string;
}

export function sharesRow({ bounds: a }: ScreenNode, { bounds: b }: ScreenNode): boolean {
  const shared = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
  return shared * 2 > Math.min(a.bottom - a.top, b.bottom - b.top);
}

/** Its own row has a cell in the anchor's column. A side bar's entries lie in no such row. */
export function isInOtherRow(screen: Screen, anchor: ScreenNode, picked: ScreenNode): boolean {
  if (rowOf(anchor) && rowOf(anchor) === picked.parent) return false;
  const row = closest(picked, (it) => !it.parent || holds(it.parent, anchor))!;
  const isFlat = row === picked && picked.parent === anchor.parent;
  const cells = isFlat ? picked.parent?.children ?? [] : descendantsOf(screen, row);
  return !sharesRow(anchor, picked) &&
    cells.some((cell) =>
      cell !== picked && cell.text !== "" && cell.type === anchor.type &&
      Math.abs(cell.bounds.left - anchor.bounds.left) < 1 && sharesRow(cell, picked)
    );
}

/** A row's place in its list, such as `2` or `#2`, passes to another row when the list changes. */
export function isRank(text: string): boolean {
  return /^#?\d{1,3}[.)]?$/.test(text.trim());
}

/**
 * The texts by which a row could be named, the best first: the one that the user has named it by, and
 * then as they stand, with a rank last.
 */
export function titlesByFitness(texts: ScreenNode[], within = ""): ScreenNode[] {
  const order = (name: string) => normalize(name) === normalize(within) ? 0 : isRank(name) ? 2 : 1;
  return texts.filter(nameOf).sort((a, b) => order(nameOf(a)) - order(nameOf(b)));
}

/** The text that names the row in which an element lies. */
export function titleOfRow({ screen, node, within }: NamedElement): ScreenNode | undefined {
  const row = rowOf(node);
  if (!row) return;
  const texts = screen.nodes.slice(row.index, row.end);
  const [best] = titlesByFitness(texts, within);
  // A rank is better than the caption of a button that every row has.
  const isCaption = best && ownerOf(screen, best) !== row && isControl(ownerOf(screen, best));
  return isCaption ? texts.find(nameOf) : best;
}

export function sharesColumn({ bounds: a }: ScreenNode, { bounds: b }: ScreenNode): boolean {
  return a.left < b.right && b.left < a.right;
}
