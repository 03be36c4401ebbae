/** Waiting for the focus, so that keys go to the field that they are meant for. */
import { clock } from "../core/clock.ts";
import { hasCode } from "../core/failure.ts";
import { intersect } from "../core/geometry.ts";
import type { Element, Screen, ScreenNode } from "../core/screen.ts";
import { controlLabelledBy } from "../screen/caption.ts";
import { follow } from "../screen/identity.ts";
import {
  closest,
  descendantsOf,
  describe,
  focusedField,
  holds,
  isField,
  ownerOf,
} from "../screen/tree.ts";
import type { ActionContext, Profile } from "./context.ts";
import { sendInput } from "./input.ts";
import { lastAction, noticeLateEffect } from "./last_action.ts";
import type { Target } from "./locate.ts";
import { poll, type PollResult } from "./poll.ts";
import { settleInput } from "./settle.ts";
import { TIMEOUTS } from "./timeouts.ts";

/** `node` is absent where the platform does not say which field has the focus, or none has. */
export interface Focus {
  screen?: Screen;
  node?: ScreenNode;
  /** The test chose that field. Otherwise the app may move the focus on by itself. */
  chosen: boolean;
}

/** The field that an element is, is the placeholder or the label of, or alone holds. */
function fieldOf({ screen, node }: Element): ScreenNode | undefined {
  const inside = descendantsOf(screen, ownerOf(screen, node)).filter(isField);
  const labelled = controlLabelledBy(screen, node);
  return closest(node, isField) ?? (inside.length === 1 ? inside[0] : undefined) ??
    (labelled && isField(labelled) ? labelled : undefined);
}

/** The platform reports no focus at all, and a keyboard may be up. */
function hidesFocus(screen: Screen): boolean {
  return screen.keyboard !== null && !screen.nodes.some((node) => node.focusable || node.focused);
}

/** Taps the target unless its field has the focus already. */
export async function focusOn(context: ActionContext, target: Target): Promise<Focus> {
  const field = fieldOf(target);
  if (field?.focused) return { screen: target.screen, node: field, chosen: true };
  // At its far end, so that the caret lands after what is there.
  const { left, right } = target.part;
  const hasRoom = field === target.node && field.text !== "" && !field.hit;
  const at = hasRoom ? { ...target.at, x: Math.round(right - (right - left) * 0.2) } : target.at;
  await sendInput(context, { verify: "none" }, {
    screen: target.screen,
    send: () => context.device.send("tap", { at, count: 1 }),
    tapped: target,
  });
  return await waitForTappedField(context, target, { onlyThat: true });
}

/** For keys with no target of their own: after a tap on a field, that field must take the focus. */
export async function waitForFocus(
  context: ActionContext,
  { noFocus }: Pick<Profile, "noFocus"> = context.profile,
): Promise<Focus> {
  const { device } = context;
  const last = lastAction(device);
  if (last.tapped && closest(last.tapped.node, isField)) {
    return await waitForTappedField(context, last.tapped, { onlyThat: false });
  }
  if (!last.typed) await settleInput(context);
  const lateMs = last.before || context.inTest ? last.at + TIMEOUTS.lateFocusMs - clock.now() : 0;
  const wait = { goal: "type", timeoutMs: noFocus === "fail" ? TIMEOUTS.focusMs : lateMs };
  let latest: Screen | undefined;
  try {
    return await poll(device, wait, (screen): PollResult<Focus> => {
      noticeLateEffect(device, latest = screen);
      const node = focusedField(screen)?.node;
      const mayType = node || (noFocus === "fail" ? hidesFocus(screen) : screen.keyboard);
      if (mayType) return { found: { screen, node, chosen: false } };
      return {
        code: "VERIFY_TIMEOUT",
        reason: "no field has the focus, so nothing was typed",
        more: () => ({ hint: "Name the field, or tap it first." }),
      };
    });
  } catch (error) {
    // Keys may also be meant for a screen with no field, or with no tree.
    if (noFocus === "fail" || !hasCode(error, "VERIFY_TIMEOUT", "SCREEN_UNREADABLE")) throw error;
    return { screen: latest, chosen: false };
  }
}

/** Without `onlyThat`, any field will do but the one that had the focus before the tap. */
async function waitForTappedField(
  { device }: ActionContext,
  tapped: Element,
  { onlyThat }: { onlyThat: boolean },
): Promise<Focus> {
  const field = fieldOf(tapped);
  const earlier = focusedField(tapped.screen);
  const deadline = clock.now() + TIMEOUTS.focusMs;
  const goal = `type into ${describe(tapped.screen, field ? { ...field, text: "" } : tapped.node)}`;
  return await poll(device, { goal, timeoutMs: TIMEOUTS.focusMs }, (screen): PollResult<Focus> => {
    noticeLateEffect(device, screen);
    const focus = (node?: ScreenNode) => ({ found: { screen, node, chosen: true } });
    const now = focusedField(screen)?.node;
    const meant = follow({ screen: tapped.screen, node: field ?? tapped.node }, screen);
    const isLate = clock.now() >= deadline;
    if (now) {
      if (meant && (holds(meant, now) || holds(now, meant))) return focus(now);
      // A search box gives way to the real field, and a label hands its focus on. The boxes of a
      // code lie over a field that has had the focus all along, or hide it.
      const moved = !earlier || follow(earlier, screen) !== now;
      const overlaps = meant && intersect(now.bounds, meant.bounds);
      if (moved ? !onlyThat || !field || !meant || overlaps : !field && overlaps) return focus(now);
      if (isLate && !field && !now.visible) return focus(now);
    } else if (meant?.focused) return focus();
    // A field in a WebView may bring the keyboard up and never report the focus.
    else if (hidesFocus(screen) || (isLate && field && screen.keyboard)) {
      return focus(field && meant);
    }
    const reason = "it did not take the focus when it was tapped, so nothing was typed";
    return { code: "VERIFY_TIMEOUT", reason, extend: !isLate };
  });
}
