/** Making the durable ways to an element, and finding it again by them. */
import { distinguishingKey } from "../../actions/selector.ts";
import { type MatchResult, textOf } from "../../assertions/subject.ts";
import type { Screen, ScreenNode } from "../../core/screen.ts";
import { lastingId } from "../../screen/lasting_id.ts";
import { describeQuery, findAll } from "../../screen/query.ts";
import { titleOfRow, titlesOf } from "../../screen/row_titles.ts";
import { nameOf, normalize, quote, shortId, tidy, wordsIn } from "../../screen/text.ts";
import {
  deepName,
  describe,
  hasNameApart,
  holds,
  isControl,
  ownerOf,
  rowOf,
  shownRole,
  subtreeOf,
} from "../../screen/tree.ts";
import { isInTree, isOnScreen } from "../../screen/visibility.ts";
import { holdsWords } from "../../screen/words.ts";
import type { Binding, BoundLocator, Neighbour } from "./bindings.ts";

const LONGEST_TEXT = 80;
const NEIGHBOURS_TRIED = 12;

const isPositional = (locator: BoundLocator) =>
  locator.after !== undefined || locator.before !== undefined;
const isNaming = (locator: BoundLocator) =>
  [locator.id, locator.text, locator.label].some((it) => it !== undefined);

export function describeLocator(locator: BoundLocator): string {
  const side = locator.after ? "after" : "before";
  const neighbour = locator[side];
  return describeQuery(locator) + (neighbour ? ` ${side} ${describeQuery(neighbour)}` : "");
}

/** In the order of the tree, which a change of layout leaves alone. */
function beside(screen: Screen, anchor: ScreenNode, locator: BoundLocator): ScreenNode[] {
  const side = locator.after
    ? screen.nodes.slice(anchor.index + 1)
    : screen.nodes.slice(0, anchor.index).reverse();
  return side.filter((node) =>
    isOnScreen(node) && node.layer === anchor.layer && shownRole(node) === locator.role &&
    (locator.after || !holds(node, anchor))
  );
}

export function nodesBy(screen: Screen, locator: BoundLocator): ScreenNode[] {
  const neighbour = locator.after ?? locator.before;
  if (neighbour) {
    const anchors = findAll(screen, neighbour);
    if (anchors.length !== 1) return [];
    // A row that has lost its button does not borrow the next row's.
    return beside(screen, anchors[0], locator).splice(locator.nth ?? 0, 1)
      .filter((node) => !rowOf(anchors[0]) || rowOf(node) === rowOf(anchors[0]));
  }
  // A caption answers for the role of its control, and then it is the control that is meant.
  const found = findAll(screen, locator).map((node) =>
    locator.role && ![node.role, shownRole(node)].includes(locator.role)
      ? ownerOf(screen, node)
      : node
  );
  return locator.nth === undefined ? found : found.splice(locator.nth, 1);
}

/** "$9" for "$1,024.00" and "a 9" for "Order 1001". */
function shapeOf(text: string): string {
  return text.replace(/\d([\d.,]*\d)?/g, "9").replace(/\p{L}([\p{L}\p{M} ,.'’-]*\p{L})?/gu, "a")
    .slice(0, 20);
}

export interface BindingOptions {
  /** What it says is captured or compared, so that must not be how it is found. */
  read?: boolean;
  /** Keeps a text out of the file. */
  isSecret?(text: string): boolean;
  /** What the user gave as `--within` to name it. */
  within?: string;
}

/** Each way is tried, and finds just this node. Undefined if there is none. */
export function bindingFor(
  screen: Screen,
  node: ScreenNode,
  { read = false, isSecret, within }: BindingOptions = {},
): Binding | undefined {
  const usable = (text: string) => text !== "" && text.length <= LONGEST_TEXT && !isSecret?.(text);
  const works = (locator: BoundLocator) => {
    const found = nodesBy(screen, locator);
    return found.length === 1 && found[0] === node && (!locator.within || usable(locator.within));
  };
  const role = shownRole(node);
  const name = tidy(node.role === "textfield" ? node.label || node.hint : deepName(screen, node));
  const named = usable(name) && (!read || hasNameApart(node));
  const title = titleOfRow({ screen, node, within });
  const row = title ? tidy(nameOf(title)) : undefined;
  const byTitles = titlesOf({ screen, node }).map((it) => ["within", tidy(nameOf(it))]);
  const isCircular = (text: string) => read && normalize(text) === normalize(name);
  const scoped = (locator: BoundLocator): BoundLocator[] => {
    // What is alone in a list today has a twin in every row tomorrow.
    const inRow = row && (row !== name || (locator.id && named))
      ? [{ ...locator, within: row }]
      : [];
    const distinction = works(locator) ? undefined : distinguishingKey(screen, locator, node);
    const narrowed = [["within", within], distinction ?? [], ...byTitles]
      .flatMap(([key, value]) =>
        key && value && !isCircular(value) ? { ...locator, [key]: value } : []
      );
    return [...inRow, locator, ...narrowed].filter(works).slice(0, 1);
  };
  const id = lastingId({ screen, node });
  const naming = [
    ...id ? scoped({ id }) : [],
    ...named ? scoped({ text: name, role }) : [],
  ];
  const ways = [
    ...naming,
    ...naming.length === 0 && !["text", "group", "button"].includes(role) ? scoped({ role }) : [],
    ...neighbourLocators(screen, node, usable),
  ];
  const text = textOf(screen, node);
  const shape = !named && node.children.length === 0 && !node.password ? shapeOf(text) : undefined;
  return ways.length > 0 ? { ways, shape: shape || undefined } : undefined;
}

function neighbourLocators(
  screen: Screen,
  node: ScreenNode,
  usable: (text: string) => boolean,
): BoundLocator[] {
  const role = shownRole(node);
  const own = new Set(subtreeOf(screen, node));
  const handleOf = (it: ScreenNode): Neighbour | undefined => {
    const text = it.role === "textfield" ? "" : tidy(nameOf(it));
    const steady = usable(text) && !/\d/.test(text) && text !== textOf(screen, node);
    const id = lastingId({ screen, node: it });
    const handles = [...id && !row ? [{ id }] : [], ...steady ? [{ text }] : []];
    return handles.find((handle) => {
      const found = findAll(screen, handle);
      return found.length === 1 && found[0] === it;
    });
  };
  // Rows come and go, so what is in one keeps to neighbours in the same one.
  const row = rowOf(node);
  const sides = {
    after: screen.nodes.slice(0, node.index).reverse(),
    before: screen.nodes.slice(node.end),
  };
  return Object.entries(sides).flatMap(([side, nodes]) => {
    const near = nodes.filter((it) =>
      isOnScreen(it) && !own.has(it) && it.layer === node.layer && nameOf(it) !== "" &&
      rowOf(it) === row
    );
    for (const anchor of near.slice(0, NEIGHBOURS_TRIED)) {
      const locator = { role, [side]: handleOf(anchor) };
      const nth = isPositional(locator) ? beside(screen, anchor, locator).indexOf(node) : -1;
      if (nth >= 0) return [nth > 0 ? { ...locator, nth } : locator];
    }
    return [];
  });
}

const NOT_FOUND: MatchResult = { rule: "binding", nodes: [] };

const NUMBER = /\d(?:[\d.,:]*\d)?/g;

/** One or two digits may be there by chance, so they need their whole text, a sign or a word. */
function isNamedIn(description: string, { 0: number, index, input }: RegExpExecArray): boolean {
  const [before, after] = [input.slice(0, index), input.slice(index + number.length)];
  if (before.endsWith("(") && !/\p{Sc}/u.test(after)) return false;
  const phrases = [
    input,
    number,
    // A date or a range is several numbers.
    /(\d+[/-])*$/.exec(before)![0] + number + /^([/-]\d+)*/.exec(after)![0],
    (/(\p{L}+|[\p{Sc}#]) ?$/u.exec(before)?.[0] ?? "") + number,
    number + (/^ ?(\p{L}+|[\p{Sc}%])/u.exec(after)?.[0] ?? ""),
  ];
  return phrases.some((it) => !/^\d\d?$/.test(it) && holdsWords(description, it));
}

/** A number may vary, unless the description names it. A count such as "Cart (3)" is not named. */
function differsOnlyInNumbers(was: string, now: string, description: string): boolean {
  const [then, current] = [normalize(was), normalize(now)];
  if (then.replace(NUMBER, "#") !== current.replace(NUMBER, "#")) return false;
  const numbers = current.match(NUMBER) ?? [];
  return then.matchAll(NUMBER)
    .every((number, at) => number[0] === numbers[at] || !isNamedIn(description, number));
}

/** A place alone never stands in for a name: something else may have moved into it. */
export function findBound(screen: Screen, binding: Binding, description = ""): MatchResult {
  const { ways, shape } = binding;
  const found = new Map(ways.map((locator) => [locator, nodesBy(screen, locator)]));
  const picks = (kind: (locator: BoundLocator) => boolean) =>
    ways.filter(kind).flatMap((locator) =>
      found.get(locator)!.length === 1 ? found.get(locator)! : []
    );
  const [first] = ways;
  const own = found.get(first)!;
  const [byName, byPlace] = [picks(isNaming), picks(isPositional)];
  const hasShape = (node: ScreenNode) => !shape || shapeOf(textOf(screen, node)) === shape;
  const agree = (nodes: ScreenNode[]) => nodes.every((node) => node === nodes[0]);
  const sure = (nodes: ScreenNode[]) => ({ rule: "binding", nodes });
  const drifted = (node: ScreenNode, why: string) => {
    const drift = `${describeLocator(first)} ${why}, so ${describe(screen, node)} was used`;
    return { ...sure([node]), weak: true, drift };
  };
  const disputed = (nodes: ScreenNode[]): MatchResult => {
    const distinct = [...new Set(nodes)];
    const findings = distinct.map((node) => {
      const way = ways.find((it) => found.get(it)!.length === 1 && found.get(it)![0] === node)!;
      return `${describeLocator(way)} finds ${describe(screen, node)}`;
    });
    return { ...sure(distinct), ambiguity: `its binding is ambiguous: ${findings.join(", but ")}` };
  };

  if (isPositional(first)) {
    const [node] = byPlace;
    if (!node || !agree(byPlace) || (byPlace.length < 2 && !hasShape(node))) return NOT_FOUND;
    return own.length === 1 ? sure(own) : drifted(node, "no longer matches");
  }
  if (!agree(byName)) return disputed(byName);
  if (own.length === 1) {
    const caption = ways.find((locator) => locator !== first && locator.text !== undefined);
    if (!caption || found.get(caption)!.includes(own[0])) return sure(own);
    if (differsOnlyInNumbers(caption.text!, deepName(screen, own[0]), description)) {
      return sure(own);
    }
    // Ids such as `title` and `button1` are used on many screens.
    const inPlace = byPlace.includes(own[0]) || !ways.some(isPositional);
    if (!inPlace) return NOT_FOUND;
    if (isControl(ownerOf(screen, own[0]))) return drifted(own[0], "has another text now");
    // "Saved" and "Failed" come in the same place, with the same id.
    const ambiguity = `${describe(screen, own[0])} read ${quote(caption.text!)} when it was bound`;
    return { ...sure(own), ambiguity };
  }
  if (own.length > 1) {
    const votes = byName.length > 0 ? byName : byPlace.length > 1 && agree(byPlace) ? byPlace : [];
    return own.includes(votes[0]) ? drifted(votes[0], "now matches several elements") : sure(own);
  }
  if (byName.length > 0) {
    const opposed = byPlace.length > 0 && !byPlace.includes(byName[0]);
    return opposed ? disputed([...byName, ...byPlace]) : drifted(byName[0], "no longer matches");
  }
  const [node] = byPlace;
  const hadText = ways.some((locator) => locator.text !== undefined || locator.label !== undefined);
  if (!node || hadText || !agree(byPlace) || !hasShape(node)) return NOT_FOUND;
  if (
    first.within && !findAll(screen, { within: first.within, role: shownRole(node) }).includes(node)
  ) return NOT_FOUND;
  const votes = byPlace.length + Number(isRenamed(first.id, node));
  return votes >= 2 ? drifted(node, "no longer matches") : NOT_FOUND;
}

/** One id holds all the words of the other, as `pay_button` does of `pay`. */
function isRenamed(id: string | undefined, node: ScreenNode): boolean {
  const [was, now] = [id ?? "", shortId(node.id)].map(wordsIn).sort((a, b) => a.length - b.length);
  return was.length > 0 && was.every((word) => now.includes(word));
}

/** For an absence: whatever any of its names finds, in view or not. */
export function possibleBoundMatches(screen: Screen, binding: Binding): ScreenNode[] {
  const named = binding.ways.filter(isNaming).flatMap((locator) => [
    ...nodesBy(screen, locator),
    ...locator.nth === undefined
      ? findAll(screen, locator, { offScreen: true }).filter(isInTree)
      : [],
  ]);
  return [...new Set([...findBound(screen, binding).nodes, ...named])];
}
