/** Starting and stopping Android emulators. */
import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { clock, sleep } from "../../core/clock.ts";
import type { Env } from "../../core/driver.ts";
import { Failure, messageOf } from "../../core/failure.ts";
import { childEnv, isProcessAlive } from "../../core/programs.ts";
import { addressText, isLocal, serverAddress } from "../adb/address.ts";
import { AdbDevice } from "../adb/device.ts";
import { findInSdk } from "../adb/program.ts";
import { AdbServer } from "../adb/server.ts";
import { type HostProgram, reasonIn, runProgram } from "../host_program.ts";
import { whyNotReady } from "./android_ready.ts";
import type { BootOptions, Launcher, StartedDevice } from "./types.ts";

/** Even ports, each with the next for adb. These are the ones that an adb server looks at. */
const PORTS = Array.from({ length: 16 }, (_, index) => 5554 + 2 * index);
const FLAGS = ["-no-audio", "-no-boot-anim"];
/** These keep prompts away. An older emulator would refuse to start with them. */
const NEWER_FLAGS = [["-no-metrics"], ["-crash-report-mode", "never"]];
const LOOK_AGAIN_MS = 250;
/** It saves a snapshot as it ends. */
const STOP_MS = 60_000;

function sdkTool(folder: string, name: string, env: Env): HostProgram {
  const path = findInSdk(folder, name, env);
  if (path) return { path, env };
  throw new Failure("HELPER_NOT_FOUND", `Cannot find the Android SDK's ${name} program`, {
    hint: `Install it with Android Studio or \`sdkmanager ${folder}\`, and set ANDROID_HOME.`,
  });
}

async function names(env: Env, signal: AbortSignal): Promise<string[]> {
  const emulator = sdkTool("emulator", "emulator", env);
  const { success, stdout, stderr } = await runProgram(emulator, ["-list-avds"], signal);
  if (!success) {
    throw new Failure(
      "HELPER_NOT_FOUND",
      `Cannot list the emulators: ${reasonIn(stderr || stdout)}`,
    );
  }
  // Some versions log to the same stream.
  return stdout.split(/\r?\n/).filter((line) => /^[\w.-]+$/.test(line));
}

/** Through the emulator's console, which answers before Android does. */
async function toConsole(serial: string, words: string[], env: Env, signal: AbortSignal) {
  const adb = sdkTool("platform-tools", "adb", env);
  return (await runProgram(adb, ["-s", serial, "emu", ...words], signal)).stdout;
}

async function avdOf(serial: string, env: Env, signal: AbortSignal): Promise<string> {
  return (await toConsole(serial, ["avd", "name"], env, signal)).split(/\r?\n/)[0];
}

function isFree(port: number): boolean {
  try {
    Deno.listen({ hostname: "127.0.0.1", port }).close();
    return true;
  } catch {
    return false;
  }
}

/** It outlives this process, so its output goes to a file and not to a pipe. */
async function start(name: string, port: number, options: BootOptions, signal: AbortSignal) {
  const { env, headed, logPath } = options;
  const emulator = sdkTool("emulator", "emulator", env);
  const { stdout: help } = await runProgram(emulator, ["-help"], signal);
  const flags = [...FLAGS, ...NEWER_FLAGS.filter(([flag]) => help.includes(flag)).flat()];
  const args = ["-avd", name, "-port", String(port), ...headed ? [] : ["-no-window"], ...flags];
  const log = openSync(logPath, "w");
  const child = spawn(emulator.path, args, {
    // It announces itself to the adb server, and finds that by this variable alone.
    env: childEnv(env, { ANDROID_ADB_SERVER_PORT: String(serverAddress(env).port) }),
    stdio: ["ignore", log, log],
    detached: true,
    windowsHide: !headed,
  });
  closeSync(log);
  child.unref();
  const ended = new AbortController();
  const fail = (why: string) =>
    ended.abort(
      new Failure("DEVICE_REFUSED", `Cannot boot ${name}: ${why}`, { hint: `Read ${logPath}.` }),
    );
  child.on("error", (error) => fail(messageOf(error)));
  child.on("exit", () => fail(`the emulator exited with "${lastWords(logPath)}"`));
  return { pid: child.pid, ended: ended.signal };
}

function lastWords(logPath: string): string {
  try {
    const lines = Deno.readTextFileSync(logPath).trim().split("\n");
    return reasonIn(
      lines.findLast((line) => /PANIC|ERROR|FATAL/.test(line)) ?? lines[lines.length - 1],
    );
  } catch (error) {
    return messageOf(error);
  }
}

async function boot(name: string, options: BootOptions, signal: AbortSignal) {
  const { env, progress } = options;
  if (!(await names(env, signal)).includes(name)) return undefined;
  const server = AdbServer.fromEnv(env);
  if (!isLocal(server.address)) {
    const why = `the adb server at ${addressText(server.address)} would not see it`;
    throw new Failure("ACTION_REJECTED", `Cannot boot ${name}: ${why}`, {
      hint: "Unset ADB_SERVER_SOCKET.",
    });
  }
  const serials = (await server.devices(signal)).map(({ serial }) => serial)
    .filter((serial) => /^emulator-\d+$/.test(serial));
  const running = await Promise.all(serials.map((serial) => avdOf(serial, env, signal)));
  let id = serials[running.indexOf(name)];
  if (!id) {
    const port = PORTS.find((it) =>
      !serials.includes(`emulator-${it}`) && isFree(it) && isFree(it + 1)
    );
    if (!port) {
      throw new Failure("DEVICE_BUSY", `Cannot boot ${name}: every emulator port is taken`, {
        hint: "Stop another emulator.",
      });
    }
    id = `emulator-${port}`;
    const { pid, ended } = await start(name, port, options, signal);
    if (pid) await options.onStart({ id, name, platform: "android", mark: String(pid) });
    signal = AbortSignal.any([signal, ended]);
  }
  for (let told, why; (why = await whyNotReady(new AdbDevice(server, id), signal));) {
    if (why !== told) progress(`${id}: ${told = why}`);
    await sleep(LOOK_AGAIN_MS, signal);
  }
  // Two emulators that start at the same moment may both have chosen the port.
  if (await avdOf(id, env, signal) !== name) {
    throw new Failure("DEVICE_BUSY", `Cannot boot ${name}: another emulator took ${id}`, {
      hint: "Repeat the call.",
    });
  }
  return { id, name, platform: "android" as const };
}

async function isRunning({ id, name, mark }: StartedDevice, env: Env, signal: AbortSignal) {
  return isProcessAlive(Number(mark)) && await avdOf(id, env, signal) === name;
}

/** Also ends one that has just been started, and whose console does not answer yet. */
async function stop(device: StartedDevice, env: Env, signal: AbortSignal): Promise<void> {
  const pid = Number(device.mark);
  if (await isRunning(device, env, signal)) {
    await toConsole(device.id, ["kill"], env, signal);
    for (const deadline = clock.now() + STOP_MS; clock.now() < deadline && isProcessAlive(pid);) {
      await sleep(LOOK_AGAIN_MS, signal);
    }
  }
  if (isProcessAlive(pid)) Deno.kill(Deno.build.os === "windows" ? pid : -pid, "SIGKILL");
}

export const emulators: Launcher = { names, boot, isRunning, stop };
