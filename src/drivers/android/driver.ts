/** The Android driver: each of the contract's methods, wired to the module that does it. */
import * as apps from "./apps.ts";
import * as settings from "./device_settings.ts";
import * as diagnostics from "./diagnostics.ts";
import * as display from "./display.ts";
import { withDeadline } from "../../core/clock.ts";
import { type DeviceInfo, type Driver, type DriverHealth, KEYS } from "../../core/driver.ts";
import { Failure, hasCode } from "../../core/failure.ts";
import type { Point } from "../../core/geometry.ts";
import type { AdbDevice } from "../adb/device.ts";
import { emulationMethods, type Wrap } from "../emulation.ts";
import { appErrors } from "./app_errors.ts";
import { Call, UNREACHABLE } from "./call.ts";
import type { ServerMode, WebViewMode } from "./config.ts";
import { pidsOf } from "./diagnostics.ts";
import { ChangedSettings } from "./changed_settings.ts";
import { AndroidEmulation, isEmulated, type Via } from "./emulation.ts";
import { hasConsole, sensorState, touchSensor } from "./fingerprint.ts";
import { Gestures } from "./gestures.ts";
import { addMedia, Recorder } from "./media.ts";
import { setPermission } from "./permissions.ts";
import { bootsSoon, hasBooted, stillBooting, unblock, whyBlocked } from "./readiness.ts";
import { setOrientation } from "./rotation.ts";
import { restoreKept, type SettingName } from "./saved_settings.ts";
import { ScreenReader } from "./screen_reader.ts";
import { ServerManager } from "./server/manager.ts";
import type { Session } from "./server/session.ts";
import { PhoneTraffic } from "./traffic.ts";
import { type Focus, Typing } from "./typing.ts";
import { WebViews } from "./webviews.ts";

const HEALTH_MS = 5000;

const INSTEAD: Driver["instead"] = {
  clearKeychain: "Android keeps an app's keys with its data: clear that.",
  chooseFiles: "Put the file on the phone with Maestro's addMedia, and tap it in the picker.",
  answerBiometric: "Only an emulator on this machine has a sensor that can be touched.",
  enrollBiometric: "Enroll finger 1 in the emulator's Settings, under Security.",
  push: "On Android only the app's push service can deliver one. Ask your back end to send it.",
};

/** Sends nothing to the device. */
export function createAndroidDriver(
  device: DeviceInfo,
  adb: AdbDevice,
  mode: ServerMode,
  webViewMode: WebViewMode = "off",
): Driver {
  const notices: string[] = [];
  const notify = (notice: string) => void notices.push(notice);
  const server = new ServerManager(adb, mode, notify);
  const webViews = new WebViews(webViewMode, notify);
  const screen = new ScreenReader(adb, server, webViews);
  const gestures = new Gestures(server);
  const typing = new Typing(server, screen, webViews);
  const recorder = new Recorder(notify);
  const changed = new ChangedSettings(adb, notify);
  const emulation = new AndroidEmulation(changed);
  const traffic = new PhoneTraffic(changed, notify);
  let tapped: Point | undefined;
  let booted = false;

  async function afterBoot<T>(call: Call, work: () => Promise<T>): Promise<T> {
    try {
      if (!(booted ||= await bootsSoon(call))) throw stillBooting(call);
      await changed.recover();
      return await work();
    } catch (error) {
      // It may be restarting.
      if (hasCode(error, ...UNREACHABLE)) booted = false;
      throw error;
    }
  }

  function read<In, Out>(goal: string, work: (call: Call, input: In) => Promise<Out>) {
    return (input: In, signal: AbortSignal) => {
      const call = new Call(adb, goal, signal);
      return afterBoot(call, () => work(call, input));
    };
  }

  function change<In, Out>(
    goal: string,
    work: (call: Call, input: In, focus: Focus) => Promise<Out>,
  ) {
    return async (input: In, signal: AbortSignal) => {
      const call = new Call(adb, goal, signal);
      const seen = screen.recentFocus();
      const focus = seen && { ...seen, tapped };
      tapped = undefined;
      screen.invalidate();
      try {
        return await afterBoot(call, () => work(call, input, focus));
      } catch (error) {
        throw call.classifyFailure(error);
      } finally {
        screen.invalidate();
      }
    };
  }

  function setting<In>(
    goal: string,
    names: SettingName[],
    work: (call: Call, input: In) => Promise<void>,
  ) {
    return change(goal, async (call, input: In) => {
      await changed.save(call, names);
      await work(call, input);
    });
  }

  const readSetting: Wrap<Via> = (work) =>
    read("read the setting", (call, input) => work({ call, app: input.app }, input));
  const changeSetting: Wrap<Via> = (work) =>
    change("change the setting", (call, input) => work({ call, app: input.app }, input));

  async function pressBack(call: Call): Promise<string> {
    await typing.press(call, "BACK", 1);
    return "button:BACK";
  }

  return {
    device,
    keys: KEYS,
    instead: INSTEAD,
    takeNotices: () => notices.splice(0),
    async close({ keepSettings } = {}) {
      recorder.close();
      webViews.close();
      // Stopping the server sets the rotation too, so that comes first.
      await server.close();
      await changed.close(keepSettings);
      traffic.close();
    },

    readScreen: read("read the screen", (call) => screen.read(call.signal)),
    screenshot: read(
      "take a screenshot",
      (call, input) => display.screenshot(call, input?.onTaken),
    ),
    screenSize: read("read the screen's size", (call) => screen.size(call)),
    properties: read("read the device's properties", settings.properties),
    health: (_, signal) => health(adb, server, signal),
    async readiness(_, signal) {
      const call = new Call(adb, "see whether it is ready", signal);
      // The wait for the boot and the wait for the server do not both fit in one call.
      if (!(booted ||= await hasBooted(call))) {
        booted = await bootsSoon(call);
        return "starting";
      }
      await changed.recover();
      if (await server.isStarting(signal)) return "starting";
      return whyBlocked(await display.windowState(call)) ? "blocked" : "ready";
    },
    checkText: read("type", (call, { text }) => typing.checkText(call, text)),
    useDevTools({ on }) {
      webViews.forced = on;
      screen.invalidate();
      return Promise.resolve();
    },
    transcript({ on }) {
      const lines = adb.transcript ?? [];
      adb.transcript = on ? [] : undefined;
      return Promise.resolve(lines);
    },
    foregroundApp: read("find the app in front", async (call) => {
      return (await display.windowState(call)).app || (await screen.read(call.signal)).app;
    }),
    appRunning: read("look for the app's process", async (call, { app }) => {
      return (await pidsOf(call, app)).length > 0;
    }),
    listApps: read("list apps", apps.listPackages),
    appInFile: ({ path }) => apps.packageInApk(path),
    keyboardShown: read("look for the keyboard", (call) => screen.keyboardShown(call)),
    darkMode: read("read dark mode", settings.darkMode),
    airplaneMode: read("read airplane mode", settings.airplaneMode),
    wifi: read("read the Wi-Fi switch", settings.wifi),
    locationServices: read("read the location switch", settings.locationServices),
    crashes: read("read the crash log", (call, { app }) => diagnostics.crashes(call, app)),
    logs: read("read the log", (call, { app, lines }) => diagnostics.logs(call, app, lines)),
    appErrors: read("read the log", (call, { app, since }) => appErrors(call, app, since)),
    performance: read("measure the app", (call, { app }) => diagnostics.performanceOf(call, app)),

    unblock: change("wake the device", (call, { app }) => {
      return unblock(call, app, {
        read: () => screen.read(call.signal),
        tap: (at) => gestures.tap(call, { at, count: 1 }),
      });
    }),
    tap: change("tap", async (call, input) => {
      await gestures.tap(call, input);
      screen.noteTap(input.at);
      if (input.count === 1) tapped = input.at;
    }),
    setValue: change("set the slider", async (call, { bounds, value }) => {
      const set = (session: Session) => session.setProgress(bounds, value, call.signal);
      if (await server.session(call.signal) && await server.change(call, set)) return;
      throw server.unsupported(call.goal, "stock Android does not tell a slider's value");
    }),
    longPress: change("long-press", (call, input) => gestures.longPress(call, input)),
    swipe: change("swipe", (call, input) => gestures.swipe(call, input)),
    touchPath: change("touch", (call, input) => gestures.touchPath(call, input)),
    twoFingers: change("use two fingers", (call, input) => gestures.twoFingers(call, input)),
    typeText: change("type", (call, { text }, focus) => typing.typeText(call, text, focus)),
    clearText: change("clear the field", (call, { length }, focus) => {
      return typing.clearText(call, length, focus);
    }),
    pressKey: change("press the key", (call, { key, times }) => typing.press(call, key, times)),
    back: change("go back", pressBack),
    hideKeyboard: change("hide the keyboard", pressBack),
    launch: change("launch", apps.launch),
    terminate: change("stop the app", (call, { app }) => apps.terminate(call, app)),
    evict: change("end the app", (call, { app }) => apps.evict(call, app)),
    clearData: change("clear the app's data", async (call, { app }) => {
      await apps.clearData(call, app);
      await emulation.afterDataLoss(call, () => app);
    }),
    install: change("install", async (call, { path }) => {
      await apps.installFile(call, path);
      await emulation.afterDataLoss(call, () => apps.packageInApk(path));
    }),
    uninstall: change("uninstall", (call, { app }) => apps.uninstall(call, app)),
    openUrl: change(
      "open the URL",
      (call, { url, inBrowser }) => apps.openUrl(call, url, inBrowser),
    ),
    setOrientation: setting("rotate", ["rotation", "autoRotate"], (call, { orientation }) => {
      return setOrientation(call, orientation);
    }),
    setPermission: change("set the permission", setPermission),
    setWifi: setting("switch Wi-Fi", ["wifi"], async (call, { on }) => {
      if (!on) await settings.checkNotOverWifi(call);
      await settings.setWifi(call, on);
    }),
    setAirplaneMode: setting(
      "switch airplane mode",
      ["airplaneMode", "wifi"],
      async (call, { on }) => {
        if (on) await settings.checkNotOverWifi(call);
        await settings.setAirplaneMode(call, on);
      },
    ),
    setDarkMode: setting(
      "switch dark mode",
      ["darkMode"],
      (call, { on }) => settings.setDarkMode(call, on),
    ),
    setLocation: setting("set the location", ["location"], (call, { latitude, longitude }) => {
      return settings.setLocation(call, latitude, longitude);
    }),
    pinStatusBar: setting("pin the status bar", ["statusBar"], async (call, { on }) => {
      if (on) await settings.pinStatusBar(call);
      else await changed.restore(call, ["statusBar"]);
    }),
    ...emulationMethods(device.id, emulation.table(), readSetting, changeSetting),
    restoreKept: change("restore the settings", (call) => restoreKept(call, isEmulated)),
    ...hasConsole(adb) && {
      biometrics: read("read the fingerprint sensor", sensorState),
      answerBiometric: change("touch the sensor", (call, { match }: { match: boolean }) => {
        return touchSensor(call, match);
      }),
    },
    routeTraffic: change("set the proxy", async (call, { sink }) => {
      await (sink ? traffic.route(call, sink) : traffic.unroute(call));
      return "proxy" as const;
    }),
    sharePort: change("reverse the port", (call, { port, on }) => traffic.share(call, port, on)),
    addMedia: change("add media", (call, { paths }) => addMedia(call, paths)),
    startRecording: change("start a recording", (call, { path }) => recorder.start(call, path)),
    stopRecording: change("stop the recording", (call) => recorder.stop(call)),
  };
}

async function health(
  adb: AdbDevice,
  server: ServerManager,
  signal: AbortSignal,
): Promise<DriverHealth> {
  const late = () =>
    new Failure("DEVICE_TIMEOUT", `The device did not answer within ${HEALTH_MS / 1000} s`, {
      hint: "Reconnect or restart the device.",
    });
  try {
    return await withDeadline(HEALTH_MS, late, async (inner) => {
      const call = new Call(adb, "see whether it is ready", inner);
      if (!await hasBooted(call)) throw stillBooting(call);
      const [report, state] = await Promise.all([server.health(inner), display.windowState(call)]);
      const why = whyBlocked(state);
      if (!why) return report;
      const { message, hint } = new Failure("DEVICE_BLOCKED", `Cannot reach an app: ${why}`);
      const notes = [message, ...report.notes];
      return { ...report, status: "blocked", notes, nextSteps: [hint, ...report.nextSteps] };
    }, signal);
  } catch (error) {
    if (signal.aborted || !(error instanceof Failure)) throw error;
    return { status: "blocked", path: "none", notes: [error.message], nextSteps: [error.hint] };
  }
}
