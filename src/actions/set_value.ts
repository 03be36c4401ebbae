/** Giving a slider or a picker a value, and reading that back. */
import { Failure } from "../core/failure.ts";
import { centerOf, sameRect } from "../core/geometry.ts";
import type { Element, Screen, ScreenNode } from "../core/screen.ts";
import { hitTest } from "../screen/hit_test.ts";
import { follow } from "../screen/identity.ts";
import { findAll } from "../screen/query.ts";
import { nameOf, normalize, quote, tidy } from "../screen/text.ts";
import { descendantsOf, describe, holds, isField, isWheel } from "../screen/tree.ts";
import { type ActionContext, raise } from "./context.ts";
import type { EffectCheck } from "./effect.ts";
import { presenceOf } from "./expect.ts";
import { type InputResult, sendInput } from "./input.ts";
import { warnWhile } from "./last_action.ts";
import { locate, type Locator, type Target } from "./locate.ts";
import { failureOf, type Retry } from "./poll.ts";
import { scrollTo } from "./scroll.ts";
import { notFound } from "./selector.ts";
import { settle } from "./settle.ts";
import { tap } from "./touch.ts";

export interface SetValue {
  on: Locator;
  findMs?: number;
  value: string;
  /** Its caller checks the outcome, or wants no check. So a choice may take its list away. */
  mayLeave?: boolean;
}

export interface SetValueResult extends InputResult {
  target: Target;
  /** The value as the control then gives it, unless the control has gone. */
  held?: string;
}

/** Changes the control, and gives it as it then is. A choice may lead to a screen without it. */
type Way = (context: ActionContext, target: Target, value: string) => Promise<Element | undefined>;

const MOST_STEPS = 200;
const MOST_DRAGS = 3;
const ARROWS = { more: ["DPAD_UP", "DPAD_RIGHT"], less: ["DPAD_DOWN", "DPAD_LEFT"] } as const;
/** Half the width of the thumb of an iOS slider, by which its travel ends short of its bounds. */
const THUMB_RADIUS = 15;
/** How far from a wheel's middle its next row lies, as a share of its height. */
const WHEEL_ROW = { ios: 0.15, android: 0.33 };

export function takesValue({ role, native }: ScreenNode): boolean {
  return role === "slider" || role === "select" || !!native?.calendar || native?.picks === "color";
}

function valueOf({ screen, node }: Element): string {
  if (node.role === "slider") return node.native?.value ?? node.text;
  // What lies inside a page's own list is its entries, chosen or not.
  const inner = node.type === "select" ? [] : descendantsOf(screen, node);
  // Android's number picker shows its neighbours too, and has the value in a field.
  return tidy(node.text || (inner.find(isField) ?? inner.find((it) => it.text !== ""))?.text || "");
}

function numberIn(text: string): number {
  return text.trim() === "" ? NaN : Number(text.replace(/\s*%$/, ""));
}

function isSameText(held: string, value: string): boolean {
  return normalize(held) === normalize(value);
}

/** Android gives 40 as 40.0, and a page gives a colour in lower case. */
function isSame(held: string, value: string): boolean {
  return isSameText(held, value) || numberIn(held) === numberIn(value);
}

/** iOS reads a time's wheels out with their units. Other words may tell rows apart, as in "15 Pro". */
function numberOnWheel(held: string): number {
  return numberIn(held.replace(/\s(o[’']clock|hours?|min(utes?)?)$/, ""));
}

function isOnWheel(held: string, value: string): boolean {
  return isSameText(held, value) || numberOnWheel(held) === numberIn(value);
}

export async function setValue(context: ActionContext, action: SetValue): Promise<SetValueResult> {
  const { on, findMs, value } = action;
  // A page's own thumb lies over the real input. The driver checks that nothing else does.
  const covered = context.device.info.platform === "chromium" ? "ignore" : undefined;
  const target = await locate(context, on, { findMs, covered, verb: "set" });
  const way = wayFor(target, value);
  const hit = hitTest(target.screen, target.node);
  if ("cover" in hit && way !== byDriver) {
    const reason = `${describe(target.screen, target.node)} is covered by ${hit.cover}`;
    throw failureOf(`set ${on.name}`, { code: "TARGET_COVERED", reason });
  }
  context.onTarget?.(target);
  const before = target.screen;
  // The entries of a list are texts: version 1.1 is not version 1.10.
  const isSet = way === byChoosing ? isSameText : way === byTurning ? isOnWheel : isSame;
  // A page's list may have both `MB` and `Mb`.
  const wasSet = target.node.type === "select"
    ? valueOf(target) === tidy(value)
    : isSet(valueOf(target), value);
  if (wasSet) {
    return { status: "VERIFIED", before, after: before, target, held: valueOf(target) };
  }
  const now = await way(context, target, value);
  if (!now) {
    const reason = "the list has gone, so its value could not be read back";
    if (!action.mayLeave) {
      raise(context, context.profile.noEffect, new Failure("VERIFY_TIMEOUT", reason));
    }
    return { status: "DISPATCHED", reason, before, target };
  }
  const held = valueOf(now);
  if (isSet(held, value)) {
    if (held !== valueOf(target)) warnIfUndone(context, now, valueOf(target));
    return { status: "VERIFIED", before, after: now.screen, target, held };
  }
  const message = `Cannot set ${on.name} to ${quote(value)}: it was sent, but the value is ${
    quote(held)
  }`;
  throw new Failure("VERIFY_TIMEOUT", message, {
    hint: "Give a value that the control can take: within its range, and on one of its steps.",
    details: { held },
  });
}

/** An app may take a value back when it fails to save it. */
function warnIfUndone(context: ActionContext, control: Element, was: string): void {
  warnWhile(context, (screen) => {
    const node = follow(control, screen);
    if (!node || valueOf({ screen, node }) !== was) return;
    return `${describe(control.screen, control.node)} was set, and then went back to ${quote(was)}`;
  });
}

function wayFor({ screen, node }: Element, value: string): Way {
  const refuse = (why: string, hint: string) =>
    new Failure("ACTION_UNSUPPORTED", `Cannot set ${describe(screen, node)}: ${why}`, { hint });
  if (!takesValue(node)) {
    throw refuse(
      "it is not a slider or picker",
      "Use `mauto type` for a field, and `mauto tap` for a toggle.",
    );
  }
  if (isWheel(node)) return byTurning;
  if (node.role === "select") return byChoosing;
  if (node.role === "slider" && Number.isNaN(numberIn(value))) {
    throw refuse(`${quote(value)} is not a number`, "Give a number, as `mauto observe` shows it.");
  }
  const isPage = screen.platform === "chromium";
  if (node.role === "slider" && node.text.endsWith("%") && !isPage) return byDragging;
  if (screen.platform === "ios") {
    throw refuse(
      "its value is no percentage",
      "Move its thumb with `mauto drag`, and check the value.",
    );
  }
  return node.native?.value !== undefined && node.type !== "input" ? byArrowKeys : byDriver;
}

/** Sends one input, and gives the control once it shows another value, or the time is up. */
async function step(
  context: ActionContext,
  control: Element,
  send: () => Promise<unknown>,
): Promise<Element> {
  const was = valueOf(control);
  const effect = (): EffectCheck => (screen) => {
    const node = follow(control, screen);
    const reason = `its value is still ${quote(was)}`;
    return node && valueOf({ screen, node }) !== was
      ? { found: screen }
      : { code: "VERIFY_TIMEOUT", reason };
  };
  const quiet = { ...context, profile: { ...context.profile, noEffect: "ignore" as const } };
  await sendInput(quiet, {}, { screen: control.screen, send, effect });
  return await again(context, control);
}

/** A controlled input shows the new value for a moment, also when the app then refuses it. */
async function onceSettled(context: ActionContext, control: Element): Promise<Element | undefined> {
  const screen = await settle(context);
  const node = follow(control, screen);
  return node && { screen, node };
}

async function again(context: ActionContext, control: Element): Promise<Element> {
  const now = await onceSettled(context, control);
  if (now) return now;
  const name = describe(control.screen, control.node);
  throw new Failure("VERIFY_TIMEOUT", `Cannot read ${name} back: it disappeared after it was set`);
}

const byDriver: Way = (context, target, value) => {
  const { device } = context;
  device.need(["setValue"], `set ${describe(target.screen, target.node)}`);
  const input = { at: target.at, bounds: target.node.bounds, value };
  return step(context, target, () => device.send("setValue", input));
};

/** A slider whose value is the share of its track. */
const byDragging: Way = async (context, target, value) => {
  const { left, right } = target.node.bounds;
  const pointAt = (percent: number) => ({
    x: Math.round(left + THUMB_RADIUS + (right - left - 2 * THUMB_RADIUS) * percent / 100),
    y: target.at.y,
  });
  let now: Element = target;
  for (let drags = 0; drags < MOST_DRAGS && !isSame(valueOf(now), value); drags++) {
    const [from, to] = [valueOf(now), value].map((it) => pointAt(Math.min(100, numberIn(it))));
    const swipe = { from, to, durationMs: 600, momentum: false };
    now = await step(context, now, () => context.device.send("swipe", swipe));
  }
  return now;
};

/** An ARIA slider takes at least one pair of arrow keys. The first press tells how far one goes. */
const byArrowKeys: Way = async (context, target, value) => {
  const { device } = context;
  if (!target.node.focused) await tap(context, { on: target.at, verify: "none" });
  const start = await again(context, target);
  const leftFrom = (control: Element) => numberIn(value) - numberIn(valueOf(control));
  if (leftFrom(start) === 0) return start;
  let now = start;
  for (const key of ARROWS[leftFrom(start) > 0 ? "more" : "less"]) {
    const press = (times: number) =>
      step(context, now, () => device.send("pressKey", { key, times }));
    now = await press(1);
    if (valueOf(now) === valueOf(start)) continue;
    const times = Math.round(leftFrom(now) / (leftFrom(start) - leftFrom(now)));
    return times > 0 && Number.isFinite(times) ? await press(Math.min(times, 5 * MOST_STEPS)) : now;
  }
  return now;
};

/** Row by row: towards a number, else down to the end or once round, and then up. */
const byTurning: Way = async (context, target, value) => {
  const { top, bottom } = target.node.bounds;
  const row = (bottom - top) * WHEEL_ROW[target.screen.platform === "ios" ? "ios" : "android"];
  const { x, y } = centerOf(target.node.bounds);
  let now: Element = target;
  const first = numberIn(value) < numberOnWheel(valueOf(now)) ? -1 : 1;
  for (const sign of [first, -first]) {
    const at = { x, y: Math.round(y + sign * row) };
    for (const seen = new Set<string>(); !seen.has(valueOf(now)) && seen.size < MOST_STEPS;) {
      if (isOnWheel(valueOf(now), value)) return now;
      seen.add(valueOf(now));
      now = await step(context, now, () => context.device.send("tap", { at, count: 1 }));
    }
  }
  return now;
};

/** Opens the list, and taps the entry that this has brought. A page's list box is always open. */
const byChoosing: Way = async (context, target, value) => {
  const { device } = context;
  const isOpen = target.node.type === "select" &&
    target.node.children.some((it) => it.visible);
  const name = `the entry ${quote(value)}`;
  const find: Locator["find"] = (screen) => {
    const entry = entriesOf(target, screen, value).at(-1);
    return entry ? { found: entry } : notFound(screen, { text: value });
  };
  if (!isOpen) await tap(context, { on: target.at });
  await scrollTo(context, {
    condition: presenceOf(device, { name, find }, "choose"),
    direction: "down",
    within: (screen) => isOpen ? follow(target, screen) : listOn(screen, target.screen),
  });
  await tap(context, {
    on: { name, find: (screen) => tieIn(target, screen, value) ?? find(screen) },
  });
  return await onceSettled(context, target);
};

/** Never the same words elsewhere, as in the table that the list filters. */
function entriesOf(list: Element, screen: Screen, text: string): ScreenNode[] {
  const select = list.node.type === "select" && follow(list, screen);
  const isEntry = (node: ScreenNode) =>
    list.node.type === "select"
      ? select && node !== select && holds(select, node)
      : !list.screen.nodes.some((old) => isInPlaceOf(old, node) && nameOf(old) === nameOf(node));
  const entries = findAll(screen, { text }).filter(isEntry);
  const asWritten = entries.filter((it) => tidy(it.text) === tidy(text));
  return asWritten.length > 0 ? asWritten : entries;
}

/** Only a `<select>` tells two Portlands from one Canada that is listed under "Popular" too. */
function tieIn(list: Element, screen: Screen, text: string): Retry | undefined {
  const { size } = new Set(entriesOf(list, screen, text).map((it) => it.native?.optionValue));
  if (size < 2) return;
  const hint = "Tap the list, and then the entry with --nth.";
  const reason = `the list has ${size} such entries`;
  return { code: "AMBIGUOUS_MATCH", reason, final: true, more: () => ({ hint }) };
}

function isInPlaceOf(old: ScreenNode, node: ScreenNode): boolean {
  return old.type === node.type && sameRect(old.bounds, node.bounds);
}

/** The scroller that has opened, so that the page behind it stays where it is. */
function listOn(screen: Screen, before: Screen): ScreenNode | undefined {
  const isNew = (node: ScreenNode) => !before.nodes.some((old) => isInPlaceOf(old, node));
  return screen.nodes.findLast((it) => it.visible && it.scrollable && isNew(it));
}
