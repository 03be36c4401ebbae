/** `--within`: which matches belong to the element, row or card that it names. */
import { centerOf, widthOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { isScroller } from "./build.ts";
import { hasLetters, isNear, linesUnder, rowOnBackground, tilesBeside } from "./flat_rows.ts";
import { headingOf, headsAllOf, inSectionOf, isFirstIn } from "./headings.ts";
import { sharesColumn, sharesRow } from "./rows.ts";
import { hasId, nameOf, textMatcher } from "./text.ts";
import { isMessage } from "./toast.ts";
import {
  closest,
  descendantsOf,
  firstNamedIn,
  holds,
  isAppNode,
  isControl,
  ownerOf,
  rowOf,
  shareOf,
  subtreeOf,
} from "./tree.ts";

/** `found` is in tree order. `loosely` also keeps what may belong to the row, or to one beside it. */
export function keepWithin(
  screen: Screen,
  found: ScreenNode[],
  scope: string,
  { loosely = false } = {},
): ScreenNode[] {
  const nodes = screen.nodes.filter(isAppNode);
  const boxes = new Set(nodes.filter((node) => hasId(node, scope)));
  if (boxes.size > 0) return found.filter((node) => closest(node.parent, (it) => boxes.has(it)));

  const fits = textMatcher(scope, "normalized");
  const anchors = nodes.filter((node) => [node.text, node.label, node.hint].some(fits));
  const kept = new Set(
    anchors.flatMap((anchor) =>
      inRowOf(screen, anchor, found, loosely).filter((node) => !yieldsToRow(anchor, node, anchors))
    ),
  );
  return found.filter((node) => kept.has(node));
}

/** A name in a page's header or toast does not name the content, if that has the name itself. */
function yieldsToRow(anchor: ScreenNode, node: ScreenNode, anchors: ScreenNode[]): boolean {
  if (anchors.length === 1) return false;
  const part = closest(node, (it) => !!it.parent && holds(it.parent, anchor));
  if (!part || holds(part, anchor)) return false;
  const bar = closest(anchor, (it) => it.type === "header" || it.type === "nav" || isMessage(it));
  const isOutside = (bar && !holds(bar, node) && !closest(anchor, (it) => it.role === "heading")) ||
    closest(node, (it) => it.type === "main" && !holds(it, anchor));
  return !!isOutside && anchors.some((it) => it !== node && it.role !== "image" && holds(part, it));
}

/** Never reaches into another row: a row without a match gives none. */
function inRowOf(
  screen: Screen,
  anchor: ScreenNode,
  found: ScreenNode[],
  loosely: boolean,
): ScreenNode[] {
  const isInOtherTile = tilesBeside(anchor);
  const heading = screen.platform === "chromium" ? headingOf(anchor) : undefined;
  let branch = anchor;
  for (let box: ScreenNode | null = anchor; box; branch = box, box = box.parent) {
    const inside = found.slice(firstFrom(found, box.index), firstFrom(found, box.end))
      .filter((node) => !isInOtherTile(node));
    const level = inside.filter((node) => isLevelWith(anchor, node));
    const flatRow = box === anchor.parent && screen.platform !== "chromium" &&
      rowOnBackground(anchor);
    if (flatRow) return inside.filter((node) => flatRow.some((cell) => holds(cell, node)));
    const isHeaded = () => !!heading && headsAllOf(screen, box!, heading);
    if (box !== anchor && (isScroller(box) || shareOf(screen, box) > 0.8)) {
      // A large box may be the heading's card, or the page around that.
      const mayBeCard = loosely || /^(section|article|table)$/.test(box.type);
      if (mayBeCard && isHeaded() && isFirstIn(screen, box, heading!)) return inside;
      const lines = level.length === 0 && screen.platform !== "chromium" ? linesUnder(anchor) : [];
      return [...level, ...inside.filter((node) => lines.includes(node))];
    }
    if (inside.length === 0) continue;
    // Rows laid out flat in one box share it; only the geometry tells them apart.
    if (level.length > 0) return level;
    if (heading ? isHeaded() : isOneRecord(screen, box, anchor)) return inside;
    return (heading && !loosely ? inSectionOf(box, heading, inside) : inside).filter((node) => {
      const peer = peerRowOf(screen, node, branch, anchor);
      return !peer ||
        (mayBeOneRow(screen, branch, peer) && (loosely || isAmountBeside(screen, branch, peer)));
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
  // A count may follow the title in the header.
  const hasOneTitle = (card: ScreenNode) => {
    const [title, ...more] = descendantsOf(screen, card).filter((it) => it.type === anchor.type);
    return !!title && more.every((it) => it.parent === title.parent && sharesRow(it, title));
  };
  if (!hasOneTitle(box) || parts.find((it) => it.text !== "") !== anchor) return false;
  return box.role === "item" || box.type === "article" ||
    !!box.parent?.children.some((it) => it !== box && it.type === box.type && hasOneTitle(it));
}

/** A row's two columns are built like two tiles, and an item's two lines like a comment and its reply. */
function mayBeOneRow(screen: Screen, own: ScreenNode, other: ScreenNode): boolean {
  if (firstNamedIn(screen, other).role === "heading") return false;
  if (!sharesColumn(own, other)) return !isNear(widthOf(own.bounds), widthOf(other.bounds));
  const item = closest(own.parent, (it) => it.role === "item");
  return !!item && !descendantsOf(screen, item).some((it) => it.role === "item");
}

/** In a list's row, an amount or a time beside words is no title of another tile. */
function isAmountBeside(screen: Screen, own: ScreenNode, other: ScreenNode): boolean {
  const isInListRow = rowOf(own.parent!)?.parent?.role === "list";
  return isInListRow && !sharesColumn(own, other) && hasLetters(firstNamedIn(screen, own)) &&
    !hasLetters(firstNamedIn(screen, other));
}

/** The sibling of `row` in which `node` lies, if it is built like it and has a title of its own. */
function peerRowOf(
  screen: Screen,
  node: ScreenNode,
  row: ScreenNode,
  title: ScreenNode,
): ScreenNode | undefined {
  const peer = closest(node, (it) => it.parent === row.parent);
  if (!peer || peer === row || peer.type !== row.type || row.children.length === 0) return;
  const isSummary = (it: ScreenNode) => it.type === "summary";
  if (closest(title, isSummary) && subtreeOf(screen, peer).some(isSummary)) return peer;
  // In a row that takes taps, every text is the label of a control.
  const tappable = ownerOf(screen, title);
  const isTappableRow = (it: ScreenNode) =>
    isControl(it) && it.type === tappable.type &&
    Math.abs(widthOf(it.bounds) - widthOf(tappable.bounds)) <= 1 &&
    descendantsOf(screen, it).some((inner) =>
      nameOf(inner) !== "" && inner.role !== "image" && !holds(node, inner)
    );
  const isTappable = isControl(tappable) && holds(row, tappable);
  if (isTappable && subtreeOf(screen, peer).some(isTappableRow)) return peer;
  const own = ownerOf(screen, node);
  const hasTitle = descendantsOf(screen, peer).some((it) =>
    nameOf(it) !== "" && !holds(own, it) && ownerOf(screen, it).role !== "button"
  );
  return hasTitle ? peer : undefined;
}
