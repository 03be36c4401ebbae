/** Keys, the way back, and closing the keyboard. */
import { clock } from "../core/clock.ts";
import type { Key } from "../core/driver.ts";
import { Failure } from "../core/failure.ts";
import type { Screen } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { focusedField } from "../screen/tree.ts";
import { type ActionContext, raise } from "./context.ts";
import { warnUnlessEmptied } from "./erasing.ts";
import { waitForFocus } from "./focus.ts";
import { type InputOptions, type InputResult, screenFor, sendInput } from "./input.ts";
import { lastAction, noteAction, sentTo } from "./last_action.ts";
import { ifReadable, pollDevice } from "./poll.ts";
import { readsSlowly, settleInput } from "./settle.ts";
import { TIMEOUTS } from "./timeouts.ts";

/** What these change is not on the screen. */
const INVISIBLE = /^(VOLUME_|MUTE|MEDIA_)/;
const MAY_LEAVE_APP = /^(BACK|HOME|RECENTS|NOTIFICATION_SHADE|POWER|LOCK|ESCAPE|TV_INPUT.*)$/;

export function needKey(device: Device, key: string): asserts key is Key {
  if ((device.keys as readonly string[]).includes(key) && device.can("pressKey")) return;
  const message = `Cannot press ${key}: ${device.info.id} has no such key`;
  throw new Failure("ACTION_UNSUPPORTED", message, {
    hint: `Its keys are ${device.keys.join(", ")}.`,
  });
}

export interface PressKey extends InputOptions {
  key: string;
  times?: number;
}

export async function pressKey(context: ActionContext, action: PressKey): Promise<InputResult> {
  const { device } = context;
  const { key, times = 1 } = action;
  needKey(device, key);
  const options: InputOptions = { verify: INVISIBLE.test(key) ? "none" : "auto", ...action };
  const erases = key === "BACKSPACE" && options.verify !== "none";
  const focus = erases ? await waitForFocus(context, { noFocus: "ignore" }) : undefined;
  if (key === "BACKSPACE") await maskRestOfSecret(device, focus?.screen, times);
  const result = await sendInput(context, options, {
    screen: focus?.screen ?? await screenFor(context, options),
    send: () => device.send("pressKey", { key, times }),
    mayChangeNothing: INVISIBLE.test(key) || focus?.node?.text === "",
    isEnter: key === "ENTER" || key === "DPAD_CENTER",
    isBack: key === "BACK",
    mayLeaveApp: MAY_LEAVE_APP.test(key),
  });
  const { screen, node } = focus ?? {};
  if (screen && node && result.after && times >= node.text.length) {
    warnUnlessEmptied(context, { screen, node }, result.after);
  }
  return result;
}

async function maskRestOfSecret(device: Device, known: Screen | undefined, erased: number) {
  if (device.secrets.isEmpty) return;
  const screen = known ?? await ifReadable(device.read());
  const field = screen && focusedField(screen);
  if (field) device.secrets.addRestOf(field.node.text, erased);
}

/** `mechanism` says how the platform did it, such as `button:BACK` or `edge_swipe`. */
export interface SystemActionResult extends InputResult {
  mechanism: string;
}

export async function back(
  context: ActionContext,
  options: InputOptions,
): Promise<SystemActionResult> {
  let mechanism = "";
  const result = await sendInput(context, options, {
    screen: await screenFor(context, options),
    send: async () => mechanism = await context.device.send("back"),
    isBack: true,
    mayLeaveApp: true,
  });
  return Object.assign(result, { mechanism });
}

/** Undefined where the device cannot tell. */
export async function keyboardShown(device: Device): Promise<boolean | undefined> {
  if (device.can("keyboardShown")) return await device.ask("keyboardShown");
  const { keyboard } = await device.read();
  return keyboard === undefined ? undefined : keyboard !== null;
}

/** Sends nothing when no keyboard shows, since Back would leave the screen. */
export async function hideKeyboard(context: ActionContext, _: object): Promise<SystemActionResult> {
  const { device } = context;
  if (!lastAction(device).typed) await settleInput(context);
  const shown = await keyboardShown(device);
  if (shown === false) return { status: "NO_EFFECT", mechanism: "none" };
  const { app, before: earlier, watchField, maySubmit } = lastAction(device);
  const before = device.state.reads.at(-1)?.screen ?? earlier;
  const mechanism = await device.send("hideKeyboard");
  const last = noteAction(device, { ...sentTo(context, before), app, watchField, maySubmit });
  if (shown === undefined) {
    const message = "this device does not say whether the keyboard closed";
    raise(context, context.profile.noEffect, new Failure("VERIFY_TIMEOUT", message));
    return { status: "DISPATCHED", mechanism };
  }
  if (await pollDevice(device, TIMEOUTS.keyboardMs, async () => !await keyboardShown(device))) {
    if (!readsSlowly(device)) await device.sleep(TIMEOUTS.relayoutMs);
    last.movingSince = clock.now();
    return { status: "VERIFIED", mechanism };
  }
  throw new Failure(
    "VERIFY_TIMEOUT",
    `Cannot dismiss the keyboard: it is still open after ${mechanism}`,
  );
}
