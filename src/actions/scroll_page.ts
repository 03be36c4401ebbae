/** Scrolling without momentum, with progress measured from the tree. */
import { Failure } from "../core/failure.ts";
import {
  areaOf,
  centerOf,
  type Direction,
  holdsPoint,
  intersect,
  OPPOSITE,
  type Point,
  type Rect,
  subtract,
  UNIT,
  wholeOf,
} from "../core/geometry.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import type { PixelTolerance } from "../image/compare.ts";
import { isScroller } from "../screen/build.ts";
import { uncoveredArea } from "../screen/hit_test.ts";
import { follow } from "../screen/identity.ts";
import { loadersOf } from "../screen/loading.ts";
import { nameOf } from "../screen/text.ts";
import { geometryOf, staysPut, travelOf } from "../screen/travel.ts";
import { descendantsOf, holds, isControl, visibleNodes } from "../screen/tree.ts";
import { lastAction, noteAction } from "./last_action.ts";
import { readSoon } from "./poll.ts";
import { looksSame, screenshotIfAllowed } from "./screenshot.ts";
import { readsSlowly, waitForSettle } from "./settle.ts";
import { TIMEOUTS } from "./timeouts.ts";

export interface Scrolling {
  /** Where the content lies: `down` shows what is below. */
  direction: Direction;
  /** The scroller on a given screen. Without one, the main one for that direction. */
  within?: (screen: Screen) => ScreenNode | undefined;
  /** How much of the region one page moves. Well under 1, so that no row passes unseen. */
  share?: number;
  /** Of one drag. */
  durationMs?: number;
  /** The most that is spent on letting the list stop. */
  settleMs?: number;
  /** Whether the caller would scroll on from this read. If so, a slow read is not repeated. */
  passesOver?(screen: Screen): Promise<boolean>;
}

const DRAG_MS = 600;
/** Android judges a fling by the last 100 ms of a drag, which its drivers make slow at any speed. */
const ANDROID_DRAG_MS = 300;
const MOST_GAIN = 4;
/** A scroll bar that comes and goes is no movement. */
const UNMOVED: PixelTolerance = { maxDistanceSquared: 300, ignoreTop: 0.04, maxPercent: 1 };

/** How much further than the finger the list that was last scrolled moves. */
const flingState = () => ({ list: "", gain: 1 });

/** The largest uncovered scroller that has more to show along that axis, as far as the tree tells. */
export function mainScroller(screen: Screen, direction: Direction): ScreenNode | undefined {
  const vertical = UNIT[direction].y !== 0;
  const scrollers = visibleNodes(screen).filter(isScroller);
  if (scrollers.length < 2) return scrollers[0];
  const scores = scrollers.map((node) =>
    Math.max(uncoveredArea(screen, node), areaOf(node.visible!) * 0.0001) *
    (node.scrollable ? 1 : 0.01) * (runsAlong(node, vertical) ? 1 : 0.05)
  );
  return scrollers[scores.lastIndexOf(Math.max(...scores))];
}

function runsAlong(scroller: ScreenNode, vertical: boolean): boolean {
  if (/horizontal|pager/i.test(scroller.type)) return !vertical;
  let box = scroller;
  while (box.children.length === 1) box = box.children[0];
  const distinct = (edge: "top" | "left") =>
    new Set(box.children.map((it) => it.bounds[edge])).size;
  return vertical ? distinct("top") >= distinct("left") : distinct("left") >= distinct("top");
}

/** Where the content can be seen and dragged: clear of the keyboard and of bars laid over it. */
function regionOf(screen: Screen, scroller: ScreenNode | undefined): Rect {
  const whole = scroller?.visible ?? wholeOf(screen.size);
  const largest = (parts: Rect[]) => parts.reduce((a, b) => areaOf(b) > areaOf(a) ? b : a);
  const free = screen.keyboard ? subtract(whole, screen.keyboard) : [whole];
  if (free.length === 0) {
    throw new Failure("TARGET_COVERED", "Cannot scroll: the keyboard covers the scrollable area", {
      hint: "mauto press dismiss_keyboard",
    });
  }
  let region = largest(free);
  if (!scroller) return region;
  for (const node of visibleNodes(screen)) {
    if (node.index < scroller.end || !(isControl(node) || nameOf(node))) continue;
    const bar = intersect(node.visible!, region);
    if (!bar || (bar.right - bar.left) * 2 < region.right - region.left) continue;
    const rest = subtract(region, { ...bar, left: region.left, right: region.right });
    if (rest.length > 0 && areaOf(largest(rest)) * 2 > areaOf(whole)) region = largest(rest);
  }
  return region;
}

function contentOf(screen: Screen, scroller: ScreenNode | undefined): ScreenNode[] {
  return scroller ? descendantsOf(screen, scroller) : visibleNodes(screen);
}

/** Android clips bounds, so a long text that fills its scroller reads the same wherever it is. */
function hidesMovement(content: ScreenNode[], region: Rect): boolean {
  const shown = content.flatMap(({ visible }) => visible && intersect(visible, region) || []);
  return shown.length > 0 &&
    shown.every((it) => it.top === region.top && it.bottom === region.bottom);
}

/** A tree need not say that one list lies over another, and then that one takes the drag. */
function movedInItsPlace(before: Screen, after: Screen, meant: ScreenNode, at: Point): boolean {
  return visibleNodes(before).some((node) => {
    if (!isScroller(node) || holds(node, meant) || !holdsPoint(node.visible!, at)) return false;
    const now = follow({ screen: before, node }, after);
    return now && !staysPut(contentOf(before, node), contentOf(after, now), true);
  });
}

function showsLoader(screen: Screen): boolean {
  return loadersOf(screen).length > 0;
}

export interface Page {
  /** After the move. It is at rest, unless `passesOver` held for it. */
  screen: Screen;
  /** False at the end of the content. */
  moved: boolean;
}

/** One page from `screen`, which should be at rest. Where the list flings, drags get shorter. */
export async function scrollPage(device: Device, screen: Screen, how: Scrolling): Promise<Page> {
  const { direction, within, share = 0.6 } = how;
  const named = within?.(screen);
  const scroller = named ?? mainScroller(screen, direction);
  const region = regionOf(screen, scroller);
  const was = contentOf(screen, scroller);
  const contentIn = (later: Screen) =>
    contentOf(later, scroller && follow({ screen, node: scroller }, later));
  const vertical = UNIT[direction].y !== 0;
  const length = share * (vertical ? region.bottom - region.top : region.right - region.left);
  const fling = device.state.get(flingState);
  const list = [screen.app, scroller?.type, scroller?.id, vertical].join();
  if (fling.list !== list) Object.assign(fling, { list, gain: 1 });

  const picture = vertical && !device.can("wheel") && hidesMovement(was, region) &&
    await screenshotIfAllowed(device);

  await drag(device, region, how, length / fling.gain);
  let after = await readSoon(device, how.settleMs ?? TIMEOUTS.scrollMs);
  const isOnTheWay = readsSlowly(device) && !after.partial && !showsLoader(after) &&
    !staysPut(was, contentIn(after), vertical) && await how.passesOver?.(after);
  if (!isOnTheWay) after = await listAtRest(device, how);
  if (staysPut(was, contentIn(after), vertical)) {
    const movedUnseen =
      (scroller && !named && movedInItsPlace(screen, after, scroller, centerOf(region))) ||
      (picture && !await looksSame(picture, await screenshotIfAllowed(device), UNMOVED));
    if (movedUnseen) return { screen: after, moved: true };
    if (!showsLoader(after)) return { screen: after, moved: false };
    // The end of what has loaded so far is not the end of the list.
    after =
      (await waitForSettle(device, { timeoutMs: TIMEOUTS.loadingMs, busy: showsLoader })).screen;
    return { screen: after, moved: !showsLoader(after) };
  }
  // A wheel is exact, and a pager moves by whole pages however it is dragged.
  if (device.can("wheel") || !vertical || /pager/i.test(scroller?.type ?? "")) {
    return { screen: after, moved: true };
  }
  const shift = { x: 0, y: -UNIT[direction].y * length };
  const travel = () => travelOf(was, contentIn(after), region, shift);
  const first = travel() ?? length;
  if (first !== Infinity) {
    fling.gain = Math.min(Math.max(fling.gain * first / length, 1), MOST_GAIN);
  }
  // Rows went by unseen: come back half of the way, until the two reads overlap.
  while (travel() === Infinity && fling.gain < MOST_GAIN) {
    fling.gain *= 2;
    await drag(device, region, { ...how, direction: OPPOSITE[direction] }, length / fling.gain);
    after = await listAtRest(device, how);
  }
  return { screen: after, moved: true };
}

async function drag(device: Device, region: Rect, how: Scrolling, length: number) {
  const usualMs = device.info.platform === "android" ? ANDROID_DRAG_MS : DRAG_MS;
  const { direction, durationMs = usualMs } = how;
  const { x, y } = centerOf(region);
  const dx = Math.round(UNIT[direction].x * length);
  const dy = Math.round(UNIT[direction].y * length);
  if (device.can("wheel")) await device.send("wheel", { at: { x, y }, dx, dy });
  else {
    const from = { x: x + Math.round(dx / 2), y: y + Math.round(dy / 2) };
    const to = { x: from.x - dx, y: from.y - dy };
    await device.send("swipe", { from, to, durationMs, momentum: false });
  }
  noteAction(device, { app: lastAction(device).app });
}

async function listAtRest(device: Device, { settleMs = TIMEOUTS.scrollMs }: Scrolling) {
  // Rows of one height that differ only in a number are content, not ticking.
  const same = (a: Screen, b: Screen) =>
    geometryOf(visibleNodes(a)) === geometryOf(visibleNodes(b));
  return (await waitForSettle(device, { timeoutMs: settleMs, same })).screen;
}
