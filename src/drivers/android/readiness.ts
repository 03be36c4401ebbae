/** What keeps a connected phone from showing the app: its boot, its lock, the system's dialogs. */
import { clock, sleep } from "../../core/clock.ts";
import { Failure } from "../../core/failure.ts";
import { centerOf, type Point } from "../../core/geometry.ts";
import type { Screen } from "../../core/screen.ts";
import { type Call, unlessRefused } from "./call.ts";
import { windowState } from "./display.ts";
import type { WindowState } from "./window_state.ts";

/** Leaves a call time for its own work. */
const BOOT_WAIT_MS = 15_000;
/** For the screen to come on, and for the lock or a dialog to fade. */
const FADE_MS = 2000;
const LOOK_AGAIN_MS = 100;
const MOST_DIALOGS = 3;
const WAKEUP = 224;
/** The buttons of the system's error dialog. A crash's has only "Close app". */
export const ERROR_BUTTONS = { wait: "android:id/aerr_wait", close: "android:id/aerr_close" };
/** "Wait" harms nothing. */
const ANSWERS = [ERROR_BUTTONS.wait, ERROR_BUTTONS.close];

/** adb says `device` long before the system's services are up. */
export async function hasBooted(call: Call): Promise<boolean> {
  return (await call.read("getprop sys.boot_completed")).trim() === "1";
}

export function stillBooting({ adb }: Call): Failure {
  const hint = "Wait until it has booted, then repeat the call.";
  return new Failure("DEVICE_OFFLINE", `${adb.serial} is still booting`, { hint, unsent: true });
}

/** Gives whether it came true in that time. */
async function within(call: Call, ms: number, holds: () => Promise<boolean>): Promise<boolean> {
  for (const deadline = clock.now() + ms; !await holds(); await sleep(LOOK_AGAIN_MS, call.signal)) {
    if (clock.now() >= deadline) return false;
  }
  return true;
}

export function bootsSoon(call: Call): Promise<boolean> {
  return within(call, BOOT_WAIT_MS, () => hasBooted(call));
}

export function whyBlocked(state: WindowState): string | undefined {
  const { asleep, screenSaver, locked, errorDialog } = state;
  if (asleep) return "the screen is off";
  if (screenSaver) return "a screen saver shows";
  if (locked) return "the device is locked";
  if (!errorDialog) return;
  const problem = errorDialog.kind === "anr" ? "is not responding" : "has crashed";
  return `a system dialog says that ${errorDialog.app} ${problem}`;
}

/** What remains, such as a lock with a PIN, is left for the next read to report. */
export async function unblock(
  call: Call,
  ownApp: string | undefined,
  screen: { read(): Promise<Screen>; tap(at: Point): Promise<void> },
): Promise<void> {
  let state = await windowState(call);
  const until = (holds: (now: WindowState) => boolean) =>
    within(call, FADE_MS, async () => holds(state = await windowState(call)));
  const isAwake = ({ asleep, screenSaver }: WindowState) => !asleep && !screenSaver;
  if (!isAwake(state)) {
    await call.send(`input keyevent ${WAKEUP}`);
    await until(isAwake);
  }
  if (state.locked) {
    await unlessRefused(call.send("wm dismiss-keyguard"));
    await until(({ locked }) => !locked);
  }
  const answered = new Set([ownApp]);
  while (
    state.errorDialog && !answered.has(state.errorDialog.app) && answered.size <= MOST_DIALOGS
  ) {
    const { app } = state.errorDialog;
    answered.add(app);
    const { nodes } = await screen.read();
    const [button] = ANSWERS.flatMap((id) => nodes.filter((node) => node.id === id));
    if (!button) return;
    await screen.tap(centerOf(button.bounds));
    await until(({ errorDialog }) => errorDialog?.app !== app);
  }
}
