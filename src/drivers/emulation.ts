/** A driver's methods for `emulate`, made from its table of settings. */
import type { Changes, Reads } from "../core/driver.ts";
import { type Emulated, type Setting, SETTING_TITLES } from "../core/emulation.ts";
import { unsupported } from "./host_program.ts";

/** `Via` is what the driver needs to reach the device in one call. */
export interface Emulator<Value, Via> {
  /** Why this very device cannot do it, as a clause. */
  whyNot?(via: Via): Promise<string | undefined> | string | undefined;
  /** Gives what `restore` needs in order to come back to the present state. */
  save(via: Via): Promise<string> | string;
  restore(via: Via, saved: string): Promise<void>;
  /** Gives a value if the device has only one near to that. */
  set(via: Via, value: Value): Promise<Value | void>;
  /** Undefined where the device cannot tell. */
  get?(via: Via): Promise<Value | undefined>;
}

/** A text says why the platform has no such setting. */
export type Emulators<Via> = { [S in Setting]: Emulator<Emulated[S], Via> | string };

export type EmulationMethods =
  & Pick<Reads, "checkEmulation" | "emulationState" | "emulated">
  & Pick<Changes, "emulate" | "restoreEmulation">;

/** Makes a driver's method of some work, as the driver does for its other reads or changes. */
export type Wrap<Via> = <In extends { app?: string }, Out>(
  work: (via: Via, input: In) => Promise<Out>,
) => (input: In, signal: AbortSignal) => Promise<Out>;

/** For a driver whose table needs only the call's signal. */
export const WITH_SIGNAL: Wrap<AbortSignal> = (work) => (input, signal) => work(signal, input);

export function emulationMethods<Via>(
  device: string,
  table: Emulators<Via>,
  read: Wrap<Via>,
  change: Wrap<Via> = read,
): EmulationMethods {
  const refusal = (setting: Setting, why: string) =>
    unsupported(
      `Cannot emulate ${SETTING_TITLES[setting]} on ${device}: ${why}`,
      "Leave the flag out, or choose another device.",
    ).with({ details: { setting } });

  function entryOf(setting: Setting): Emulator<Emulated[Setting], Via> {
    const entry = table[setting];
    if (typeof entry === "string") throw refusal(setting, entry);
    return entry;
  }

  return {
    checkEmulation: read(async (via, { setting }) => {
      const why = await entryOf(setting).whyNot?.(via);
      if (why) throw refusal(setting, why);
    }),
    emulationState: read(async (via, { setting }) => await entryOf(setting).save(via)),
    emulated: read(async (via, { setting }) => await entryOf(setting).get?.(via)),
    emulate: change(async (via, { setting, value }) => {
      return await entryOf(setting).set(via, value) ?? value;
    }),
    restoreEmulation: change((via, { setting, state }) => entryOf(setting).restore(via, state)),
  };
}

/** For the reply of the first call after a kill. */
export function restoredNotice(titles: string[]): string[] {
  return titles.length > 0
    ? [`Restored settings that an earlier mauto run had changed: ${titles.join(", ")}.`]
    : [];
}
