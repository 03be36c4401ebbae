/** An iOS simulator or iPhone, through mobile-mcp and, for a simulator, `xcrun simctl`. */
import type { Changes, DeviceInfo, Driver, Reads } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { dirname, join } from "../../core/path.ts";
import { appId, type HostProgram, unsupported } from "../host_program.ts";
import { findSimctl, simulatorMethods, unlessNotRunning } from "../ios/simulator.ts";
import { crashReader } from "./ios_crashes.ts";
import { IOS_KEYS, iosInputMethods, type IosLink } from "./ios_input.ts";
import { IosScreens } from "./ios_screen.ts";
import { MobileMcp } from "./session.ts";
import { toolMethods } from "./tools.ts";

export interface IosDevice extends DeviceInfo {
  simulator: boolean;
  version: string;
}

const NEEDS_SIMCTL = "It needs a simulator, on a Mac with Xcode's xcrun.";
const NEEDS_WEBDRIVER = "Reach the device through a WebDriver server such as Appium.";
const INSTEAD: Driver["instead"] = {
  pinStatusBar: NEEDS_SIMCTL,
  setPermission: "Answer the prompt with `mauto press grant_permission`.",
  setDarkMode: NEEDS_SIMCTL,
  darkMode: NEEDS_SIMCTL,
  addMedia: NEEDS_SIMCTL,
  clearKeychain: NEEDS_SIMCTL,
  clearData: "Uninstall the app and install it again.",
  twoFingers: NEEDS_WEBDRIVER,
  touchPath: NEEDS_WEBDRIVER,
  logs: "Use `mauto crash list`, or Console on the Mac.",
};

export async function openIos(
  { simulator, version, ...device }: IosDevice,
  mobilecli: HostProgram,
  signal: AbortSignal,
): Promise<Driver> {
  const { env } = mobilecli;
  const mcp = new MobileMcp(device.id, {
    ...env,
    MOBILECLI_PATH: mobilecli.path,
    MOBILEMCP_LEGACY_ROBOT: undefined,
  });
  const screens = new IosScreens(mcp);
  try {
    // At its first call mobile-mcp installs the simulator's agent, which `mobilecli` alone needs too.
    await screens.size(signal);
  } catch (error) {
    await mcp.close();
    throw error instanceof Failure ? error.with({ unsent: true }) : error;
  }
  const simctl = simulator ? findSimctl(device.id, env) : undefined;
  const limits = simulator && !simctl ? ["There is no xcrun, so simctl is not used."] : [];
  const link: IosLink = { id: device.id, mcp, mobilecli, screens, simctl };
  const { startRecording, stopRecording, discardRecording } = recorder(mcp);
  return {
    device,
    keys: IOS_KEYS,
    instead: INSTEAD,
    readScreen: (_, signal) => screens.read(signal),
    screenSize: (_, signal) => screens.size(signal),
    foregroundApp: (_, signal) => screens.foregroundApp(signal),
    properties: () => Promise.resolve({ model: device.name, osVersion: version }),
    crashes: crashReader(mcp, simulator ? device.id : undefined),
    startRecording,
    stopRecording,
    health: () => Promise.resolve(mcp.health(limits)),
    ...toolMethods(mcp),
    ...iosInputMethods(link),
    ...appMethods(link),
    ...settingMethods(mcp),
    ...simctl && simulatorMethods(simctl, env),
    close: () => mcp.close().then(discardRecording),
  };
}

function appMethods(
  { mcp, simctl }: IosLink,
): Pick<Reads, "listApps"> & Pick<Changes, "launch" | "terminate" | "openUrl"> {
  return {
    async listApps({ system }, signal) {
      const list = await mcp.call("list_apps", {}, signal);
      return [...list.matchAll(/(.*?) \(([\w-]+(?:\.[\w-]+)+)\)(?:, |$)/gs)]
        .map(([, name, id]) => ({ id, name }))
        .filter(({ id }) => system || !id.startsWith("com.apple."));
    },

    async launch({ app, activity, extras = {} }, signal) {
      if (activity) throw unsupported("Cannot launch an activity: iOS has none");
      // `-name value` is how an app's UserDefaults take an argument.
      const words = Object.entries(extras).flatMap(([name, value]) => [`-${name}`, String(value)]);
      if (words.length === 0) await mcp.call("launch_app", { packageName: appId(app) }, signal);
      else if (simctl) await simctl(["launch", appId(app), ...words], signal);
      else throw unsupported("Cannot pass launch arguments on this device", NEEDS_SIMCTL);
    },

    async terminate({ app }, signal) {
      await mcp.call("terminate_app", { packageName: appId(app) }, signal).catch(unlessNotRunning);
    },

    async openUrl({ url }, signal) {
      if (!/^[a-z][a-z\d+.-]*:/i.test(url)) {
        throw new Failure("ACTION_REJECTED", "Cannot open a URL without a scheme", {
          unsent: true,
        });
      }
      await mcp.call("open_url", { url }, signal);
    },
  };
}

function settingMethods(mcp: MobileMcp): Pick<Changes, "setOrientation" | "setLocation"> {
  return {
    async setOrientation({ orientation }, signal) {
      if (orientation !== "portrait" && orientation !== "landscape") {
        throw unsupported(`Cannot turn to ${orientation}`, "Use portrait or landscape.");
      }
      await mcp.call("set_orientation", { orientation }, signal);
    },

    async setLocation({ latitude, longitude }, signal) {
      await mcp.call("set_location", { latitude, longitude }, signal);
    },
  };
}

/** mobile-mcp records only into the temporary folder, so the file is moved when it is complete. */
function recorder(mcp: MobileMcp) {
  let recording: { output: string; path: string } | undefined;
  const discardRecording = async () => {
    if (recording) await Deno.remove(recording.output).catch(() => {});
    recording = undefined;
  };
  const methods: Pick<Changes, "startRecording" | "stopRecording"> = {
    async startRecording({ path }, signal) {
      const output = join(mcp.tempFolder, `mauto-${crypto.randomUUID()}.mp4`);
      await mcp.call("start_screen_recording", { output }, signal);
      recording = { output, path };
    },

    async stopRecording(_, signal) {
      if (!recording) {
        throw new Failure("ACTION_REJECTED", "Cannot stop recording: none is running");
      }
      const { output, path } = recording;
      try {
        await mcp.call("stop_screen_recording", {}, signal);
        await Deno.mkdir(dirname(path), { recursive: true });
        await Deno.rename(output, path).catch(() => Deno.copyFile(output, path));
      } finally {
        await discardRecording();
      }
    },
  };
  return { ...methods, discardRecording };
}
