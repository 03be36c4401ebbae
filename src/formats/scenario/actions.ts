/** The steps that change the device. None sends anything twice. */
import { wordsIn } from "../../assertions/words.ts";
import type { Capability } from "../../core/driver.ts";
import { Failure } from "../../core/failure.ts";
import { centerOf, rectOf } from "../../core/geometry.ts";
import type { Screen } from "../../core/screen.ts";
import { launchApp } from "../../engine/apps.ts";
import type { Device } from "../../engine/device.ts";
import {
  awaitEffect,
  type Before,
  beforeChange,
  tapWorked,
  treeChanged,
} from "../../engine/effect.ts";
import { follow, type Target } from "../../engine/locate.ts";
import { type Look, poll, readSoon, settle, unlessUnreadable } from "../../engine/poll.ts";
import { type Direction, DIRECTIONS, UNIT } from "../../engine/scrolling.ts";
import { dismissKeyboard, locatePermissionButton, pressKey } from "../../engine/semantic.ts";
import {
  checkTypable,
  enterText,
  type Field,
  focus,
  focusedField,
  isField,
} from "../../engine/typing.ts";
import { shortId } from "../../screen/text.ts";
import { describe, isControl, ownerOf } from "../../screen/tree.ts";
import { note, reach, type Scene } from "./looking.ts";
import type { Replay } from "./replay.ts";
import type { ScenarioStep } from "./scenario.ts";
import type { Purpose } from "./targets.ts";
import { namesIn } from "./variables.ts";
import { SEMANTIC_BUTTONS, valueOf } from "./warnings.ts";

export interface Doing {
  needs?: Capability[];
  act(scene: Scene, step: ScenarioStep): Promise<void>;
}

const EFFECT_MS = 2500;
/** What is due at once, or not at all, is not waited for. */
const AT_ONCE = 0;
const FOCUS_MS = 3000;
const PROMPT_MS = 5000;
const LONG_PRESS_MS = 800;
const SWIPE_MS = { screen: 1000, element: 300 };

function valueIn({ replay }: Scene, step: ScenarioStep): string {
  return replay.variables.expand(valueOf(step) ?? "");
}

export function directionOf(scene: Scene, step: ScenarioStep): Direction {
  const word = valueIn(scene, step).trim().toLowerCase() || "down";
  const direction = DIRECTIONS.find((it) => it === word);
  if (direction) return direction;
  throw new Failure("ACTION_REJECTED", `Cannot ${step.action}: "${word}" is not a direction`);
}

function targetOf(scene: Scene, step: ScenarioStep, purpose: Purpose): Promise<Target> {
  const aimed = scene.replay.aim(step.id, step.target, step.target_pattern);
  const goal = `${step.action.replace("_", " ")} ${aimed.subject.name}`;
  return reach(scene, aimed, purpose, { goal, ...scene.replay.patienceOf(step) });
}

const isAimed = (step: ScenarioStep) => !!(step.target?.trim() || step.target_pattern);

/** Sends once, and waits for the screen to show it. Gives the reason if it never does. */
async function change(
  { replay, run }: Scene,
  screen: Screen | undefined,
  send: () => Promise<unknown>,
  { effect = (before: Before) => treeChanged(run.device, before), withinMs = EFFECT_MS } = {},
): Promise<string | undefined> {
  const before = screen && beforeChange(run.device, screen);
  await send();
  replay.acts(screen);
  const waitMs = Math.min(withinMs, replay.options.timeoutMs ?? Infinity);
  const outcome = before && await unlessUnreadable(awaitEffect(run.device, effect(before), waitMs));
  replay.notice(outcome?.screen);
  if (outcome?.seen) return;
  run.result.warnings.push(`no effect was seen: ${outcome?.reason ?? "the screen cannot be read"}`);
  return outcome?.reason;
}

async function changeAnywhere(scene: Scene, send: () => Promise<unknown>): Promise<void> {
  await change(scene, await unlessUnreadable(readSoon(scene.run.device)), send);
}

/** A selected row or chip, unlike a tab, may well answer another tap. */
function isOpenTab({ screen, node }: Target): boolean {
  const { selected, role, id } = ownerOf(screen, node);
  return selected && (role === "tab" || wordsIn(shortId(id)).some((it) => /^(tab|nav)/.test(it)));
}

async function tapOn(scene: Scene, target: Target): Promise<void> {
  const { device } = scene.run;
  const { screen, at } = target;
  const send = () => device.send("tap", { at, count: 1 });
  const control = ownerOf(screen, target.node);
  const flips = control.checkable && !(control.role === "radio" && control.checked);
  const isCurrent = isField(control) ? control.focused : control.checked || isOpenTab(target);
  const unmet = await change(scene, screen, send, {
    effect: (before) => tapWorked(device, before, target),
    withinMs: isCurrent && !flips ? AT_ONCE : EFFECT_MS,
  });
  scene.replay.tapped = target;
  // Nothing speaks for a tap on "Allow Shop to take pictures?" having been the one on "Allow".
  const astray = scene.run.result.data?.rule === "substring" && !isControl(control);
  if (unmet && (flips || astray)) {
    scene.run.result.warnings.pop();
    const goal = `${flips ? "flip" : "tap"} ${describe(screen, control)}`;
    throw new Failure("VERIFY_TIMEOUT", `Cannot ${goal}: ${unmet}`);
  }
}

/** After a tap on a field, the focus may still be in the field before it. */
function awaitFocus(device: Device, { tapped }: Replay): Promise<Field | undefined> {
  const had = tapped && isField(tapped.node) && !tapped.node.focused && focusedField(tapped.screen);
  return poll(device, { goal: "type", timeoutMs: FOCUS_MS }, (screen): Look<Field | undefined> => {
    const field = focusedField(screen);
    if (field && !(had && follow(had, screen) === field.node)) return { found: field };
    const mute = !screen.nodes.some((node) => node.focusable || node.focused);
    if (!mute || screen.keyboard === null) {
      const reason = field ? "the tapped field did not take the focus" : "no field has the focus";
      return { code: "VERIFY_TIMEOUT", reason };
    }
    const node = tapped && isField(tapped.node) ? follow(tapped, screen) : undefined;
    return { found: node && { screen, node } };
  });
}

async function type(scene: Scene, step: ScenarioStep): Promise<void> {
  const { replay, run: { device, result } } = scene;
  const text = valueIn(scene, step);
  const secret = namesIn(step.value).some((name) => replay.variables.isSecret(name));
  await checkTypable(device, text, secret);
  const field = isAimed(step)
    ? await focus(device, await targetOf(scene, step, "type"))
    : await awaitFocus(device, replay);
  if (field && !isAimed(step)) scene.run.aim(field);
  if (field?.node.password) {
    for (const name of namesIn(step.value)) device.secrets.add(replay.variables.require(name));
  }
  const entry = { text, secret: secret || field?.node.password, clear: step.clear === true };
  if (field && /[\n\t]/.test(text)) {
    return void await change(scene, field.screen, () => enterText(device, field, entry));
  }
  replay.acts(field?.screen);
  if (await enterText(device, field, entry)) replay.typedOn = field?.screen;
  else result.warnings.push("the text could not be read back");
}

async function swipe(scene: Scene, step: ScenarioStep): Promise<void> {
  const { device } = scene.run;
  const unit = UNIT[directionOf(scene, step)];
  const target = isAimed(step) ? await targetOf(scene, step, "read") : undefined;
  const screen = target?.screen ?? await unlessUnreadable(readSoon(device));
  const size = screen?.size ?? await device.ask("screenSize");
  const box = target?.node.visible ?? rectOf(0, 0, size.width, size.height);
  const { x, y } = centerOf(box);
  // From 80% of the way to 20%, and never so short that it is taken for a tap.
  const half = (length: number, whole: number) => Math.round(Math.max(length * 0.3, whole * 0.05));
  const dx = unit.x * half(box.right - box.left, size.width);
  const dy = unit.y * half(box.bottom - box.top, size.height);
  const within = (value: number, least: number, end: number) =>
    Math.max(least, Math.min(value, end - 1));
  const from = { x: within(x - dx, box.left, box.right), y: within(y - dy, box.top, box.bottom) };
  const to = { x: within(x + dx, 0, size.width), y: within(y + dy, 0, size.height) };
  const durationMs = target ? SWIPE_MS.element : SWIPE_MS.screen;
  await change(scene, screen, () => device.send("swipe", { from, to, durationMs, momentum: true }));
  await unlessUnreadable(settle(device, { timeoutMs: EFFECT_MS }));
}

function answering(decision: "allow" | "deny"): Doing {
  return {
    needs: ["tap"],
    async act(scene, step) {
      const { timeoutMs, stillMs = timeoutMs } = scene.replay.patienceOf(step);
      const waitMs = scene.optional ? stillMs : Math.min(timeoutMs, Math.max(stillMs, PROMPT_MS));
      const target = await locatePermissionButton(scene.run.device, decision, waitMs);
      scene.run.aim(target);
      note(scene.run, { element: describe(target.screen, target.node) });
      await tapOn(scene, target);
    },
  };
}

export async function launch({ replay, run }: Scene, app: string, cold: boolean): Promise<void> {
  await launchApp(run.device, { app, restart: cold && run.device.can("terminate") });
  replay.acts();
}

/** Some files name another app than the scenario's. */
function appOf({ replay }: Scene, { target, value }: ScenarioStep): string {
  const isApp = (name: string) => /^([a-z]\w*(\.[\w-]+){2,}|(https?|file):\S+)$/i.test(name);
  const named = [target, value].map((it) => replay.variables.expand(it ?? "")).find(isApp);
  return named && named !== replay.file.scenario.app_package ? named : replay.app;
}

export const CHANGES: Record<string, Doing> = {
  launch_app: {
    needs: ["launch"],
    act: (scene, step) => launch(scene, appOf(scene, step), step.cold !== false),
  },
  clear_app_data: {
    needs: ["clearData"],
    async act(scene, step) {
      await scene.run.device.send("clearData", { app: appOf(scene, step) });
      scene.replay.acts();
    },
  },
  open_url: {
    needs: ["openUrl"],
    act(scene, step) {
      const url = valueIn(scene, step).trim();
      return changeAnywhere(scene, () => scene.run.device.send("openUrl", { url }));
    },
  },
  tap: {
    needs: ["tap"],
    act: async (scene, step) => tapOn(scene, await targetOf(scene, step, "touch")),
  },
  double_tap: {
    needs: ["tap"],
    async act(scene, step) {
      const { screen, at } = await targetOf(scene, step, "touch");
      await change(scene, screen, () => scene.run.device.send("tap", { at, count: 2 }));
    },
  },
  long_press: {
    needs: ["longPress"],
    async act(scene, step) {
      const { screen, at } = await targetOf(scene, step, "touch");
      const durationMs = /^[1-9]\d{2,3}$/.test(step.value ?? "")
        ? Number(step.value)
        : LONG_PRESS_MS;
      await change(scene, screen, () => scene.run.device.send("longPress", { at, durationMs }));
    },
  },
  type: { needs: ["typeText"], act: type },
  swipe: { needs: ["swipe"], act: swipe },
  press_button: {
    act(scene, step) {
      const button = valueIn(scene, step).trim().toLowerCase();
      if (SEMANTIC_BUTTONS.includes(button)) return CHANGES[button].act(scene, step);
      const send = () => pressKey(scene.run.device, button.toUpperCase());
      return /^(volume|mute|media)/.test(button) ? send() : changeAnywhere(scene, send);
    },
  },
  press_back: {
    needs: ["back"],
    act: (scene) => changeAnywhere(scene, () => scene.run.device.send("back")),
  },
  dismiss_keyboard: {
    async act({ replay, run }) {
      const { mechanism, confirmed } = await dismissKeyboard(run.device);
      note(run, { mechanism });
      if (mechanism !== "none") replay.acts(replay.cause.screen);
      if (!confirmed) {
        run.result.warnings.push("this device does not say whether the keyboard went");
      }
    },
  },
  grant_permission: answering("allow"),
  deny_permission: answering("deny"),
};
