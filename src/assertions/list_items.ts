/** What the items of a list are, and when the tree may not show them as they are. */
import { narrow } from "../actions/selector.ts";
import { areaOf, boxAround, heightOf, widthOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { isScroller } from "../screen/build.ts";
import { sharesRow } from "../screen/rows.ts";
import { nameOf } from "../screen/text.ts";
import {
  closest,
  deepName,
  descendantsOf,
  holds,
  isControl,
  ownerOf,
  subtreeOf,
} from "../screen/tree.ts";
import { isInTree } from "../screen/visibility.ts";

/** Flutter's heading on iOS is a box that has only a label. */
export function isContainer(node: ScreenNode): boolean {
  const isWords = node.text !== "" ||
    (node.type.endsWith("Other") && node.label !== "" && !node.id && node.children.length === 0);
  return isScroller(node) || (node.role === "group" && !isWords && !isControl(node));
}

/** A table's rows lie in its sections. Those of its head and foot are no items. */
function rowsOf(screen: Screen, table: ScreenNode): ScreenNode[] {
  const isHeader = ({ type, native }: ScreenNode) =>
    type === "th" || native?.role === "columnheader";
  const rows = descendantsOf(screen, table).filter((row) =>
    (row.type === "tr" || row.role === "item") && isInTree(row) &&
    closest(row, (it) => it.role === "list") === table
  );
  const isHead = ({ children, parent }: ScreenNode, at: number) =>
    /^t(head|foot)$/.test(parent!.type) ||
    (at === 0 && children.length > 0 && children.every(isHeader));
  return rows.filter((row, at) => !isHead(row, at));
}

function isTable({ type, native }: ScreenNode): boolean {
  return type === "table" || /^(table|grid)$/.test(native?.role ?? "");
}

export function itemsOf(screen: Screen, list: ScreenNode): ScreenNode[] {
  if (isTable(list)) return rowsOf(screen, list);
  const contentOf = ({ children }: ScreenNode) => children.filter((it) => !it.native?.scrollBar);
  let box = list;
  // A scroll view wraps its content in one box, whereas a list's only child is its only item.
  while (isScroller(box) && box.role !== "list") {
    const [only, other] = contentOf(box);
    if (!only || other || !isContainer(only)) break;
    box = only;
  }
  const says = (node: ScreenNode) =>
    isInTree(node) && (nameOf(node) !== "" || isControl(node) || node.role === "image");
  const items = contentOf(box).filter((it) => subtreeOf(screen, it).some(says));
  return narrow(items, [(item) => item.role === "item"]);
}

/** A thinner item is a divider. */
const THINNEST_ROW = 12;

/** A page's items that take room and say nothing: an empty entry, a picture or a placeholder. */
export function blankItemsOf(list: ScreenNode, items: ScreenNode[]): ScreenNode[] {
  const isRow = ({ bounds, native }: ScreenNode) =>
    Math.min(widthOf(bounds), heightOf(bounds)) >= THINNEST_ROW && native?.role !== "separator";
  const others = new Set(isTable(list) ? [] : list.children).difference(new Set(items));
  return [...others].filter((it) => it.role === "item" && isInTree(it) && isRow(it));
}

function isPager(screen: Screen, list: ScreenNode): boolean {
  return !isTable(list) && list.children.some((page) => deepName(screen, page) === "1");
}

/** Whether the child of `outer` that holds the list holds one of the texts too, as a card does. */
function sharesChild(outer: ScreenNode, list: ScreenNode, texts: ScreenNode[]): boolean {
  const child = closest(list, (it) => it.parent === outer);
  return !!child && texts.some((text) => holds(child, text));
}

/** A library puts the id on a box around its table or list. A list of cards may hold one too. */
export function wrappedList(screen: Screen, box: ScreenNode): ScreenNode | undefined {
  // React Native and Flutter put it on a box that holds nothing but the scroll view.
  const inner = screen.platform === "ios" &&
    subtreeOf(screen, box).find((it) => isScroller(it) || it.children.length !== 1);
  if (inner && inner !== box && isScroller(inner)) return inner;
  // An empty list has no area.
  const parts = descendantsOf(screen, box).filter((it) => !it.hidden);
  const isList = (it: ScreenNode) => it.role === "list" && holds(box, it);
  const lists = parts.filter((it) => isList(it) && !closest(it.parent, isList));
  // A head that stays in place is a table of its own.
  const [list, ...others] = narrow(lists.filter((it) => !isPager(screen, it)), [
    (it) => !isTable(it) || rowsOf(screen, it).length > 0,
  ]);
  if (!list || others.length > 0) return;
  const texts = parts.filter((it) =>
    it.children.length === 0 && it.text !== "" && !closest(it, isList)
  );
  if (isTable(list)) {
    const frame = closest(list, (it) => texts.every((text) => holds(it, text)))!;
    return sharesChild(frame, list, texts) ? undefined : list;
  }
  const [title, ...more] = texts.filter((it) => !isControl(ownerOf(screen, it)));
  const hasOnlyHeading = more.length === 0 &&
    (!title || closest(title, (it) => it.role === "heading"));
  return hasOnlyHeading && !sharesChild(box, list, texts) ? list : undefined;
}

/** Such as "Previous" and "Next", or "New" and "View all". */
const MOST_LINKS_OF_A_LIST = 2;

/** Many links before a box's list may be the box's rows, and that list only their pager. */
export function linkRowsBefore(screen: Screen, box: ScreenNode, list: ScreenNode): ScreenNode[] {
  const links = descendantsOf(screen, box).filter((it) =>
    it.index < list.index && it.role === "link" && isInTree(it)
  );
  return !isTable(list) && links.length > MOST_LINKS_OF_A_LIST ? links : [];
}

/** Compose lists the texts of a plain row side by side, with nothing around them. */
export function mayBeCells({ platform }: Screen, list: ScreenNode, items: ScreenNode[]): boolean {
  const isCell = (node: ScreenNode) => node.children.length === 0 && node.role === "text";
  const scrollsSideways = list.scrollable && items.every((it) => sharesRow(items[0], it));
  return platform === "android" && list.type === "android.view.View" && !scrollsSideways &&
    items.some((it, at) => at > 0 && isCell(items[at - 1]) && sharesRow(items[at - 1], it));
}

/** A card seldom has more lines of one height than this. */
const MOST_CARD_LINES = 4;

/** Two parts may be a card's lines, unless they are built just alike and reach its edge. */
function areTwinRows(screen: Screen, item: ScreenNode, parts: ScreenNode[]): boolean {
  if (parts.length !== 2) return false;
  const [upper, lower] = parts;
  const tagsIn = (row: ScreenNode) => subtreeOf(screen, row).map((it) => it.type).join();
  const isFlush = upper.bounds.left - item.bounds.left < 2 &&
    upper.bounds.top - item.bounds.top < 2;
  return isFlush && upper.children.length > 0 && !sharesRow(upper, lower) &&
    tagsIn(upper) === tagsIn(lower);
}

/** The parts of a page's only item, if they look so alike that it may be a box around the rows. */
export function rowsInOnlyItem(
  screen: Screen,
  list: ScreenNode,
  [item, other]: ScreenNode[],
): ScreenNode[] {
  if (screen.platform !== "chromium" || list.role === "list" || !item || other) return [];
  const { children: parts } = subtreeOf(screen, item).find((it) => it.children.length !== 1)!;
  const isAlike = ({ type, bounds }: ScreenNode) =>
    type === parts[0].type && Math.abs(heightOf(bounds) - heightOf(parts[0].bounds)) < 2;
  if (!isContainer(item) || !parts.every(isAlike)) return [];
  if (parts.length < 3 && !areTwinRows(screen, item, parts)) return [];
  const isPaddedLine = (part: ScreenNode) =>
    part.text !== "" && part.bounds.left - item.bounds.left >= 2 &&
    !descendantsOf(screen, part).some(isControl);
  const isCell = (part: ScreenNode) =>
    part.role === "text" && part.children.length === 0 && sharesRow(part, parts[0]);
  const scrolls = closest(parts[0], (it) => it.scrollable && holds(list, it));
  const isCard = parts.length <= MOST_CARD_LINES && parts.every(isPaddedLine);
  const isRow = !scrolls && parts.every(isCell);
  return isCard || isRow ? [] : parts;
}

/** A native list keeps only the rows in view. A page that does so leaves room for the others. */
export function mayHoldMore(screen: Screen, list: ScreenNode, items: ScreenNode[]): boolean {
  if (!list.scrollable || items.length === 0) return false;
  if (screen.platform !== "chromium") {
    return items.reduce((sum, item) => sum + areaOf(item.bounds), 0) > 0.6 * areaOf(list.bounds);
  }
  const drawn = boxAround(items.map((it) => it.bounds));
  return [heightOf, widthOf].some((lengthOf) =>
    lengthOf(drawn) >= lengthOf(list.bounds) &&
    lengthOf(items[0].parent!.bounds) > 2 * lengthOf(drawn)
  );
}
