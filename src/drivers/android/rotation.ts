/** Turning the display, and keeping it turned. */
import type { Orientation } from "../../core/driver.ts";
import { type Call, unlessRefused } from "./call.ts";
import { naturalSize } from "./display.ts";

const ROTATIONS: Record<"phone" | "wide", Record<Orientation, number>> = {
  phone: { portrait: 0, landscape: 1, upside_down: 2, landscape_right: 3 },
  wide: { landscape: 0, portrait: 1, landscape_right: 2, upside_down: 3 },
};

export async function setOrientation(call: Call, orientation: Orientation): Promise<void> {
  const { width, height } = await naturalSize(call);
  const rotation = ROTATIONS[width > height ? "wide" : "phone"][orientation];
  await call.send("settings put system accelerometer_rotation 0");
  await call.send(`settings put system user_rotation ${rotation}`);
}

const ROTATION_KEYS = ["accelerometer_rotation", "user_rotation"];

/**
 * When a UiAutomation connection ends, Android puts the display back as it was at the start:
 * unlocked, or locked to the rotation that an app was holding it in. Call this before such an end,
 * and the function that it gives afterwards.
 */
export async function noteRotation(call: Call): Promise<() => Promise<void>> {
  const read = () =>
    Promise.all(ROTATION_KEYS.map((key) => unlessRefused(call.read(`settings get system ${key}`))));
  const before = await read();
  return async () => {
    for (const [at, now] of (await read()).entries()) {
      const chosen = before[at]?.trim() ?? "";
      if (!/^[0-3]$/.test(chosen) || now?.trim() === chosen) continue;
      await unlessRefused(call.send(`settings put system ${ROTATION_KEYS[at]} ${chosen}`));
    }
  };
}
