/**
 * Hiding the keyboard, for which an iPhone has no key. Return would submit the form, so this makes
 * Maestro's two small swipes, which most scroll views and backgrounds answer by hiding it.
 */
import { clock, sleep } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import { centerOf, holdsPoint, type Point } from "../../core/geometry.ts";
import type { Screen } from "../../core/screen.ts";
import { isControl, visibleNodes } from "../../screen/tree.ts";
import type { IosScreens } from "./screen.ts";
import type { TouchMethods } from "./touch.ts";

const SWIPE_SHARE = 0.03;
const SWIPE_MS = 50;
const SLIDE_AWAY_MS = 1000;
const SEARCH_STEP = 10;

/** Gives the mechanism. The caller checks that the keyboard has gone. */
export async function hideKeyboard(
  screens: IosScreens,
  touch: TouchMethods,
  signal: AbortSignal,
): Promise<string> {
  const screen = await screens.read(signal);
  const iPadKey = screen.nodes.find(({ windowKind, label, visible }) =>
    windowKind === "keyboard" && visible && /^(hide|dismiss) keyboard$/i.test(label)
  );
  if (iPadKey) {
    await touch.tap({ at: centerOf(iPadKey.bounds), count: 1 }, signal);
    return `tap:${iPadKey.label}`;
  }
  const { width, height } = screen.size;
  const swipe = (from: Point, dx: number, dy: number) => {
    const to = { x: from.x + dx, y: from.y + dy };
    return touch.swipe({ from, to, durationMs: SWIPE_MS, momentum: true }, signal);
  };
  await swipe(freePoint(screen) ?? scrollingPoint(screen), 0, -height * SWIPE_SHARE);
  try {
    const still = await screenWithKeyboard(screens, signal);
    const from = still && freePoint(still);
    if (!from) return "swipe:up";
    await swipe(from, -width * SWIPE_SHARE, 0);
    return "swipe:left";
  } catch (error) {
    throw error instanceof Failure ? error.with({ unsent: false }) : error;
  }
}

/** Undefined once the keyboard has gone. */
async function screenWithKeyboard(screens: IosScreens, signal: AbortSignal) {
  const deadline = clock.now() + SLIDE_AWAY_MS;
  while (true) {
    const screen = await screens.read(signal);
    if (!screen.keyboard) return undefined;
    if (clock.now() > deadline) return screen;
    await sleep(100, signal);
  }
}

/** From the middle of the screen upwards, above the keyboard and below the bars. */
function candidates({ size, keyboard }: Screen): Point[] {
  const lowest = Math.min(size.height / 2, (keyboard?.top ?? Infinity) - SEARCH_STEP);
  const count = Math.max(1, Math.floor((lowest - size.height * 0.12) / SEARCH_STEP));
  return [0.5, 0.9].flatMap((share) =>
    Array.from({ length: count }, (_, at) => ({
      x: size.width * share,
      y: lowest - at * SEARCH_STEP,
    }))
  );
}

/** So short the swipe that hides it would press a control that it starts on. A labelled view may be a control. */
function freePoint(screen: Screen): Point | undefined {
  const taken = visibleNodes(screen).filter((node) =>
    isControl(node) || node.children.length === 0 && node.label !== ""
  );
  return candidates(screen).find((at) => !taken.some(({ bounds }) => holdsPoint(bounds, at)));
}

/** In a scroller, a swipe along it cancels the press. */
function scrollingPoint(screen: Screen): Point {
  const scrollers = visibleNodes(screen).filter(({ scrollable }) => scrollable);
  const found = candidates(screen).find((at) => scrollers.some((it) => holdsPoint(it.bounds, at)));
  if (found) return found;
  throw new Failure(
    "ACTION_REJECTED",
    "Cannot hide the keyboard: the swipe that hides it would press a control",
    {
      hint: "Tap what hides it in this app, or submit the field with `mauto press ENTER`.",
      unsent: true,
    },
  );
}
