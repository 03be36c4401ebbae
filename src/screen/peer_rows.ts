/** Telling the next row or tile from another part of the same row. */
import { widthOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { hasLetters, isNear } from "./flat_rows.ts";
import { sharesColumn } from "./rows.ts";
import { nameOf } from "./text.ts";
import {
  closest,
  descendantsOf,
  firstNamedIn,
  holds,
  isControl,
  ownerOf,
  rowOf,
  subtreeOf,
} from "./tree.ts";

/** Whether `node` lies in a sibling of `row` that is another row. In doubt it does, unless `loosely`. */
export function isInPeerRow(
  screen: Screen,
  node: ScreenNode,
  row: ScreenNode,
  title: ScreenNode,
  { loosely }: { loosely: boolean },
): boolean {
  const peer = peerRowOf(screen, node, row, title);
  if (!peer) return false;
  if (!mayBeOneRow(screen, row, peer)) return true;
  return !loosely && !isAmountBeside(screen, row, peer);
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

/** Flutter gives a row's texts as the lines of its own label. A match with one line is no row. */
function areLabelledRows(row: ScreenNode, peer: ScreenNode, match: ScreenNode): boolean {
  const hasLines = ({ label }: ScreenNode) => label.includes("\n");
  return hasLines(row) && (hasLines(peer) || (peer.label !== "" && peer !== match));
}

/** The sibling of `row` in which `node` lies, if it is built like it and has a title of its own. */
function peerRowOf(
  screen: Screen,
  node: ScreenNode,
  row: ScreenNode,
  title: ScreenNode,
): ScreenNode | undefined {
  const peer = closest(node, (it) => it.parent === row.parent);
  if (!peer || peer === row || peer.type !== row.type) return;
  if (screen.platform !== "chromium" && title === row && areLabelledRows(row, peer, node)) {
    return peer;
  }
  if (row.children.length === 0) return;
  const isSummary = (it: ScreenNode) => it.type === "summary";
  if (closest(title, isSummary) && subtreeOf(screen, peer).some(isSummary)) return peer;
  // In a row that takes taps, every text is the label of a control.
  const tappable = ownerOf(screen, title);
  const isTappableRow = (it: ScreenNode) =>
    isControl(it) && it.type === tappable.type &&
    isNear(widthOf(it.bounds), widthOf(tappable.bounds)) &&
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
