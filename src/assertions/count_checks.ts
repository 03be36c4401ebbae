/** The assertions that count: elements that match, and the items of a list. */
import { narrow } from "../actions/selector.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { isScroller } from "../screen/build.ts";
import { closest, describe, holds, visibleNodes } from "../screen/tree.ts";
import {
  blankItemsOf,
  isContainer,
  itemsOf,
  linkRowsBefore,
  mayBeCells,
  mayHoldMore,
  rowsInOnlyItem,
  wrappedList,
} from "./list_items.ts";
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

const THE_LIST: Subject = {
  name: "the screen's list",
  find: (screen) => ({ rule: "role", nodes: THE_LIST.possibleMatches(screen) }),
  possibleMatches: (screen) => visibleNodes(screen).filter((node) => node.role === "list"),
  doubtMs: () => 0,
};

function isMetBy({ operator = "==", count = 0 }: Claim, actual: number): boolean {
  return compare(actual, operator, count);
}

/** Whether the claim would come out otherwise if the items that were counted are not all. */
function mayChangeWithMore(claim: Claim, seen: number): boolean {
  const more = [Math.max(seen, claim.count ?? 0), Infinity];
  return more.some((it) => isMetBy(claim, it) !== isMetBy(claim, seen));
}

/** Whether the claim would come out otherwise if the only item were a box around the rows. */
function mayBeWrapper(
  screen: Screen,
  list: ScreenNode,
  items: ScreenNode[],
  claim: Claim,
): boolean {
  const rows = rowsInOnlyItem(screen, list, items);
  if (rows.length === 0) return false;
  const scroller = closest(rows[0], (it) => it.scrollable) ?? list;
  return isMetBy(claim, rows.length) !== isMetBy(claim, 1) ||
    (mayChangeWithMore(claim, rows.length) && mayHoldMore(screen, scroller, rows));
}

function counted(screen: Screen, actual: number, what: string, claim: Claim): Verdict {
  const { operator = "==", count = 0 } = claim;
  const pass = isMetBy(claim, actual);
  const expected = `${operator} ${count}`;
  const negative = !operator.startsWith(">");
  const message = `${what}: ${actual}${pass ? "" : `, not ${expected}`}`;
  // Rows that were left out, or are still to load, can only add to the count.
  const mayChange = (screen.cutOff || screen.partial) && mayChangeWithMore(claim, actual);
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
    return isMetBy(claim, 0) ? absent(screen, subject) : missing(screen, subject);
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
  if (mayBeWrapper(screen, list, items, claim)) {
    const message =
      "its only item may be a box around the rows. Name that box, or count the rows by their id";
    return undecided(message, { seen });
  }
  const blanks = blankItemsOf(list, items).length;
  if (isMetBy(claim, items.length + blanks) !== isMetBy(claim, items.length)) {
    const message = `it has ${items.length} items that show something, and ${blanks} with no words`;
    return undecided(message, { seen });
  }
  const links = linkRowsBefore(screen, lists[0], list);
  if (links.length > 0 && isMetBy(claim, links.length) !== isMetBy(claim, items.length)) {
    const message = "its items may be its list's or its links. Name the list, or count the links";
    return undecided(message, { seen });
  }
  const verdict = { ...counted(screen, items.length, `items in ${subject.name}`, claim), seen };
  if (!mayChangeWithMore(claim, items.length) || !mayHoldMore(screen, list, items)) return verdict;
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
    const verdict = isMetBy(claim, 0) ? absent(screen, subject) : missing(screen, subject);
    return { ...verdict, expected: `${operator} ${count}`, actual: "0" };
  },
  list_item_count: countItems,
  list_is_empty: (screen, claim) => countItems(screen, { ...claim, operator: "==", count: 0 }),
} satisfies Record<string, (screen: Screen, claim: Claim) => Verdict>;
