/** Changes that are no input: settings, permissions, and installing, stopping or clearing apps. */
import type { Capability, Change, Changes } from "../core/driver.ts";
import { Failure } from "../core/failure.ts";
import type { Device } from "../device/device.ts";
import { isSettingsApp } from "../device/policy.ts";
import { type ActionContext, raise } from "./context.ts";
import type { InputResult } from "./input.ts";
import { lastAction, noteAction, warnIfAppEnded } from "./last_action.ts";
import { pollDevice } from "./poll.ts";
import { settleInput } from "./settle.ts";
import { TIMEOUTS } from "./timeouts.ts";

/** These have actions of their own, which wait for a target and look for an effect. */
type Input =
  | "tap"
  | "longPress"
  | "swipe"
  | "touchPath"
  | "twoFingers"
  | "dragAndDrop"
  | "hover"
  | "chooseFiles"
  | "setValue"
  | "wheel"
  | "typeText"
  | "clearText"
  | "pressKey"
  | "back"
  | "hideKeyboard"
  | "launch"
  | "openUrl"
  | "emulate"
  | "restoreEmulation"
  | "restoreKept"
  | "enrollBiometric"
  | "answerBiometric"
  | "push";

export type DeviceChange = Change<Exclude<keyof Changes, Input>> & {
  allowCriticalSystem?: boolean;
  /** With `none`, the device is not asked whether it took effect. */
  verify?: "auto" | "none";
};

interface Confirmation {
  capability: Capability;
  hasTaken(): Promise<boolean>;
  /** What to say if it has not. */
  otherwise: string;
  /** It holds of a background or absent app too, and then shows nothing. */
  mayHoldAlready?: boolean;
  /** If it takes effect sooner than most, or not at all. */
  withinMs?: number;
}

function confirmationOf(device: Device, { name, input }: DeviceChange): Confirmation | undefined {
  const ofSwitch = (
    capability: "wifi" | "airplaneMode" | "darkMode",
    label: string,
    on: boolean,
  ) => ({
    capability,
    hasTaken: async () => await device.ask(capability) === on,
    otherwise: `${label} did not turn ${on ? "on" : "off"}`,
  });
  switch (name) {
    case "setWifi":
      return ofSwitch("wifi", "Wi-Fi", input.on);
    case "setAirplaneMode":
      return ofSwitch("airplaneMode", "Airplane mode", input.on);
    case "setDarkMode":
      return ofSwitch("darkMode", "Dark mode", input.on);
    case "setOrientation":
      return {
        capability: "screenSize",
        hasTaken: async () =>
          (await orientationOf(device) === "landscape") ===
            input.orientation.startsWith("landscape"),
        otherwise: "The screen did not turn: the app in front may allow only one orientation",
      };
    case "terminate":
      return {
        capability: "foregroundApp",
        hasTaken: async () => await device.ask("foregroundApp") !== input.app,
        otherwise: `It was sent once, and ${input.app} is still there`,
        mayHoldAlready: true,
      };
    case "evict":
      return {
        capability: "appRunning",
        hasTaken: async () => !await device.ask("appRunning", input),
        otherwise: `${input.app} is still running: Android kills only an app in the background`,
        withinMs: TIMEOUTS.killMs,
        mayHoldAlready: true,
      };
    case "uninstall":
      return {
        capability: "listApps",
        hasTaken: async () => !await isInstalled(device, input.app),
        otherwise: `It was sent once, and ${input.app} is still there`,
        mayHoldAlready: true,
      };
  }
}

export async function isInstalled(device: Device, app: string): Promise<boolean> {
  return (await device.ask("listApps", { system: true })).some(({ id }) => id === app);
}

export async function orientationOf(device: Device): Promise<"portrait" | "landscape"> {
  const { width, height } = await device.ask("screenSize");
  return width > height ? "landscape" : "portrait";
}

/** Sends it, and asks the device whether it took effect where the device can tell. */
export async function change(context: ActionContext, action: DeviceChange): Promise<InputResult> {
  // Tests of the Settings app are common, and stopping it does no harm.
  const stopsSettings = action.name === "terminate" && isSettingsApp(action.input.app);
  const allowCriticalSystem = action.allowCriticalSystem || (context.inTest && stopsSettings);
  const device = context.device.with({ allowCriticalSystem });
  const confirmation = action.verify === "none" ? undefined : confirmationOf(device, action);
  if (action.verify !== "none") await settleInput(context);
  const canTell = confirmation && device.can(confirmation.capability) &&
    await confirmation.hasTaken().then(
      (held) => !(held && confirmation.mayHoldAlready),
      () => false,
    );
  // A change to an app, its permissions included, may end it.
  const endsApp = typeof action.input === "object" && "app" in action.input;
  if (endsApp) await warnIfAppEnded(context);
  const shown = device.state.reads.at(-1)?.screen;
  await device.send(action.name, action.input as never);
  noteAction(device, { shown, app: endsApp ? undefined : lastAction(device).app });
  if (!canTell) return { status: "DISPATCHED" };
  const { withinMs = TIMEOUTS.takeEffectMs, hasTaken } = confirmation;
  if (await pollDevice(device, withinMs, hasTaken)) {
    return { status: "VERIFIED" };
  }
  raise(context, context.profile.noEffect, new Failure("VERIFY_TIMEOUT", confirmation.otherwise));
  return { status: "NO_EFFECT", reason: confirmation.otherwise };
}
