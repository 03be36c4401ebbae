/** What `emulate` and `push` do in a browser. Each setting is read back from the page itself. */
import type { Changes } from "../../core/driver.ts";
import type { Emulated } from "../../core/emulation.ts";
import { emulationMethods, type Emulator, type Emulators, WITH_SIGNAL } from "../emulation.ts";
import type { Link } from "./link.ts";
import { FONT_SIZES, type Overridden, type Overrides } from "./overrides.ts";
import { push } from "./push.ts";
import { inPage } from "./reads.ts";
import { override, pretend } from "./settings.ts";

/** An `em` in a media query is the browser's own font size, whatever the page's styles say. */
const FONT_SCALE = `{
  const widthIn = (unit) => {
    let width = 0;
    for (let step = 2 ** 14; step > 0.001; step /= 2) {
      if (matchMedia("(min-width: " + (width + step) + unit + ")").matches) width += step;
    }
    return width;
  };
  widthIn("px") / widthIn("em") / ${FONT_SIZES.standard};
}`;

/** Asking without the permission would open a prompt. */
const LOCATION = `navigator.permissions?.query({ name: "geolocation" }).then(({ state }) =>
  state === "granted" ? new Promise((give) => navigator.geolocation.getCurrentPosition(
    ({ coords: { latitude, longitude } }) => give({ latitude, longitude }),
    () => give(),
    { timeout: 1000 },
  )) : undefined)`;

const QUESTIONS: Record<keyof Emulated, string> = {
  clock: "Date.now()",
  timezone: "Intl.DateTimeFormat().resolvedOptions().timeZone",
  locale: "navigator.language",
  fontScale: FONT_SCALE,
  location: LOCATION,
  dark: `matchMedia("(prefers-color-scheme: dark)").matches`,
  animations: `!matchMedia("(prefers-reduced-motion: reduce)").matches`,
  offline: "!navigator.onLine",
};

function tableOf(link: Link, overrides: Overrides): Emulators<AbortSignal> {
  const { pretence } = link.state;

  /** In the page's own world, where the app would ask. */
  const ask = <S extends keyof Emulated>(name: S) => (signal: AbortSignal) =>
    inPage(link, signal, async (tab) => {
      const params = { expression: QUESTIONS[name], awaitPromise: true, returnByValue: true };
      type Answer = { result: { value?: Emulated[S] }; exceptionDetails?: unknown };
      const { result, exceptionDetails } = await tab.send<Answer>(
        "Runtime.evaluate",
        params,
        signal,
      );
      return exceptionDetails ? undefined : result.value;
    }, () => undefined);

  const overridden = <S extends keyof Overridden>(name: S): Emulator<Emulated[S], AbortSignal> => ({
    get: ask(name),
    save: () => JSON.stringify(overrides.values[name] ?? null),
    set: (signal, value) => override(overrides, name, value as Overridden[S], signal),
    restore: (signal, saved) =>
      override(overrides, name, JSON.parse(saved) ?? undefined, signal, { force: true }),
  });

  return {
    clock: {
      ...overridden("clock"),
      async get(signal) {
        const time = await ask("clock")(signal);
        return time && time - Date.now();
      },
    },
    timezone: overridden("timezone"),
    locale: overridden("locale"),
    fontScale: overridden("fontScale"),
    dark: overridden("dark"),
    animations: overridden("animations"),
    offline: overridden("offline"),
    location: {
      get: ask("location"),
      save: () => JSON.stringify(pretence.location ?? null),
      set: (signal, location) => pretend(link, { location }, signal),
      restore: (signal, saved) =>
        pretend(link, { location: JSON.parse(saved) }, signal, { force: true }),
    },
  };
}

export function surroundingMethods(id: string, link: Link, overrides: Overrides) {
  const table = tableOf(link, overrides);
  return {
    ...emulationMethods(id, table, WITH_SIGNAL),
    push: (input, signal) => push(link, input, signal),
  } satisfies Partial<Changes>;
}
