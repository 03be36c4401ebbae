/** The row or card that an element belongs to, and the texts that tell it from the others. */
import type { Element, Screen, ScreenNode } from "../core/screen.ts";
import { nameOf, normalize } from "./text.ts";
import { closest, deepName, holds, isControl, isField, ownerOf, rowOf } from "./tree.ts";

export interface NamedElement extends Element {
  /** What the user gave as `--within` to name it. */
  within?: string;
}

const knownTwins = new WeakMap<Screen, Map<ScreenNode, ScreenNode[]>>();

/** The look-alikes next before and after it in the tree. An id may only count the rows. */
function nearestTwinsOf({ screen, node }: Element): ScreenNode[] {
  let twins = knownTwins.get(screen);
  if (!twins) {
    knownTwins.set(screen, twins = new Map());
    const lookOf = (it: ScreenNode) =>
      `${it.type} ${it.role} ${isField(it) ? it.label || it.hint : nameOf(it)}`;
    const drawn = screen.nodes.filter((it) => !it.hidden && (isControl(it) || nameOf(it)));
    for (const alike of Map.groupBy(drawn, lookOf).values()) {
      alike.forEach((it, at) => twins!.set(it, [alike[at - 1], alike[at + 1]].filter(Boolean)));
    }
  }
  return twins.get(node)?.filter((it) => !holds(it, node) && !holds(node, it)) ?? [];
}

/** Cards are seldom marked as a list. A card is the largest box that has only one such element. */
export function boxOf(element: Element): ScreenNode | undefined {
  const twins = nearestTwinsOf(element);
  const row = rowOf(element.node);
  const card = twins.length === 0
    ? undefined
    : closest(element.node, ({ parent }) => !parent || twins.some((it) => holds(parent, it)));
  return card && (!row || holds(card, row)) ? card : row;
}

/** The texts of its row or card, in their order, without what its fields and buttons say. */
export function textsAround(element: Element): ScreenNode[] {
  const { screen, node } = element;
  const box = boxOf(element);
  if (!box) return [];
  return screen.nodes.slice(box.index, box.end).filter((it) => {
    if (it.hidden || nameOf(it) === "") return false;
    const owner = ownerOf(screen, it);
    const isWholeRow = owner === box || (holds(owner, node) && owner !== ownerOf(screen, node));
    return isWholeRow || !isControl(owner) || (owner.role === "link" && !holds(owner, node));
  });
}

/** The number that a text such as `2`, `2.` or `#2` gives, which may be a row's rank or its id. */
function numberingIn(text: string): number | undefined {
  const [, digits] = /^#?(\d{1,3})[.)]?$/.exec(text.trim()) ?? [];
  return digits === undefined ? undefined : Number(digits);
}

/** It heads one of some rows that count up from 1, so it passes to another when the list changes. */
function isRank(screen: Screen, text: ScreenNode): boolean {
  if (numberingIn(nameOf(text)) === undefined) return false;
  for (let row = text; row.parent && deepName(screen, row) === nameOf(text); row = row.parent) {
    const numbers = row.parent.children.flatMap((it) => numberingIn(deepName(screen, it)) ?? []);
    if (numbers.length > 1 && numbers.every((number, at) => number === at + 1)) return true;
  }
  return false;
}

/**
 * The texts by which its row or card could be named, the best first: the one that the user has named
 * it by, and then as they stand, with a rank last.
 */
export function titlesOf(element: NamedElement): ScreenNode[] {
  const { screen, within = "" } = element;
  const placeOf = (text: ScreenNode) =>
    normalize(nameOf(text)) === normalize(within) ? 0 : isRank(screen, text) ? 2 : 1;
  return textsAround(element).map((text) => ({ text, place: placeOf(text) }))
    .sort((a, b) => a.place - b.place).map(({ text }) => text);
}

/** What names the item of a list, or the row of a table, in which an element lies. */
export function titleOfRow(element: NamedElement): ScreenNode | undefined {
  const row = rowOf(element.node);
  return row &&
    (titlesOf(element)[0] ?? element.screen.nodes.slice(row.index, row.end).find(nameOf));
}
