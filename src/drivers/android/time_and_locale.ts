/** The device's clock and zone, and the locale of one app. None of these needs root. */
import { Failure } from "../../core/failure.ts";
import { sh } from "../../core/shell.ts";
import { type Call, excerpt } from "./call.ts";

/** Of this machine's clock. Unlike a time, that is still true when it is restored. */
export async function clockAheadMs(call: Call): Promise<number> {
  const asked = Date.now();
  const output = await call.read("date +%s.%N");
  // An old `date` has no %N, and prints it as it stands.
  const ms = parseFloat(output) * 1000;
  if (Number.isNaN(ms)) throw call.refused(excerpt(output));
  return Math.round(ms - (asked + Date.now()) / 2);
}

export async function setClock(call: Call, aheadMs: number): Promise<void> {
  await call.send(sh`cmd alarm set-time ${Math.round(Date.now() + aheadMs)}`);
}

/** A device that was never given one is on GMT. */
export async function timezone(call: Call): Promise<string> {
  return (await call.read("getprop persist.sys.timezone")).trim() || "GMT";
}

/** Android takes a zone that it does not know for GMT, and says nothing. */
export async function setTimezone(call: Call, zone: string): Promise<void> {
  await call.send(sh`cmd alarm set-timezone ${zone}`);
}

/** `cmd locale` exits 0 for an app that is not there. */
function refuseUnknown(output: string, app: string): void {
  if (!output.startsWith("Unknown package")) return;
  throw new Failure("APP_NOT_INSTALLED", `Cannot set the locale of ${app}: it is not installed`);
}

/** Tags joined by commas. Empty if the app follows the system. */
export async function appLocales(call: Call, app: string): Promise<string> {
  const output = await call.read(sh`cmd locale get-app-locales ${app}`);
  refuseUnknown(output, app);
  const tags = / are \[(.*)\]/.exec(output)?.[1];
  if (tags === undefined) throw call.refused(excerpt(output));
  return tags;
}

export async function setAppLocales(call: Call, app: string, tags: string): Promise<void> {
  const locales = tags ? ["--locales", tags] : [];
  refuseUnknown(await call.send(sh`cmd locale set-app-locales ${app} ${locales}`), app);
}
