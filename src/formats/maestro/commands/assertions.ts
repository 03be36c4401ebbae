/** Assertions and waits. */
import { Failure } from "../../../core/failure.ts";
import { invalidFile } from "../../../parsing/position.ts";
import { asText } from "../../../parsing/yaml_node.ts";
import type { CommandSpecs } from "../command.ts";
import { isTrue, truthOf } from "../condition.ts";
import { limitOf, waitForGone, waitForVisible } from "../lookup.ts";
import { SELECTOR_KEYS } from "../selector.ts";
import { MILLISECONDS, orDefault } from "../value.ts";
import { SAME_PICTURE } from "./captures.ts";

const ANIMATION_MS = 15_000;
/** Two pictures closer than a few frames can agree in the middle of an animation. */
const FRAMES_MS = 50;

export const ASSERTIONS: CommandSpecs = {
  assertVisible: {
    keys: SELECTOR_KEYS,
    short: true,
    build(options) {
      const selector = options.asSelector();
      return {
        act: async (run) => run.showTarget(await waitForVisible(run, selector, limitOf(run))),
      };
    },
  },

  assertNotVisible: {
    keys: SELECTOR_KEYS,
    short: true,
    build(options) {
      const selector = options.asSelector();
      return { act: (run) => waitForGone(run, selector, limitOf(run), { neverShows: true }) };
    },
  },

  extendedWaitUntil: {
    keys: ["visible", "notVisible", "timeout"],
    build(options) {
      const [visible, gone] = ["visible", "notVisible"].map((key) => options.maybeSelector(key));
      if (!visible && !gone) {
        throw invalidFile(options.at, "extendedWaitUntil needs `visible` or `notVisible`");
      }
      const timeout = options.maybe("timeout", orDefault(MILLISECONDS, 0, 0));
      return {
        async act(run) {
          const limitMs = await timeout?.get(run) ?? limitOf(run);
          if (visible) run.showTarget(await waitForVisible(run, visible, limitMs));
          if (gone) await waitForGone(run, gone, limitMs);
        },
      };
    },
  },

  assertTrue: {
    keys: ["condition"],
    short: true,
    build(options, file) {
      const condition = truthOf(options, "condition", file);
      const node = options.node("condition");
      const written = asText(node, "assertTrue");
      return {
        async act(run) {
          const { text: value } = await condition.fill(run);
          if (!isTrue(value)) {
            throw new Failure("TEST_FAILED", `${written} is not true: it is "${value}"`);
          }
          const gap = await run.flow.variables.gapInCondition(condition.parts, node.at);
          if (gap) run.result.warnings.push(gap);
          // The one value that is false in JavaScript and true in Maestro.
          if (value.trim() === "NaN") {
            run.result.warnings.push(`${written} is NaN, which Maestro takes for true`);
          }
        },
      };
    },
  },

  waitForAnimationToEnd: {
    keys: ["timeout"],
    bare: true,
    build(options) {
      const timeout = options.value(
        "timeout",
        orDefault(MILLISECONDS, 0, ANIMATION_MS),
        ANIMATION_MS,
      );
      return {
        async act(run) {
          const { settled } = await run.session.perform({
            kind: "idle",
            timeoutMs: await timeout.get(run),
            stableForMs: FRAMES_MS,
            tolerance: SAME_PICTURE,
          });
          if (!settled) run.result.message = "the screen was still moving at the time-out";
          run.flow.restartTimeLimits();
        },
      };
    },
  },
};
