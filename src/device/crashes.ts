/** Telling a crash that just happened from the old ones in a device's log. */
import type { Crash } from "../core/driver.ts";
import { Failure } from "../core/failure.ts";
import type { Device } from "./device.ts";

interface CrashWatch {
  /** Undefined while the log has not been read. */
  known?: Promise<Set<string> | undefined>;
  /** The app that was last launched or acted on. */
  app?: string;
  /** The app that was last launched, or that the test is of. */
  launched?: string;
}

const watchState = (): CrashWatch => ({});
const STACK_LINES = 12;

/** A log that cannot be read only costs the better diagnosis. */
function readCrashes(device: Device): Promise<Crash[] | undefined> {
  return device.can("crashes")
    ? device.ask("crashes", {}).catch(() => undefined)
    : Promise.resolve(undefined);
}

/** Notes the crashes so far, once. Await it before an action is sent. */
export async function noteCrashes(device: Device): Promise<void> {
  const watch = device.state.get(watchState);
  await (watch.known ??= readCrashes(device).then((all) =>
    all && new Set(all.map(({ id }) => id))
  ));
}

/** What a paused run keeps of the watch. */
export interface SavedCrashWatch {
  /** The ids of the crashes that are old or have been reported. */
  known: string[];
  app?: string;
}

/** Starts over for a new test, or goes on from where a paused run left off. */
export async function restartCrashWatch(
  device: Device,
  tested?: string,
  saved?: SavedCrashWatch,
): Promise<void> {
  const app = saved?.app ?? tested;
  const known = saved && Promise.resolve(new Set(saved.known));
  Object.assign(device.state.get(watchState), { app, launched: app, known });
  await noteCrashes(device);
}

export async function savedCrashWatch(device: Device): Promise<SavedCrashWatch | undefined> {
  const { known, app, launched } = device.state.get(watchState);
  const ids = await known;
  const name = launched ?? app;
  // A page's address may hold a password.
  const saved = name && URL.canParse(name) ? device.secrets.maskText(name) : name;
  return ids && { known: [...ids], app: saved };
}

/** Says whose crash would matter from now on. */
export function watchApp(device: Device, app: string, { launched = false } = {}): void {
  if (app) Object.assign(device.state.get(watchState), { app }, launched && { launched: app });
}

export function watchedApp(device: Device): string | undefined {
  return device.state.get(watchState).app;
}

export function launchedApp(device: Device): string | undefined {
  return device.state.get(watchState).launched;
}

/**
 * `APP_CRASHED` if that app, the watched one or the launched one has crashed. The log tells of each
 * crash once, and the system's dialog for as long as it shows. `forgetOthers` is for a launch: it
 * makes the crashes of other apps old, and passes over a dialog that an earlier test may have left.
 */
export async function newCrash(
  device: Device,
  app?: string,
  { forgetOthers = false } = {},
): Promise<Failure | undefined> {
  const watch = device.state.get(watchState);
  const known = await watch.known;
  const apps = [app, watch.app, watch.launched].filter((it) => it !== undefined);
  const all = forgetOthers || (known && apps.length > 0) ? await readCrashes(device) : undefined;
  if (forgetOthers) watch.known = Promise.resolve(all && new Set(all.map(({ id }) => id)));
  const isOurs = (it: { app: string }) =>
    apps.some((app) => it.app === app || it.app.startsWith(`${app}:`));
  const crash = known && all?.findLast((it) => !known.has(it.id) && isOurs(it));
  if (crash) {
    known.add(crash.id);
    return failureOf(crash);
  }
  const dialog = device.state.reads.at(-1)?.screen.errorDialog;
  if (forgetOthers || !dialog || !isOurs(dialog)) return;
  return failureOf({ ...dialog, summary: "the system shows its error dialog", stack: [] });
}

function failureOf(crash: Pick<Crash, "app" | "kind" | "summary" | "stack">): Failure {
  const what = crash.kind === "anr" ? "stopped responding" : "crashed";
  return new Failure("APP_CRASHED", `${crash.app} ${what}: ${crash.summary}`, {
    details: { app: crash.app, crash: crash.kind, stack: crash.stack.slice(0, STACK_LINES) },
  });
}

const LOOKS_LIKE_THE_APP = ["target_not_found", "test_failed"];

/** "Element not found" is the wrong diagnosis when the app has crashed. */
export async function blameCrash(device: Device, error: unknown, app?: string): Promise<unknown> {
  if (!(error instanceof Failure) || error.code === "APP_CRASHED") return error;
  const isOutOfSight = ["SCREEN_UNREADABLE", "DEVICE_BLOCKED"].includes(error.code);
  if (!LOOKS_LIKE_THE_APP.includes(error.kind) && !isOutOfSight) return error;
  const crash = await newCrash(device, app);
  return crash?.with({ data: error.options.data }, `${crash.message}. ${error.message}`) ?? error;
}
