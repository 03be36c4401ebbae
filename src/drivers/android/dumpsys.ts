/** What `dumpsys` and `wm` print, as data. Every part is optional, since releases differ. */
import type { Rect, Size } from "../../core/geometry.ts";

export interface WindowState {
  /** The title of the window with the focus: `app/activity`, a popup's name, or `""`. */
  focus: string;
  /** The app in front, or `""`. */
  app: string;
  /** In quarter turns. */
  rotation?: number;
  /** The window with the focus forbids screenshots. */
  secure: boolean;
  /** Where a keyboard on screen takes touches; null if it takes none. */
  keyboard?: Rect | null;
}

const SYSTEM_SURFACE = /^(NotificationShade|StatusBar|Keyguard)/;
const FLAG_SECURE = 0x2000;

export function parseWindowState(output: string): WindowState {
  // After an ANR the dump begins with a copy of the state as it was then.
  const text = output.slice(Math.max(0, output.lastIndexOf("WINDOW MANAGER POLICY STATE")));
  const [, token, focus = ""] = /mCurrentFocus=Window\{(\w+) u\d+ ([^}\n]*)\}/.exec(text) ?? [];
  const resumed = /mFocusedApp=.*?ActivityRecord\{\w+ u\d+ ([\w.]+)\//.exec(text)?.[1];
  const owner = SYSTEM_SURFACE.test(focus)
    ? "com.android.systemui"
    : /^([\w.]+)\//.exec(focus)?.[1];
  const rotation = /^[ \t]*mRotation=([0-3])\b/m.exec(text)?.[1];
  return {
    focus,
    app: owner ?? resumed ?? "",
    rotation: rotation === undefined ? undefined : Number(rotation),
    secure: token !== undefined && isSecure(windowSection(text, `${token} u\\d+ [^}\\n]*`)),
    keyboard: keyboardFrame(text),
  };
}

/** The indented lines below a window's heading. */
function windowSection(text: string, name: string): string {
  const heading = `Window #\\d+ Window\\{${name}\\}:\\r?\\n`;
  return new RegExp(`${heading}((?: {3,}.*\\r?\\n?)*)`).exec(text)?.[1] ?? "";
}

function isSecure(section: string): boolean {
  const flags = /\bfl=(.*)/.exec(section)?.[1] ?? "";
  const bits = /^(?:#|0x)([0-9a-f]+)/.exec(flags)?.[1];
  return bits ? (parseInt(bits, 16) & FLAG_SECURE) !== 0 : /\bSECURE\b/.test(flags);
}

function keyboardFrame(text: string): Rect | null | undefined {
  const section = windowSection(text, "\\w+ u\\d+ InputMethod");
  // A window that is not drawn keeps the region that it last had.
  if (/\b(isVisible|mHasSurface)=false/.test(section)) return undefined;
  const region = /touchable region=SkRegion\((.*)\)/.exec(section)?.[1];
  if (region === "") return null;
  const inset = /type=(?:ime|ITYPE_IME) frame=(\S+).* visible=true/.exec(text)?.[1];
  const edges = (region ?? inset)?.match(/-?\d+/g)?.map(Number) ?? [];
  if (edges.length === 0 || edges.length % 4 !== 0) return undefined;
  const every = (edge: number) => edges.filter((_, index) => index % 4 === edge);
  return {
    left: Math.min(...every(0)),
    top: Math.min(...every(1)),
    right: Math.max(...every(2)),
    bottom: Math.max(...every(3)),
  };
}

/** From `dumpsys input_method`. */
export function parseKeyboardShown(output: string): boolean | undefined {
  const shown = /\bmInputShown=(true|false)/.exec(output)?.[1];
  return shown === undefined ? undefined : shown === "true";
}

/** From `wm size`: the size at rotation 0. */
export function parseNaturalSize(output: string): Size | undefined {
  const match = /Override size: ([1-9]\d*)x([1-9]\d*)/.exec(output) ??
    /Physical size: ([1-9]\d*)x([1-9]\d*)/.exec(output);
  return match ? { width: Number(match[1]), height: Number(match[2]) } : undefined;
}

function numberAfter(label: string, text: string): number | undefined {
  const digits = new RegExp(`(?:^|\\s)${label}:\\s*(\\d+)`).exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** From `dumpsys meminfo`; null for an app that is not running. */
export function parseMemory(output: string): Record<string, number | undefined> | null {
  const summary = output.slice(Math.max(0, output.indexOf("App Summary")));
  const total = numberAfter("TOTAL(?: PSS)?", summary);
  if (total === undefined) return null;
  return {
    total_pss_kb: total,
    total_rss_kb: numberAfter("TOTAL RSS", summary),
    java_heap_kb: numberAfter("Java Heap", summary),
    native_heap_kb: numberAfter("Native Heap", summary),
    graphics_kb: numberAfter("Graphics", summary),
  };
}

/** From `dumpsys gfxinfo`; null for an app that is not running. */
export function parseFrames(output: string): Record<string, number | undefined> | null {
  const total = numberAfter("Total frames rendered", output);
  if (total === undefined) return null;
  const janky = numberAfter("Janky frames", output);
  return {
    total,
    janky,
    janky_percent: janky && total ? Math.round(janky / total * 10_000) / 100 : janky,
    p50_ms: numberAfter("50th percentile", output),
    p90_ms: numberAfter("90th percentile", output),
    p95_ms: numberAfter("95th percentile", output),
    p99_ms: numberAfter("99th percentile", output),
  };
}
