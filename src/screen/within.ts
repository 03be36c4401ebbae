/** `--within`: which matches belong to the element, row or card that it names. */
import { centerOf, heightOf, widthOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { isScroller } from "./build.ts";
import { isNear, linesUnder, rowOnBackground, tilesBeside } from "./flat_rows.ts";
import { sharesColumn } from "./rows.ts";
import { hasId, nameOf, textMatcher } from "./text.ts";
import {
  closest,
  descendantsOf,
  holds,
  isAppNode,
  isControl,
  ownerOf,
  shareOf,
  subtreeOf,
} from "./tree.ts";

/** `found` is in tree order. */
export function keepWithin(screen: Screen, found: ScreenNode[], scope: string): ScreenNode[] {
  const nodes = screen.nodes.filter(isAppNode);
  const boxes = new Set(nodes.filter((node) => hasId(node, scope)));
  if (boxes.size > 0) return found.filter((node) => closest(node.parent, (it) => boxes.has(it)));

  const fits = textMatcher(scope, "normalized");
  const anchors = nodes.filter((node) => [node.text, node.label, node.hint].some(fits));
  const kept = new Set(anchors.flatMap((anchor) => inRowOf(screen, anchor, found, anchors)));
  return found.filter((node) => kept.has(node));
}

/** Never reaches into another row: a row without a match gives none. */
function inRowOf(
  screen: Screen,
  anchor: ScreenNode,
  found: ScreenNode[],
  anchors: ScreenNode[],
): ScreenNode[] {
  const isInOtherTile = tilesBeside(anchor);
  let branch = anchor;
  for (let box: ScreenNode | null = anchor; box; branch = box, box = box.parent) {
    const inside = found.slice(firstFrom(found, box.index), firstFrom(found, box.end))
      .filter((node) => !isInOtherTile(node));
    const level = inside.filter((node) => isLevelWith(anchor, node));
    const flatRow = box === anchor.parent && screen.platform !== "chromium" &&
      rowOnBackground(anchor);
    if (flatRow) return inside.filter((node) => flatRow.some((cell) => holds(cell, node)));
    if (box !== anchor && (isScroller(box) || shareOf(screen, box) > 0.8)) {
      const lines = level.length === 0 && screen.platform !== "chromium" ? linesUnder(anchor) : [];
      return [...level, ...inside.filter((node) => lines.includes(node))];
    }
    if (inside.length === 0) continue;
    // Rows laid out flat in one box share it; only the geometry tells them apart.
    if (level.length > 0) return level;
    if (isOneRecord(screen, box, anchor)) return inside;
    // A name in a page's header or toast does not name the list that has a row of that name.
    const rivals = isPage(box) ? anchors : [];
    return inside.filter((node) => {
      const part = closest(node, (it) => it.parent === branch.parent);
      if (!part || part === branch) return true;
      if (rivals.some((it) => it !== node && holds(part, it))) return false;
      return areInOneRow(screen, branch, part) || !isPeerRow(screen, part, branch, anchor, node);
    });
  }
  return [];
}

/** The place in `nodes` of the first that is at or after `index` in the tree. */
function firstFrom(nodes: ScreenNode[], index: number): number {
  let [low, high] = [0, nodes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (nodes[middle].index < index) low = middle + 1;
    else high = middle;
  }
  return low;
}

function isLevelWith(anchor: ScreenNode, node: ScreenNode): boolean {
  const spans = (a: ScreenNode, b: ScreenNode) => {
    const { y } = centerOf(b.bounds);
    return y >= a.bounds.top && y < a.bounds.bottom;
  };
  return spans(anchor, node) || spans(node, anchor);
}

/** A card's header and body are built alike, as two rows are. The page's markup tells them apart. */
function isOneRecord(screen: Screen, box: ScreenNode, anchor: ScreenNode): boolean {
  const parts = descendantsOf(screen, box);
  if (screen.platform !== "chromium" || parts.some((it) => it.role === "item")) return false;
  const heading = closest(anchor, (it) => it.role === "heading");
  if (heading) {
    const isBelow = ({ type }: ScreenNode) => /^h\d$/.test(type) && type > heading.type;
    return parts.every((it) => it === heading || it.role !== "heading" || isBelow(it));
  }
  const hasOneTitle = (card: ScreenNode) =>
    card.children.filter((part) => subtreeOf(screen, part).some((it) => it.type === anchor.type))
      .length === 1;
  if (!hasOneTitle(box) || parts.find((it) => it.text !== "") !== anchor) return false;
  return box.role === "item" || box.type === "article" ||
    !!box.parent?.children.some((it) => it !== box && it.type === box.type && hasOneTitle(it));
}

/** It with the wrappers that hold nothing else. */
function withWrappers(node: ScreenNode): ScreenNode {
  return closest(node, (it) => it.parent?.children.length !== 1 || it.role === "item")!;
}

/** The body, or the root of an app that has only its toasts and dialogs beside it. */
function isPage(box: ScreenNode): boolean {
  const { type, parent } = withWrappers(box);
  return type === "html" || parent?.type === "body";
}

/** Two columns or two lines of a row are built alike, as two rows are. */
function areInOneRow(screen: Screen, own: ScreenNode, other: ScreenNode): boolean {
  const row = withWrappers(own.parent!);
  const namesIn = (box: ScreenNode) => subtreeOf(screen, box).filter(nameOf);
  const [title = own] = namesIn(own);
  const isItem = row.role === "item" &&
    !descendantsOf(screen, row).some((it) => it.role === "item");
  // An item's later lines may be rows of their own, such as the articles of an order.
  if (sharesColumn(own, other)) return isItem && title === namesIn(row)[0];
  // Tiles, and the days of a calendar, stand side by side too, and are equally wide.
  if (isNear(widthOf(own.bounds), widthOf(other.bounds))) return false;
  const isTwin = (it: ScreenNode) =>
    it !== row && it.type === row.type && isNear(heightOf(it.bounds), heightOf(row.bounds)) &&
    namesIn(it).some(({ type, bounds }) =>
      type === title.type && sharesColumn(it, row) && isNear(bounds.left, title.bounds.left)
    );
  return isItem || row.parent?.role === "list" || !!row.parent?.children.some(isTwin);
}

/** Whether `peer`, which holds `node`, is built like its sibling `row` and has a title of its own. */
function isPeerRow(
  screen: Screen,
  peer: ScreenNode,
  row: ScreenNode,
  title: ScreenNode,
  node: ScreenNode,
): boolean {
  if (peer.type !== row.type || row.children.length === 0) return false;
  if (peer.type === "details") return true;
  // In a row that takes taps, every text is the label of a control.
  const tappable = ownerOf(screen, title);
  const isTappableRow = (it: ScreenNode) =>
    isControl(it) && it.type === tappable.type &&
    Math.abs(widthOf(it.bounds) - widthOf(tappable.bounds)) <= 1 &&
    descendantsOf(screen, it).some((inner) =>
      nameOf(inner) !== "" && inner.role !== "image" && !holds(node, inner)
    );
  const isTappable = isControl(tappable) && holds(row, tappable);
  if (isTappable && subtreeOf(screen, peer).some(isTappableRow)) return true;
  const own = ownerOf(screen, node);
  return descendantsOf(screen, peer).some((it) =>
    nameOf(it) !== "" && !holds(own, it) && ownerOf(screen, it).role !== "button"
  );
}
