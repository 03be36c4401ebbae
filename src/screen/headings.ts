/** The part of a page that a heading stands for. */
import { widthOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { closest, descendantsOf, holds } from "./tree.ts";

/** The heading, the table's caption or the head of a group of its rows that a text is, or lies in. */
export function headingOf(node: ScreenNode): ScreenNode | undefined {
  return closest(node, (it) =>
    it.role === "heading" || it.type === "caption" ||
    isGroupHead(it));
}

/** It spans its row. A row's own `th` may be alone too, since empty cells are not listed. */
function isGroupHead({ type, bounds, parent }: ScreenNode): boolean {
  return type === "th" && widthOf(bounds) > 0.95 * widthOf(parent!.bounds);
}

/** The other headings in `box` that are not of a lower rank than `own`. */
function rivalsOf(screen: Screen, box: ScreenNode, own: ScreenNode): ScreenNode[] {
  const isBelow = ({ type }: ScreenNode) => /^h\d$/.test(type) && type > own.type;
  const isAlike = (it: ScreenNode) =>
    own.role === "heading" ? it.role === "heading" && !isBelow(it) : it.type === own.type;
  return descendantsOf(screen, box).filter((it) =>
    it !== own && isAlike(it) && headingOf(it) === it
  );
}

/** Sections may have no element each, so that only their headings part them. */
export function inSectionOf(
  screen: Screen,
  box: ScreenNode,
  own: ScreenNode,
  nodes: ScreenNode[],
): ScreenNode[] {
  const rivals = own.parent === box ? rivalsOf(screen, box, own) : [];
  const next = rivals.find((it) => it.index > own.index)?.index ?? Infinity;
  const first = rivals[0]?.index < own.index ? own.index : 0;
  return nodes.filter(({ index }) => index >= first && index < next);
}

/** Whether it heads all of `box`, and not just one of the items or sections in that. */
export function headsAllOf(screen: Screen, box: ScreenNode, heading: ScreenNode): boolean {
  const item = heading.type !== "th" && closest(heading, (it) => it.role === "item");
  return (!item || holds(item, box)) && rivalsOf(screen, box, heading).length === 0;
}
