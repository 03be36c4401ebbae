/** The assertions that count: elements that match, and the items of a list. */
import { narrow } from "../actions/selector.ts";
import { areaOf, heightOf } from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { isScroller } from "../screen/build.ts";
import { sharesRow } from "../screen/rows.ts";
import { nameOf } from "../screen/text.ts";
import {
  closest,
  deepName,
  descendantsOf,
  describe,
  holds,
  isControl,
  ownerOf,
  subtreeOf,
  visibleNodes,
} from "../screen/tree.ts";
import { isInTree } from "../screen/visibility.ts";
import { type Subject, uncoveredMatches } from "./subject.ts";
import {
  absent,
  type Claim,
  compare,
  missing,
  tied,
  undecided,
  unreadable,
  type Verdict,
} from "./verdict.ts";

function isContainer(node: ScreenNode): boolean {
  return isScroller(node) || (node.role === "group" && node.text === "" && !isControl(node));
}

const THE_LIST: Subject = {
  name: "the screen's list",
  find: (screen) => ({ rule: "role", nodes: THE_LIST.possibleMatches(screen) }),
  possibleMatches: (screen) => visibleNodes(screen).filter((node) => node.role === "list"),
  doubtMs: () => 0,
};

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

function itemsOf(screen: Screen, list: ScreenNode): ScreenNode[] {
  if (isTable(list)) return rowsOf(screen, list);
  let box = list;
  // A scroll view wraps its content in one box, whereas a list's only child is its only item.
  while (isScroller(box) && box.role !== "list" && box.children.length === 1) {
    if (!isContainer(box.children[0])) break;
    box = box.children[0];
  }
  const says = (node: ScreenNode) =>
    isInTree(node) && (nameOf(node) !== "" || isControl(node) || node.role === "image");
  const items = box.children.filter((it) => subtreeOf(screen, it).some(says));
  return narrow(items, [(item) => item.role === "item"]);
}

/**
 * A library puts the id on a box around its table or list. A list of cards may hold one too, and then
 * the card has words of its own.
 */
function wrappedList(screen: Screen, box: ScreenNode): ScreenNode | undefined {
  // An empty list has no area.
  const parts = descendantsOf(screen, box).filter((it) => !it.hidden);
  const isList = (it: ScreenNode) => it.role === "list" && holds(box, it);
  const lists = parts.filter((it) => isList(it) && !closest(it.parent, isList));
  const pagers = lists.filter((it) =>
    !isTable(it) && it.children.some((page) => deepName(screen, page) === "1")
  );
  // A head that stays in place is a table of its own.
  const [list, ...others] = narrow(lists.filter((it) => !pagers.includes(it)), [
    (it) => !isTable(it) || rowsOf(screen, it).length > 0,
  ]);
  if (!list || others.length > 0) return;
  const beside = parts.filter((it) =>
    it.children.length === 0 && it.text !== "" && !lists.some((other) => holds(other, it))
  );
  const branchUnder = (outer?: ScreenNode) => closest(list, (it) => it.parent === outer)!;
  if (beside.length === 0) return list;
  // A table's title and pager lie beside its own boxes, however deep those are.
  const around = isTable(list)
    ? closest(list, (it) => beside.every((text) => holds(it, text)))
    : box;
  if (beside.some((text) => holds(branchUnder(around), text))) return;
  const plain = beside.filter((it) => ownerOf(screen, it).role !== "button");
  const hasOnlyHeading = plain.length <= 1 &&
    plain.every((it) => closest(it, ({ role }) => role === "heading"));
  return isTable(list) || hasOnlyHeading ? list : undefined;
}

/** Compose lists the texts of a plain row side by side, with nothing around them. */
function mayBeCells({ platform }: Screen, list: ScreenNode, items: ScreenNode[]): boolean {
  const isCell = (node: ScreenNode) => node.children.length === 0 && node.role === "text";
  const scrollsSideways = list.scrollable && items.every((it) => sharesRow(items[0], it));
  return platform === "android" && list.type === "android.view.View" && !scrollsSideways &&
    items.some((it, at) => at > 0 && isCell(items[at - 1]) && sharesRow(items[at - 1], it));
}

/** A page's box around all rows is built like a single card, but its parts are alike. */
function mayBeWrapper(screen: Screen, list: ScreenNode, [item, other]: ScreenNode[]): boolean {
  if (screen.platform !== "chromium" || list.role === "list" || !item || other) return false;
  const { children: rows } = subtreeOf(screen, item).find((it) => it.children.length !== 1)!;
  const isAlike = ({ type, bounds }: ScreenNode) =>
    type === rows[0].type && Math.abs(heightOf(bounds) - heightOf(rows[0].bounds)) < 2;
  return isContainer(item) && rows.length > 2 && rows.every(isAlike);
}

/** A native list keeps only the rows in view. A page that does so leaves room for the others. */
function mayHoldMore(screen: Screen, list: ScreenNode, items: ScreenNode[]): boolean {
  if (!list.scrollable || items.length === 0) return false;
  const drawn = items.reduce((sum, item) => sum + areaOf(item.bounds), 0);
  const fillsView = drawn > 0.6 * areaOf(list.bounds);
  return fillsView &&
    (screen.platform !== "chromium" || areaOf(items[0].parent!.bounds) > 2 * drawn);
}

function counted(screen: Screen, actual: number, what: string, claim: Claim): Verdict {
  const { operator = "==", count = 0 } = claim;
  const pass = compare(actual, operator, count);
  const expected = `${operator} ${count}`;
  const negative = !operator.startsWith(">");
  const message = `${what}: ${actual}${pass ? "" : `, not ${expected}`}`;
  // Rows that were left out, or are still to load, can only add to the count.
  const mayChange = (screen.cutOff || screen.partial) &&
    pass !== compare(Infinity, operator, count);
  return (negative || mayChange ? unreadable(screen, { offScreen: true }) : undefined) ??
    { pass, negative, message, expected, actual: String(actual) };
}

/** Some authors name the rows, not the list. That is clear if it is all of them, or none is due. */
function listOfRows(screen: Screen, nodes: ScreenNode[], { type }: Claim): ScreenNode[] {
  const [list, ...others] = new Set(nodes.map((node) => closest(node, (it) => it.role === "list")));
  if (!list || others.length > 0) return [];
  const rows = itemsOf(screen, list).map((row) => nodes.some((node) => holds(row, node)));
  return (type === "list_is_empty" ? rows.some(Boolean) : rows.every(Boolean)) ? [list] : [];
}

function countItems(screen: Screen, claim: Claim): Verdict {
  const { subject = THE_LIST, operator = "==", count = 0 } = claim;
  const found = uncoveredMatches(screen, subject, isContainer);
  if (found.nodes.length === 0) {
    // An app often takes an empty list away and shows a message in its place.
    const emptyWillDo = compare(0, operator, count);
    return emptyWillDo ? absent(screen, subject) : missing(screen, subject);
  }
  const named = narrow(found.nodes.filter(isContainer), [isScroller]);
  const lists = named.length > 0 ? named : listOfRows(screen, found.nodes, claim);
  if (lists.length === 0) {
    const message = `${describe(screen, found.nodes[0])} is not a list`;
    return claim.type === "list_is_empty" && subject.lenient
      ? { pass: false, message: `${message}, but it exists`, seen: found }
      : undecided(message, { wants: "choice", seen: found });
  }
  const seen = { ...found, nodes: lists };
  if (lists.length > 1 || seen.ambiguity) return tied(subject, seen);
  const list = wrappedList(screen, lists[0]) ?? lists[0];
  const items = itemsOf(screen, list);
  const asksForAny = count === 0 || (count === 1 && [">=", "<"].includes(operator));
  if (!asksForAny && mayBeCells(screen, list, items)) {
    return undecided("its rows have no elements of their own, so they cannot be counted", { seen });
  }
  if (!asksForAny && mayBeWrapper(screen, list, items)) {
    const message =
      "its only item may be a box around the rows. Name that box, or count the rows by their id";
    return undecided(message, { seen });
  }
  const verdict = { ...counted(screen, items.length, `items in ${subject.name}`, claim), seen };
  const settled = items.length > count ||
    (items.length === count && [">=", "<"].includes(operator));
  if (settled || !mayHoldMore(screen, list, items)) return verdict;
  return undecided(`${items.length} items are visible, but the list scrolls, so it may have more`, {
    seen,
  });
}

export const COUNT_CHECKS = {
  element_count(screen, claim) {
    const { operator = "==", count = 0 } = claim;
    const subject = claim.subject!;
    const seen = uncoveredMatches(screen, subject);
    if (seen.partial) return tied(subject, seen);
    if (seen.nodes.length > 0) {
      return { ...counted(screen, seen.nodes.length, `matches of ${subject.name}`, claim), seen };
    }
    const verdict = compare(0, operator, count)
      ? absent(screen, subject)
      : missing(screen, subject);
    return { ...verdict, expected: `${operator} ${count}`, actual: "0" };
  },
  list_item_count: countItems,
  list_is_empty: (screen, claim) => countItems(screen, { ...claim, operator: "==", count: 0 }),
} satisfies Record<string, (screen: Screen, claim: Claim) => Verdict>;
