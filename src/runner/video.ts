/** `--video`: one recording for each attempt at a test. */
import type { DeviceSession } from "../actions/session.ts";
import { clock } from "../core/clock.ts";
import { messageOf } from "../core/failure.ts";
import { dirname } from "../core/path.ts";
import { removeIfPresent } from "../workspace/files.ts";
import type { Timeline } from "./diagnosis.ts";
import { addNotice, type TestResult } from "./result.ts";
import type { Step } from "./test.ts";

export const VIDEO_MODES = ["off", "on", "retain-on-failure"] as const;
export type VideoMode = typeof VIDEO_MODES[number];

function recordsItself(steps: Step[]): boolean {
  return steps.some(({ needs, children = [] }) =>
    needs?.includes("startRecording") || recordsItself(children)
  );
}

export class TestVideo {
  #startedAt?: number;
  #notice?: string;

  constructor(readonly mode: VideoMode, readonly path: string) {}

  /** Refuses a device that cannot record. */
  async start(session: DeviceSession, steps: Step[]): Promise<void> {
    if (this.mode === "off") return;
    session.device.need(["startRecording", "stopRecording"], "record a video for --video");
    if (recordsItself(steps)) {
      this.#notice =
        "--video was ignored: the test makes its own recording, and a device makes only " +
        "one at a time";
      return;
    }
    const input = { path: this.path };
    await session.perform({ kind: "change", name: "startRecording", input, verify: "none" });
    this.#startedAt = clock.now();
  }

  /** Call it once the verdict stands. A video that is lost does not change that. */
  async finish(session: () => DeviceSession, test: TestResult, timeline: Timeline): Promise<void> {
    if (this.#notice) addNotice(test, this.#notice);
    if (this.#startedAt === undefined) return;
    try {
      const input = undefined;
      await session().perform({ kind: "change", name: "stopRecording", input, verify: "none" });
      if (this.mode === "retain-on-failure" && !test.problem) return await this.#discard();
    } catch (error) {
      return addNotice(test, `The video was lost: ${messageOf(error)}`);
    }
    test.video = this.path;
    for (const step of test.steps) {
      const began = timeline.startOf(step);
      if (began !== undefined) step.videoMs = Math.round(began - this.#startedAt);
    }
  }

  /** With the test's folder, if the video was all that it held. */
  async #discard(): Promise<void> {
    removeIfPresent(this.path);
    await Deno.remove(dirname(this.path)).catch(() => {});
  }
}
