/** From a checked flow to the runner's steps. */
import { sleep } from "../../../core/clock.ts";
import type { Capability, TouchEvent } from "../../../core/driver.ts";
import { Failure, hasCode, toFailure } from "../../../core/failure.ts";
import type { Device } from "../../../device/device.ts";
import { addNotice } from "../../../runner/result.ts";
import {
  adviceIn,
  type PreparedTest,
  type Step,
  type StepRun,
  type TestRun,
} from "../../../runner/test.ts";
import { titleOf } from "../describe.ts";
import type { Directive } from "../flow.ts";
import { flatten, type Placed, type Program } from "../program.ts";
import { withSecrets } from "../secrets.ts";
import { callsIn } from "../tools.ts";
import { ASSERT_MS, awaitCondition, whyUnmet } from "./conditions.ts";
import { longPress, pinch, rotate, swipe, tap } from "./gestures.ts";
import { idle } from "./idle.ts";
import { launch } from "./launch.ts";
import type { Playback, StepHandler } from "./playback.ts";
import { script } from "./script.ts";
import { scrollTo } from "./scroll_to.ts";
import { snapshot } from "./snapshot.ts";
import { sendRaw, tool } from "./tool.ts";
import { type } from "./typing.ts";

const TOUCHES: Capability[] = ["tap", "longPress", "swipe", "touchPath", "twoFingers", "wheel"];
const REMOTE_HINT = "Move the focus with `tool: tv-remote`, and type with `tool: keyboard`.";

export function needsDevice({ steps }: Program): boolean {
  return flatten(steps).some(({ step }) => !["echo", "wait", "script", "run"].includes(step.kind));
}

function takesPicture({ step }: Placed): boolean {
  return step.kind === "snapshot" ||
    step.kind === "tool" && callsIn(step).some((call) => call.tool === "screenshot");
}

export function prepareFlow(run: TestRun, play: Playback): PreparedTest {
  const { program } = play;
  const hasDevice = needsDevice(program);
  const notes = adviceIn(program.warnings);
  let pinned = false;

  const pin = (on: boolean) =>
    run.session.perform({ kind: "change", name: "pinStatusBar", input: { on }, verify: "none" });

  async function pinStatusBar(): Promise<void> {
    // A pin that fails half-way must be undone too.
    pinned = true;
    await pin(true).catch((error) => {
      if (!hasCode(error, "DEVICE_REFUSED", "ACTION_UNSUPPORTED")) throw error;
      notes.push(`The status bar could not be frozen for snapshots. ${error.message}`);
    });
  }

  return {
    steps: program.steps.map((placed) => stepOf(placed, play, hasDevice)),
    async begin() {
      const wanted = flatten(program.steps).some(takesPicture);
      if (wanted && run.device.can("pinStatusBar")) await pinStatusBar();
    },
    async end(result) {
      addNotice(result, ...notes);
      const note = (what: string) => (error: unknown) =>
        addNotice(result, `${what}. ${toFailure(error).message}`);
      if (play.finger) {
        const events: TouchEvent[] = [{ type: "up", at: play.finger, delayMs: 0 }];
        await sendRaw(run, () => ({ name: "touchPath", input: { events } }))
          .catch(note("A finger may still be down"));
      }
      if (pinned) {
        await pin(false)
          .catch(note("The status bar may still be frozen"));
      }
    },
  };
}

function stepOf(placed: Placed, play: Playback, hasDevice: boolean): Step {
  const { id, at, step } = placed;
  const head = { id, at, kind: step.kind, title: titleOf(step) };
  const children = placed.children.map((child) => stepOf(child, play, hasDevice));
  const offDevice = ({ act, ...rest }: StepHandler): Step => ({
    ...head,
    ...rest,
    act: (run) => act(run).finally(() => hasDevice && run.device.forgetScreen()),
  });
  switch (step.kind) {
    case "echo":
      return { ...head, setUp: hasDevice };
    case "run":
      return { ...head, children };
    case "when": {
      const { guard } = step;
      if (typeof guard === "string") return { ...head, children, platforms: [guard] };
      return { ...head, children, when: (run) => whyUnmet(run, play, guard, step.steps) };
    }
    case "mauto": {
      const fill = (run: StepRun) => (text: string) =>
        withSecrets(text, play.program.projectRoot, run).text;
      const call = placed.verbStep!;
      return {
        ...head,
        preflight: ({ device }) => call.preflight(device),
        act: (run) => call.run(run, fill(run)),
      };
    }
    case "wait":
      return {
        ...offDevice({ act: ({ context }) => sleep(step.ms, context.signal) }),
        setUp: hasDevice,
      };
    case "script":
      return offDevice(script(step, placed.file, play.program.projectRoot));
  }
  const { needs = [], preflight, act } = actionOf(step, play);
  return {
    ...head,
    async preflight(run) {
      refuseTouchOnVega(run.device, needs, head.title);
      run.device.need(needs, head.title);
      await preflight?.(run);
    },
    act,
  };
}

function refuseTouchOnVega({ info }: Device, needs: Capability[], goal: string): void {
  if (info.platform !== "vega" || !needs.some((need) => TOUCHES.includes(need))) return;
  const message = `Cannot ${goal}: Vega is driven by its remote, not by touch. ${REMOTE_HINT}`;
  throw new Failure("ACTION_UNSUPPORTED", message, { hint: REMOTE_HINT });
}

function actionOf(
  step: Exclude<Directive, { kind: "echo" | "run" | "when" | "wait" | "script" | "mauto" }>,
  play: Playback,
): StepHandler {
  switch (step.kind) {
    case "launch":
      return launch(step, play);
    case "tap":
      return tap(step, play);
    case "long-press":
      return longPress(step, play);
    case "swipe":
      return swipe(step, play);
    case "pinch":
      return pinch(step, play);
    case "rotate":
      return rotate(step, play);
    case "type":
      return type(step, play);
    case "scroll-to":
      return scrollTo(step, play);
    case "idle":
      return idle(step, play);
    case "tool":
      return tool(step, play);
    case "assert":
      return {
        act: (run) => awaitCondition(run, play, step.condition, ASSERT_MS, { isAssert: true }),
      };
    case "await":
      return { act: (run) => awaitCondition(run, play, step.condition, step.timeout) };
    case "snapshot":
      return { act: (run) => snapshot(run, play, step) };
  }
}
