/** An iOS simulator or iPhone, through mobilecli's server and, for a simulator, `xcrun simctl`. */
import type { DeviceInfo, Driver, DriverHealth, Env } from "../../core/driver.ts";
import { messageOf } from "../../core/failure.ts";
import { restoredNotice } from "../emulation.ts";
import { Agent } from "./agent.ts";
import { appMethods, NEEDS_SIMCTL } from "./apps.ts";
import { crashReader } from "./crashes.ts";
import { LaunchSettings } from "./emulation.ts";
import { hideKeyboard } from "./keyboard.ts";
import { NotificationPrompts } from "./notifications.ts";
import { IosOrientation } from "./orientation.ts";
import { createRecorder } from "./recording.ts";
import { IosScreens } from "./screen.ts";
import { takeScreenshot } from "./screenshot.ts";
import type { MobilecliServer } from "./server.ts";
import { findSimctl, type Simctl, simulatorMethods } from "./simulator.ts";
import { surroundingsOf } from "./surroundings.ts";
import { touchMethods } from "./touch.ts";
import { iosKeys, typingMethods } from "./typing.ts";

export interface IosDevice {
  info: DeviceInfo;
  /** One on this Mac. */
  simulator: boolean;
  version: string;
  /** Whether another simulator is booted. */
  hasNeighbours?(): boolean;
}

/** The driver, and the parts of it that a driver built on top of it needs. */
export interface OpenIos {
  driver: Driver;
  agent: Agent;
  orientation: IosOrientation;
}

const INSTEAD: Driver["instead"] = {
  pinStatusBar: NEEDS_SIMCTL,
  setPermission: "Answer the prompt with `mauto press grant_permission`.",
  setDarkMode: NEEDS_SIMCTL,
  darkMode: NEEDS_SIMCTL,
  addMedia: NEEDS_SIMCTL,
  emulate: NEEDS_SIMCTL,
  answerBiometric: NEEDS_SIMCTL,
  push: NEEDS_SIMCTL,
  clearKeychain: NEEDS_SIMCTL,
  appRunning: NEEDS_SIMCTL,
  clearData: "Uninstall the app and install it again.",
  touchPath: "Reach the device through a WebDriver server such as Appium.",
  logs: "Use `mauto crash list`, or Console on the Mac.",
};

/** Closing the driver stops `server`. */
export async function openIos(
  { info, simulator, version, hasNeighbours }: IosDevice,
  server: MobilecliServer,
  env: Env,
  signal: AbortSignal,
): Promise<OpenIos> {
  const simctl = simulator ? findSimctl(info.id, env) : undefined;
  const agent = new Agent({ id: info.id, simulator, server, simctl, hasNeighbours });
  try {
    await agent.connect(signal);
  } catch (error) {
    await agent.close();
    throw error;
  }
  const screens = new IosScreens(agent);
  const orientation = new IosOrientation(agent, screens);
  const touch = touchMethods(agent, screens, orientation);
  const prompts = new NotificationPrompts(agent, screens, touch);
  const { discard, ...recording } = createRecorder(agent);
  const launches = simctl && new LaunchSettings(simctl);
  const { methods: surroundings, saved } = launches ? surroundingsOf(info.id, launches, env) : {};
  await saved?.restoreAfterKill(signal).then(
    (titles) => agent.notices.push(...restoredNotice(titles)),
    (error) => agent.notices.push(`Cannot restore the settings: ${messageOf(error)}`),
  );
  const driver: Driver = {
    device: info,
    keys: iosKeys(simulator),
    instead: INSTEAD,
    readScreen: (_, signal) => prompts.read(signal),
    screenshot: (_, signal) => takeScreenshot(agent, signal),
    screenSize: (_, signal) => screens.size(signal),
    foregroundApp: (_, signal) => screens.foregroundApp(signal),
    properties: () => Promise.resolve({ model: info.name, osVersion: version }),
    health: () => Promise.resolve(healthOf(agent)),
    crashes: crashReader(agent),
    hideKeyboard: (_, signal) => hideKeyboard(screens, touch, signal),
    setOrientation: (input, signal) => orientation.set(input.orientation, signal),
    setLocation: (params, signal) =>
      agent.send({ method: "device.location.set", goal: "set the location", params }, signal),
    ...touch,
    ...typingMethods(agent),
    ...appMethods(agent, screens, launches),
    ...recording,
    ...simctl && settingMethods(simctl, env, prompts),
    ...surroundings,
    takeNotices: () => agent.notices.splice(0),
    async close({ keepSettings } = {}) {
      if (keepSettings) await saved?.keep().catch(() => {});
      await agent.close().then(discard);
    },
  };
  return { driver, agent, orientation };
}

function healthOf({ restarts, options: { simulator, simctl } }: Agent): DriverHealth {
  const notes = restarts > 0 ? [`Restarts of mobilecli: ${restarts}.`] : [];
  if (simulator && !simctl) notes.push("There is no xcrun, so simctl is not used.");
  return { status: "ready", path: "mobilecli", notes, nextSteps: [] };
}

/** What simctl sets, with the one permission that it does not know. */
function settingMethods(
  simctl: Simctl,
  env: Env,
  prompts: NotificationPrompts,
): Partial<Driver> {
  const methods = simulatorMethods(simctl, env);
  return {
    ...methods,

    async setPermission(input, signal) {
      const name = input.name.toLowerCase();
      if (name !== "notifications") await methods.setPermission(input, signal);
      if (name === "notifications" || name === "all") prompts.set(input.app, input.state);
    },

    async clearData(input, signal) {
      prompts.set(input.app, "unset");
      await methods.clearData(input, signal);
    },
  };
}
