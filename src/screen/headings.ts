/** The part of a page that a heading stands for. */
import { widthOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { hasLetters } from "./flat_rows.ts";
import { closest, descendantsOf, holds } from "./tree.ts";

/** The heading, the table's caption or the head of a group of its rows that a text is, or lies in. */
export function headingOf(node: ScreenNode): ScreenNode | undefined {
  return closest(node, (it) => it.role === "heading" || it.type === "caption" || isGroupHead(it));
}

/** It spans its row. A row's own `th` may be alone too, since empty cells are not listed. */
function isGroupHead({ type, bounds, parent }: ScreenNode): boolean {
  return type === "th" && widthOf(bounds) > 0.95 * widthOf(parent!.bounds);
}

/** Whether `box` has another heading that is not of a lower rank than `own`. */
function hasRivalIn(screen: Screen, box: ScreenNode, own: ScreenNode): boolean {
  const isBelow = ({ type }: ScreenNode) => /^h\d$/.test(type) && type > own.type;
  const isAlike = (it: ScreenNode) =>
    own.role === "heading" ? it.role === "heading" && !isBelow(it) : it.type === own.type;
  return descendantsOf(screen, box).some((it) => it !== own && isAlike(it) && headingOf(it) === it);
}

function isRecord({ role, type }: ScreenNode): boolean {
  return role === "item" || type === "article";
}

/**
 * Sections may have no element each, so that only their headings part them. A card's price or figure
 * is often a heading too, and begins no section.
 */
export function inSectionOf(box: ScreenNode, own: ScreenNode, nodes: ScreenNode[]): ScreenNode[] {
  const countIn = ({ children }: ScreenNode) =>
    children.filter((it) => it.type === own.type).length;
  const isLikeCard = (it: ScreenNode) =>
    it !== box && it.type === box.type && countIn(it) === countIn(box);
  if (own.parent !== box || isRecord(box) || box.parent?.children.some(isLikeCard)) return nodes;
  const peers = box.children.filter((it) => it !== own && it.type === own.type && hasLetters(it));
  const next = peers.find((it) => it.index > own.end)?.index ?? Infinity;
  const first = peers.some((it) => it.end < own.index) ? own.index : 0;
  return nodes.filter(({ index }) => index >= first && index < next);
}

/** Whether it heads all of `box`, and not just one of the items, lists or sections in that. */
export function headsAllOf(screen: Screen, box: ScreenNode, heading: ScreenNode): boolean {
  const part = closest(
    heading,
    (it) =>
      it.type === "tbody" || (isRecord(it) && heading.type !== "th") ||
      (it.type === "section" && !closest(it, isRecord)) ||
      it.children.some(({ role, index }) => role === "list" && index > heading.index),
  );
  return (!part || holds(part, box)) && !hasRivalIn(screen, box, heading);
}

/** Whether no words come before it in `box`. */
export function isFirstIn(screen: Screen, box: ScreenNode, heading: ScreenNode): boolean {
  return screen.nodes.slice(box.index, heading.index).every((it) =>
    it.text === "" || holds(it, heading)
  );
}
