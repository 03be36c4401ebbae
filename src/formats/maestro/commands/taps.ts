/** Taps and long presses. */
import type { InputOptions } from "../../../actions/input.ts";
import type { Target } from "../../../actions/locate.ts";
import { MAESTRO_PROFILE } from "../../../actions/profiles.ts";
import { looksSame, screenshotIfAllowed } from "../../../actions/screenshot.ts";
import type { Action } from "../../../actions/session.ts";
import { hasCode } from "../../../core/failure.ts";
import { centerOf, holdsPoint, type Point, wholeOf } from "../../../core/geometry.ts";
import { hasSameContent } from "../../../screen/change.ts";
import { hitTest } from "../../../screen/hit_test.ts";
import { descendantsOf, describe, isControl } from "../../../screen/tree.ts";
import type { CommandSpec, CommandSpecs } from "../command.ts";
import { targetOf } from "../lookup.ts";
import type { Options } from "../options.ts";
import { asSpot, pointIn } from "../points.ts";
import { namesElement, SELECTOR_KEYS } from "../selector.ts";
import type { FlowRun } from "../state.ts";
import { MILLISECONDS, numberIn } from "../value.ts";
import { SAME_PICTURE } from "./captures.ts";

const LONG_PRESS_MS = 3000;
const DELAY_MS = 100;
/** Two taps this close are one double tap, whose timing the driver knows best. */
const DOUBLE_TAP_MS = 200;
const UNCOVER_MS = 10_000;
const LONGEST_SETTLE_MS = 30_000;

interface Gesture {
  taps: number;
  long?: boolean;
}

/** `waitToSettleTimeoutMs` bounds both of the waits after an input. */
export function settleOption(options: Options): (run: FlowRun) => Promise<InputOptions> {
  const value = options.maybe("waitToSettleTimeoutMs", MILLISECONDS);
  return async (run) => {
    if (!value) return {};
    const settleMs = Math.min(await value.get(run), LONGEST_SETTLE_MS);
    return { settleMs, reactMs: Math.min(settleMs, MAESTRO_PROFILE.reactMs) };
  };
}

/** The centre, even if a control inside lies there, unless only another part is uncovered. */
function centreOf({ result }: FlowRun, { screen, node, at }: Target): Point {
  const centre = centerOf(node.visible ?? node.bounds);
  if (node.hit || (at.x === centre.x && at.y === centre.y)) return at;
  const isUnderKeyboard = screen.keyboard && holdsPoint(screen.keyboard, centre);
  const hasControlThere = descendantsOf(screen, node).some((it) =>
    isControl(it) && holdsPoint(it.bounds, centre)
  );
  if (hasControlThere && !isUnderKeyboard) return centre;
  result.warnings.push(
    `the centre of ${describe(screen, node)} is covered, so an uncovered part was tapped`,
  );
  return at;
}

/**
 * Taps once more if neither the tree nor the picture changed: always for `retries`, and otherwise
 * only if the element was covered.
 */
async function tapWithRetry(run: FlowRun, tap: Action<"tap">, retries: boolean): Promise<void> {
  const { device, session } = run;
  let picture: Uint8Array | undefined;
  const beforeChange = async () => void (picture ??= await screenshotIfAllowed(device));
  const watched = session.with({ device: device.with({ beforeChange }) });
  const reactMs = tap.settleMs ?? MAESTRO_PROFILE.settleMs;
  const { status, at, target, before, after } = await watched.perform({
    ...tap,
    reactMs,
    inFull: true,
    mayRepeat: true,
  });
  const wasCovered = target && "cover" in hitTest(target.screen, target.node);
  if (status !== "NO_EFFECT" || !(retries || wasCovered)) return;
  // A change that counts as no effect may be one all the same, and be too small for the picture.
  if (before && after && !hasSameContent(before, after)) return;
  if (!await looksSame(picture, await screenshotIfAllowed(device), SAME_PICTURE)) return;
  run.result.warnings.push("nothing changed, so it was tapped again, as Maestro does");
  if (!wasCovered) return void await session.perform({ ...tap, on: at });
  await session.perform({ ...tap, findMs: UNCOVER_MS, covered: "fail" }).catch((error) => {
    if (!hasCode(error, "TARGET_COVERED")) throw error;
    return session.perform({ ...tap, findMs: 0 });
  });
}

function tapSpec(gesture: Gesture): CommandSpec {
  return {
    keys: SELECTOR_KEYS,
    short: true,
    build(options) {
      const point = options.maybe("point", asSpot);
      const selector = point && !namesElement(options.nodes) ? undefined : options.asSelector();
      const repeat = options.value(
        "repeat",
        numberIn({ min: 1, max: 10_000, integer: true }),
        gesture.taps,
      );
      const delay = options.value("delay", MILLISECONDS, DELAY_MS);
      const waitsOf = settleOption(options);
      const [retries, waits] = [
        options.flag("retryTapIfNoChange"),
        options.flag("waitUntilVisible"),
      ];

      async function act(run: FlowRun): Promise<void> {
        const [spot, count, gapMs] = [
          await point?.get(run),
          await repeat.get(run),
          await delay.get(run),
        ];
        const { on, findMs } = await targetOf(run, selector, options);
        const tap: Action<"tap"> = {
          kind: "tap",
          on: on ?? ((size) => pointIn(wholeOf(size), spot!)),
          pointOn: (target) => spot ? pointIn(target.node.bounds, spot) : centreOf(run, target),
          findMs,
          count,
          gapMs: count === 2 && gapMs <= DOUBLE_TAP_MS ? undefined : gapMs,
          holdMs: gesture.long ? LONG_PRESS_MS : undefined,
          ...await waitsOf(run),
        };
        if (retries || waits) await tapWithRetry(run, tap, retries);
        else await run.session.perform(tap);
      }

      return { needs: [gesture.long ? "longPress" : "tap"], act };
    },
  };
}

export const TAPS: CommandSpecs = {
  tapOn: tapSpec({ taps: 1 }),
  doubleTapOn: tapSpec({ taps: 2 }),
  longPressOn: tapSpec({ taps: 1, long: true }),
};
