/** The screens that checks have looked at, with which `text_changed` compares. */
import type { Screen, ScreenNode } from "../core/screen.ts";
import type { Device } from "../device/device.ts";

export interface Look {
  screen: Screen;
  /** What the check found. Absent for an `assert`, which counts as a look at the whole screen. */
  nodes?: ScreenNode[];
}

const KEPT_LOOKS = 10;

const history = (): { looks: Look[] } => ({ looks: [] });

export function noteLook(device: Device, look: Look): void {
  const kept = device.state.get(history);
  const [whole] = kept.looks.filter(({ nodes }) => !nodes);
  const partial = [...kept.looks, look].filter(({ nodes }) => nodes).slice(-KEPT_LOOKS);
  kept.looks = !look.nodes ? [look] : whole ? [whole, ...partial] : partial;
}

/** The latest first. */
export function looksOn(device: Device): Look[] {
  return device.state.get(history).looks.toReversed();
}

/** A test compares with nothing that was seen before it began. */
export function forgetLooks(device: Device): void {
  device.state.get(history).looks = [];
}
