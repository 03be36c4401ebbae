/** `type` and the `keyboard` tool. */
import { hasCode } from "../../../core/failure.ts";
import type { Device } from "../../../engine/device.ts";
import { follow } from "../../../engine/locate.ts";
import { type Look, poll } from "../../../engine/poll.ts";
import { needKey, pressKey } from "../../../engine/semantic.ts";
import {
  checkTypable,
  enterText,
  type Field,
  focus,
  focusedField,
} from "../../../engine/typing.ts";
import type { StepRun, TestRun } from "../../../runner/test.ts";
import { quote } from "../../../screen/text.ts";
import type { DirectiveOf } from "../flow.ts";
import { withSecrets } from "../secrets.ts";
import { KEYBOARD_KEYS, type ToolArguments } from "../tools.ts";
import { aimAt } from "./aim.ts";
import type { Action, Playback } from "./playback.ts";

const LATE_FOCUS_MS = 1000;
const READ_BACK_MS = 1500;

interface Typing {
  text: string;
  secret: boolean;
}

function textFor({ context }: TestRun, play: Playback, template: string): Typing {
  return withSecrets(template, play.program.projectRoot, context);
}

async function checkTyping(run: TestRun, play: Playback, template = "", key?: string) {
  if (key) needKey(run.device, key);
  if (template === "") return;
  const { text, secret } = textFor(run, play, template);
  await checkTypable(run.device, text, secret);
}

/** Enter or tab may empty the field or leave it, so what comes before one is read back first. */
async function enter(run: StepRun, play: Playback, field: Field | undefined, typing: Typing) {
  const { device } = run;
  const { text, secret } = typing;
  const split = text.search(/[\n\t]|$/);
  if (split > 0) {
    const shown = await enterText(device, field, { text: text.slice(0, split), secret });
    if (split < text.length) play.saw(device, shown);
  }
  if (split < text.length) await device.send("typeText", { text: text.slice(split), secret });
}

export function type({ into, text, submit = true }: DirectiveOf<"type">, play: Playback): Action {
  return {
    needs: ["tap", "typeText"],
    preflight: (run) => checkTyping(run, play, text, submit ? "ENTER" : undefined),
    async act(run) {
      const { device } = run;
      const field = await focus(device, await aimAt(run, play, into, "type into"));
      if (!field) run.result.warnings.push("no field reports the focus, so nothing was read back");
      await enter(run, play, field, textFor(run, play, text));
      if (!submit) return;
      play.saw(device, device.recent);
      await pressKey(device, "ENTER");
    },
  };
}

/** Keys may also be meant for a screen with no field, or with no tree. */
async function fieldWithFocus(device: Device, play: Playback): Promise<Field | undefined> {
  await play.awaitReaction(device);
  const wait = { goal: "find the focus", timeoutMs: play.pending ? LATE_FOCUS_MS : 0 };
  try {
    return await poll(device, wait, (screen): Look<Field> => {
      play.saw(device, screen);
      const found = focusedField(screen);
      return found ? { found } : { code: "NODE_NOT_FOUND", reason: "no field has it" };
    });
  } catch (error) {
    if (!hasCode(error, "NODE_NOT_FOUND", "SCREEN_UNREADABLE")) throw error;
  }
}

async function typeSlowly(device: Device, field: Field | undefined, text: string, gapMs: number) {
  for (const [at, { segment }] of [...new Intl.Segmenter().segment(text)].entries()) {
    if (at > 0) await device.sleep(gapMs);
    await device.send("typeText", { text: segment, secret: false });
  }
  if (!field || field.node.password || /[\n\t]/.test(text)) return;
  const bare = (value: string) => value.replace(/[\s()/-]/g, "");
  await poll(device, { goal: "confirm the text", timeoutMs: READ_BACK_MS }, (screen) => {
    const value = follow(field, screen)?.text ?? text;
    if (value !== field.node.text && bare(value).includes(bare(text))) return { found: screen };
    const reason = `the field holds ${quote(value)}, without ${quote(text)}`;
    return { code: "VERIFY_TIMEOUT", reason };
  });
}

export function keyboard(args: ToolArguments["keyboard"], play: Playback): Action {
  const key = args.key && KEYBOARD_KEYS[args.key];
  return {
    preflight: (run) => checkTyping(run, play, args.text, key),
    async act(run) {
      const { device } = run;
      if (args.text) {
        const typing = textFor(run, play, args.text);
        const field = await fieldWithFocus(device, play);
        if (!field) {
          run.result.warnings.push("no field reports the focus, so nothing was read back");
        }
        // A secret goes out whole: its single characters could not be masked.
        await (args.delayMs && !typing.secret
          ? typeSlowly(device, field, typing.text, args.delayMs)
          : enter(run, play, field, typing));
      }
      if (key) await pressKey(device, key);
    },
  };
}
