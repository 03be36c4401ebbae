/** Whether to use the on-device server. */
import type { DriverSettings } from "../../../core/driver.ts";
import { Failure } from "../../../core/failure.ts";

const MODES = ["auto", "on", "required", "off"] as const;
export type ServerMode = typeof MODES[number];

const ALIASES = new Map([["true", "on"], ["1", "on"], ["false", "off"], ["0", "off"]]);

export const TURN_ON = "Turn it on with `mauto config set android.server on`.";

export function serverMode({ env, config }: DriverSettings): ServerMode {
  const fromEnv = env.MAUTO_ANDROID_SERVER?.trim();
  const { android } = config;
  const saved = android && typeof android === "object" && "server" in android
    ? android.server
    : undefined;
  const given = String(fromEnv || (saved ?? "auto")).toLowerCase();
  const mode = MODES.find((name) => name === (ALIASES.get(given) ?? given));
  if (mode) return mode;
  const field = fromEnv ? "MAUTO_ANDROID_SERVER" : "android.server";
  const message = `Cannot use ${field} "${given}": it must be one of ${MODES.join(", ")}`;
  throw new Failure("ACTION_REJECTED", message, {
    hint: fromEnv ? `Correct or unset ${field}.` : "mauto config set android.server auto",
    details: { field, allowed: MODES },
  });
}
