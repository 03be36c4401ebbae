/** Dragging one element onto another, pointing at one, and giving one files. */
import type { TouchEvent } from "../core/driver.ts";
import { Failure } from "../core/failure.ts";
import { centerOf, type Point } from "../core/geometry.ts";
import type { Element, Screen, ScreenNode } from "../core/screen.ts";
import { follow } from "../screen/identity.ts";
import { closest, holds } from "../screen/tree.ts";
import type { ActionContext, Profile } from "./context.ts";
import { type Baseline, type EffectCheck, touchWorked } from "./effect.ts";
import { type InputOptions, sendInput } from "./input.ts";
import { locate, type Locator, type Target } from "./locate.ts";
import { failureOf } from "./poll.ts";
import { TIMEOUTS } from "./timeouts.ts";
import type { Line, TouchResult } from "./touch.ts";

interface OnElement extends InputOptions {
  on: Locator;
  findMs?: number;
}

async function targetOf(context: ActionContext, action: OnElement, verb: string): Promise<Target> {
  const target = await locate(context, action.on, { findMs: action.findMs, verb });
  context.onTarget?.(target);
  return target;
}

/** The element that takes the focus or a hover style shows no effect by that. */
async function sendTo(
  context: ActionContext,
  action: OnElement,
  target: Target,
  send: () => Promise<unknown>,
  effect = (before: Baseline) => touchWorked(context.device, before),
): Promise<TouchResult> {
  const result = await sendInput(context, action, {
    screen: target.screen,
    aimedAt: target,
    send,
    effect,
  });
  return Object.assign(result, { at: target.at, target });
}

export async function hover(context: ActionContext, action: OnElement): Promise<TouchResult> {
  // A disabled button often explains itself in a tooltip.
  const profile: Profile = { ...context.profile, disabled: "ignore" };
  const target = await targetOf({ ...context, profile }, action, "hover over");
  return await sendTo(
    context,
    action,
    target,
    () => context.device.send("hover", { at: target.at }),
  );
}

export interface Upload extends OnElement {
  /** Absolute. */
  paths: string[];
}

export async function upload(context: ActionContext, action: Upload): Promise<TouchResult> {
  const target = await targetOf(context, action, "upload through");
  const input = { at: target.at, paths: action.paths };
  return await sendTo(context, action, target, () => context.device.send("chooseFiles", input));
}

export interface Drag extends OnElement {
  onto: Locator;
  holdMs?: number;
}

const MOVES = 12;
const MOVE_MS = 25;
/** A list makes room under the finger before the drop, and a rest keeps it from flinging. */
const REST_MS = 250;
/** Android's lists swap two rows only once the dragged one has passed the other's far edge. */
const OVERSHOOT = 0.2;

export async function drag(context: ActionContext, action: Drag): Promise<TouchResult & Line> {
  const { device } = context;
  const { onto, findMs } = action;
  await locate(context, onto, { findMs, verb: "drag onto", covered: "ignore", disabled: "ignore" });
  const target = await targetOf(context, action, "drag");
  // Both ends must come from one screen.
  const seen = onto.find(target.screen);
  if (!("found" in seen)) throw failureOf(`drag onto ${onto.name}`, seen);
  if (seen.found === target.node) {
    throw new Failure("ACTION_REJECTED", `Cannot drag ${action.on.name} onto itself`);
  }
  const line = { from: target.at, to: dropPoint(target.at, seen.found) };
  const isHtml = device.can("dragAndDrop") &&
    !!closest(target.node, ({ native }) => native?.draggable !== undefined);
  const events = eventsAlong(line, action.holdMs ?? (isHtml ? 0 : TIMEOUTS.liftMs));
  const send = () => device.send(isHtml ? "dragAndDrop" : "touchPath", { events });
  const effect = (before: Baseline): EffectCheck => {
    const changed = touchWorked(device, before);
    return (screen) =>
      scrolledTogether(target, seen.found, screen)
        ? { code: "VERIFY_TIMEOUT", reason: "the list only scrolled" }
        : changed(screen);
  };
  return Object.assign(await sendTo(context, action, target, send, effect), line);
}

/** A list that does not take a drag scrolls instead, and both ends move alike. */
function scrolledTogether({ screen: before, node }: Element, onto: ScreenNode, now: Screen) {
  // A page that takes a drop may well put a message above both ends.
  const isPage = before.platform === "chromium";
  const list = closest(node, (it) => it.scrollable && (!isPage || it.role === "list"));
  if (!list || !holds(list, onto)) return false;
  const [dragged, other] = [node, onto].map((was) => {
    const is = follow({ screen: before, node: was }, now);
    return is && is.bounds.bottom - was.bounds.bottom;
  });
  if (!dragged || Math.sign(dragged) !== Math.sign(onto.bounds.top - node.bounds.top)) return false;
  if (other !== undefined) return Math.abs(dragged - other) <= 1;
  const { top, bottom } = onto.bounds;
  return bottom + dragged <= list.bounds.top || top + dragged >= list.bounds.bottom;
}

/** A little past its middle, in the main direction of the drag. */
function dropPoint(from: Point, { visible, bounds }: ScreenNode): Point {
  const area = visible ?? bounds;
  const { x, y } = centerOf(area);
  const past = (by: number, length: number) => Math.round(Math.sign(by) * length * OVERSHOOT);
  const isSameColumn = from.x >= area.left && from.x < area.right;
  return isSameColumn || Math.abs(y - from.y) >= Math.abs(x - from.x)
    ? { x, y: y + past(y - from.y, area.bottom - area.top) }
    : { x: x + past(x - from.x, area.right - area.left), y };
}

function eventsAlong({ from, to }: Line, holdMs: number): TouchEvent[] {
  const moves = Array.from({ length: MOVES }, (_, step): TouchEvent => {
    const share = (step + 1) / MOVES;
    const at = {
      x: Math.round(from.x + (to.x - from.x) * share),
      y: Math.round(from.y + (to.y - from.y) * share),
    };
    return { type: "move", at, delayMs: step === 0 ? holdMs + MOVE_MS : MOVE_MS };
  });
  return [{ type: "down", at: from, delayMs: 0 }, ...moves, {
    type: "up",
    at: to,
    delayMs: REST_MS,
  }];
}
