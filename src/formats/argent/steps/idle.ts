/** `await: {idle: true}`: the tree and the pixels stand still. */
import { readSoon } from "../../../actions/poll.ts";
import type { DirectiveOf } from "../flow.ts";
import type { Playback, StepHandler } from "./playback.ts";
import { toleranceOf } from "./snapshot.ts";

const STABLE_MS = 250;
/** In percent of the screen. A blinking caret is smaller, and a spinner larger. */
const CARET = 0.02;

export function idle(
  { stableFor = STABLE_MS, timeout }: DirectiveOf<"idle">,
  play: Playback,
): StepHandler {
  return {
    async act(run) {
      const { warnings } = run.result;
      const timeoutMs = timeout ?? play.timeLimit(run);
      await readSoon(run.device, timeoutMs);
      const { settled, watchedPixels } = await run.session.perform({
        kind: "idle",
        timeoutMs,
        stableForMs: stableFor,
        tolerance: toleranceOf(CARET),
      });
      if (!settled) warnings.push(`the screen did not settle within ${Math.round(timeoutMs)} ms`);
      if (!watchedPixels) {
        warnings.push(
          "no screenshot can be taken, so only the elements were watched, not the pixels",
        );
      }
    },
  };
}
