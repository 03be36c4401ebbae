/** The verbs' matcher: a query or a ref gives one element, or the reason why there is none. */
import { edgesOf } from "../core/geometry.ts";
import { byLikeness } from "../core/nearest.ts";
import { compilePattern } from "../core/pattern.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { commandLine, flagOf } from "../core/shell.ts";
import type { Device } from "../device/device.ts";
import { captioned } from "../screen/caption.ts";
import { lastingId } from "../screen/lasting_id.ts";
import { describeQuery, findAll, findToasts, nearestTexts, type Query } from "../screen/query.ts";
import { titlesOf } from "../screen/row_titles.ts";
import { nameOf, normalize, quote, shortId } from "../screen/text.ts";
import {
  closest,
  descendantsOf,
  describe,
  hasUsableTree,
  NO_ELEMENTS,
  ownerOf,
  shownRole,
  visibleNodes,
  whyUncounted,
} from "../screen/tree.ts";
import { isBehindOverlay, isScrolledAway } from "../screen/visibility.ts";
import type { Sought } from "./doubts.ts";
import type { Condition, Holds } from "./condition.ts";
import type { Locator } from "./locate.ts";
import type { PollResult, Retry } from "./poll.ts";

export interface Selector extends Query {
  ref?: string;
}

const MOST_CANDIDATES = 10;

export function hasSelector({ text, label, id, role, ref }: Selector): boolean {
  return [text, label, id, role, ref].some((value) => value !== undefined);
}

/** Without a verb's other arguments. */
export function selectorOf({ text, label, id, role, within, nth, match, ref }: Selector): Selector {
  return { text, label, id, role, within, nth, match, ref };
}

export function describeSelector(selector: Selector): string {
  return selector.ref ? `ref ${selector.ref}` : describeQuery(selector);
}

export type Suits = (node: ScreenNode) => boolean;

/** `suits` says what the verb works on. That is preferred among matches, and found by its caption. */
export function locatorFor(device: Device, selector: Selector, suits?: Suits): Locator {
  const named = finderFor(device, selector, suits);
  return {
    name: describeSelector(selector),
    ...!suits && soughtBy(selector),
    find(screen) {
      const seen = named(screen);
      const control = suits && "found" in seen && captioned(screen, seen.found, suits);
      return control && control.visible ? { found: control } : seen;
    },
  };
}

/** `prefer` narrows several matches to those that suit the verb, such as fields for `type`. */
export function finderFor(
  device: Device,
  selector: Selector,
  prefer?: (node: ScreenNode) => boolean,
): Locator["find"] {
  if (selector.ref) return (screen) => findByRef(device, screen, selector.ref!);
  return (screen) => {
    const all = findAll(screen, selector);
    if (all.length === 0) return notFound(screen, selector);
    if (selector.nth !== undefined) {
      const reason = `--nth ${selector.nth} is too high: the last match is --nth ${all.length - 1}`;
      return all[selector.nth] ? { found: all[selector.nth] } : { code: "NODE_NOT_FOUND", reason };
    }
    const best = narrow(all, [
      prefer,
      (node) =>
        selector.match === "contains" && normalize(nameOf(node)) === normalize(selector.text ?? ""),
      (node) => all.length <= MOST_CANDIDATES && !isBehindOverlay(screen, node),
    ]);
    return best.length === 1 ? { found: best[0] } : ambiguous(device, screen, selector, all);
  };
}

/** Applies each test in turn, unless it would leave nothing. */
export function narrow<T>(items: T[], tests: (((item: T) => boolean) | undefined)[]): T[] {
  for (const test of tests) {
    const left = test && items.length > 1 ? items.filter(test) : items;
    if (left.length > 0) items = left;
  }
  return items;
}

function findByRef(device: Device, screen: Screen, ref: string): PollResult<ScreenNode> {
  const node = device.state.snapshots.nodeOf(screen, ref);
  if (node?.visible) return { found: node };
  if (node) return outOfSight(screen, node, { ref });
  const reason = `its element has changed or gone, or the ref is not from ${device.info.id}`;
  return { code: "STALE_NODE_REF", reason, final: true };
}

/** For a match that is in the tree. Scrolling helps only if it is not hidden. */
function outOfSight(screen: Screen, node: ScreenNode, selector: Selector): Retry {
  const why = node.hidden ? "hidden" : "scrolled out of view";
  const reason = `${describe(screen, node)} exists but is not visible: it is ${why}`;
  const flags = Object.entries(selectorOf(selector))
    .flatMap(([key, value]) => value === undefined ? [] : [flagOf(key), String(value)]);
  const more = () => ({
    hint: node.hidden
      ? "Do what reveals it first, such as opening its menu or tab."
      : `Scroll to it first: ${commandLine("find", ...flags, "--scroll")}`,
    details: { exists: true },
  });
  return { code: "NODE_NOT_FOUND", reason, more };
}

export function notFound(screen: Screen, query: Query): Retry {
  const [unseen] = findAll(screen, query, { offScreen: true });
  if (!hasUsableTree(screen) && (!unseen || unseen.hidden)) {
    return { code: "VISION_REQUIRED", reason: NO_ELEMENTS };
  }
  if (unseen) return outOfSight(screen, unseen, query);
  const more = () => {
    const nearest = nearestTexts(screen, query.text ?? query.label ?? query.id ?? "");
    const ids = visibleNodes(screen).map((node) => shortId(node.id)).filter(Boolean);
    const nearest_ids = query.id ? byLikeness(query.id, ids).slice(0, 5) : undefined;
    return { details: { nearest, nearest_ids } };
  };
  return { code: "NODE_NOT_FOUND", reason: `no element has ${describeQuery(query)}`, more };
}

function ambiguous(device: Device, screen: Screen, query: Query, all: ScreenNode[]): Retry {
  const more = () => {
    const candidates = all.slice(0, MOST_CANDIDATES).map((node, nth) => ({
      ref: device.state.snapshots.refOf(screen, node),
      element: describe(screen, node),
      bounds: edgesOf(node.bounds),
      flag: distinguishingFlag(screen, query, node) ?? `--nth ${nth}`,
    }));
    const flags = candidates.slice(0, 3).map(({ flag }) => flag).join(" or ");
    return { hint: `To choose one, add ${flags}.`, details: { matches: all.length, candidates } };
  };
  const reason = `${all.length} elements have ${describeQuery(query)}`;
  return { code: "AMBIGUOUS_MATCH", reason, more };
}

/** A flag that is tried and leaves just this node. */
function distinguishingFlag(screen: Screen, query: Query, node: ScreenNode): string | undefined {
  const [key, value] = distinguishingKey(screen, query, node) ?? [];
  return key && `--${key} ${/^[\w.:/-]+$/.test(value!) ? value : quote(value!)}`;
}

export function distinguishingKey(
  screen: Screen,
  query: Query,
  node: ScreenNode,
): ["id" | "role" | "within", string] | undefined {
  const namesIn = (box: ScreenNode) =>
    descendantsOf(screen, box).filter((it) => it.visible && it.role !== "textfield").map(nameOf)
      .filter((name) => name && name !== nameOf(node));
  const row = closest(node.parent, (box) => namesIn(box).length > 0);
  const idOf = (it?: ScreenNode) => it && lastingId({ screen, node: it }) || "";
  const box = closest(node.parent, (it) => idOf(it) !== "");
  const options: ["id" | "role" | "within", string][] = [
    ["id", idOf(node)],
    // A role says what the element is, whereas a text near it may have nothing to do with it.
    ["role", shownRole(ownerOf(screen, node))],
    ["role", node.role],
    ...[...titlesOf({ screen, node }).map(nameOf), ...row ? namesIn(row).slice(0, 3) : []]
      .map((title): ["within", string] => ["within", title]),
    ["within", idOf(box)],
  ];
  return options.find(([key, value]) => {
    // A value that a shell would alter inside double quotes is no use as a flag.
    if (!value || value.length > 60 || /["$`\\!\n]/.test(value) || query[key]) return false;
    const left = findAll(screen, { ...query, [key]: value });
    return left.length === 1 && left[0] === node;
  });
}

/** The text that it looks for, if it asks nothing else of an element. */
export function soughtBy(selector: Selector): Sought {
  if (selector.within !== undefined) return { scoped: selectorOf(selector) };
  const { text, match = "normalized", ...more } = selectorOf(selector);
  const others = Object.values(more).filter((it) => it !== undefined).length;
  if (text === undefined) return others === 1 ? { label: more.label } : {};
  if (more.nth === undefined && (more.id ?? more.role) && match === "normalized") {
    return { boxed: { words: text, boxesOn: (screen) => findAll(screen, more) } };
  }
  if (others > 0) return {};
  if (match === "regex") return { pattern: compilePattern(text) };
  return match === "exact" ? {} : { words: text };
}

/** The condition that a selector matches something, or with `gone`, nothing. */
export class SelectorCondition implements Condition {
  readonly goal: string;
  readonly words?: string;
  readonly pattern: Sought["pattern"];
  readonly label?: string;
  readonly scoped?: Query;
  readonly boxed: Sought["boxed"];

  constructor(
    readonly device: Device,
    readonly selector: Selector,
    /** `find` only lists the matches, whereas `show` and `gone` are checks that a test should keep. */
    readonly purpose: "find" | "show" | "gone",
    /** The time-out that the caller gave, which a recording keeps. */
    readonly askedMs?: number,
  ) {
    const sought = soughtBy(selector);
    this.words = sought.words;
    this.pattern = sought.pattern;
    this.label = sought.label;
    this.scoped = sought.scoped;
    this.boxed = sought.boxed;
    const name = describeSelector(selector);
    this.goal = purpose === "gone" ? `confirm that ${name} is gone` : `find ${name}`;
  }

  check(screen: Screen): Holds | Retry {
    const seen = this.#matches(screen);
    if (this.purpose !== "gone") return seen;
    // A row that was pushed out of view is still there.
    const [node] = "found" in seen ? seen.found : this.#outOfView(screen);
    if (!node && screen.cutOff) {
      return { code: "SCREEN_UNREADABLE", reason: `could not tell, as ${whyUncounted(screen)}` };
    }
    if (!node) return { found: [], absence: true };
    return { code: "VERIFY_TIMEOUT", reason: `${describe(screen, node)} is still there` };
  }

  inSight(_: Screen, found: ScreenNode[]): ScreenNode[] {
    return this.purpose === "show" ? found : [];
  }

  #matches(screen: Screen): PollResult<ScreenNode[]> {
    const { device, selector } = this;
    if (selector.ref !== undefined || selector.nth !== undefined) {
      const seen = finderFor(device, selector)(screen);
      return "found" in seen ? { found: [seen.found] } : seen;
    }
    const toasts = this.purpose === "find" ? [] : findToasts(screen, selector);
    const found = [...findAll(screen, selector), ...toasts];
    return found.length > 0 ? { found } : notFound(screen, selector);
  }

  #outOfView(screen: Screen): ScreenNode[] {
    const { ref, nth } = this.selector;
    if (nth !== undefined) return [];
    const nodes = ref === undefined
      ? findAll(screen, this.selector, { offScreen: true })
      : [this.device.state.snapshots.nodeOf(screen, ref) ?? []].flat();
    return nodes.filter((node) => isScrolledAway(screen, node));
  }
}
