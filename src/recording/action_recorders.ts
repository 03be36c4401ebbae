/** For each kind of action, what it comes to in a recording. */
import type { DeviceChange } from "../actions/change.ts";
import type { ExpectResult } from "../actions/expect.ts";
import { SelectorCondition } from "../actions/selector.ts";
import type { Action, ActionKind, Performed } from "../actions/session.ts";
import { AssertionCondition } from "../assertions/decide.ts";
import type { Size } from "../core/geometry.ts";
import { relative } from "../core/path.ts";
import type { Element } from "../core/screen.ts";
import { follow } from "../screen/identity.ts";
import { addClaim, addFind, addWait, refuseSecrets } from "./checks.ts";
import { addSwipe, addTouch, addTyping, directionOf, roundedFraction } from "./gestures.ts";
import { isSetUp, NoSuchStep } from "./model.ts";
import type { RecordedCall } from "./recorded_call.ts";

type Recorders = {
  [K in ActionKind]?: (call: RecordedCall, performed: Performed<K>, size: Size) => void;
};

const RECORDERS: Recorders = {
  tap(call, { action: { count = 1, holdMs }, result }, size) {
    addTouch(call, {
      at: roundedFraction({ size }, result.at),
      times: count > 1 ? count : undefined,
      holdMs,
    });
  },
  type(call, { action: { text, secret, variable: env, clear, submit } }) {
    addTyping(call, { text, secret, env, clear, submit });
  },
  swipe(call, { action: { direction, durationMs }, result: { from, to } }, size) {
    if (direction) return addSwipe(call, { direction, durationMs });
    const line = { from: roundedFraction({ size }, from), to: roundedFraction({ size }, to) };
    addSwipe(call, { direction: directionOf(line, call.before), line, durationMs });
  },
  scroll(call, { action: { direction }, result: { scroller } }) {
    const scrolled = call.scrolled(direction, scroller && follow(scroller, call.before!));
    if (!scrolled) throw new NoSuchStep("no selector matches only that list");
    call.add({ kind: "scroll", direction, within: scrolled.within, scrolled });
  },
  key(call, { action: { key } }) {
    call.add({ kind: "key", key, autoWaits: call.autoWaits(call.before) });
  },
  back(call, { result: { mechanism } }) {
    call.add({ kind: "back", mechanism, autoWaits: call.autoWaits(call.before) });
  },
  hideKeyboard: (call, { result: { mechanism } }) => call.add({ kind: "dismiss", mechanism }),
  answerPrompt(call, { action: { answer: decision }, result: { target } }) {
    const on = call.name(target, "touch");
    call.add({ kind: "answer", decision, on, autoWaits: call.autoWaits(call.before) });
  },
  launch: (call, { action: { app, restart = false } }) => addLaunch(call, app, restart),
  openUrl(call, { action: { url } }) {
    const { recording: { acts, prerequisite }, context: { device } } = call;
    const isStart = device.info.platform === "chromium" && acts.every(isSetUp) && !prerequisite;
    if (isStart) return addLaunch(call, url, true);
    refuseSecrets(call, url);
    call.add({ kind: "open", url, autoWaits: call.autoWaits(call.before) });
  },
  change: (call, { action }) => addChange(call, action),
  scrollTo(call, { action: { condition, direction }, result }) {
    if (condition instanceof SelectorCondition) {
      addFind(call, condition.selector, firstOf(result), direction);
    }
  },
  expect(call, { action: { condition }, result }) {
    const found = firstOf(result);
    if (condition instanceof AssertionCondition) {
      return addClaim(call, condition.options.written!, found, condition.latest?.seen?.rule);
    }
    if (!(condition instanceof SelectorCondition)) return;
    const { selector, purpose, askedMs: timeoutMs } = condition;
    if (purpose === "find") addFind(call, selector, found);
    else addWait(call, selector, found, { gone: purpose === "gone" || undefined, timeoutMs });
  },
};

export function isRecordable({ kind }: Action): boolean {
  return kind in RECORDERS;
}

/** `size` is the screen's, in which the action's points lie. */
export function addPerformed<K extends ActionKind>(
  call: RecordedCall,
  performed: Performed<K>,
  size: Size,
): void {
  RECORDERS[performed.kind]?.(call, performed, size);
}

function firstOf({ screen, nodes: [node] }: ExpectResult): Element | undefined {
  return node && { screen, node };
}

function addLaunch(call: RecordedCall, app: string, restart: boolean): void {
  refuseSecrets(call, URL.parse(app)?.search, URL.parse(app)?.password);
  // The first launch is replayed as a restart, so that every replay starts alike.
  const isFirst = call.recording.acts.every(isSetUp) && !call.recording.prerequisite;
  const cold = restart || isFirst;
  const autoWaits = call.autoWaits(cold ? undefined : call.before);
  const wasOpen = !restart && call.before?.app === app && call.recording.acts.length === 0;
  call.add({ kind: "launch", app, restart: cold, autoWaits });
  if (!isFirst || !wasOpen) return;
  call.warn(
    `${app} was already open, but a replay restarts it. To record the same start, use --restart.`,
  );
}

function addChange(call: RecordedCall, { name, input }: DeviceChange): void {
  switch (name) {
    case "terminate":
      call.add({ kind: "stop", app: input.app });
      if (call.recording.format === "maestro") return;
      return call.note(
        `Stopping is recorded only if a launch of ${input.app} comes next, as a restart.`,
      );
    case "clearData":
      return call.add({ kind: "clear", app: input.app });
    case "uninstall":
      return call.add({ kind: "uninstall", app: input.app });
    case "install":
      return call.add({
        kind: "install",
        path: relative(call.context.workspace.project, input.path),
      });
    case "setOrientation":
      return call.add({
        kind: "orientation",
        orientation: input.orientation.startsWith("landscape") ? "landscape" : "portrait",
      });
    case "setWifi":
      return call.add({ kind: "wifi", on: input.on });
    default:
      throw new NoSuchStep(`a ${call.recording.format} has no such step`);
  }
}
