/**
 * Turning the device, and touching it while it is turned. The agent maps a touch by how the device
 * is held, whatever the app shows.
 */
import type { Orientation } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import type { Point, Size } from "../../core/geometry.ts";
import { unsupported } from "../host_program.ts";
import { type Agent, AGENT_APP } from "./agent.ts";
import { installedApps } from "./apps.ts";
import type { IosScreens } from "./screen.ts";

/** Earlier agents measure a landscape touch from the long side, where the short one is meant. */
const FIRST_TRUE_LANDSCAPE = "0.0.28";

/** Gives the whole point to send for a point on the screen. */
export type TouchMap = (at: Point) => Point;

const isWide = ({ width, height }: Size) => width > height;

function shiftedDown(by: number): TouchMap {
  return ({ x, y }) => ({ x: Math.max(0, Math.round(x)), y: Math.max(0, Math.round(y)) + by });
}

export class IosOrientation {
  /** The agent reports both landscapes alike, and always turns the device to the left one. */
  #turnedLeft = false;
  #agentVersion?: string;

  constructor(private readonly agent: Agent, private readonly screens: IosScreens) {}

  async set(orientation: Orientation, signal: AbortSignal): Promise<void> {
    if (orientation !== "portrait" && orientation !== "landscape") {
      throw unsupported(`Cannot rotate to ${orientation}`, "Use portrait or landscape.");
    }
    this.screens.forget();
    const request = { method: "device.io.orientation.set", goal: "set the orientation" };
    await this.agent.send({ ...request, params: { orientation } }, signal);
    this.#turnedLeft = orientation === "landscape";
  }

  /** Refuses where a touch would land on something else. Only reads, so a failure is `unsent`. */
  async touchMap(signal: AbortSignal): Promise<TouchMap> {
    try {
      return shiftedDown(await this.#shift(signal));
    } catch (error) {
      throw error instanceof Failure && !signal.aborted ? error.with({ unsent: true }) : error;
    }
  }

  async #shift(signal: AbortSignal): Promise<number> {
    const sideways = await this.screens.deviceIsSideways(signal);
    const last = this.screens.lastSize;
    const size = last && isWide(last) === sideways ? last : await this.screens.size(signal);
    if (isWide(size) !== sideways) {
      const shown = sideways ? "portrait" : "landscape";
      throw misplaced(`the app stays in ${shown} and the device is turned the other way`, shown);
    }
    if (!sideways) this.#turnedLeft = false;
    if (!sideways || await this.#mapsLandscape(signal)) return 0;
    if (this.#turnedLeft) return size.width - size.height;
    throw misplaced("mobilecli does not say which way the device was rotated", "landscape");
  }

  async #mapsLandscape(signal: AbortSignal): Promise<boolean> {
    this.#agentVersion ??= (await installedApps(this.agent, signal))
      .find(({ id }) => id.endsWith(AGENT_APP))?.version ?? FIRST_TRUE_LANDSCAPE;
    return this.#agentVersion.localeCompare(FIRST_TRUE_LANDSCAPE, "en", { numeric: true }) >= 0;
  }
}

function misplaced(why: string, remedy: Orientation): Failure {
  return unsupported(
    `Cannot touch the screen: ${why}, so the touch would land elsewhere`,
    `mauto orientation ${remedy}`,
  );
}
