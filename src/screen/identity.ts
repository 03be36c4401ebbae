/** What makes an element the same one in a later read: not its place, but what it says and where. */
import { edgesOf, heightOf, sameRect } from "../core/geometry.ts";
import type { Element, Screen, ScreenNode } from "../core/screen.ts";
import { isScroller } from "./build.ts";
import { cardOf, isLasting, nearestTwinsOf, titlesOf } from "./row_titles.ts";
import { sharesRow } from "./rows.ts";
import { digitless, nameOf } from "./text.ts";
import {
  closest,
  deepName,
  descendantsOf,
  holds,
  isControl,
  isField,
  ownerOf,
  rowOf,
  visibleNodes,
} from "./tree.ts";
import { showsOnlyDialog } from "./visibility.ts";

const known = new WeakMap<Screen, string[]>();

/** One key for each of `screen.nodes`, no two alike. */
export function identitiesOf(screen: Screen): string[] {
  let keys = known.get(screen);
  if (!keys) known.set(screen, keys = compute(screen));
  return keys;
}

function compute(screen: Screen): string[] {
  const { nodes } = screen;
  const { next, previous } = nearestTitles(nodes);
  const titleAt = (index: number, end: number) => index < end ? nameOf(nodes[index]) : "";
  const page = screen.app.split(/[?#]/)[0];

  const own = nodes.map((node) => {
    const inner = isScroller(node) || nameOf(node) ? "" : titleAt(next[node.index], node.end);
    const { type, id, text, label, hint, checked } = node;
    return [node.app || page, type, id, text, label, hint, checked, inner].join("\0");
  });
  const ownCounts = countsOf(own);

  /** The first text of the nearest row, card or page that has one outside the node. */
  function neighbourOf(node: ScreenNode): ScreenNode | undefined {
    for (let box = node.parent; box && !isScroller(box); box = box.parent) {
      const first = next[box.index];
      const outside = first < box.end && holds(node, nodes[first]) ? next[node.end] : first;
      if (outside < box.end) return nodes[outside];
    }
  }

  const isCaption = (node: ScreenNode) => isControl(ownerOf(screen, node));
  const headings = new Map<number, ScreenNode>();
  for (const node of nodes) {
    if (headings.has(node.layer) || next[node.index] !== node.index) continue;
    if (!isCaption(node) && !closest(node, isScroller)) headings.set(node.layer, node);
  }

  /** "Cancel" beside "OK" tells no two pages apart, so the page's heading must. Tabs are on all. */
  function headingOver(node: ScreenNode, neighbour: ScreenNode | undefined): string {
    const heading = headings.get(node.layer);
    if (!heading || heading.index > node.index || (neighbour && !isCaption(neighbour))) return "";
    return ownerOf(screen, node).role === "tab" ? "" : nameOf(heading);
  }

  /** The steps of a form may use one field, under another caption each. */
  function captionOf(node: ScreenNode): string {
    const caption = nodes[previous[node.index]];
    if (!caption || !isField(node) || node.label !== "" || node.hint !== "") return "";
    // Compose puts a field's label inside it, and a chat has its messages before its field.
    const isInOwnList = closest(caption, isScroller) === closest(node.parent, isScroller);
    return isInOwnList && !closest(caption, isField) && node.children.length === 0
      ? nameOf(caption)
      : "";
  }

  const question = questionOf(screen);
  const placed = nodes.map((node, index) => {
    const neighbour = neighbourOf(node);
    const inRow = ownCounts.get(own[index]) !== 1 || closest(node, (it) => it.role === "list");
    const beside = neighbour ? nameOf(neighbour) : "";
    // A counter or a clock beside a one-off element does not make it another element.
    const context = inRow ? beside : digitless(`${beside}\0${headingOver(node, neighbour)}`);
    const place = inRow && isInCutRow(screen, node, neighbour) ? edgesOf(node.bounds).join() : "";
    const more = inRow ? "" : digitless(captionOf(node) + question);
    const titles = cardKeyOf({ screen, node });
    return [`${own[index]}\0${context}`, place, more, titles].filter(Boolean).join("\0");
  });
  const placedCounts = countsOf(placed);

  // Twins in look-alike rows stay themselves only while nothing around them moves.
  const seen = new Map<string, number>();
  return placed.map((key, index) => {
    const twins = placedCounts.get(key);
    if (twins === 1) return key;
    const ordinal = seen.get(key) ?? 0;
    seen.set(key, ordinal + 1);
    const before = previous[index] < 0 ? "" : nameOf(nodes[previous[index]]);
    return [key, before, edgesOf(nodes[index].bounds), ordinal, twins].join("\0");
  });
}

/** What tells a control from the same one in another row or card. */
function cardKeyOf(element: Element): string {
  const { screen, node } = element;
  if (!isControl(node) && ownerOf(screen, node).role !== "button") return "";
  const titles = titlesOf(element).filter(isLasting);
  // The title is enough if no other row has it. The rest may be a status or a field's message.
  const [title] = titles;
  if (title && nearestTwinsOf({ screen, node: title }).length === 0) return nameOf(title);
  // A row of a form may have its name in a field.
  const card = isField(node) ? undefined : cardOf(element);
  const field = card && descendantsOf(screen, card).find(isField);
  return [...titles.map(nameOf), field?.text].filter(Boolean).join();
}

/** All that an alert says. Two of them may have one title: "Are you sure?" */
function questionOf(screen: Screen): string {
  const shown = visibleNodes(screen);
  if (!showsOnlyDialog(screen) || shown.some((it) => isField(it) || it.checkable)) return "";
  return shown.filter((it) => !isControl(ownerOf(screen, it))).map(nameOf).join();
}

/** The row's title is scrolled out, so only its place tells its button from the next such row's. */
function isInCutRow(screen: Screen, node: ScreenNode, neighbour: ScreenNode | undefined): boolean {
  const row = rowOf(node);
  if (!row?.parent?.visible) return false;
  const { visible: { top }, children: rows } = row.parent;
  // Android cuts a row's bounds off at its list's.
  const isShortened = screen.platform === "android" && row.bounds.top === top &&
    rows.some((it) => heightOf(it.bounds) > heightOf(row.bounds));
  if (row.bounds.top >= top && !isShortened) return false;
  const isButton = (it: ScreenNode) => {
    const owner = ownerOf(screen, it);
    return owner !== row && isControl(owner);
  };
  return isButton(node) && !sameRect(ownerOf(screen, node).bounds, row.bounds) &&
    (!neighbour || isButton(neighbour));
}

/** For each index, the nearest fixed text at or after it, and the nearest before it. */
function nearestTitles(nodes: ScreenNode[]): { next: number[]; previous: number[] } {
  const isTitle = nodes.map((it) => !!it.visible && it.role !== "textfield" && nameOf(it) !== "");
  const next = Array<number>(nodes.length + 1).fill(nodes.length);
  const previous = Array<number>(nodes.length).fill(-1);
  for (let at = nodes.length - 1; at >= 0; at--) next[at] = isTitle[at] ? at : next[at + 1];
  for (let at = 1; at < nodes.length; at++) {
    previous[at] = isTitle[at - 1] ? at - 1 : previous[at - 1];
  }
  return { next, previous };
}

function countsOf(keys: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

/** The same element in a later read, though its text, state or place may have changed. */
export function follow(
  { screen: old, node }: Element,
  screen: Screen,
): ScreenNode | undefined {
  const alike = (from: Screen, fits: (it: ScreenNode) => boolean) =>
    from.nodes.filter((it) => it.type === node.type && it.id === node.id && fits(it));
  const byName = (it: ScreenNode) => it.label === node.label && it.hint === node.hint;
  const byPlace = () => {
    for (const fits of [byName, () => true]) {
      const [before, after] = [alike(old, fits), alike(screen, fits)];
      if (before.length === after.length) return after[before.indexOf(node)];
    }
    return alike(screen, (it) => sameRect(it.bounds, node.bounds))[0];
  };
  const now = byPlace();
  if (!now || !node.checkable) return now;

  // A list of tasks removes or moves the row that is ticked, and another row takes its place.
  const [title, titleNow] = [textOnLineOf(old, node), textOnLineOf(screen, now)];
  if (title === titleNow) return now;
  const titles = alike(old, () => true).map((it) => textOnLineOf(old, it));
  if (!titles.includes(titleNow) || titles.indexOf(title) !== titles.lastIndexOf(title)) return now;
  return alike(screen, (it) => textOnLineOf(screen, it) === title)[0];
}

/** The first text on a toggle's line. Its own comes last, since that may be its state: "ON". */
function textOnLineOf(screen: Screen, toggle: ScreenNode): string {
  const isOtherControl = (it: ScreenNode) =>
    it.checkable || (it.role === "button" && !holds(it, toggle));
  const isTitle = (it: ScreenNode) =>
    nameOf(it) !== "" && sharesRow(it, toggle) && !closest(it, isOtherControl);
  for (let box = toggle.parent; box; box = box.parent) {
    const title = descendantsOf(screen, box).find(isTitle);
    if (title) return nameOf(title);
    if (isScroller(box)) break;
  }
  // React Native's checkbox on iOS has its state as its text, and its title as its label.
  return `${toggle.label} ${deepName(screen, toggle)}`;
}
