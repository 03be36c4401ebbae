/** The assertions about a whole screen that its tree can answer. */
import type { Screen, ScreenNode } from "../core/screen.ts";
import { isBare, loadersOf } from "../screen/loading.ts";
import { isPermissionPrompt, isShownBySystem } from "../screen/permission_prompt.ts";
import { nameOf, normalize, quote, tidy, wordsIn } from "../screen/text.ts";
import { descendantsOf, describe, isControl, visibleNodes } from "../screen/tree.ts";
import { holdsWords, lookalikeOf } from "../screen/words.ts";
import { isAddress } from "./address.ts";
import { dialogOf, headlinesOf, mayHoldDialog, proseIn, titleOf } from "./surfaces.ts";
import { type Claim, undecided, unreadable, type Verdict } from "./verdict.ts";

export const VISUAL_STATES = ["loaded", "loading", "empty", "error"] as const;

/** A permission's names, and how Android and iOS ask for it in English. */
const PERMISSIONS: [names: RegExp, question: RegExp][] = [
  [/camera/, /camera|take pictures/],
  [/location|gps/, /location/],
  [/microphone|record audio|\bmic\b/, /microphone|record audio/],
  [/notification/, /notifications/],
  [/contacts/, /contacts/],
  [/calendar/, /calendar/],
  [/photo|storage|media|gallery|files/, /photos?\b|media|files/],
  [/bluetooth|nearby/, /bluetooth|nearby devices/],
  [/phone|call/, /phone calls/],
  [/sms/, /\bsms\b/],
  [/tracking/, /track your activity/],
];

const wordsOf = (node: ScreenNode) => tidy(nameOf(node));
const by = (rule: string, ...nodes: ScreenNode[]) => ({ rule, nodes });

function noDialog(screen: Screen): Verdict {
  if (!mayHoldDialog(screen)) {
    return unreadable(screen) ?? { pass: false, message: "there is no dialog" };
  }
  return undecided("no element is marked as a dialog, but something may cover the screen");
}

function alertSays(screen: Screen, { type, expected }: Claim): Verdict {
  const dialog = dialogOf(screen);
  if (!dialog) return noDialog(screen);
  const isContent = (it: ScreenNode) => it.visible && (nameOf(it) !== "" || isControl(it));
  if (nameOf(dialog) === "" && !descendantsOf(screen, dialog).some(isContent)) {
    return undecided("a dialog is open, but it shows no words and no control");
  }
  const texts = [...new Set(proseIn(screen, dialog).map(wordsOf))];
  const actual = texts.join(" ");
  const found = { expected, actual, seen: by("dialog", dialog) };
  const message = `a dialog reads ${quote(actual)}`;
  if (expected === undefined || [...texts, actual].includes(tidy(expected))) {
    return { pass: true, message, ...found };
  }
  if (!holdsWords(actual, expected)) {
    return { pass: false, message: `${message}, not ${quote(expected)}`, ...found };
  }
  const isClause = texts.some((text) => lookalikeOf(text, expected));
  if (type === "alert_present" && isClause) return { pass: true, message, ...found };
  return undecided(`${message}, which has the expected words but is not the same`, found);
}

/** An app's own "Allow" and "Deny" are not the system asking. */
function isSystemAsking(screen: Screen): boolean {
  return isPermissionPrompt(screen) &&
    (isShownBySystem(screen) ||
      (screen.platform === "ios" && dialogOf(screen) !== undefined));
}

export const SCREEN_CHECKS = {
  alert_present: alertSays,
  alert_text: alertSays,

  url({ platform, app }, { expected = "" }) {
    const address = platform === "chromium" && URL.parse(app);
    if (!address) return undecided("only a browser has an address", { expected });
    const pass = isAddress(address, expected);
    const message = `the address is ${app}${pass ? "" : `, not ${expected}`}`;
    // A page that is still asking who is signed in may yet move on.
    return { pass, message, expected, actual: app, provisional: true };
  },

  screen_title(screen, { expected = "" }) {
    const title = titleOf(screen);
    if (!title) {
      return unreadable(screen) ?? undecided("no element is marked as a title", { expected });
    }
    const actual = wordsOf(title.node);
    const found = { expected, actual, seen: by(title.sure ? "title" : "topmost", title.node) };
    const message = `the title reads ${quote(actual)}`;
    if (actual === tidy(expected)) return { pass: true, message, ...found };
    if (!title.sure && headlinesOf(screen).some((node) => wordsOf(node) === tidy(expected))) {
      return undecided(`${quote(expected)} is near the top, but below ${quote(actual)}`, found);
    }
    return { pass: false, message: `${message}, not ${quote(expected)}`, ...found };
  },

  permission_dialog_shown(screen, { expected }) {
    if (!isSystemAsking(screen)) {
      return unreadable(screen) ??
        { pass: false, message: "there is no permission prompt", expected };
    }
    const box = dialogOf(screen) ?? screen.roots[0];
    const question = visibleNodes(screen).find((node) => node.id.endsWith("permission_message")) ??
      proseIn(screen, box)[0] ?? box;
    const actual = wordsOf(question);
    const found = { expected, actual, seen: by("dialog", question) };
    const message = `the system asks ${quote(actual)}`;
    if (expected === undefined) return { pass: true, message, ...found };
    // The app's name comes first, and may be "Camera".
    const request = normalize(actual).replace(/^.*? to /, "");
    const wanted = PERMISSIONS.find(([names]) => names.test(wordsIn(expected).join(" ")));
    const asked = PERMISSIONS.filter(([, words]) => words.test(request));
    if (wanted ? asked.includes(wanted) : holdsWords(request, expected)) {
      return { pass: true, message, ...found };
    }
    if (wanted && asked.length > 0) {
      return { pass: false, message: `${message}, not for ${expected}`, ...found };
    }
    return undecided(`${message}, which may or may not be for ${expected}`, found);
  },

  visual_state(screen, { expected, loadingLabels }) {
    const [loader] = loadersOf(screen, loadingLabels);
    if (loader && (expected === "loading" || isBare(screen))) {
      const message = `the screen is loading: ${describe(screen, loader)} is visible`;
      const seen = by("role", loader);
      return { pass: expected === "loading", message, expected, actual: "loading", seen };
    }
    if (expected === "loading" && !isBare(screen)) {
      return { pass: false, message: "the screen has content and no loading indicator", expected };
    }
    const message = `a person or an agent must judge whether the screen is ${
      expected ?? "as described"
    }`;
    return undecided(message, { expected });
  },
} satisfies Record<string, (screen: Screen, claim: Claim) => Verdict>;
