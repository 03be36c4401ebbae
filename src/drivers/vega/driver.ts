/** A Vega virtual device: a television, so it has a remote control and no touch screen. */
import type { DeviceInfo, Driver, DriverHealth, Env } from "../../core/driver.ts";
import { Failure, hasCode } from "../../core/failure.ts";
import { join } from "../../core/path.ts";
import type { Screen } from "../../core/screen.ts";
import { AdbDevice } from "../adb/device.ts";
import { findAdb } from "../adb/program.ts";
import { AdbServer } from "../adb/server.ts";
import { DeviceHttp } from "../adb/http.ts";
import { appId, reasonIn, runProgram, unsupported } from "../host_program.ts";
import { soleSerial, vegaDevice } from "./cli.ts";
import { checkVegaText, Remote, VEGA_KEYS } from "./remote.ts";
import { parseVegaSource } from "./tree.ts";

const TOOLKIT_PORT = 8383;
/** An app looks for this file as it starts, and only then serves its tree. */
const TOOLKIT_SWITCH = "/tmp/automation-toolkit.enable";
const SHORTEST_SOURCE = 50;
const USE_REMOTE = "Vega has no touch screen: move the focus with `tv-remote` steps or " +
  "`mauto press DPAD_DOWN`, choose with DPAD_CENTER, and enter text with a `keyboard` step.";

export function createVegaDriver(device: DeviceInfo, env: Env): Driver {
  const server = AdbServer.fromEnv(env);

  /** Looked up each time: once the device has stopped, an Android emulator may take its port. */
  async function adb(signal: AbortSignal): Promise<AdbDevice> {
    const serial = await soleSerial(env, signal);
    if (serial) return new AdbDevice(server, serial);
    const message = `Cannot reach ${device.id}: the Vega virtual device is not running`;
    throw new Failure("DEVICE_NOT_FOUND", message, {
      hint: "Start it with `vega virtual-device start`.",
      unsent: true,
    });
  }

  async function vega(args: string[], signal: AbortSignal): Promise<string> {
    return await vegaDevice(env, [...args, "-d", (await adb(signal)).serial], signal);
  }

  async function isRunning(app: string, signal: AbortSignal): Promise<boolean> {
    return (await vega(["running-apps"], signal)).split(/[^\w.-]+/).includes(app);
  }

  const remote = new Remote(adb);
  const readScreen = async (signal: AbortSignal) => readTree(await adb(signal), signal);
  return {
    device,
    keys: VEGA_KEYS,
    instead: Object.fromEntries(
      ["tap", "longPress", "swipe", "touchPath", "twoFingers", "wheel"].map((
        it,
      ) => [it, USE_REMOTE]),
    ),
    close: () => Promise.resolve(),

    readScreen: (_, signal) => readScreen(signal),
    foregroundApp: async (_, signal) => (await readScreen(signal)).app,
    appRunning: ({ app }, signal) => isRunning(app, signal),
    screenshot: async (_, signal) => screenshot((await adb(signal)).serial, env, signal),
    screenSize: (_, signal) => remote.screenSize(signal),
    properties: () => Promise.resolve({ model: device.name, osVersion: "unknown" }),
    health: (_, signal) => health(remote, signal),
    checkText: ({ text }) => Promise.resolve(text).then(checkVegaText),

    pressKey: ({ key, times }, signal) => remote.press(key, times, signal),
    back: (_, signal) => remote.press("BACK", 1, signal).then(() => "button:BACK"),
    typeText: ({ text }, signal) => remote.type(text, signal),

    async launch({ app, activity, extras = {} }, signal) {
      if (activity || Object.keys(extras).length > 0) {
        throw unsupported("Cannot pass an activity or launch arguments to a Vega app");
      }
      const args = ["launch-app", "-a", appId(app)];
      const touched = await (await adb(signal)).shell(`touch ${TOOLKIT_SWITCH}`, signal);
      if (touched.exitCode !== 0) {
        const message = `Cannot turn on Vega's automation toolkit: ${reasonIn(touched.stderr)}`;
        throw new Failure("DEVICE_REFUSED", message, { unsent: true });
      }
      await vega(args, signal);
    },

    async terminate({ app }, signal) {
      await vega(["terminate-app", "-a", appId(app)], signal).catch(async (error) => {
        // It fails for an app that is not running, which is as good as stopped.
        if (!hasCode(error, "DEVICE_REFUSED")) throw error;
        if (await isRunning(app, signal).catch(() => false)) throw error;
      });
    },

    async install({ path }, signal) {
      const said = await vega(["install-app", "-p", path], signal);
      if (/\bsuccess/i.test(said)) return;
      throw new Failure("DEVICE_REFUSED", `Cannot install ${path}: ${reasonIn(said)}`);
    },

    async uninstall({ app }, signal) {
      await vega(["uninstall-app", "-a", appId(app)], signal);
    },
  };
}

async function readTree(adb: AdbDevice, signal: AbortSignal): Promise<Screen> {
  using http = new DeviceHttp(adb, `tcp:${TOOLKIT_PORT}`);
  const request = { jsonrpc: "2.0", id: 1, method: "getPageSource", params: {} };
  const reply = await http.request("POST", "/jsonrpc", request, signal).catch((error) => {
    if (hasCode(error, "TRANSPORT_DEGRADED") && error.details.refusal) return undefined;
    throw error;
  });
  const source = reply && resultIn(reply.body);
  if (source && source.length >= SHORTEST_SOURCE) return parseVegaSource(source);
  const message = "Cannot read the screen: Vega's automation toolkit lists no elements yet";
  throw new Failure("SCREEN_UNREADABLE", message, {
    hint: "Stop the app and start it with `mauto launch APP`, which turns the toolkit on.",
  });
}

function resultIn(json: string): string | undefined {
  try {
    const { result } = JSON.parse(json);
    return typeof result === "string" ? result : undefined;
  } catch {
    return undefined;
  }
}

/** Only the emulator's console can take one, and `adb emu` holds the token for that. */
async function screenshot(serial: string, env: Env, signal: AbortSignal): Promise<Uint8Array> {
  const path = findAdb(env);
  if (!path) throw new Failure("ADB_NOT_FOUND", "Cannot take a screenshot: there is no adb");
  const folder = await Deno.makeTempDir({ dir: env.TMPDIR, prefix: "mauto-" });
  try {
    const args = ["-s", serial, "emu", "screenrecord", "screenshot", folder];
    const { stdout, stderr } = await runProgram({ path, env }, args, signal);
    const file = [...Deno.readDirSync(folder)].find(({ name }) => name.endsWith(".png"));
    if (file) return await Deno.readFile(join(folder, file.name));
    const why = reasonIn(stderr + stdout) || "the emulator wrote none";
    throw new Failure("DEVICE_REFUSED", `Cannot take a screenshot: ${why}`);
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}

async function health(remote: Remote, signal: AbortSignal): Promise<DriverHealth> {
  try {
    await remote.screenSize(signal);
    return { status: "ready", path: "vega", notes: [], nextSteps: [] };
  } catch (error) {
    if (signal.aborted || !(error instanceof Failure)) throw error;
    return { status: "blocked", path: "vega", notes: [error.message], nextSteps: [error.hint] };
  }
}
