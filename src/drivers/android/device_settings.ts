/** The device's own properties and switches. */
import type { DeviceProperties } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { sh } from "../../core/shell.ts";
import { type Call, excerpt, unlessRefused } from "./call.ts";

export const PROVIDERS = "cmd location providers";
export const MOCK_LOCATION = "com.android.shell android:mock_location";
export const DEMO = "am broadcast -a com.android.systemui.demo -e command";
const PINNED_STATUS = [
  "enter",
  "clock -e hhmm 0937",
  "battery -e level 100 -e plugged false",
  "network -e wifi show -e level 4 -e mobile show -e level 4",
  "notifications -e visible false",
];

export async function properties(call: Call): Promise<DeviceProperties> {
  const names = ["ro.product.model", "ro.build.version.release", "ro.build.version.sdk"];
  const values = await Promise.all(names.map((name) => call.read(`getprop ${name}`)));
  const [model, osVersion, level] = values.map((value) => value.trim());
  return { model, osVersion, apiLevel: parseInt(level) || undefined };
}

/** Asks each way in turn, until one gives an answer that means on or off. */
async function readSwitch(call: Call, ...ways: [string, RegExp, RegExp][]): Promise<boolean> {
  let output = "";
  for (const [command, on, off] of ways) {
    output = (await unlessRefused(call.read(command)) ?? "").trim();
    if (on.test(output)) return true;
    if (off.test(output)) return false;
  }
  throw call.refused(excerpt(output));
}

export function darkMode(call: Call): Promise<boolean> {
  return readSwitch(
    call,
    ["cmd uimode night", /mode: yes/, /mode: no/],
    // On a schedule, only the computed mode tells.
    ["dumpsys uimode", /mComputedNightMode=true/, /mComputedNightMode=false/],
  );
}

export function airplaneMode(call: Call): Promise<boolean> {
  return readSwitch(
    call,
    ["cmd connectivity airplane-mode", /^enabled$/, /^disabled$/],
    ["settings get global airplane_mode_on", /^1$/, /^0$/],
  );
}

export function wifi(call: Call): Promise<boolean> {
  return readSwitch(
    call,
    // 2 is on in spite of airplane mode, and 3 is off because of it.
    ["settings get global wifi_on", /^[12]$/, /^[03]$/],
    ["cmd wifi status", /^Wifi is enabled/, /^Wifi is disabled/],
  );
}

export function locationServices(call: Call): Promise<boolean> {
  return readSwitch(
    call,
    ["cmd location is-location-enabled", /^true$/, /^false$/],
    ["settings get secure location_mode", /^[1-3]$/, /^0$/],
  );
}

/** With wireless debugging, nothing could reach the device to switch its Wi-Fi on again. */
export async function checkNotOverWifi(call: Call): Promise<void> {
  if (!await isOverWifi(call)) return;
  const message =
    `Cannot ${call.goal}: adb reaches the device over its Wi-Fi, and could not switch that back on`;
  throw new Failure("ACTION_UNSUPPORTED", message, { hint: "Connect it by USB." });
}

export async function isOverWifi(call: Call): Promise<boolean> {
  const { serial } = call.adb;
  if (serial.includes("._adb-tls-connect.")) return true;
  const address = /^([\d.]+):\d+$/.exec(serial)?.[1];
  if (!address) return false;
  const own = await unlessRefused(call.read("ip -o addr show wlan0"));
  return own?.includes(`inet ${address}/`) ?? false;
}

export async function setWifi(call: Call, on: boolean): Promise<void> {
  await call.send(`svc wifi ${on ? "enable" : "disable"}`);
}

export async function setAirplaneMode(call: Call, on: boolean): Promise<void> {
  // Before Android 11 this prints "No shell command implementation" or its help, and exits 0.
  const output = await call.send(`cmd connectivity airplane-mode ${on ? "enable" : "disable"}`);
  if (/No shell command|commands:/.test(output)) throw call.refused(excerpt(output));
}

export async function setDarkMode(call: Call, on: boolean): Promise<void> {
  const mode = on ? "yes" : "no";
  const output = await call.send(`cmd uimode night ${mode}`);
  if (output !== "" && !output.includes(`mode: ${mode}`)) throw call.refused(excerpt(output));
}

export async function setLocation(call: Call, latitude: number, longitude: number): Promise<void> {
  await call.send(`appops set ${MOCK_LOCATION} allow`);
  // Refused when it is there already; the next command fails if it is not.
  await unlessRefused(call.send(`${PROVIDERS} add-test-provider gps`));
  await call.send(`${PROVIDERS} set-test-provider-enabled gps true`);
  const place = sh`--location ${`${latitude},${longitude}`}`;
  const output = await call.send(`${PROVIDERS} set-test-provider-location gps ${place}`);
  if (/No shell command|commands:/.test(output)) throw call.refused(excerpt(output));
}

export async function pinStatusBar(call: Call): Promise<void> {
  await call.send("settings put global sysui_demo_allowed 1");
  for (const command of PINNED_STATUS) await call.send(`${DEMO} ${command}`);
}
