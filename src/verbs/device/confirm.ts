/** Checking a change by asking the device, where the screen would not show it. */
import type { Device } from "../../engine/device.ts";
import type { Reply } from "../../engine/verb.ts";

const TAKE_EFFECT_MS = 3000;

export async function confirm(
  device: Device,
  data: object,
  hasTaken: () => Promise<boolean>,
  hint: string,
): Promise<Reply> {
  const deadline = performance.now() + TAKE_EFFECT_MS;
  while (!await hasTaken()) {
    if (performance.now() > deadline) return { data: { ...data, status: "NO_EFFECT" }, hint };
    await device.pause(100);
  }
  return { data: { ...data, status: "VERIFIED" } };
}
