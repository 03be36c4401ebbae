/** Whether two reads show the same screen. The system's bars and toasts never count. */
import { areaOf, edgesOf, intersect } from "../core/geometry.ts";
import type { Download, Screen, ScreenNode } from "../core/screen.ts";
import { digitless } from "./text.ts";
import { isAppNode, toggleState } from "./tree.ts";
import { isSystemToast } from "./visibility.ts";

/** Elements whose text changes by itself, such as a countdown, by `placeOf`. */
export type Ticking = ReadonlySet<string>;

const CLOCK = /\d{1,2}:\d\d(:\d\d)?/g;

function placeOf(node: ScreenNode): string {
  return `${node.type}\0${node.id}\0${node.id ? "" : node.bounds.top}`;
}

function wordsOf(node: ScreenNode, text = node.text): string {
  return `${text}\0${node.label}\0${node.hint}`;
}

/** What a page writes for a link that only a script makes work. It leads nowhere. */
const EMPTY_FRAGMENT = /#[!0]?\/?$/;

function addressOf({ app, window }: Screen): string {
  return [app, window].map((it) => it?.replace(EMPTY_FRAGMENT, "")).join();
}

/** Differences that do not count, besides those of a clock. */
export interface Ignoring {
  ticking?: Ticking;
  ignoreFocus?: boolean;
  /** A field that loses the focus may change its border or its label, and move all that follows. */
  ignoreLayout?: boolean;
  /** A control that may change its size or place under the pointer, with all that is in it. */
  hovered?: ScreenNode;
  /** The field that a press leaves may format its text. */
  changedOnBlur?: Screen["changedOnBlur"];
  /** Nodes that may come or go by themselves. */
  ignores?(node: ScreenNode): boolean;
}

/** Equal for screens that look the same. */
export function signatureOf(screen: Screen, ignoring: Ignoring = {}): string {
  const { ticking, ignoreFocus, ignoreLayout, hovered, changedOnBlur, ignores } = ignoring;
  const parts = [addressOf(screen), !!screen.keyboard, screen.size.width];
  for (const node of screen.nodes) {
    if (!isAppNode(node) || ignores?.(node)) continue;
    if (ticking?.size && ticking.has(placeOf(node))) continue;
    const text = changedOnBlur?.now === node.text ? changedOnBlur.was : node.text;
    const words = /^(textfield|select)$/.test(node.role)
      ? wordsOf(node, text)
      : wordsOf(node).replace(CLOCK, "#");
    const { enabled, selected, focused, hidden } = node;
    const flags = [enabled, toggleState(node), selected, focused && !ignoreFocus, hidden].join();
    const mayMove = hovered && node.index >= hovered.index && node.index < hovered.end;
    const place = ignoreLayout ? String(!!node.visible) : edgesOf(node.bounds).join();
    parts.push(node.type, node.id, words, flags, mayMove ? "" : place);
  }
  return parts.join("\n");
}

export function sameScreen(a: Screen, b: Screen, ignoring?: Ignoring): boolean {
  return a === b || signatureOf(a, ignoring) === signatureOf(b, ignoring);
}

/** The same texts and states. Unlike in `sameScreen`, times count, and places do not. */
export function hasSameContent(a: Screen, b: Screen): boolean {
  const contentsOf = ({ nodes }: Screen) =>
    nodes.filter(isAppNode).map((it) => [contentOf(it), it.enabled]).join();
  return contentsOf(a) === contentsOf(b);
}

/** Without `enabled`, since a form disables its button while it is being sent. */
function contentOf(node: ScreenNode): string {
  return [wordsOf(node), toggleState(node), node.selected].join();
}

/** The keyboard has gone, and nothing has come, gone or changed but for what it had covered. */
export function onlyKeyboardClosed(before: Screen, after: Screen): boolean {
  const { keyboard } = before;
  if (!keyboard || after.keyboard) return false;
  const [was, now] = [before, after].map(({ nodes }) => nodes.filter(isAppNode));
  const [earlier, later] = [was, now].map((nodes) => new Set(nodes.map(contentOf)));
  return earlier.isSubsetOf(later) &&
    now.every((it) => earlier.has(contentOf(it)) || it.bounds.top >= keyboard.top);
}

/** A control's border that changes moves what follows it by no more than this. */
const BORDER_PX = 8;

/** For two reads with the same elements: whether any has really moved, but for those at a control. */
export function movedBeside(control: ScreenNode, before: Screen, after: Screen): boolean {
  return before.nodes.some(({ bounds }, at) => {
    const now = after.nodes[at]?.bounds ?? bounds;
    const isAtControl = intersect(bounds, control.bounds) &&
      areaOf(bounds) <= 2 * areaOf(control.bounds);
    return !isAtControl &&
      edgesOf(bounds).some((edge, side) => Math.abs(edge - edgesOf(now)[side]) > BORDER_PX);
  });
}

/** A toast goes by itself, so only its coming is a change. */
export function hasNewToast(before: Screen, after: Screen): boolean {
  const toastsOf = ({ roots }: Screen) => roots.filter(isSystemToast).map(({ text }) => text);
  return toastsOf(after).some((text) => !toastsOf(before).includes(text));
}

/** A time that has moved further than a clock or a player at double speed could, as in a picker. */
export function hasTimeJumped(before: Screen, after: Screen, elapsedMs: number): boolean {
  const timeIn = (node: ScreenNode) =>
    wordsOf(node).match(CLOCK)?.[0].split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  return renumbered(before, after).some(([was, now]) => {
    const [from, to] = [timeIn(was), timeIn(now)];
    // A clock starts again after 12:59, and a countdown after 0:00.
    if (from === undefined || to === undefined || from % 60 === 59 || from === 0) return false;
    return Math.abs(to - from) > 2 * (elapsedMs / 1000 + 1);
  });
}

/** The pairs of an element in two reads that differ only in their digits. */
function renumbered(a: Screen, b: Screen): [ScreenNode, ScreenNode][] {
  const [before, after] = [a, b].map((screen) => screen.nodes.filter(isAppNode));
  if (before.length !== after.length) return [];
  return after.flatMap((node, at): [ScreenNode, ScreenNode][] => {
    const [was, now] = [wordsOf(before[at]), wordsOf(node)];
    return was !== now && digitless(was) === digitless(now) ? [[before[at], node]] : [];
  });
}

export function tickingBetween(a: Screen, b: Screen): Set<string> {
  return new Set(renumbered(a, b).map(([, node]) => placeOf(node)));
}

const TIME_OR_PROGRESS =
  /\d\s*(%|秒|(ms|s|sec|sek|seg|second|sekund|segund)[eons]*\b)|elapsed|timer/i;

function readsAsTimer(node: ScreenNode): boolean {
  return TIME_OR_PROGRESS.test(`${wordsOf(node)} ${node.id}`);
}

/** Every number that changed is in seconds or percent, as one that runs by itself. */
export function areTimers(a: Screen, b: Screen): boolean {
  return renumbered(a, b).every(([, now]) => readsAsTimer(now));
}

/** The same, or it went down: that may be a countdown, or as well a cart that was emptied. */
export function mayBeTimers(a: Screen, b: Screen): boolean {
  const valueOf = (node: ScreenNode) => Number(wordsOf(node).replace(/\D/g, ""));
  return renumbered(a, b).every(([was, now]) => valueOf(now) < valueOf(was) || readsAsTimer(now));
}

/** Nothing moved, came or went, though numbers may have ticked. */
export function isStill(a: Screen, b: Screen): boolean {
  return sameScreen(a, b) || sameScreen(a, b, { ticking: tickingBetween(a, b) });
}

export function newDownloads(before: Screen, { downloads = [] }: Screen): Download[] {
  return downloads.slice(before.downloads?.length);
}
