/** An emulator's fingerprint sensor: touched through its console, and watched through `dumpsys`. */
import type { Biometrics } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { isLocal } from "../adb/address.ts";
import type { AdbDevice } from "../adb/device.ts";
import { findAdb } from "../adb/program.ts";
import { runProgram } from "../host_program.ts";
import { type Call, excerpt } from "./call.ts";
import { currentUser } from "./users.ts";

/** Finger 1 is the first that anyone enrolls. The emulator's own panel offers no more than ten. */
const [ENROLLED_FINGER, STRANGE_FINGER] = [1, 9999];

/** The console listens on the machine of the adb server, at the port in the serial. */
export function hasConsole({ serial, server }: AdbDevice): boolean {
  return /^emulator-\d+$/.test(serial) && server.env !== undefined && isLocal(server.address);
}

export async function sensorState(call: Call): Promise<Biometrics> {
  const [dump, user] = await Promise.all([call.read("dumpsys fingerprint"), currentUser(call)]);
  const entry = new RegExp(`\\{"id":${user},[^}]*\\}`).exec(dump)?.[0];
  if (!entry) throw call.refused(excerpt(dump));
  const { count, accept, reject, acceptCrypto = 0, rejectCrypto = 0 } = JSON.parse(entry);
  // Only from Android 12 does the dump say what the sensor is doing. State 2 is "started".
  const operation = /Current operation: (.*)/.exec(dump)?.[1];
  return {
    enrolled: count > 0,
    listening: operation === undefined
      ? undefined
      : /AuthenticationClient.*State: 2/i.test(operation),
    counts: { accepted: accept + acceptCrypto, rejected: reject + rejectCrypto },
  };
}

export async function touchSensor(call: Call, match: boolean): Promise<void> {
  const { serial, server: { env = {} } } = call.adb;
  const path = findAdb(env);
  if (!path) throw new Failure("ADB_NOT_FOUND", "Cannot touch the sensor: there is no adb program");
  const finger = String(match ? ENROLLED_FINGER : STRANGE_FINGER);
  const words = ["-s", serial, "emu", "finger", "touch", finger];
  const { success, stdout, stderr } = await call.track(
    runProgram({ path, env }, words, call.signal),
  );
  if (!success || /^KO/m.test(stdout)) throw call.refused(excerpt(stderr + stdout));
}
