/** An act as a scenario's step, assertion or precondition. */
import { TYPE_RULES } from "../../assertions/types.ts";
import { OPPOSITE } from "../../core/geometry.ts";
import { shellWord } from "../../core/shell.ts";
import {
  type DeviceAction,
  namesApp,
  type ScenarioAssertion,
  type ScenarioStep,
} from "../../formats/scenario/scenario.ts";
import { namesIn } from "../../formats/scenario/variables.ts";
import { quote } from "../../screen/text.ts";
import {
  NoSuchStep,
  type RecordedAction,
  type RecordedActionOf,
  type RecordedTarget,
  Unwritable,
} from "../model.ts";

const WAIT_MS = { usual: 10_000, least: 1000, most: 60_000 };
const HOLD_MS = { least: 100, most: 9999 };

/** `subject` goes into its id. */
export type Part =
  & { on?: RecordedTarget; subject?: string }
  & (
    | { step: Omit<ScenarioStep, "id">; submit?: boolean }
    | { assertion: Omit<ScenarioAssertion, "id" | "after_step"> }
    | { setUp: DeviceAction }
  );

function clamp(value: number, { least, most }: { least: number; most: number }): number {
  return Math.min(most, Math.max(least, value));
}

function verbatim<T extends string | undefined>(text: T): T {
  const [name] = namesIn(text);
  if (name) throw new Unwritable(`a scenario would read \${${name}} as a variable`);
  return text;
}

function step(
  action: ScenarioStep["action"],
  description: string,
  { on, subject, ...more }: Partial<ScenarioStep> & Pick<Part, "on" | "subject"> = {},
): Part {
  const words = on ? `${description} ${quote(on.words)}` : description;
  return { on, subject, step: { action, description: words, target: on?.words, ...more } };
}

function touchPart({ on, times, holdMs }: RecordedActionOf<"touch">): Part {
  if (!on) {
    throw new Unwritable(
      "a scenario cannot tap a point, and no text, id or neighbour singles out that element. " +
        "Give it an id, or record a flow",
    );
  }
  if (holdMs) return step("long_press", "Hold", { on, value: String(clamp(holdMs, HOLD_MS)) });
  return times === 2 ? step("double_tap", "Tap twice", { on }) : step("tap", "Tap", { on });
}

function typePart({ on, text, secret, cleared, submit }: RecordedActionOf<"type">): Part {
  const value = secret ? `\${${secret.toLowerCase()}}` : verbatim(text);
  const clear = cleared === undefined ? undefined : true;
  return { ...step("type", on ? "Type into" : "Type", { on, value, clear }), submit };
}

function verbPart({ words, secret, hasVariables }: RecordedActionOf<"verb">): Part {
  const variable = secret ? [`\${${secret.toLowerCase()}}`] : [];
  const written = hasVariables ? words : words.map(verbatim);
  const value = written.toSpliced(1, 0, ...variable).map(shellWord).join(" ");
  return step("mauto", `mauto ${value}`, { value, subject: words[0] });
}

function waitPart({ on, gone, timeoutMs = WAIT_MS.usual }: RecordedActionOf<"wait">): Part {
  const type = gone ? "element_gone" : "element_visible";
  const wait_config = { type, timeout_ms: clamp(timeoutMs, WAIT_MS) };
  return gone
    ? step("wait_for_element_gone", "Wait for the absence of", { on, wait_config })
    : step("wait_for_element", "Wait for", { on, wait_config });
}

function expectedFields({ type, expected }: RecordedActionOf<"claim">): Partial<ScenarioAssertion> {
  const { field } = TYPE_RULES[type];
  if (expected === undefined) return {};
  if (type === "screenshot_match") return { reference_screenshot: expected };
  if (type === "color_style" && !expected.startsWith("#")) {
    return { expected_theme: expected.toLowerCase() };
  }
  if (field === "expected_visible") return { expected_visible: expected !== "false" };
  return field ? { [field]: verbatim(expected) } : {};
}

function claimPart(action: RecordedActionOf<"claim">): Part {
  const { type, on, expected, operator, count, pattern, tolerance } = action;
  const parts = [on?.words, expected, pattern].filter((it) => it !== undefined);
  const facts = [...parts.map((it) => quote(it)), operator, count].filter((it) => it !== undefined);
  const assertion = {
    type,
    description: ["Check", type.replaceAll("_", " "), ...facts].join(" "),
    element_description: on?.words,
    ...expectedFields(action),
    operator,
    expected_count: count,
    pattern: verbatim(pattern),
    tolerance,
  };
  return { on, subject: expected, assertion };
}

function setUpOf(action: RecordedAction): DeviceAction | undefined {
  switch (action.kind) {
    case "clear":
      return { action: "clear_app_data", target_package: action.app };
    case "uninstall":
      return { action: "uninstall_app", target_package: action.app };
    case "install":
      return { action: "install_app", value: verbatim(action.path) };
    case "orientation":
      return { action: "set_orientation", value: action.orientation };
    case "wifi":
      return { action: action.on ? "enable_wifi" : "disable_wifi" };
  }
}

/** The scenario's own app needs no naming, and a replay knows another by this form. */
function otherApp(app: string, own: string | undefined): string | undefined {
  if (own === undefined || app === own) return;
  if (namesApp(app)) return verbatim(app);
  throw new NoSuchStep(`a scenario of ${own} cannot name the app ${app}`);
}

/** `begun`: a step has come before it. */
export function partsOf(
  action: RecordedAction,
  { app, begun }: { app?: string; begun: boolean },
): Part[] {
  const setUp = begun ? undefined : setUpOf(action);
  if (setUp) return [{ setUp }];
  switch (action.kind) {
    case "launch": {
      const more = { target: otherApp(action.app, app), cold: action.restart };
      return [step("launch_app", `${action.restart ? "Start" : "Return to"} ${action.app}`, more)];
    }
    case "verb":
      return [verbPart(action)];
    case "stop":
      return [];
    case "clear":
      return [step("clear_app_data", `Clear ${action.app}`, { target: otherApp(action.app, app) })];
    case "open":
      return [step("open_url", `Open ${action.url}`, { value: verbatim(action.url) })];
    case "touch":
      return [touchPart(action)];
    case "type":
      return [typePart(action)];
    case "key":
      return [
        step("press_button", `Press ${action.key}`, { value: action.key, subject: action.key }),
      ];
    case "back":
      return [step("press_back", "Go back")];
    case "dismiss":
      return [step("dismiss_keyboard", "Close the keyboard")];
    case "answer":
      if (action.decision === "allow") return [step("grant_permission", "Grant the permission")];
      if (action.decision === "deny") return [step("deny_permission", "Deny the permission")];
      return [touchPart({ kind: "touch", on: action.on, at: { x: 0, y: 0 } })];
    case "swipe": {
      const { direction: value, on, line, scrolled } = action;
      // Its own swipe crosses the screen's middle, where another row or carousel may lie.
      if (line && (!scrolled || scrolled.within)) throw new NoSuchStep("a scenario has no points");
      return [step("swipe", `Swipe ${value}${on ? " on" : ""}`, { on, value, subject: value })];
    }
    case "scroll":
      return partsOf(
        { kind: "swipe", direction: OPPOSITE[action.direction], on: action.within },
        { app, begun },
      );
    case "seek":
      if (action.within) throw new NoSuchStep("a scenario searches only the main list");
      return [step("scroll_to_element", "Scroll to", { on: action.on, value: action.direction })];
    case "wait":
      return [waitPart(action)];
    case "claim":
      return [claimPart(action)];
    default:
      throw new NoSuchStep(
        setUpOf(action)
          ? "a scenario can do that only before its first step"
          : "only a flow has that step",
      );
  }
}
