/**
 * Each setting's value is written to a file on the device before the setting is changed. So it can
 * be put back at the end, or after a kill by any `mauto` that meets the device.
 */
import { Failure, hasCode } from "../../core/failure.ts";
import { isProcessAlive } from "../../core/programs.ts";
import { sh } from "../../core/shell.ts";
import { removeReverse } from "../adb/reverse.ts";
import { pull, push } from "../adb/sync.ts";
import { decode, encode } from "../adb/wire.ts";
import { type Call, excerpt, unlessRefused } from "./call.ts";
import * as settings from "./device_settings.ts";
import * as time from "./time_and_locale.ts";

const FILE = "/data/local/tmp/mauto-settings.json";
/** Two readings of a clock that was not set may differ by this much. */
const CLOCK_ERROR_MS = 1100;

interface Setting {
  title: string;
  read(call: Call): Promise<string>;
  write(call: Call, value: string): Promise<void>;
}

function stored(title: string, namespace: string, key: string): Setting {
  return {
    title,
    read: async (call) => (await call.read(`settings get ${namespace} ${key}`)).trim(),
    async write(call, value) {
      const name = [namespace, key];
      await call.send(
        value === "null" ? sh`settings delete ${name}` : sh`settings put ${name} ${value}`,
      );
    },
  };
}

function toggle(
  title: string,
  get: (call: Call) => Promise<boolean>,
  set: (call: Call, on: boolean) => Promise<void>,
): Setting {
  return {
    title,
    read: async (call) => String(await get(call)),
    async write(call, value) {
      if (String(await get(call)) !== value) await set(call, value === "true");
    },
  };
}

/** When one is deleted, the window manager goes on with the value that it had. */
function animationScale(key: string): Setting {
  const { title, read, write } = stored("the animations", "global", key);
  return {
    title,
    read,
    async write(call, value) {
      if (value === "null") await write(call, "1");
      await write(call, value);
    },
  };
}

function localeOf(app: string): Setting {
  return {
    title: `the locale of ${app}`,
    read: (call) => time.appLocales(call, app),
    write: (call, tags) =>
      time.setAppLocales(call, app, tags).catch((error) => {
        if (!hasCode(error, "APP_NOT_INSTALLED")) throw error;
      }),
  };
}

/** It is saved only while the port is not reversed, so there is no value to keep. */
function reversedPort(port: string): Setting {
  return {
    title: "adb reverse",
    read: () => Promise.resolve(""),
    write: ({ adb, signal }) => removeReverse(adb, Number(port), signal),
  };
}

export const ANIMATION_SCALES = [
  "window_animation_scale",
  "transition_animation_scale",
  "animator_duration_scale",
] as const;

const DEMO_ALLOWED = stored("the status bar", "global", "sysui_demo_allowed");

/** Deleting the setting would leave the proxy in force until the phone restarts. */
export const NO_PROXY = ":0";

export function putProxy(value: string): string {
  return sh`settings put global http_proxy ${value}`;
}

async function proxyInForce(call: Call): Promise<string> {
  const get = async (name: string) =>
    (await call.read(`settings get global ${name}`)).trim().replace(/^null$/, "");
  const setting = await get("http_proxy");
  if (setting) return setting;
  // Android keeps the proxy itself under these names, and the setting only changes it.
  const host = await get("global_http_proxy_host");
  return host ? `${host}:${await get("global_http_proxy_port")}` : NO_PROXY;
}

/** In the order of restoring: leaving airplane mode switches Wi-Fi too. */
const SETTINGS = {
  proxy: {
    title: "the proxy",
    read: proxyInForce,
    async write(call, value) {
      // Any other was set by the user since.
      if (/^localhost:\d+$/.test(await proxyInForce(call))) await call.send(putProxy(value));
    },
  },
  rotation: stored("the rotation", "system", "user_rotation"),
  autoRotate: stored("auto-rotate", "system", "accelerometer_rotation"),
  airplaneMode: toggle("airplane mode", settings.airplaneMode, settings.setAirplaneMode),
  wifi: toggle("Wi-Fi", settings.wifi, settings.setWifi),
  clock: {
    title: "the clock",
    read: async (call) => String(await time.clockAheadMs(call)),
    async write(call, aheadMs) {
      const isOff = Math.abs(await time.clockAheadMs(call) - Number(aheadMs)) > CLOCK_ERROR_MS;
      if (isOff) await time.setClock(call, Number(aheadMs));
    },
  },
  autoTime: stored("the clock", "global", "auto_time"),
  timezone: { title: "the time zone", read: time.timezone, write: time.setTimezone },
  autoZone: stored("the time zone", "global", "auto_time_zone"),
  fontScale: stored("the font scale", "system", "font_scale"),
  window_animation_scale: animationScale("window_animation_scale"),
  transition_animation_scale: animationScale("transition_animation_scale"),
  animator_duration_scale: animationScale("animator_duration_scale"),
  darkMode: {
    title: "dark mode",
    // Besides yes and no, it may follow the sun or a schedule.
    async read(call) {
      const output = await call.read("cmd uimode night");
      const mode = /mode: (\w+)/.exec(output)?.[1];
      if (!mode) throw call.refused(excerpt(output));
      return mode;
    },
    write: async (call, mode) => void await call.send(sh`cmd uimode night ${mode}`),
  },
  location: {
    title: "the location",
    async read(call) {
      const output = await call.read(`appops get ${settings.MOCK_LOCATION}`);
      return /(?:MOCK_LOCATION|Default mode): (\w+)/.exec(output)?.[1] ?? "default";
    },
    async write(call, mode) {
      // Refused if it was never added, or a restart has removed it.
      await unlessRefused(call.send(`${settings.PROVIDERS} remove-test-provider gps`));
      await call.send(`appops set ${settings.MOCK_LOCATION} ${sh`${mode}`}`);
    },
  },
  statusBar: {
    ...DEMO_ALLOWED,
    async write(call, value) {
      await call.send(`${settings.DEMO} exit`);
      await DEMO_ALLOWED.write(call, value);
    },
  },
} satisfies Record<string, Setting>;

export type SettingName = keyof typeof SETTINGS | `locale:${string}` | `port:${number}`;

function settingOf(name: SettingName): Setting {
  const [kind, subject] = name.split(/:(.*)/);
  if (kind === "port") return reversedPort(subject);
  return kind === "locale" ? localeOf(subject) : SETTINGS[name as keyof typeof SETTINGS];
}

export type Values = Partial<Record<SettingName, string>>;

/** `pid` is the process on the host that is to put the value back. */
type Saved = Map<SettingName, { value: string; pid: number }>;
/** In place of a `pid`: no process is to put it back by itself. */
const KEPT = 0;

async function load(call: Call): Promise<Saved> {
  const bytes = await unlessRefused(pull(call.adb, FILE, call.signal));
  let all: Record<string, { value?: unknown; pid?: unknown } | null> = {};
  try {
    if (bytes) all = Object(JSON.parse(decode(bytes)));
  } catch { /* What is not ours holds nothing to restore. */ }
  const others = Object.keys(all).filter((name) => /^(locale:|port:\d+$)/.test(name));
  const names = [...Object.keys(SETTINGS), ...others] as SettingName[];
  return new Map(names.flatMap((name) => {
    const { value, pid } = all[name] ?? {};
    return typeof value === "string" && typeof pid === "number" ? [[name, { value, pid }]] : [];
  }));
}

async function store(call: Call, saved: Saved): Promise<void> {
  if (saved.size === 0) return void await call.read(`rm -f ${FILE}`);
  const text = JSON.stringify(Object.fromEntries(saved));
  await push(call.adb, encode(text), `${FILE}.part`, call.signal);
  await call.read(`mv ${FILE}.part ${FILE}`);
}

/** A value that is saved already is the older one, and stays. */
export async function saveSettings(call: Call, names: SettingName[]): Promise<void> {
  const saved = await load(call);
  const unowned = names.filter((name) => !isProcessAlive(saved.get(name)?.pid ?? 0));
  for (const name of unowned) {
    const value = saved.get(name)?.value ?? await settingOf(name).read(call);
    saved.set(name, { value, pid: Deno.pid });
  }
  if (unowned.length > 0) await store(call, saved);
}

/** The present values of those that are saved. For the others, the saved value will be that. */
export async function valuesSince(call: Call, names: SettingName[]): Promise<Values> {
  const saved = await load(call);
  const values: Values = {};
  for (const name of names.filter((it) => saved.has(it))) {
    values[name] = await settingOf(name).read(call);
  }
  return values;
}

export async function writeValues(call: Call, values: Values): Promise<void> {
  for (const [name, value] of Object.entries(values)) {
    await settingOf(name as SettingName).write(call, value!);
  }
}

/** The value that this process has saved, and is to put back. */
export async function savedValue(call: Call, name: SettingName): Promise<string> {
  const { value, pid } = (await load(call)).get(name) ?? {};
  if (value !== undefined && pid === Deno.pid) return value;
  const message = `Cannot ${call.goal}: another mauto (process ${pid}) has set ${
    settingOf(name).title
  }`;
  throw new Failure("DEVICE_BUSY", message, { hint: "Run `mauto session end` in its workspace." });
}

/** Without a daemon, a setting is meant to outlast the call that made it. `doctor` restores it. */
export async function keepSettings(call: Call, names: SettingName[]): Promise<void> {
  const saved = await load(call);
  for (const [name, entry] of saved) {
    if (entry.pid === Deno.pid && names.includes(name)) entry.pid = KEPT;
  }
  await store(call, saved);
}

/** Puts back what a process that has ended left changed, and those of `own` that this one saved. */
export function restoreSettings(call: Call, own: SettingName[] = []): Promise<string[]> {
  return restore(call, (name, pid) => pid === Deno.pid ? own.includes(name) : !isProcessAlive(pid));
}

/** Puts back only these, unless another process that still runs has changed them. */
export function restoreOnly(call: Call, names: SettingName[]): Promise<string[]> {
  return restore(call, (name, pid) => names.includes(name) && !isAnothers(pid));
}

/**
 * For a driver that has changed nothing yet: puts back what a killed process left. That one may
 * have had this process's id, as happens in containers.
 */
export function restoreAfterKill(call: Call): Promise<string[]> {
  return restore(call, (_, pid) => pid !== KEPT && !isAnothers(pid));
}

export function restoreKept(call: Call, isWanted: (name: SettingName) => boolean) {
  return restore(call, (name, pid) => pid === KEPT && isWanted(name));
}

function isAnothers(pid: number): boolean {
  return pid !== Deno.pid && isProcessAlive(pid);
}

/** Gives their titles. One that the device refuses stays saved, and is thrown after the others. */
async function restore(
  call: Call,
  isDue: (name: SettingName, pid: number) => boolean,
): Promise<string[]> {
  const saved = await load(call);
  const restored: string[] = [];
  const refusals: unknown[] = [];
  for (const [name, { value, pid }] of saved) {
    if (!isDue(name, pid)) continue;
    try {
      await putBack(call, settingOf(name), value);
      saved.delete(name);
      restored.push(settingOf(name).title);
    } catch (error) {
      refusals.push(error);
    }
  }
  if (restored.length > 0) await store(call, saved);
  if (refusals.length > 0) throw refusals[0];
  return [...new Set(restored)];
}

/** Some phones let the shell change no setting, and then there is nothing to put back. */
async function putBack(call: Call, setting: Setting, value: string): Promise<void> {
  try {
    await setting.write(call, value);
  } catch (error) {
    if (!hasCode(error, "DEVICE_REFUSED") || await setting.read(call) !== value) throw error;
  }
}

/** The titles of what is still saved, by the process that is to put it back. */
export async function heldSettings(call: Call): Promise<Map<number, string[]>> {
  const held = new Map<number, string[]>();
  for (const [name, { pid }] of await load(call)) {
    held.set(pid, [...new Set(held.get(pid)).add(settingOf(name).title)]);
  }
  return held;
}
