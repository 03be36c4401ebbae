/** Listing, starting, stopping and installing apps. */
import type { Changes } from "../../core/driver.ts";
import { Failure, hasCode, toFailure } from "../../core/failure.ts";
import { sh } from "../../core/shell.ts";
import { decode, linkLost } from "../adb/wire.ts";
import { type Call, excerpt, unlessRefused } from "./call.ts";
import { currentUser, forUser } from "./users.ts";

type Launch = Parameters<Changes["launch"]>[0];

const MAIN = "android.intent.action.MAIN";
const LAUNCHER = "android.intent.category.LAUNCHER";
const TV_LAUNCHER = "android.intent.category.LEANBACK_LAUNCHER";
const CHROME = "com.android.chrome";

export async function listPackages(
  call: Call,
  { system }: { system: boolean },
): Promise<{ id: string; version?: string }[]> {
  // Without a user it asks for all, and fails on one that is closed to it, such as Secure Folder.
  const command = `pm list packages --user ${await currentUser(call)}${system ? "" : " -3"}`;
  const versioned = await unlessRefused(call.read(`${command} --show-versioncode`));
  const output = versioned?.includes("package:") ? versioned : await call.read(command);
  const apps = [...output.matchAll(/^package:(\S+)(?: versionCode:(\d+))?/gm)];
  if (apps.length === 0 && output.trim() !== "") throw call.refused(excerpt(output));
  return apps.map(([, id, version]) => ({ id, version })).sort((a, b) => a.id < b.id ? -1 : 1);
}

export async function checkInstalled(call: Call, app: string): Promise<void> {
  const command = sh`pm path ${[...await forUser(call), app]}`;
  const { stdout, stderr } = await call.adb.shell(command, call.signal);
  if (/^package:/m.test(stdout)) return;
  // Of an absent package it says nothing at all.
  const said = excerpt(`${stderr}\n${stdout}`);
  if (said) throw call.refused(said);
  throw new Failure("APP_NOT_INSTALLED", `Cannot ${call.goal}: ${app} is not installed`, {
    details: { app },
  });
}

/** The device's own words for an absent app differ from command to command, and say little. */
export async function explainIfMissing<T>(call: Call, app: string, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (hasCode(error, "DEVICE_REFUSED")) await checkInstalled(call, app);
    throw error;
  }
}

export async function launch(call: Call, { app, activity, extras = {} }: Launch): Promise<void> {
  const send = (words: string[], doubleFlag: string) => {
    const more = Object.entries(extras).flatMap(([key, value]) =>
      typeof value === "object"
        ? [doubleFlag, key, value.double]
        : [extraFlag(value), key, String(value)]
    );
    return call.send(sh`am start -W -n ${[...words, ...more]}`);
  };
  const start = (component: string, intent: string[] = []) =>
    send([component, ...intent], "--ed").catch((error) => {
      // An older `am` takes no double, and starts nothing when it meets one.
      if (!hasCode(error, "DEVICE_REFUSED") || !error.message.includes("option: --ed")) throw error;
      return send([component, ...intent], "--ef");
    });
  if (activity) {
    const name = activity.includes(".") ? activity : `.${activity}`;
    await explainIfMissing(call, app, start(activity.includes("/") ? activity : `${app}/${name}`));
    return;
  }
  const { component, category } = await explainIfMissing(call, app, launcherEntry(call, app));
  // Only the launcher's own intent resumes a task that the launcher began; another adds a screen.
  const resumed = await unlessRefused(start(component, ["-a", MAIN, "-c", category]));
  if (resumed === undefined) await start(component);
}

export function extraFlag(value: string | number | boolean): string {
  if (typeof value !== "number") return typeof value === "string" ? "--es" : "--ez";
  return (value | 0) === value ? "--ei" : "--el";
}

async function launcherEntry(call: Call, app: string) {
  const find = async (command: string) => {
    const lines = (await unlessRefused(call.read(command)) ?? "").split("\n");
    const own = lines.map((line) => line.trim()).filter((line) => line.startsWith(`${app}/`));
    return own.find((line) => !line.includes("leakcanary")) ?? own[0];
  };
  const user = await forUser(call);
  for (const category of [LAUNCHER, TV_LAUNCHER]) {
    const intent = [...user, "-c", category, app];
    // An app with several entries resolves to the system's chooser.
    const component = await find(sh`cmd package resolve-activity --brief ${intent}`) ??
      await find(sh`cmd package query-activities --brief -a ${MAIN} ${intent}`);
    if (component) return { component, category };
  }
  throw call.refused("No activity found").with({ hint: "The app has no launcher activity." });
}

export async function openUrl(call: Call, url: string, inBrowser = false): Promise<void> {
  const command = sh`am start -W -a android.intent.action.VIEW -d ${url}`;
  await call.send(inBrowser ? `${command} -p ${CHROME}` : command);
}

export async function terminate(call: Call, app: string): Promise<void> {
  await checkInstalled(call, app);
  await call.send(sh`am force-stop ${app}`);
}

export async function evict(call: Call, app: string): Promise<void> {
  await checkInstalled(call, app);
  await call.send(sh`am kill ${app}`);
}

export async function clearData(call: Call, app: string): Promise<void> {
  const command = sh`pm clear ${[...await forUser(call), app]}`;
  await explainIfMissing(call, app, expectSuccess(call, command));
}

export function uninstall(call: Call, app: string): Promise<void> {
  return explainIfMissing(call, app, expectSuccess(call, sh`pm uninstall ${app}`));
}

async function expectSuccess(call: Call, command: string): Promise<void> {
  const output = await call.send(command);
  if (!/^Success/m.test(output)) throw call.refused(excerpt(output));
}

export async function installFile(call: Call, path: string | URL): Promise<void> {
  using file = await openFile(call.goal, path);
  const command = `cmd package install -r -t -S ${(await file.stat()).size}`;
  const input = chunksOf(file);
  const output = decode(await call.track(call.adb.exec(command, call.signal, { input })));
  if (/^Success/m.test(output)) return;
  if (!/[\]\n]$/.test(output)) throw linkLost("the install ended without a whole answer");
  const hint = /UPDATE_INCOMPATIBLE|VERSION_DOWNGRADE/.test(output)
    ? "Uninstall the app first with `mauto uninstall APP`, which deletes its data."
    : undefined;
  throw call.refused(excerpt(output)).with({ hint });
}

export async function packageInApk(path: string): Promise<string> {
  (await openFile("read the APK", path)).close();
  const { readManifest } = await import("../../parsing/apk.ts");
  const manifest = readManifest(await Deno.readFile(path));
  if (manifest) return manifest.package;
  throw new Failure("INVALID_FILE", `Cannot read ${path}: it is not an APK with a manifest`, {
    hint: "Pass the .apk that the build made. An .aab must first be turned into one.",
    details: { file: path },
  });
}

export async function openFile(goal: string, path: string | URL): Promise<Deno.FsFile> {
  let why = `${path} is not a file`;
  try {
    if ((await Deno.stat(path)).isFile) return await Deno.open(path);
  } catch (error) {
    why = error instanceof Deno.errors.NotFound
      ? `there is no file ${path}`
      : toFailure(error).message;
  }
  throw new Failure("INVALID_FILE", `Cannot ${goal}: ${why}`, { details: { file: String(path) } });
}

/** Each chunk is valid until the next is asked for. */
async function* chunksOf(file: Deno.FsFile): AsyncIterable<Uint8Array> {
  const buffer = new Uint8Array(256 * 1024);
  for (let count; (count = await file.read(buffer));) yield buffer.subarray(0, count);
}
