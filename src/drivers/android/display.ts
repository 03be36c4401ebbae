/** What can be learned of the screen without its tree. */
import { Failure } from "../../core/failure.ts";
import type { Rect, Size } from "../../core/geometry.ts";
import type { RawWindow, WindowKind } from "../../core/screen.ts";
import { pngSize } from "../../image/png.ts";
import { decode, linkLost } from "../adb/wire.ts";
import { type Call, excerpt, unlessRefused } from "./call.ts";
import { parseKeyboardShown, parseNaturalSize } from "./dumpsys.ts";
import { parseWindowState, type WindowState } from "./window_state.ts";

const PNG_START = [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a];
const PNG_END = [0x49, 0x45, 0x4e, 0x44, 0xae, 0x42, 0x60, 0x82];
/** Only a nearly blank image packs more pixels than this into a byte. */
const BLANK_PIXELS_PER_BYTE = 20;

export async function naturalSize(call: Call): Promise<Size> {
  const output = await call.read("wm size");
  const size = parseNaturalSize(output);
  if (!size) throw call.refused(excerpt(output));
  return size;
}

export function upright(natural: Size, rotation: number): Size {
  return rotation % 2 === 0 ? natural : { width: natural.height, height: natural.width };
}

/** Only the full dump has frames and touchable regions. */
export async function windowState(call: Call): Promise<WindowState> {
  return parseWindowState(await unlessRefused(call.read("dumpsys window -a")) ?? "");
}

export async function inputShown(call: Call): Promise<boolean | undefined> {
  return parseKeyboardShown(await unlessRefused(call.read("dumpsys input_method")) ?? "");
}

/**
 * The keyboard's own window if the dump has it, else all below an app that has shrunk to make room.
 * Failing both, somewhat taller than common keyboards with their suggestion strip.
 */
export function likelyKeyboard({ width, height }: Size, windows: RawWindow[] = []): Rect {
  const boundsOf = (kind: WindowKind) =>
    windows.filter((it) => it.kind === kind).map(({ roots }) => roots[0].bounds);
  const shrunk = boundsOf("app").filter((it) => it.top <= 0 && it.right - it.left >= width);
  const edges = [...boundsOf("keyboard").map((it) => it.top), ...shrunk.map((it) => it.bottom)];
  const top = edges.find((y) => y > height * 0.25 && y < height * 0.75) ??
    Math.round(height * (width > height ? 0.3 : 0.55));
  return { left: 0, top, right: width, bottom: height };
}

/** `onTaken` is called once the screen may change, while the phone still compresses the picture. */
export async function screenshot(call: Call, onTaken?: () => void): Promise<Uint8Array> {
  // Whether the window forbids it must be known of the moment of the picture.
  const state = windowState(call);
  const taken = () => void state.then(onTaken, () => {});
  // No output is either a secure window or a lost link; only the first happens twice.
  const capture = async () => await screencap(call, taken) ?? await screencap(call, taken);
  const [png, { secure }] = await Promise.all([capture(), state]);
  if (png && !(secure && looksBlank(png))) return png;
  throw new Failure("SECURE_WINDOW", `Cannot ${call.goal}: the window in front forbids it`);
}

function looksBlank(png: Uint8Array): boolean {
  const { width, height } = pngSize(png);
  return png.length * BLANK_PIXELS_PER_BYTE < width * height;
}

/** `screencap` copies the screen first, and then writes the PNG as it compresses that copy. */
async function screencap(call: Call, onTaken: () => void): Promise<Uint8Array | undefined> {
  let hasBegun = false;
  const onOutput = (part: Uint8Array) => {
    if (hasBegun || !part.includes(PNG_START[0])) return;
    hasBegun = true;
    onTaken();
  };
  const output = await call.adb.exec("screencap -p", call.signal, { onOutput });
  if (output.length === 0) return undefined;
  const holds = (bytes: number[], at: number) => bytes.every((byte, i) => output[at + i] === byte);
  // A phone with two displays prints a warning first.
  const start = output.indexOf(PNG_START[0]);
  if (start < 0) throw call.refused(excerpt(decode(output.subarray(0, 1000))));
  let end = output.length;
  while (end > start + 32 && !holds(PNG_END, end - PNG_END.length)) end--;
  if (!holds(PNG_START, start) || end <= start + 32) throw linkLost("the screenshot is cut off");
  return output.subarray(start, end);
}
