/** Where a touch reaches an element, given what lies over it. */
import {
  areaOf,
  centerOf,
  heightOf,
  holdsPoint,
  holdsRect,
  intersect,
  type Point,
  type Rect,
  subtract,
  wholeOf,
  widthOf,
} from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { isScroller } from "./build.ts";
import {
  closest,
  deepName,
  descendantsOf,
  describe,
  holds,
  isControl,
  isEnabled,
  isOpenTab,
  ownerOf,
  shareOf,
} from "./tree.ts";

export type HitResult = { at: Point; part: Rect } | { cover: string };

export const KEYBOARD = "the keyboard";
/** As a page's reader names that cover. */
export const VIEW_TRANSITION = "a view transition";

export function isSystemBar(cover: string): boolean {
  return cover === "the status bar" || cover === "the navigation bar";
}

/** A strip thinner than this cannot be hit reliably. */
const THINNEST = 3;
const MOST_PIECES = 200;
/** Of the screen. A larger box is a layer or a page, and no button or banner. */
const LARGEST_FACE = 0.3;

/**
 * What a page says of a touch on the node. A disabled control is often styled to let touches
 * through, and what then takes them lies behind it and is no cover.
 */
export function pageHitOf(screen: Screen, node: ScreenNode): ScreenNode["hit"] {
  const isOnlyDisabled = node.native?.showsThrough && !isEnabled(screen, node);
  return isOnlyDisabled ? centerOf(node.visible ?? node.bounds) : node.hit;
}

/** `node` must be visible. */
export function hitTest(screen: Screen, node: ScreenNode): HitResult {
  const shown = node.visible ?? node.bounds;
  const at = pageHitOf(screen, node);
  if (at && "cover" in at) return at;

  const free = freePartsOf(screen, node, shown);
  if ("cover" in free) return free;
  if (at) {
    const part = free[0] === shown ? shown : free.find((piece) => holdsPoint(piece, at));
    return part ? { at, part } : pointIn(free, centerOf(shown));
  }
  // A tap meant for a row must not land on a button inside it.
  const inner = descendantsOf(screen, node).filter((it) => it.visible && isControl(it));
  const own = (node.clickable || node.native?.longClickable) && inner.length < MOST_PIECES
    ? inner.reduce((left, it) => without(left, it.bounds), free)
    : free;
  return pointIn(own.length > 0 ? own : free, centerOf(shown));
}

function freePartsOf(screen: Screen, node: ScreenNode, shown: Rect): Rect[] | { cover: string } {
  let free = [shown];
  for (const { rect, name } of coversOf(screen, node, shown)) {
    free = without(free, rect);
    if (free.length === 0) return { cover: name() };
  }
  return free;
}

function without(pieces: Rect[], hole: Rect): Rect[] {
  return pieces.flatMap((piece) =>
    intersect(piece, hole)
      ? subtract(piece, hole).filter((r) =>
        Math.min(r.right - r.left, r.bottom - r.top) >= THINNEST
      )
      : [piece]
  ).slice(0, MOST_PIECES);
}

function pointIn(pieces: Rect[], center: Point): HitResult {
  const largest = pieces.reduce((a, b) => areaOf(b) > areaOf(a) ? b : a);
  const inset = ({ left, top, right, bottom }: Rect) => ({
    left: left + THINNEST,
    top: top + THINNEST,
    right: right - THINNEST,
    bottom: bottom - THINNEST,
  });
  const central = pieces.find((piece) => holdsPoint(inset(piece), center));
  if (central) return { at: center, part: central };
  const { x, y } = centerOf(largest);
  const last = { x: Math.ceil(largest.right) - 1, y: Math.ceil(largest.bottom) - 1 };
  return { at: { x: Math.min(x, last.x), y: Math.min(y, last.y) }, part: largest };
}

interface Cover {
  rect: Rect;
  name(): string;
}

function* coversOf(screen: Screen, node: ScreenNode, shown: Rect): Generator<Cover> {
  if (screen.keyboard && node.windowKind === "app") {
    yield { rect: screen.keyboard, name: () => KEYBOARD };
  }
  for (const { rect, by } of node.windowKind === "app" && screen.covers || []) {
    yield { rect, name: () => `the ${by}` };
  }
  // A page has tested the hit itself, but knows nothing of what lies over its WebView.
  const webView = node.hit && outermostWebView(node);
  if (node.hit && (!webView || screen.platform === "chromium")) return;
  const owner = webView || ownerOf(screen, node);
  for (const other of screen.nodes) {
    // The layer behind a popover's action sheet is there to be tapped.
    const rect = other.visible && isAlert(other) && !SHIELD.test(node.id) ? shown : other.visible;
    if (!rect || !intersect(rect, shown)) continue;
    if (holds(other, node) || holds(owner, other) || !blocks(screen, other, node)) continue;
    const name = () => other.windowKind === "keyboard" ? KEYBOARD : describe(screen, other);
    yield { rect, name };
  }
}

function outermostWebView(node: ScreenNode | null): ScreenNode | undefined {
  const found = closest(node, ({ role }) => role === "webview");
  return found && (outermostWebView(found.parent) ?? found);
}

/** Ids of layers that swallow touches without saying that they are clickable. */
const SHIELD =
  /(^|\/)(scrim|backdrop|touch_outside|snackbar|action_mode_bar|PopoverDismissRegion)$/i;
/** A dump lists siblings by place, not by depth, so a background can come after what is on it. */
const BACKGROUND = /(^|[/_])(bg|background)(_|$)/i;

/** An alert, and an action sheet of iOS, takes every touch, also those beside it. */
function isAlert({ id, type }: ScreenNode): boolean {
  return id.endsWith(":id/parentPanel") || /^(XCUIElementType)?(Alert|Sheet)$/.test(type);
}

/** An unmarked dialog: a box that floats clear of all edges, with a message and a button. */
function isPanel(screen: Screen, box: ScreenNode): boolean {
  const { left, top, right, bottom } = box.bounds;
  const { width, height } = screen.size;
  const isCentred = Math.abs(left - (width - right)) < 4 && left > 0 &&
    top > height * 0.15 && bottom < height * 0.85 && top < height / 2 && bottom > height / 2;
  if (!isCentred || isScroller(box)) return false;
  const shown = descendantsOf(screen, box).filter((it) => it.visible);
  return shown.some((it) => it.clickable) &&
    shown.some((it) => it.text !== "" && !isControl(ownerOf(screen, it)));
}

/** iOS keeps the screen behind a sheet in its tree. The sheet follows the bare view that dims that. */
export function isPageSheet(screen: Screen, box: ScreenNode): boolean {
  const [dimming, sheet, more] = box.parent?.children ?? [];
  if (screen.platform !== "ios" || sheet !== box || more || box.bounds.top <= 0) return false;
  const isBare = dimming.role === "group" && dimming.children.length === 0;
  if (!isBare || !holdsRect(dimming.bounds, wholeOf(screen.size))) return false;
  // UIKit's own dimming view reaches a screen further on each side.
  return widthOf(dimming.bounds) > 2 * screen.size.width ||
    descendantsOf(screen, box).some((it) => it.type.endsWith("NavigationBar"));
}

/** An advertisement's WebView takes touches without being clickable. */
function isBanner(screen: Screen, box: ScreenNode): boolean {
  return screen.platform === "android" && box.role === "webview" &&
    shareOf(screen, box) < LARGEST_FACE;
}

function takesTouches(screen: Screen, node: ScreenNode): boolean {
  return node.clickable || node.role === "dialog" || node.role === "keyboard" ||
    SHIELD.test(node.id) || isOpenTab(node) || isAlert(node) || isPanel(screen, node) ||
    isBanner(screen, node) || isPageSheet(screen, node);
}

function blocks(screen: Screen, other: ScreenNode, node: ScreenNode): boolean {
  const solid = takesTouches(screen, other);
  if (other.layer !== node.layer) {
    if (other.layer < node.layer) return false;
    // A keyboard's or a bar's window is often far larger than the part that takes touches.
    return solid || (other.windowKind === "app" && other.parent === null);
  }
  if (other.children.length === 0 && !other.drawOrder && BACKGROUND.test(other.id)) return false;
  return solid && isDrawnAbove(other, node) && !isTouchFace(screen, other, node);
}

function isDrawnAbove(other: ScreenNode, node: ScreenNode): boolean {
  let [upper, lower] = [other, node];
  while (upper.parent && !holds(upper.parent, node)) upper = upper.parent;
  while (lower.parent && lower.parent !== upper.parent) lower = lower.parent;
  // The rows of a list lie side by side, even where their reported bounds overlap.
  if (upper.parent && isScroller(upper.parent) && upper.type === lower.type) return false;
  return upper.drawOrder && lower.drawOrder
    ? upper.drawOrder > lower.drawOrder
    : upper.index > lower.index;
}

/** A nameless control laid over a picture or a text is how that one takes its touches. */
function isTouchFace(screen: Screen, other: ScreenNode, node: ScreenNode): boolean {
  if (!other.clickable || ownerOf(screen, node).clickable) return false;
  if (shareOf(screen, other) > LARGEST_FACE) return false;
  const isInRow = other.parent === node.parent && !!node.parent &&
    heightOf(node.parent.bounds) < 2 * heightOf(other.bounds);
  // A floating button or bar draws its own caption or icon.
  const isPainted = /^android\.widget\.(Image)?Button$/.test(other.type)
    ? other.text !== "" || (other.type.includes("Image") && other.label !== "")
    : screen.platform === "android" && other.role !== "textfield" && !isInRow &&
      descendantsOf(screen, other).some((it) => it.text !== "");
  // A bar centres its title by stretching it under the buttons at its ends.
  const isInBar = isInRow && widthOf(node.bounds) === widthOf(node.parent!.bounds);
  if (isPainted && !isInBar && node.text !== "" && deepName(screen, other) !== node.text) {
    return false;
  }
  return other.parent === node.parent || deepName(screen, other) === "" ||
    other.role === "textfield";
}

export function uncoveredArea(screen: Screen, node: ScreenNode): number {
  if (!node.visible || "cover" in (pageHitOf(screen, node) ?? {})) return 0;
  const free = freePartsOf(screen, node, node.visible);
  return "cover" in free ? 0 : free.reduce((sum, part) => sum + areaOf(part), 0);
}

/** Enough of it shows, uncovered, to be read and touched: where a search by scrolling may stop. */
export function isWellInView(screen: Screen, node: ScreenNode): boolean {
  const area = uncoveredArea(screen, node);
  if (area === 0) return false;
  return area >= areaOf(node.bounds) / 2 || shareOf(screen, node) > 0.3;
}
