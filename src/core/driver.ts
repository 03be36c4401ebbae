/** What a device must do to be driven. The methods that a driver has are its capabilities. */
import type { Emulated, Setting, Subject } from "./emulation.ts";
import type { Point, Rect, Size } from "./geometry.ts";
import type { Platform, Screen } from "./screen.ts";
import type { TrafficSink } from "./traffic.ts";

export type Env = Readonly<Record<string, string | undefined>>;

export interface DeviceInfo {
  id: string;
  name: string;
  platform: Platform;
  state: "online" | "offline" | "unauthorized";
}

export const KEYS = [
  "BACK",
  "HOME",
  "RECENTS",
  "NOTIFICATION_SHADE",
  "MENU",
  "POWER",
  "LOCK",
  "ENTER",
  "TAB",
  "SPACE",
  "ESCAPE",
  "BACKSPACE",
  "DELETE",
  "VOLUME_UP",
  "VOLUME_DOWN",
  "MUTE",
  "DPAD_UP",
  "DPAD_DOWN",
  "DPAD_LEFT",
  "DPAD_RIGHT",
  "DPAD_CENTER",
  "MEDIA_PLAY_PAUSE",
  "MEDIA_STOP",
  "MEDIA_NEXT",
  "MEDIA_PREVIOUS",
  "MEDIA_REWIND",
  "MEDIA_FAST_FORWARD",
  "SYSTEM_NAVIGATION_UP",
  "SYSTEM_NAVIGATION_DOWN",
  "BUTTON_A",
  "BUTTON_B",
  "TV_INPUT",
  "TV_INPUT_HDMI_1",
  "TV_INPUT_HDMI_2",
  "TV_INPUT_HDMI_3",
  "F1",
  "F2",
  "F3",
  "F4",
  "F5",
  "F6",
  "F7",
  "F8",
  "F9",
  "F10",
  "F11",
  "F12",
] as const;
/** On a keyboard, the `DPAD_` keys are the arrows. */
export type Key = typeof KEYS[number];

export type Orientation = "portrait" | "landscape" | "landscape_right" | "upside_down";

export interface TouchEvent {
  type: "down" | "move" | "up";
  at: Point;
  /** Waited before the event. */
  delayMs: number;
}

export interface Crash {
  /** The same for the same crash at every read, so that a new one can be told from an old one. */
  id: string;
  kind: "crash" | "native" | "anr";
  app: string;
  /** As the device wrote it. */
  time: string;
  summary: string;
  stack: string[];
}

/** An error that the app reported and lived through. */
export interface AppError {
  kind: "exception" | "request" | "console" | "log";
  /** One line. */
  text: string;
  /** On the clock of `clock.now()`. */
  at: number;
}

export interface DeviceProperties {
  model: string;
  osVersion: string;
  /** Android only. */
  apiLevel?: number;
  /** The size that a browser was started with. A page may be laid out wider than this. */
  viewport?: Size;
}

/** What a device cannot tell is absent. */
export interface Biometrics {
  enrolled: boolean;
  /** Whether a prompt is waiting for the sensor. */
  listening?: boolean;
  counts?: { accepted: number; rejected: number };
}

export interface DriverHealth {
  status: "ready" | "degraded" | "blocked";
  /** How the device is reached now, such as `stock` or `server`. */
  path: string;
  notes: string[];
  nextSteps: string[];
}

/** An argument of a launch. A `number` is whole, and a `double` is written with its point: `4.0`. */
export type Extra = string | number | boolean | { double: string };

type Call<In, Out = void> = (input: In, signal: AbortSignal) => Promise<Out>;
type App = { app: string };
/** A browser gives the status with which the server answered for the page, where it can tell. */
export type Opened = { httpStatus?: number } | void;

/** Change nothing, so `Device` repeats them after a dropped link. */
export interface Reads {
  /** An empty or cut-off tree is `SCREEN_UNREADABLE`, never an empty screen. */
  readScreen: Call<void, Screen>;
  /**
   * A PNG at full resolution, upright. Its pixels may be a multiple of the touch units. A driver
   * that knows when the picture has been taken, before it has arrived, calls `onTaken` then.
   */
  screenshot: Call<{ onTaken(): void } | void, Uint8Array>;
  /** As `Screen.size`, for now: never kept from before a rotation. Works without a tree. */
  screenSize: Call<void, Size>;
  properties: Call<void, DeviceProperties>;
  /** Must answer while another call is under way. */
  health: Call<void, DriverHealth>;
  /** `starting` passes by itself, and the call has waited a while for that. `blocked` needs `unblock`. */
  readiness: Call<void, "ready" | "starting" | "blocked">;
  /** Throws `ACTION_UNSUPPORTED`, with the remedy, if `typeText` could not enter exactly this. */
  checkText: Call<{ text: string }>;
  /** Resolves as soon as the screen may differ from the last read, or after `timeoutMs`. */
  nextChange: Call<{ timeoutMs: number }>;
  foregroundApp: Call<void, string>;
  /** Whether the app has a process, in front or not. */
  appRunning: Call<App, boolean>;
  listApps: Call<{ system: boolean }, { id: string; name?: string; version?: string }[]>;
  /** The id of the app in an installable file. */
  appInFile: Call<{ path: string }, string>;
  keyboardShown: Call<void, boolean>;
  darkMode: Call<void, boolean>;
  airplaneMode: Call<void, boolean>;
  wifi: Call<void, boolean>;
  locationServices: Call<void, boolean>;
  /** Throws `ACTION_UNSUPPORTED`, with the reason, if `emulate` could not change this setting. */
  checkEmulation: Call<Subject>;
  /** What `restoreEmulation` needs to bring the setting back to how it is now. */
  emulationState: Call<Subject, string>;
  /** As an app would find it. Undefined where the device cannot tell. */
  emulated: Call<Subject, Emulated[Setting] | undefined>;
  biometrics: Call<void, Biometrics>;
  /** Oldest first. */
  crashes: Call<{ app?: string }, Crash[]>;
  /** The last lines, without any that the driver's own helpers wrote. */
  logs: Call<{ app?: string; lines: number }, string[]>;
  /** Oldest first. `since` is on the clock of `clock.now()`. A browser gives those of all its pages. */
  appErrors: Call<{ app?: string; since: number }, AppError[]>;
  performance: Call<App, Record<string, unknown>>;
  /** While on, every WebView is read through its DevTools socket. */
  useDevTools: Call<{ on: boolean }>;
  /** Starts or stops keeping the device's commands with their replies. Gives those kept so far. */
  transcript: Call<{ on: boolean }, { command: string; reply: string }[]>;
  /** The bounds of what a CSS selector matches, equal to those of its nodes in `readScreen`. */
  cssMatches: Call<{ selector: string }, Rect[]>;
}

/**
 * Sent at most once: a driver never repeats one, on any path. When the link breaks it throws
 * `TRANSPORT_DEGRADED`, which `Device` reports as `RESULT_UNKNOWN` unless it is marked `unsent`.
 */
export interface Changes {
  /** Wakes the screen, opens a lock that needs no code, and answers error dialogs but `app`'s own. */
  unblock: Call<Partial<App>>;
  /** A `count` above 1 is one multi-tap. */
  tap: Call<{ at: Point; count: number }>;
  longPress: Call<{ at: Point; durationMs: number }>;
  /** Without `momentum` the finger ends at rest, so that nothing flings. */
  swipe: Call<{ from: Point; to: Point; durationMs: number; momentum: boolean }>;
  /** The finger stays down between calls until an `up`. */
  touchPath: Call<{ events: TouchEvent[] }>;
  /** Two fingers along two paths of equal length. */
  twoFingers: Call<{ paths: [Point[], Point[]]; durationMs: number }>;
  /** As `touchPath`, with the mouse, so that an HTML drag and drop takes place. */
  dragAndDrop: Call<{ events: TouchEvent[] }>;
  /** Moves the mouse there, with no button down. */
  hover: Call<{ at: Point }>;
  /** Taps, and answers the file chooser that opens. The paths are absolute. */
  chooseFiles: Call<{ at: Point; paths: string[] }>;
  /** Sets the slider or picker with these bounds, as its user would. `at` lies on it. */
  setValue: Call<{ at: Point; bounds: Rect; value: string }>;
  /** Scrolls by exactly that much. Positive shows what lies below or to the right. */
  wheel: Call<{ at: Point; dx: number; dy: number }>;
  /** Adds to the focused field, at the caret. A newline presses enter. */
  typeText: Call<{ text: string; secret: boolean }>;
  /** Empties the focused field wherever its caret is. `length` is what the tree shows of it. */
  clearText: Call<{ length: number }>;
  pressKey: Call<{ key: Key; times: number }>;
  /** The platform's way back. Gives the mechanism, such as `button:BACK` or `edge_swipe`. */
  back: Call<void, string>;
  /** Called only while a keyboard shows, or where that cannot be told. Gives the mechanism. */
  hideKeyboard: Call<void, string>;
  /** Brings a running app forward without a restart. On the web, `app` is a URL. */
  launch: Call<App & { activity?: string; extras?: Record<string, Extra> }, Opened>;
  terminate: Call<App>;
  /** Ends a background app as the system does under memory pressure. */
  evict: Call<App>;
  clearData: Call<App>;
  clearKeychain: Call<void>;
  install: Call<{ path: string }>;
  uninstall: Call<App>;
  openUrl: Call<{ url: string; inBrowser?: boolean }, Opened>;
  setOrientation: Call<{ orientation: Orientation }>;
  /**
   * `name` is the platform's own, or one of: all, bluetooth, calendar, camera, contacts, location,
   * medialibrary, microphone, notifications, phone, photos, sms, storage.
   */
  setPermission: Call<App & { name: string; state: "allow" | "deny" | "unset" }>;
  setWifi: Call<{ on: boolean }>;
  setAirplaneMode: Call<{ on: boolean }>;
  setDarkMode: Call<{ on: boolean }>;
  setLocation: Call<{ latitude: number; longitude: number }>;
  /** Gives the value that was set, which is the nearest that the device has. */
  emulate: Call<Subject & { value: Emulated[Setting] }, Emulated[Setting]>;
  restoreEmulation: Call<Subject & { state: string }>;
  /** Undoes what `emulate` has set in calls that had no daemon. Gives the settings' titles. */
  restoreKept: Call<void, string[]>;
  enrollBiometric: Call<{ on: boolean }>;
  answerBiometric: Call<{ match: boolean }>;
  push: Call<Partial<App> & { payload: string }>;
  /** Pins the clock to 9:37 with full battery and signal, or restores the status bar. */
  pinStatusBar: Call<{ on: boolean }>;
  /** Hands the device's HTTP requests to `sink`, and says how. Without one, they go their own way. */
  routeTraffic: Call<{ sink?: TrafficSink }, "browser" | "proxy">;
  /** Makes a port of this machine's loopback the same port of the device's, or ends that. */
  sharePort: Call<{ port: number; on: boolean }>;
  addMedia: Call<{ paths: string[] }>;
  startRecording: Call<{ path: string }>;
  /** Resolves when the file that `startRecording` named is complete. */
  stopRecording: Call<void>;
}

/** A call of one of the changes, as data. */
export type Change<Name extends keyof Changes = keyof Changes> = {
  [K in Name]: { name: K; input: Parameters<Changes[K]>[0] };
}[Name];

export type Capability = keyof Reads | keyof Changes;

type Essential = "readScreen" | "screenshot" | "screenSize" | "properties" | "health";

export interface CloseOptions {
  /** With no daemon, the driver ends with the very call that changed a setting. `doctor` restores it. */
  keepSettings?: boolean;
}

export interface Driver extends Pick<Reads, Essential>, Partial<Omit<Reads, Essential> & Changes> {
  readonly device: DeviceInfo;
  /** The keys that `pressKey` takes. */
  readonly keys: readonly Key[];
  /** The settings of `emulate` that reach an app only as it is launched. */
  readonly emulatesAtLaunch?: readonly Setting[];
  /** Added to `ACTION_UNSUPPORTED` for a method that it lacks: what to do instead. */
  readonly instead?: Partial<Record<Capability, string>>;
  /** Tells a device cloud how a test ended. Never throws. */
  reportVerdict?(passed: boolean): Promise<void>;
  /** Things to tell the user once, such as a fall-back to a slower path. Empties the list. */
  takeNotices?(): string[];
  /** How often a browser has ended by itself. The next call starts another, with none of its data. */
  timesEnded?(): number;
  /** Ends all that the driver started, and puts back the settings. Never throws, and never hangs. */
  close(options?: CloseOptions): Promise<void>;
}

/** What a call brings to finding and opening a device. It can differ at every call. */
export interface DriverSettings {
  /** The caller's environment. Drivers read this one, never the daemon's own. */
  env: Env;
  /** The workspace's config.json. */
  config: Readonly<Record<string, unknown>>;
  cwd: string;
  viewport?: Size;
  headed?: boolean;
}

/** One way to reach devices. It lives as long as the daemon. */
export interface Provider {
  /** What can be reached now. Throws if it cannot look; a slow source may cache for seconds. */
  list(settings: DriverSettings, signal: AbortSignal): Promise<DeviceInfo[]>;
  /** Opens that device and no other. A driver reconnects by itself after a lost link. */
  open(device: DeviceInfo, settings: DriverSettings, signal: AbortSignal): Promise<Driver>;
  /**
   * Begins the slow part of an `open` that may follow with these settings. Disposing of the result
   * undoes that, unless `open` has taken it over.
   */
  prepare?(settings: DriverSettings): AsyncDisposable;
  /** Where ids are unique, such as the adb server's address. One id in two scopes is two devices. */
  scope(settings: DriverSettings): string;
  /** The settings that a driver is built on, as text. When they change, it is opened anew. */
  variant?(settings: DriverSettings): string;
  close?(): Promise<void>;
}
