/** The screen of the last `assert`, with which `text_changed` compares. */
import type { Screen } from "../core/screen.ts";
import type { Device } from "../device/device.ts";

const look = (): { screen?: Screen } => ({});

export function lastLook(device: Device): Screen | undefined {
  return device.state.get(look).screen;
}

export function noteLook(device: Device, screen: Screen): void {
  device.state.get(look).screen = screen;
}

/** The look is out of date once a new test begins, or the test makes another check. */
export function forgetLook(device: Device): void {
  device.state.get(look).screen = undefined;
}
