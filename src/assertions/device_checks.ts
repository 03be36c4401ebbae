/** The assertions that need the device itself: its state, or its pixels. */
import { keyboardShown } from "../actions/keys.ts";
import { type Capture, captureOf } from "../actions/screenshot.ts";
import { LEAST_SIMILARITY, readBaseline, similarityTo } from "../actions/snapshot.ts";
import { hasCode } from "../core/failure.ts";
import { inPixels, type Rect, wholeOf } from "../core/geometry.ts";
import { basename } from "../core/path.ts";
import type { Screen } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import type { Bitmap, Rgb } from "../image/bitmap.ts";
import { mainColors, meanLuminance } from "../image/colors.ts";
import { quote, tidy } from "../screen/text.ts";
import { hasUsableTree, NO_ELEMENTS } from "../screen/tree.ts";
import { isInTree } from "../screen/visibility.ts";
import { holdsWords, lookalikeOf } from "../screen/words.ts";
import { ofTheOne } from "./element_checks.ts";
import { ANY_ELEMENT, textOf } from "./subject.ts";
import { isToast } from "./surfaces.ts";
import { type Claim, undecided, type Verdict, whyUnseen } from "./verdict.ts";

export const THEMES = ["dark", "light"] as const;
/** Distances in RGB. Between the two, "about that colour" is a matter of taste. */
const SAME_COLOR = 32;
const OTHER_COLOR = 80;
const DARK_BELOW = 0.35;
const LIGHT_ABOVE = 0.6;

/** Undefined where the window may not be captured. */
async function captureIfShown(device: Device, screen?: Screen): Promise<Capture | undefined> {
  try {
    const capture = await captureOf(device, await device.ask("screenshot"), screen);
    return meanLuminance(capture.bitmap) > 0 ? capture : undefined;
  } catch (error) {
    if (!hasCode(error, "SECURE_WINDOW")) throw error;
  }
}

const NO_PIXELS = undecided("the screenshot is black, so the app may forbid screenshots", {
  look: "no_screenshot",
});

/** An app may ignore the system's setting, so that decides only where the pixels do not. */
async function themeIs(device: Device, expected = "dark"): Promise<Verdict> {
  const pixels = (await captureIfShown(device))?.bitmap;
  const luminance = pixels && Math.round(meanLuminance(pixels) * 100) / 100;
  const system = device.can("darkMode") ? await device.ask("darkMode") : undefined;
  const clear = luminance !== undefined && (luminance < DARK_BELOW || luminance > LIGHT_ABOVE);
  const dark = clear ? luminance < DARK_BELOW : system;
  const facts = { luminance, system_dark_mode: system };
  if (dark === undefined) {
    return undecided("the screen is neither dark nor light", { facts, look: "image" });
  }
  const actual = dark ? "dark" : "light";
  const message = `the ${clear ? "screen" : "system's theme"} is ${actual}`;
  return { pass: actual === expected, message, expected, actual, facts };
}

function rgbOf(hex: string): Rgb {
  const digits = hex.length === 4 ? hex.replace(/\w/g, "$&$&") : hex;
  const channel = (at: number) => parseInt(digits.slice(at, at + 2), 16);
  return [channel(1), channel(3), channel(5)];
}

function colorIs(pixels: Bitmap, area: Rect | undefined, expected: string, isText: boolean) {
  const wanted = rgbOf(expected);
  const colors = mainColors(pixels, area).filter(({ share }) => share >= 0.005);
  const distances = colors.map(({ rgb }) => Math.hypot(...rgb.map((it, at) => it - wanted[at])));
  // A text's colour is the commonest after its background.
  const own = colors.slice(0, isText ? 2 : 1);
  const actual = own.map(({ rgb }) => `#${Uint8Array.from(rgb).toHex()}`).join(" and ");
  const verdict = { message: `its main colour is ${actual}`, expected, actual };
  const nearest = Math.min(...distances.slice(0, own.length));
  if (nearest <= SAME_COLOR) return { ...verdict, pass: true };
  const near = nearest < OTHER_COLOR || Math.min(...distances) <= SAME_COLOR;
  return near
    ? undecided(`${verdict.message}, and ${expected} is close to it or covers a smaller area`, {
      look: "image",
      expected,
      actual,
    })
    : { ...verdict, pass: false, message: `${verdict.message}, not ${expected}` };
}

export const DEVICE_CHECKS = {
  async keyboard_visible(device, _screen, { expected = "true" }) {
    const shown = await keyboardShown(device);
    if (shown === undefined) {
      return undecided("this device does not report whether its keyboard is open");
    }
    const message = `the keyboard is ${shown ? "up" : "down"}`;
    return { pass: String(shown) === expected, message, expected, actual: String(shown) };
  },

  async toast_visible(device, screen, { expected }) {
    const toasts = screen.nodes.filter((node) =>
      isToast(node) && isInTree(node) && !whyUnseen(screen, node) && textOf(screen, node) !== ""
    );
    const fits = (text: string) =>
      expected === undefined || text === tidy(expected) || holdsWords(text, expected);
    const toast = toasts.find((node) => fits(textOf(screen, node))) ?? toasts[0];
    if (toast) {
      const actual = textOf(screen, toast);
      const found = { expected, actual, seen: { rule: "toast", nodes: [toast] } };
      const message = `a toast reads ${quote(actual)}`;
      const isPart = expected !== undefined && fits(actual) && !lookalikeOf(actual, expected);
      if (isPart) {
        return undecided(`${message}, and the expected text is only a part of that`, found);
      }
      return { pass: fits(actual), message, ...found };
    }
    const unsure = { expected, giveUpAfterMs: undefined };
    if (
      expected && ANY_ELEMENT.possibleMatches(screen).some((node) => fits(textOf(screen, node)))
    ) {
      return undecided(`${quote(expected)} is on screen, but is not marked as a toast`, unsure);
    }
    const blind = screen.platform === "android" && (await device.ask("health")).path !== "server";
    return blind || !hasUsableTree(screen)
      ? undecided(
        blind ? "toasts cannot be read without the on-device server (android.server)" : NO_ELEMENTS,
        unsure,
      )
      : { pass: false, message: "there is no toast", expected };
  },

  dark_mode_active: (device, _screen, { expected }) => themeIs(device, expected),

  async color_style(device, screen, { subject, expected, theme }) {
    const themed = theme === undefined ? undefined : await themeIs(device, theme);
    if (themed && (expected === undefined || !themed.pass)) return themed;
    const pixels = (await captureIfShown(device))?.bitmap;
    if (!pixels) return NO_PIXELS;
    if (!subject) return colorIs(pixels, undefined, expected!, false);

    return ofTheOne(screen, subject, (node) => {
      const why = whyUnseen(screen, node);
      if (why || !node.visible) return { pass: false, message: `it ${why ?? "has no bounds"}` };
      const area = inPixels(node.visible, wholeOf(screen.size), pixels);
      return colorIs(pixels, area, expected!, ["text", "heading", "link"].includes(node.role));
    });
  },

  async screenshot_match(device, screen, { reference, tolerance = LEAST_SIMILARITY }) {
    const baseline = reference && await readBaseline(reference);
    if (!baseline) {
      const message = `there is no reference screenshot ${reference ? basename(reference) : "yet"}`;
      return undecided(message, { facts: { reference }, look: "no_reference" });
    }
    const capture = await captureIfShown(device, screen);
    if (!capture) return NO_PIXELS;
    const score = similarityTo(baseline, capture, screen.platform);
    if (score === undefined) {
      return undecided("the reference screenshot is blank, or has another aspect ratio", {
        facts: { reference },
        look: "image",
      });
    }
    const similarity = Math.floor(score * 1000) / 1000;
    return {
      pass: score >= tolerance,
      message:
        `its similarity to the reference is ${similarity}, and must be at least ${tolerance}`,
      expected: `>= ${tolerance}`,
      actual: String(similarity),
      facts: { reference, similarity },
    };
  },
} satisfies Record<string, (device: Device, screen: Screen, claim: Claim) => Promise<Verdict>>;
