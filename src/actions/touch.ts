/** Taps, long presses, swipes and other gestures. */
import { clock } from "../core/clock.ts";
import type { Change } from "../core/driver.ts";
import { hasCode } from "../core/failure.ts";
import {
  centerOf,
  type Direction,
  holdsPoint,
  intersect,
  type Point,
  type Size,
  UNIT,
  wholeOf,
} from "../core/geometry.ts";
import type { Screen } from "../core/screen.ts";
import { controlLabelledBy } from "../screen/caption.ts";
import { sameScreen } from "../screen/change.ts";
import { hitTest, KEYBOARD } from "../screen/hit_test.ts";
import { follow } from "../screen/identity.ts";
import { shortId, wordsIn } from "../screen/text.ts";
import {
  appNamesOn,
  closest,
  descendantsOf,
  describe,
  isField,
  isInOpenTab,
  ownerOf,
  subtreeOf,
  toggleState,
} from "../screen/tree.ts";
import type { ActionContext, Profile } from "./context.ts";
import { reachesChosenRadio, tapWorked, toggleOf, touchWorked } from "./effect.ts";
import { type InputOptions, type InputResult, screenFor, sendInput } from "./input.ts";
import { warnWhile } from "./last_action.ts";
import { locate, type Locator, type Target } from "./locate.ts";

/** An element, a point in touch units, or a point that depends on the screen's size. */
export type Place = Locator | Point | ((size: Size) => Point);

interface TouchOptions extends InputOptions, Partial<Pick<Profile, "findMs" | "covered">> {}

export interface TouchResult extends InputResult {
  /** Where the finger landed. */
  at: Point;
  target?: Target;
}

export interface Tap extends TouchOptions {
  on: Place;
  /** Where on the element, if not at the middle of its free part. */
  pointOn?(target: Target): Point;
  /** One multi-tap, unless `gapMs` makes them separate touches. */
  count?: number;
  gapMs?: number;
  /** Makes it a long press. */
  holdMs?: number;
}

export function isLocator(place: Place): place is Locator {
  return "find" in place;
}

async function sizeOf({ device }: ActionContext, screen: Screen | undefined): Promise<Size> {
  return (screen ?? device.recent)?.size ?? await device.ask("screenSize");
}

/** A point may be meant for a key, so the formats that touch what is covered are only warned. */
function warnOfKeyboard(context: ActionContext, screen: Screen | undefined, at: Point): void {
  if (context.profile.covered !== "warn" || !screen?.keyboard) return;
  if (!holdsPoint(screen.keyboard, at)) return;
  context.report.warnings.push(`the touch at ${at.x},${at.y} landed on ${KEYBOARD}`);
}

/** The focused field, the checked radio button and the open tab are as a tap would leave them. */
function isCurrent({ screen, node }: Target): boolean {
  const owner = ownerOf(screen, node);
  const { role, id, focused, selected } = owner;
  if (role === "textfield") return focused;
  if (isInOpenTab(node)) return true;
  // A selected row or chip, unlike a tab, may well answer another tap.
  const isTab = role === "tab" || wordsIn(shortId(id)).some((word) => /^(tab|nav)/.test(word));
  // Later words of a label, such as "Edit", may have a handler of their own.
  const title = subtreeOf(screen, owner).find((it) => it.text !== "");
  const meansRadio = owner.checkable || node === owner || node === title;
  return (meansRadio && reachesChosenRadio({ screen, node })) || (selected && isTab);
}

/**
 * A touch on the label of the focused field goes to the field. On the label it would take the
 * focus away first, and a floating label then moves before the click that would give it back.
 */
function focusedFieldFor(target: Target): Target {
  const { screen } = target;
  const field = controlLabelledBy(screen, target.node);
  if (!field?.focused || !field.visible || !isField(field)) return target;
  const hit = hitTest(screen, field);
  return "cover" in hit ? target : { screen, node: field, ...hit };
}

/** SwiftUI lists a toggle's whole row as a switch, and only the switch inside that takes the touch. */
function innerSwitchAt({ screen, node }: Target): Point | undefined {
  const row = ownerOf(screen, node);
  const inner = screen.platform === "ios" && row.checkable &&
    descendantsOf(screen, row).find((it) => it.checkable && it.visible);
  const hit = inner && hitTest(screen, inner);
  return hit && "at" in hit ? hit.at : undefined;
}

export async function tap(context: ActionContext, action: Tap): Promise<TouchResult> {
  const { device } = context;
  const sentBefore = device.sent;
  let aimed: Target | undefined;
  try {
    return await aimAndTap(context, action, (target) => aimed = target);
  } catch (error) {
    // A page may cover the point only once the mouse is there. The next read shows that.
    const isUnderMouse = hasCode(error, "TARGET_COVERED") && error.details.under_mouse;
    if (!isUnderMouse || device.sent !== sentBefore || !aimed) throw error;
    return await aimAndTap(context, { ...action, on: sameElement(aimed) });
  }
}

/** A new search could end at another element with the same words, once the mouse has hidden these. */
function sameElement(target: Target): Locator {
  return {
    name: describe(target.screen, target.node),
    find(screen) {
      const node = follow(target, screen);
      if (node?.visible && intersect(node.visible, target.node.bounds)) return { found: node };
      return {
        code: "TARGET_COVERED",
        reason: "it gives way to a control under the mouse",
        final: true,
      };
    },
  };
}

async function aimAndTap(
  context: ActionContext,
  action: Tap,
  onAim?: (target: Target) => void,
): Promise<TouchResult> {
  const { device } = context;
  const { on, count = 1, gapMs, holdMs } = action;
  const verb = holdMs ? "long-press" : count === 2 ? "double-tap" : "tap";
  let target: Target | undefined;
  let screen: Screen | undefined;
  let at: Point;
  if (isLocator(on)) {
    target = focusedFieldFor(await locate(context, on, { ...action, verb }));
    [screen, at] = [target.screen, innerSwitchAt(target) ?? action.pointOn?.(target) ?? target.at];
    onAim?.(target);
    context.onTarget?.({ ...target, at });
  } else {
    screen = await screenFor(context, action);
    at = typeof on === "function" ? on(await sizeOf(context, screen)) : on;
  }
  warnOfKeyboard(context, screen, at);

  async function send(): Promise<void> {
    const together = gapMs === undefined && !holdMs;
    for (let left = together ? 1 : count; left > 0; left--) {
      const began = clock.now();
      if (holdMs) await device.send("longPress", { at, durationMs: holdMs });
      else await device.send("tap", { at, count: together ? count : 1 });
      if (left > 1) await device.sleep(Math.max(0, began + (gapMs ?? 0) - clock.now()));
    }
  }

  const tapped = holdMs ? undefined : target;
  const single = count === 1 ? tapped : undefined;
  const toggle = single && context.profile.togglesMustFlip ? toggleOf(single) : undefined;
  const result = await sendInput(context, action, {
    screen,
    send,
    effect: (before) => single ? tapWorked(device, before, single) : touchWorked(device, before),
    mayChangeNothing: single && isCurrent(single),
    tapped,
    aimedAt: target,
    point: target || holdMs ? undefined : at,
    requiredEffect: toggle && `flip ${describe(single!.screen, toggle)}`,
  });
  if (single) warnIfUndone(context, single, result);
  return Object.assign(result, { at, target });
}

/** An app may show a toggle flipped at once, and take that back when it fails to save it. */
function warnIfUndone(context: ActionContext, target: Target, result: InputResult): void {
  const { screen, node } = target;
  const toggle = toggleOf(target);
  if (!toggle) return;
  const isFlippedOn = (now: Screen) => {
    const same = follow({ screen, node: toggle }, now);
    return same && toggleState(same) !== toggleState(toggle);
  };
  let hasFlipped = result.after && isFlippedOn(result.after);
  warnWhile(context, (now) => {
    const isFlipped = isFlippedOn(now);
    hasFlipped ||= isFlipped;
    // A quiz clears its answer too, and its question goes.
    const isBack = hasFlipped && isFlipped === false && keepsTexts(screen, now);
    const isAsBefore = result.status === "VERIFIED" &&
      sameScreen(screen, now, { ignoreFocus: true });
    if (isBack || isAsBefore) return `${describe(screen, node)} flipped, and then went back`;
  });
}

/** In their order: a ticked row may move down, and leave its place to an unticked one. */
function keepsTexts(before: Screen, now: Screen): boolean {
  const [earlier, later] = [before, now].map((it) => appNamesOn(it).filter(Boolean));
  let from = 0;
  return earlier.every((text) => (from = later.indexOf(text, from) + 1) > 0);
}

export interface Line {
  from: Point;
  to: Point;
}

/** Where a gesture is made. `target` is given if the action names an element. */
export interface Surface {
  size: Size;
  screen?: Screen;
  target?: Target;
}

interface GestureOptions extends TouchOptions {
  on?: Locator;
}

async function surfaceOf(context: ActionContext, action: GestureOptions, verb: string) {
  const target = action.on && await locate(context, action.on, { ...action, verb });
  if (target) context.onTarget?.(target);
  const screen = target?.screen ?? await screenFor(context, action);
  return { screen, target };
}

export interface Swipe extends GestureOptions {
  line: Line | ((surface: Surface) => Line);
  /** The way that the finger moves, where the line was made from one. */
  direction?: Direction;
  durationMs?: number;
  /** False ends with the finger at rest, so that nothing flings. */
  momentum?: boolean;
}

export async function swipe(context: ActionContext, action: Swipe): Promise<TouchResult & Line> {
  const { momentum = true } = action;
  // Across the whole screen a quick swipe would fling a list far past what the caller has seen.
  const durationMs = action.durationMs ?? (action.direction && !action.on ? 1000 : 300);
  const { screen, target } = await surfaceOf(context, action, "swipe on");
  const line = typeof action.line === "function"
    ? action.line({ screen, target, size: await sizeOf(context, screen) })
    : action.line;
  warnOfKeyboard(context, screen, line.from);
  const send = () => context.device.send("swipe", { ...line, durationMs, momentum });
  const result = await sendInput(context, action, { screen, send, scrolls: true });
  return Object.assign(result, line, { at: line.from, target });
}

/** From 80% of the way to 20%, and never so short that it is taken for a tap. */
export function lineAcross({ size, target }: Surface, direction: Direction): Line {
  const unit = UNIT[direction];
  let area = target?.part ?? wholeOf(size);
  // A short label is too small to swipe on; the row that it sits in is what moves.
  if (target && unit.x !== 0 && area.right - area.left < size.width / 2) {
    const row = closest(target.node, (it) => it.bounds.right - it.bounds.left >= size.width / 2);
    const slim = row?.visible && row.bounds.bottom - row.bounds.top < size.height / 4;
    if (slim) area = { ...area, left: row.visible!.left, right: row.visible!.right };
  }
  const { x, y } = centerOf(area);
  const half = (length: number, whole: number) => Math.round(Math.max(length * 0.3, whole * 0.05));
  const dx = unit.x * half(area.right - area.left, size.width);
  const dy = unit.y * half(area.bottom - area.top, size.height);
  const within = (value: number, least: number, end: number) =>
    Math.max(least, Math.min(value, end - 1));
  return {
    from: { x: within(x - dx, area.left, area.right), y: within(y - dy, area.top, area.bottom) },
    to: { x: within(x + dx, 0, size.width), y: within(y + dy, 0, size.height) },
  };
}

/** One or more calls of a driver's gesture that make one action, such as the parts of a wide pinch. */
export interface Gesture extends GestureOptions {
  /** For messages, such as `pinch`. */
  verb: string;
  strokes(surface: Surface): Change<"twoFingers" | "touchPath" | "wheel">[];
}

export async function gesture(context: ActionContext, action: Gesture): Promise<InputResult> {
  const { screen, target } = await surfaceOf(context, action, action.verb);
  const strokes = action.strokes({ screen, target, size: await sizeOf(context, screen) });
  return await sendInput(context, action, {
    screen,
    async send() {
      for (const { name, input } of strokes) await context.device.send(name, input);
    },
    scrolls: strokes.some(({ name }) => name === "wheel"),
  });
}
