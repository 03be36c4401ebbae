/** An act as the steps of an Argent flow. */
import type { Key } from "../../core/driver.ts";
import { OPPOSITE, UNIT } from "../../core/geometry.ts";
import type { Condition, Directive } from "../../formats/argent/flow.ts";
import { SHORTEST_TRAVEL } from "../../formats/argent/paths.ts";
import {
  BUTTONS,
  KEYBOARD_KEYS,
  REMOTE_BUTTONS,
  type ToolCall,
} from "../../formats/argent/tools.ts";
import { namesSecret } from "../../formats/argent/secrets.ts";
import { normalize, tidy } from "../../screen/text.ts";
import { literalPattern } from "../literal_pattern.ts";
import {
  NoSuchStep,
  type RecordedAction,
  type RecordedActionOf,
  type Recording,
  Unwritable,
} from "../model.ts";

const ASSERT_MS = 1000;
const AWAIT_MS = 7500;
const SCROLL_MS = 600;
const MOST_ERASED = 100;
const PAGE = 0.6;

const tool = (call: ToolCall): Directive => ({ kind: "tool", ...call });

function verbStep(words: string[], secret?: string): Directive {
  if (words.some(namesSecret)) {
    throw new Unwritable("a flow would read it as a secret's placeholder");
  }
  return { kind: "mauto", words: secret ? words.toSpliced(1, 0, `{{secret:${secret}}}`) : words };
}

function keyStep(key: string, { platform }: Recording): Directive {
  const nameIn = (table: Record<string, Key>) => Object.keys(table).find((it) => table[it] === key);
  const [remote, button, typed] = [REMOTE_BUTTONS, BUTTONS, KEYBOARD_KEYS].map(nameIn);
  if (remote && (platform === "vega" || !button && !typed)) {
    return tool({ tool: "tv-remote", args: { button: remote } });
  }
  if (button) return tool({ tool: "button", args: { button } });
  if (typed) return tool({ tool: "keyboard", args: { key: typed } });
  throw new NoSuchStep(`a flow has no key ${key}`);
}

/** A flow cannot empty a field, so it erases on both sides of the caret. */
function erasing(length: number): Directive {
  if (length > MOST_ERASED) throw new NoSuchStep("a flow has no step that empties a long field");
  const steps = ["backspace", "delete"].flatMap((key) =>
    Array.from({ length }, (): ToolCall => ({ tool: "keyboard", args: { key } }))
  );
  return tool({ tool: "run-sequence", args: { steps } });
}

function typeSteps(action: RecordedActionOf<"type">, recording: Recording): Directive[] {
  const into = recording.platform === "vega" ? undefined : action.on?.selector;
  const text = action.secret ? `{{secret:${action.secret}}}` : action.text;
  const typed: Directive[] = into && text
    ? [{ kind: "type", into, text, ...action.submit ? {} : { submit: false } }]
    : [
      ...text ? [tool({ tool: "keyboard", args: { text } })] : [],
      ...action.submit ? [keyStep("ENTER", recording)] : [],
    ];
  const focus: Directive[] = into && (action.cleared || !text) ? [{ kind: "tap", on: into }] : [];
  return [...focus, ...action.cleared ? [erasing(action.cleared)] : [], ...typed];
}

function swipeStep(
  { direction, on, line, durationMs: duration }: RecordedActionOf<"swipe">,
): Directive {
  if (!line) return { kind: "swipe", from: on?.selector, direction, duration };
  if (Math.hypot(line.to.x - line.from.x, line.to.y - line.from.y) < SHORTEST_TRAVEL) {
    throw new NoSuchStep("a flow treats so short a swipe as a tap");
  }
  return { kind: "swipe", ...line, duration };
}

function scrollStep(
  { direction, within }: RecordedActionOf<"scroll">,
  { platform }: Recording,
): Directive {
  if (platform === "chromium" && !within) {
    const { x, y } = UNIT[direction];
    const delta = x ? { deltaX: x * PAGE } : { deltaY: y * PAGE };
    return tool({ tool: "gesture-scroll", args: { x: 0.5, y: 0.5, ...delta } });
  }
  const finger = { from: within?.selector, direction: OPPOSITE[direction] };
  return { kind: "swipe", ...finger, momentum: false, duration: SCROLL_MS };
}

/** The pattern that a check means, if Argent's `equals` and `contains` would ask less: they ignore case. */
function patternIn(
  { type, expected = "", pattern }: RecordedActionOf<"claim">,
): string | undefined {
  if (type === "pattern_match") return pattern;
  if (!/\p{Cased}/u.test(expected)) return;
  const words = literalPattern(tidy(expected));
  if (type === "text_contains") return words;
  if (type === "element_text") return `^${words}$`;
}

function conditionOf(claim: RecordedActionOf<"claim">): Condition {
  const { type, on, expected = "" } = claim;
  const [selector, pattern] = [on?.selector, patternIn(claim)];
  const hasText = normalize(expected) !== "";
  if (pattern) {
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
  throw new NoSuchStep(`a flow has no such check as ${type}`);
}

function awaiting(condition: Condition, timeoutMs = 0): Directive {
  return { kind: "await", condition, timeout: timeoutMs > AWAIT_MS ? timeoutMs : undefined };
}

function launchStep(app: string, { platform }: Recording): Directive {
  const isPage = platform === "chromium" && /^(https?|file):/i.test(app);
  return { kind: "launch", app: isPage ? { chromium: { path: app } } : app };
}

export function flowSteps(action: RecordedAction, recording: Recording): Directive[] {
  if (action.asCalled) return [action.asCalled];
  switch (action.kind) {
    case "directive":
      return [action.step];
    case "verb":
      return [verbStep(action.words, action.secret)];
    case "clear":
      return [verbStep(["app", "clear", action.app])];
    case "launch":
      return [
        action.restart
          ? launchStep(action.app, recording)
          : tool({ tool: "launch-app", args: { bundleId: action.app } }),
      ];
    case "stop":
      return [];
    case "open":
      return [tool({ tool: "open-url", args: { url: action.url } })];
    case "orientation": {
      const orientation = action.orientation === "portrait" ? "Portrait" : "LandscapeLeft";
      return [tool({ tool: "rotate", args: { orientation } })];
    }
    case "touch": {
      const on = action.on?.selector ?? action.at;
      return [
        action.holdMs
          ? { kind: "long-press", on, duration: action.holdMs }
          : { kind: "tap", on, times: action.times },
      ];
    }
    case "answer":
      if (!action.on) throw new NoSuchStep("no selector matches only that button of the prompt");
      return [{ kind: "tap", on: action.on.selector! }];
    case "type":
      return typeSteps(action, recording);
    case "key":
      return [keyStep(action.key, recording)];
    case "back":
    case "dismiss":
      if (/back$/i.test(action.mechanism)) return [keyStep("BACK", recording)];
      throw new NoSuchStep(`a flow has no step for ${action.mechanism}: tap a button instead`);
    case "swipe":
      return [swipeStep(action)];
    case "scroll":
      return [scrollStep(action, recording)];
    case "seek":
      return [{
        kind: "scroll-to",
        target: action.on.selector!,
        direction: action.direction === "down" ? undefined : action.direction,
        within: action.within?.selector,
      }];
    case "wait": {
      const is = action.gone ? "hidden" : "visible";
      return [awaiting({ is, selector: action.on.selector! }, action.timeoutMs)];
    }
    case "claim": {
      const condition = conditionOf(action);
      const waits = (action.timeoutMs ?? 0) > ASSERT_MS;
      return [waits ? awaiting(condition, action.timeoutMs) : { kind: "assert", condition }];
    }
    default:
      throw new NoSuchStep("a flow has no such step");
  }
}
