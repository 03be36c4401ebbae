/** `type` and the `keyboard` tool. */
import { needKey } from "../../../actions/keys.ts";
import { checkTypable } from "../../../actions/typing.ts";
import type { TestRun } from "../../../runner/test.ts";
import type { DirectiveOf } from "../flow.ts";
import { withSecrets } from "../secrets.ts";
import { KEYBOARD_KEYS, type ToolArguments } from "../tools.ts";
import type { Playback, StepHandler } from "./playback.ts";
import { touchableOf, warnOfOtherRow } from "./targets.ts";

function textFor(run: TestRun, play: Playback, template: string) {
  return withSecrets(template, play.program.projectRoot, run);
}

async function checkTyping(run: TestRun, play: Playback, template = "", key?: string) {
  if (key) needKey(run.device, key);
  if (template === "") return;
  const { text, secret } = textFor(run, play, template);
  await checkTypable(run.device, text, secret);
}

export function type(
  { into, text, submit = true }: DirectiveOf<"type">,
  play: Playback,
): StepHandler {
  return {
    needs: ["tap", "typeText"],
    preflight: (run) => checkTyping(run, play, text, submit ? "ENTER" : undefined),
    async act(run) {
      const { target } = await run.session.perform({
        kind: "type",
        into: touchableOf(into),
        findMs: play.timeLimit(run),
        submit,
        ...textFor(run, play, text),
      });
      if (target) warnOfOtherRow(run, into, target);
    },
  };
}

export function keyboard(args: ToolArguments["keyboard"], play: Playback): StepHandler {
  const key = args.key && KEYBOARD_KEYS[args.key];
  return {
    preflight: (run) => checkTyping(run, play, args.text, key),
    async act(run) {
      if (args.text) {
        await run.session.perform({
          kind: "type",
          keyDelayMs: args.delayMs,
          ...textFor(run, play, args.text),
        });
      }
      if (key) await run.session.perform({ kind: "key", key, verify: "none" });
    },
  };
}
