/** `emulate`, `biometric` and `push`: the world around the app. */
import * as z from "zod";
import { checkEmulation, type Emulate, shownValue } from "../../actions/emulate.ts";
import { type Setting, SETTING_TITLES, SETTINGS } from "../../core/emulation.ts";
import { resolve } from "../../core/path.ts";
import { readSource } from "../../parsing/text.ts";
import { rejected } from "../arguments.ts";
import { defineVerb } from "../verb.ts";

/** Temporal and Intl throw for what they do not know. */
function accepted(parse: (text: string) => unknown): (text: string) => boolean {
  return (text) => {
    try {
      return parse(text) !== false;
    } catch {
      return false;
    }
  };
}

const isTime = accepted((text) =>
  /^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]([01]\d|2[0-3])(:?[0-5]\d)?)?)?$/i
    .test(text) && Temporal.PlainDateTime.from(text.replace(/Z$/i, "")).year >= 1970
);
const zoneOf = (text: string) => Temporal.Now.zonedDateTimeISO(text).timeZoneId;
const localeOf = (text: string) => Intl.getCanonicalLocales(text.replaceAll("_", "-"))[0];

function placeOf(text: string): Emulate["location"] {
  const [, ...parts] = /^\s*([+-]?[\d.]+)\s*,\s*([+-]?[\d.]+)\s*$/.exec(text) ?? [];
  const [latitude, longitude] = parts.map(Number);
  if (Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180) return { latitude, longitude };
}

const EMULATE = z.strictObject({
  clock: z.string().refine(isTime, "must be a time since 1970, such as 2030-12-31T23:59:00")
    .optional().describe(
      "Set the clock, which keeps running. With no offset, it is the device's local time",
    ),
  timezone: z.string()
    .refine(
      accepted((it) => /^[a-z][\w/+-]*$/i.test(it) && zoneOf(it)),
      "must be a zone such as Asia/Tokyo",
    )
    .optional().describe("An IANA time zone, such as Asia/Tokyo"),
  locale: z.string()
    .refine(
      accepted((it) => /^[a-z]{2,3}([-_]|$)/i.test(it) && localeOf(it)),
      "must be a tag such as ja-JP",
    )
    .optional().describe("A language and region, such as ja-JP"),
  app: z.string().min(1).optional()
    .describe("On Android, the app that gets --locale (default: the app under test)"),
  location: z.string().refine(placeOf, "must be LATITUDE,LONGITUDE, such as 35.68,139.69")
    .optional().describe("LATITUDE,LONGITUDE"),
  dark: z.boolean().optional().describe("Turn dark mode on"),
  light: z.boolean().optional().describe("Turn dark mode off"),
  font_scale: z.number().min(0.5).max(3.2).optional().describe(
    "The size of text, where 1 is usual",
  ),
  animations: z.enum(["on", "off"]).optional().describe("The system's animations: on or off"),
  offline: z.boolean().optional().describe("Cut the device off from the network"),
});

const keyOf = (setting: Setting) => setting === "fontScale" ? "font_scale" : setting;

/** By their keys alone, since a step's values may still be variables. */
function settingsIn(args: Record<string, unknown>): Setting[] {
  return SETTINGS.filter((it) =>
    (args[keyOf(it)] ?? (it === "dark" ? args.light : undefined)) !== undefined
  );
}

const NAMED = {
  name: "emulate",
  examples: [
    "mauto emulate --clock 2030-12-31T23:59:00 --timezone Asia/Tokyo --locale ja-JP",
    "mauto emulate --dark --font-scale 1.5 --animations off",
  ],
};

export const emulate = defineVerb({
  ...NAMED,
  summary: "Set the clock, time zone, locale, location or theme, until the test or session ends",
  args: EMULATE,
  effect: "change",
  check(args) {
    if (settingsIn(args).length === 0) throw rejected(NAMED, "", "name at least one setting");
    if (args.dark !== undefined && args.light !== undefined) {
      throw rejected(NAMED, "light", "--dark and --light contradict each other");
    }
    if (args.app && !args.locale) throw rejected(NAMED, "", "--app needs --locale");
  },
  preflight: (args, device) => checkEmulation(device, settingsIn(args)),
  async run(args, { session }) {
    const { clock, timezone, locale, app, location, dark, light, animations, offline } = args;
    const { values, unconfirmed, fromNextLaunch } = await session.perform({
      kind: "emulate",
      clock,
      app,
      offline,
      timezone: timezone && zoneOf(timezone),
      locale: locale && localeOf(locale),
      location: location === undefined ? undefined : placeOf(location),
      dark: light === undefined ? dark : !light,
      fontScale: args.font_scale,
      animations: animations && animations === "on",
    });
    const shown = settingsIn(args).map((it) => [keyOf(it), shownValue(it, values[it]!)]);
    const note = (start: string, settings: Setting[]) =>
      settings.length > 0
        ? [`${start} ${settings.map((it) => SETTING_TITLES[it]).join(" and ")}.`]
        : [];
    const notes = [
      ...note("The device cannot confirm", unconfirmed),
      ...note("Launch the app to apply", fromNextLaunch),
    ];
    const status = notes.length > 0 ? "DISPATCHED" : "VERIFIED";
    return { data: { ...Object.fromEntries(shown), status }, hint: notes.join(" ") || undefined };
  },
});

export const emulateReset = defineVerb({
  name: "emulate reset",
  summary: "Undo what emulate has set",
  examples: ["mauto emulate reset"],
  args: z.strictObject({}),
  effect: "change",
  needs: ["emulate"],
  run: async (_, { session }) => ({
    data: { restored: await session.perform({ kind: "resetEmulation" }) },
  }),
});

export const biometric = defineVerb({
  name: "biometric",
  summary: "Answer a fingerprint or Face ID prompt, on an emulator or a simulator",
  examples: ["mauto biometric match", "mauto biometric enroll"],
  args: z.strictObject({
    answer: z.enum(["match", "fail", "enroll"])
      .describe("match or fail; enroll gives a simulator a face, before the app asks for one"),
  }),
  positionals: ["answer"],
  effect: "change",
  needs: ["answerBiometric"],
  async run({ answer }, { session }) {
    const { status, reason } = answer === "enroll"
      ? await session.perform({ kind: "enrollBiometric" })
      : await session.perform({ kind: "answerBiometric", match: answer === "match" });
    return {
      data: { biometric: answer, status },
      hint: reason && `No effect was seen: ${reason}.`,
    };
  },
});

const payloadOf = (file: string, cwd: string) => readSource(resolve(cwd, file), file);

export const push = defineVerb({
  name: "push",
  summary: "Deliver a push message to an app on a simulator, or to a page's service worker",
  examples: ["mauto push order-shipped.json"],
  args: z.strictObject({
    file: z.string().min(1).describe("The payload. For iOS, JSON with an aps key"),
    app: z.string().min(1).optional().describe(
      "The app that gets it (default: the app under test)",
    ),
  }),
  positionals: ["file"],
  effect: "change",
  needs: ["push"],
  prepare: ({ file }, { cwd }) => void payloadOf(file, cwd),
  async run({ file, app }, { session, cwd }) {
    const { status } = await session.perform({ kind: "push", payload: payloadOf(file, cwd), app });
    return { data: { pushed: file, status } };
  },
});
