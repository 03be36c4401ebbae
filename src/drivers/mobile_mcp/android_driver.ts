/**
 * Android through mobile-mcp's adb mode. What that lacks or gets wrong (timed swipes, most keys,
 * text that a shell would read, secrets, settings) is left to the stock Android driver.
 */
import type { DeviceInfo, Driver, Env, Key } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { dirname } from "../../core/path.ts";
import { AdbDevice } from "../adb/device.ts";
import { findAdb } from "../adb/program.ts";
import { AdbServer } from "../adb/server.ts";
import { linkLost } from "../adb/wire.ts";
import { createAndroidDriver } from "../android/driver.ts";
import { type HostProgram, sendInTurn } from "../host_program.ts";
import { androidScreen } from "./android_screen.ts";
import { parseElements } from "./elements.ts";
import { MobileMcp, type Tools } from "./session.ts";
import { toolMethods } from "./tools.ts";

const BUTTONS = /^(BACK|HOME|ENTER|VOLUME_(UP|DOWN)|DPAD_\w+)$/;
/** mobile-mcp leaves `#`, `~` and `%s` for the device to interpret, and sends any length at once. */
const PLAIN_TEXT = /^\w[\w @.,:+/-]{0,199}$/;
const LIMITS = "Through mobile-mcp, Android does not report what is checked, selected, disabled " +
  "or scrollable. Leave out --driver to get those.";

export function openAndroid(device: DeviceInfo, mobilecli: HostProgram): Driver {
  const { env } = mobilecli;
  const adb = new AdbDevice(AdbServer.fromEnv(env), device.id);
  const mcp = new MobileMcp(device.id, {
    ...withAdbOnPath(env),
    MOBILECLI_PATH: mobilecli.path,
    MOBILEMCP_LEGACY_ROBOT: "1",
  });
  const tools = overOneLink(mcp, adb);
  const stock = createAndroidDriver(device, adb, "off") as Required<Driver>;
  const notices = [LIMITS];
  const pressKey = async ({ key, times }: { key: Key; times: number }, signal: AbortSignal) => {
    if (!BUTTONS.test(key)) return await stock.pressKey({ key, times }, signal);
    const presses = Array.from({ length: times }, () => ({ button: key }));
    await sendInTurn(presses, (press) => tools.call("press_button", press, signal));
  };
  return {
    ...stock,
    ...toolMethods(tools),
    pressKey,
    takeNotices: () => [...notices.splice(0), ...stock.takeNotices()],

    async readScreen(_, signal) {
      const list = await tools.call("list_elements_on_screen", { format: "json" }, signal);
      return await androidScreen(parseElements(list), adb, signal);
    },

    async typeText({ text, secret }, signal) {
      // The stock driver writes to the adb server's socket, so no host process sees the text.
      if (secret || !PLAIN_TEXT.test(text)) await stock.typeText({ text, secret }, signal);
      else await tools.call("type_keys", { text, submit: false }, signal);
    },

    async health(_, signal) {
      const health = await stock.health(undefined, signal);
      return health.status === "blocked" ? health : mcp.health([LIMITS]);
    },

    close: async () => void await Promise.all([mcp.close(), stock.close()]),
  };
}

/** mobile-mcp trusts `ANDROID_HOME` even where it holds no adb, and knows fewer other places. */
function withAdbOnPath(env: Env): Env {
  const adb = findAdb(env);
  if (!adb) throw new Failure("ADB_NOT_FOUND", "Cannot use mobile-mcp on Android: there is no adb");
  const PATH = [dirname(adb), env.PATH ?? env.Path].join(Deno.build.os === "windows" ? ";" : ":");
  return { ...env, PATH, Path: undefined, ANDROID_HOME: undefined };
}

/**
 * The `adb` program can exit 0 when the link drops, and mobile-mcp then reports a success or half a
 * tree. A call counts only if the device has the same connection after it as before.
 */
function overOneLink(mcp: MobileMcp, adb: AdbDevice): Tools {
  async function connection(signal: AbortSignal): Promise<string | undefined> {
    const listed = (await adb.server.devices(signal)).find(({ serial }) => serial === adb.serial);
    return listed?.state === "device" ? listed.facts.transport_id ?? "" : undefined;
  }
  return {
    tempFolder: mcp.tempFolder,
    async call(tool, args, signal) {
      // This names the reason when the device is absent, offline or unauthorized.
      (await adb.server.transport(adb.serial, signal)).close();
      const before = await connection(signal);
      const reply = mcp.call(tool, args, signal);
      await reply.catch(() => signal.throwIfAborted());
      const after = await connection(signal).catch(() => signal.throwIfAborted());
      if (after === undefined || after !== before) throw linkLost("the device was disconnected");
      return await reply;
    },
  };
}
