/** The row or card that an element belongs to, and the texts that tell it from the others. */
import type { Element, Screen, ScreenNode } from "../core/screen.ts";
import { nameOf, normalize } from "./text.ts";
import { closest, holds, isControl, isField, ownerOf, rowOf, subtreeOf } from "./tree.ts";

export interface NamedElement extends Element {
  /** What the user gave as `--within` to name it. */
  within?: string;
}

const MOST_TITLES = 4;
/** A box with more nodes is a part of the page. */
const LARGEST_CARD = 150;

const knownTwins = new WeakMap<Screen, Map<ScreenNode, ScreenNode[]>>();

/** The look-alikes next before and after it. Ids are not compared, as they may only count the rows. */
export function nearestTwinsOf({ screen, node }: Element): ScreenNode[] {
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

/**
 * Its row, or its card. Cards are seldom marked as a list, so a card is the largest box without a
 * twin of the element, beside a box of the same type that has one.
 */
export function cardOf(element: Element): ScreenNode | undefined {
  const twins = nearestTwinsOf(element);
  const row = rowOf(element.node);
  const box = closest(
    element.node,
    ({ parent }) => !!parent && twins.some((it) => holds(parent, it)),
  );
  const isBeside = (twin: ScreenNode) =>
    closest(twin, (it) => it.parent === box!.parent)?.type === box!.type;
  const isCard = box && box.end - box.index <= LARGEST_CARD && twins.some(isBeside);
  return isCard && (!row || holds(box, row)) ? box : row;
}

/** Words, a time or an order's number. A rank, a quantity or a price passes to another row with the data. */
export function isLasting(title: ScreenNode): boolean {
  return /\p{L}|^#?\d{3,}$|^\d+:\d\d/u.test(nameOf(title).trim());
}

/**
 * The texts by which its row or card could be named, the best first: the one that the user has named
 * it by, a heading, and then the lasting ones as they stand.
 */
export function titlesOf(element: NamedElement): ScreenNode[] {
  const { screen, node, within = "" } = element;
  const card = cardOf(element);
  if (!card) return [];
  const own = ownerOf(screen, node);
  const isTitle = (text: ScreenNode) => {
    if (text.hidden || nameOf(text) === "" || isField(text)) return false;
    const owner = ownerOf(screen, text);
    if (owner === card || !isControl(owner) || (owner !== own && holds(owner, node))) return true;
    // A title may be a link or a button, unlike the "Edit" that every row has.
    return owner !== own && nearestTwinsOf({ screen, node: text }).length === 0;
  };
  const placeOf = (text: ScreenNode) => {
    if (within && normalize(nameOf(text)) === normalize(within)) return 0;
    return !isLasting(text) ? 3 : closest(text, (it) => it.role === "heading") ? 1 : 2;
  };
  return subtreeOf(screen, card).filter(isTitle)
    .map((text) => ({ text, place: placeOf(text) })).sort((a, b) => a.place - b.place)
    .slice(0, MOST_TITLES).map(({ text }) => text);
}

/** What names the item of a list, or the row of a table, in which an element lies. */
export function titleOfRow(element: NamedElement): ScreenNode | undefined {
  const row = rowOf(element.node);
  if (!row) return;
  return titlesOf(element)[0] ?? subtreeOf(element.screen, row).find(nameOf);
}
