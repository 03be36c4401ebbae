/** An act as the steps of an Argent flow. */
import type { Key } from "../../core/driver.ts";
import { OPPOSITE, UNIT } from "../../engine/scrolling.ts";
import type { Condition, Directive } from "../../formats/argent/flow.ts";
import { SHORTEST_TRAVEL } from "../../formats/argent/paths.ts";
import {
  BUTTONS,
  KEYBOARD_KEYS,
  REMOTE_BUTTONS,
  type ToolCall,
} from "../../formats/argent/tools.ts";
import { normalize } from "../../screen/text.ts";
import { type Act, type ActOf, type Recording, Unwritable } from "../acts.ts";

const ASSERT_MS = 1000;
const AWAIT_MS = 7500;
const SCROLL_MS = 600;
const MOST_ERASED = 100;
const PAGE = 0.6;

const tool = (call: ToolCall): Directive => ({ kind: "tool", ...call });

function keyStep(key: string, { platform }: Recording): Directive {
  const nameIn = (table: Record<string, Key>) => Object.keys(table).find((it) => table[it] === key);
  const [remote, button, typed] = [REMOTE_BUTTONS, BUTTONS, KEYBOARD_KEYS].map(nameIn);
  if (remote && (platform === "vega" || !button && !typed)) {
    return tool({ tool: "tv-remote", args: { button: remote } });
  }
  if (button) return tool({ tool: "button", args: { button } });
  if (typed) return tool({ tool: "keyboard", args: { key: typed } });
  throw new Unwritable(`a flow has no key ${key}`);
}

/** A flow cannot empty a field, so it erases on both sides of the caret. */
function erasing(length: number): Directive {
  if (length > MOST_ERASED) throw new Unwritable("a flow has no step that empties a long field");
  const steps = ["backspace", "delete"].flatMap((key) =>
    Array.from({ length }, (): ToolCall => ({ tool: "keyboard", args: { key } }))
  );
  return tool({ tool: "run-sequence", args: { steps } });
}

function typeSteps(act: ActOf<"type">, recording: Recording): Directive[] {
  const into = recording.platform === "vega" ? undefined : act.on?.selector;
  const text = act.secret ? `{{secret:${act.secret}}}` : act.text;
  const typed: Directive[] = into && text
    ? [{ kind: "type", into, text, ...act.submit ? {} : { submit: false } }]
    : [
      ...text ? [tool({ tool: "keyboard", args: { text } })] : [],
      ...act.submit ? [keyStep("ENTER", recording)] : [],
    ];
  const focus: Directive[] = into && (act.cleared || !text) ? [{ kind: "tap", on: into }] : [];
  return [...focus, ...act.cleared ? [erasing(act.cleared)] : [], ...typed];
}

function swipeStep({ direction, on, line, durationMs: duration }: ActOf<"swipe">): Directive {
  if (!line) return { kind: "swipe", from: on?.selector, direction, duration };
  if (Math.hypot(line.to.x - line.from.x, line.to.y - line.from.y) < SHORTEST_TRAVEL) {
    throw new Unwritable("a flow takes so short a swipe for a tap");
  }
  return { kind: "swipe", ...line, duration };
}

function scrollStep({ direction, within }: ActOf<"scroll">, { platform }: Recording): Directive {
  if (platform === "chromium" && !within) {
    const { x, y } = UNIT[direction];
    const delta = x ? { deltaX: x * PAGE } : { deltaY: y * PAGE };
    return tool({ tool: "gesture-scroll", args: { x: 0.5, y: 0.5, ...delta } });
  }
  const finger = { from: within?.selector, direction: OPPOSITE[direction] };
  return { kind: "swipe", ...finger, momentum: false, duration: SCROLL_MS };
}

function conditionOf({ type, on, expected = "", pattern }: ActOf<"claim">): Condition {
  const selector = on?.selector;
  const hasText = normalize(expected) !== "";
  if (type === "pattern_match" && pattern) {
    return selector
      ? { is: "matches", selector, text: pattern }
      : { is: "visible", selector: { text: { matches: pattern } } };
  }
  if (type === "text_contains" && hasText) {
    return selector
      ? { is: "contains", selector, text: expected }
      : { is: "visible", selector: { text: expected } };
  }
  if (selector) {
    if (type === "element_exists") return { is: "exists", selector };
    if (type === "element_not_exists") return { is: "hidden", selector };
    if (type === "element_visible") {
      return { is: expected === "false" ? "hidden" : "visible", selector };
    }
    if (type === "element_text" && hasText) return { is: "equals", selector, text: expected };
  }
  throw new Unwritable(`a flow has no such check as ${type}`);
}

function awaiting(condition: Condition, timeoutMs = 0): Directive {
  return { kind: "await", condition, timeout: timeoutMs > AWAIT_MS ? timeoutMs : undefined };
}

export function launchStep(app: string, { platform }: Recording): Directive {
  const isPage = platform === "chromium" && /^(https?|file):/i.test(app);
  return { kind: "launch", app: isPage ? { chromium: { path: app } } : app };
}

export function flowSteps(act: Act, recording: Recording): Directive[] {
  if (act.asCalled) return [act.asCalled];
  switch (act.kind) {
    case "directive":
      return [act.step];
    case "launch":
      return [
        act.restart
          ? launchStep(act.app, recording)
          : tool({ tool: "launch-app", args: { bundleId: act.app } }),
      ];
    case "stop":
      return [];
    case "open":
      return [tool({ tool: "open-url", args: { url: act.url } })];
    case "orientation": {
      const orientation = act.orientation === "portrait" ? "Portrait" : "LandscapeLeft";
      return [tool({ tool: "rotate", args: { orientation } })];
    }
    case "touch": {
      const on = act.on?.selector ?? act.at;
      return [
        act.holdMs
          ? { kind: "long-press", on, duration: act.holdMs }
          : { kind: "tap", on, times: act.times },
      ];
    }
    case "answer":
      if (!act.on) throw new Unwritable("no selector gives just that button of the prompt");
      return [{ kind: "tap", on: act.on.selector! }];
    case "type":
      return typeSteps(act, recording);
    case "key":
      return [keyStep(act.key, recording)];
    case "back":
    case "dismiss":
      if (/back$/i.test(act.mechanism)) return [keyStep("BACK", recording)];
      throw new Unwritable(`a flow has no step for ${act.mechanism}: tap a button in its place`);
    case "swipe":
      return [swipeStep(act)];
    case "scroll":
      return [scrollStep(act, recording)];
    case "seek":
      return [{
        kind: "scroll-to",
        target: act.on.selector!,
        direction: act.direction === "down" ? undefined : act.direction,
        within: act.within?.selector,
      }];
    case "wait": {
      const is = act.gone ? "hidden" : "visible";
      return [awaiting({ is, selector: act.on.selector! }, act.timeoutMs)];
    }
    case "claim": {
      const condition = conditionOf(act);
      const waits = (act.timeoutMs ?? 0) > ASSERT_MS;
      return [waits ? awaiting(condition, act.timeoutMs) : { kind: "assert", condition }];
    }
    default:
      throw new Unwritable("a flow has no such step");
  }
}
