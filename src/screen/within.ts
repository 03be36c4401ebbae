/** `--within`: which matches belong to the element, row or card that it names. */
import { centerOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { isScroller } from "./build.ts";
import { linesUnder, rowOnBackground, tilesBeside } from "./flat_rows.ts";
import { headingOf, headsAllOf, inSectionOf, isFirstIn } from "./headings.ts";
import { isInPeerRow } from "./peer_rows.ts";
import { sharesRow } from "./rows.ts";
import { hasId, textMatcher } from "./text.ts";
import { isMessage } from "./toast.ts";
import { closest, descendantsOf, holds, isAppNode, shareOf } from "./tree.ts";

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
  const named = nodes.filter((node) => [node.text, node.label, node.hint].some(fits));
  // Flutter joins a row's texts to the lines of one label.
  const anchors = named.length > 0 ? named : nodes.filter((it) => it.label.split("\n").some(fits));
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

/** The text that names a row, and on a page the heading that it is or lies in. */
interface Title {
  screen: Screen;
  anchor: ScreenNode;
  heading?: ScreenNode;
  loosely: boolean;
}

/**
 * Goes outward from the anchor, to the first box that holds a match or is too large for a row. It
 * never reaches into another row: a row without a match gives none.
 */
function inRowOf(
  screen: Screen,
  anchor: ScreenNode,
  found: ScreenNode[],
  loosely: boolean,
): ScreenNode[] {
  const isPage = screen.platform === "chromium";
  const title = { screen, anchor, loosely, heading: isPage ? headingOf(anchor) : undefined };
  const isInOtherTile = tilesBeside(anchor);
  let branch = anchor;
  for (let box: ScreenNode | null = anchor; box; branch = box, box = box.parent) {
    const inside = found.slice(firstFrom(found, box.index), firstFrom(found, box.end))
      .filter((node) => !isInOtherTile(node));
    const flatRow = box === anchor.parent && !isPage && rowOnBackground(anchor);
    if (flatRow) return inside.filter((node) => flatRow.some((cell) => holds(cell, node)));
    const isLarge = box !== anchor && (isScroller(box) || shareOf(screen, box) > 0.8);
    if (isLarge) return inLargeBox(title, box, inside);
    if (inside.length > 0) return inNearestBox(title, box, branch, inside);
  }
  return [];
}

/** Only the title's own lines count, unless the box is its card and not the page around that. */
function inLargeBox(title: Title, box: ScreenNode, inside: ScreenNode[]): ScreenNode[] {
  const { screen, anchor, heading, loosely } = title;
  const mayBeCard = heading && (loosely || /^(section|article|table)$/.test(box.type));
  if (mayBeCard && headsAllOf(screen, box, heading) && isFirstIn(screen, box, heading)) {
    return inside;
  }
  const level = inside.filter((node) => isLevelWith(anchor, node));
  if (level.length > 0 || screen.platform === "chromium") return level;
  const lines = linesUnder(anchor);
  return inside.filter((node) => lines.includes(node));
}

/** The box may be the row, or a list of rows. `branch` is its child that holds the title. */
function inNearestBox(
  { screen, anchor, heading, loosely }: Title,
  box: ScreenNode,
  branch: ScreenNode,
  inside: ScreenNode[],
): ScreenNode[] {
  // Rows laid out flat in one box share it; only the geometry tells them apart.
  const level = inside.filter((node) => isLevelWith(anchor, node));
  if (level.length > 0) return level;
  if (heading ? headsAllOf(screen, box, heading) : isOneRecord(screen, box, anchor)) return inside;
  const inSection = heading && !loosely ? inSectionOf(box, heading, inside) : inside;
  return inSection.filter((node) => !isInPeerRow(screen, node, branch, anchor, { loosely }));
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
