/** How long things take on the virtual phone, in milliseconds. What is absent takes no time. */
export interface Delays {
  /** By the start of a command: "input", "GET /source", or "" for all. The longest start wins. */
  commands?: Record<string, number>;
  /** A swipe or a long press takes as long as it says. */
  realGestures?: boolean;
  /** From power-on, when adb already says `device`, until the system's services answer. */
  boot?: number;
  /** A started app has a window that gives no tree yet. */
  appStart?: number;
  /** From a field's focus until the app asks for the keyboard. */
  keyboardRequest?: number;
  /** From that request until the keyboard, which is another process, has drawn itself. */
  keyboard?: number;
  /** Accessibility's list of windows lags behind the keyboard's coming and going. */
  windowList?: number;
  /** The tree of a Compose, Flutter or React Native field lags behind what the app holds. */
  fieldUpdate?: number;
  /** From `am instrument` until the on-device server answers. */
  serverStart?: number;
  /** After its command's delay `screencap` has its picture. It then compresses it for this long. */
  compression?: number;
  /** The spinner while signing in. */
  loading?: number;
  /** A new screen slides in from the side. */
  slide?: number;
  /** From a tap on a field until it has focus. */
  focus?: number;
  /** A flung list keeps moving. */
  fling?: number;
  /** With a seed, each delay is drawn anew between zero and its value. */
  seed?: number;
}

/** What no phone does at once, kept short. */
export const DEFAULT_DELAYS: Readonly<Delays> = { keyboard: 60, windowList: 100, fieldUpdate: 60 };

/**
 * A model, not a measurement. The stock dump and `input` are the commonly published figures; the
 * others, and all of the on-device server's, are plausible guesses.
 */
export const PUBLISHED_DELAYS: Readonly<Delays> = {
  commands: {
    "uiautomator": 2000,
    "input": 200,
    "screencap": 400,
    "am start": 500,
    "monkey": 700,
    "am": 60,
    "pm": 60,
    "cmd": 30,
    "dumpsys": 50,
    "settings": 30,
    "logcat": 40,
    "GET /source": 120,
    "GET /screenshot": 250,
    "GET": 10,
    "POST /actions": 40,
    "POST /keys": 60,
    "POST": 15,
  },
  realGestures: true,
  serverStart: 1500,
};

/** An unsteady phone: uneven replies, sliding screens, late focus and slow loading. */
export function randomDelays(seed: number): Delays {
  return { seed, commands: { "": 8 }, loading: 400, slide: 200, focus: 120, fling: 250 };
}

export function commandDelay({ commands = {} }: Delays, line: string): number {
  const starts = Object.keys(commands).filter((start) => line.startsWith(start));
  return commands[starts.sort((a, b) => b.length - a.length)[0]] ?? 0;
}

/** The `index`th number of a seed's sequence, from 0 up to 1. */
export function seededShare(seed: number, index: number): number {
  let bits = Math.imul(seed, 0x9e3779b1) + Math.imul(index + 1, 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}
