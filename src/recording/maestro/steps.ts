/** An act as the commands of a Maestro flow. */
import type { Point } from "../../core/geometry.ts";
import { shellWord } from "../../core/shell.ts";
import { keyNameOf } from "../../formats/maestro/commands/text.ts";
import { MAESTRO_PROFILE } from "../../actions/profiles.ts";
import { tidy } from "../../screen/text.ts";
import {
  type MaestroSelector,
  NoSuchStep,
  type RecordedAction,
  type RecordedActionOf,
  type RecordedTarget,
  type Recording,
} from "../model.ts";
import { literalPattern } from "../literal_pattern.ts";
import { commandValue, literalTemplate, type Value } from "./text.ts";

export type Command = [name: string, value?: Value];

/** What the flow around a command decides. */
export interface Place {
  recording: Recording;
  /** The header's. */
  app?: string;
  /** For a launch. */
  clearState?: boolean;
  permissions?: Value;
}

/** The verb's default, which Maestro's longer hold stands in for. */
const USUAL_HOLD_MS = 500;

function selectorValue({ text, id, childOf, containsChild }: MaestroSelector): Value {
  if (text !== undefined && id === undefined && !childOf) return text;
  return {
    id,
    text,
    childOf: childOf && selectorValue(childOf),
    containsChild: containsChild && selectorValue(containsChild),
  };
}

function selectorOf(on: RecordedTarget | undefined): Value {
  if (!on?.maestro) throw new NoSuchStep("no selector matches only that element");
  return selectorValue(on.maestro);
}

function percentOf({ x, y }: Point): string {
  return `${Math.round(x * 100)}%,${Math.round(y * 100)}%`;
}

function verb(...words: string[]): Command {
  return ["mauto", commandValue(words)];
}

export function variableOf({ name, env }: Recording["secrets"][number]): string {
  return env ?? name;
}

function secretFlags(secret: string, { secrets }: Recording): string[] {
  return ["--secret-env", variableOf(secrets.find(({ name }) => name === secret)!)];
}

/** Maestro reads only `MAESTRO_*` from the environment, and shows what no password field hides. */
function secretInput(secret: string, recording: Recording): Command {
  const { env = "", shown } = recording.secrets.find(({ name }) => name === secret)!;
  return /^MAESTRO_\w+$/.test(env) && !shown
    ? ["inputText", `\${${env}}`]
    : verb("type", ...secretFlags(secret, recording));
}

function typeCommands(action: RecordedActionOf<"type">, recording: Recording): Command[] {
  const { on, text, secret, cleared, appends, submit } = action;
  // A tap leaves the caret inside the text, and `eraseText` deletes only what is before it.
  if (cleared !== undefined || appends) throw new NoSuchStep("Maestro cannot place the caret");
  const commands: (Command | false | undefined)[] = [
    on && recording.platform !== "vega" && ["tapOn", selectorOf(on)],
    secret ? secretInput(secret, recording) : text !== "" && ["inputText", literalTemplate(text)],
    submit && ["pressKey", "Enter"],
  ];
  return commands.filter((it) => !!it);
}

function touchCommand({ on, at, times = 1, holdMs }: RecordedActionOf<"touch">): Command {
  if (times > 2 || (holdMs ?? USUAL_HOLD_MS) !== USUAL_HOLD_MS) {
    throw new NoSuchStep("Maestro has no such touch");
  }
  const name = holdMs ? "longPressOn" : times === 2 ? "doubleTapOn" : "tapOn";
  return [name, on ? selectorOf(on) : { point: percentOf(at) }];
}

function launchCommand({ app, restart }: RecordedActionOf<"launch">, place: Place): Command {
  const { recording: { platform }, clearState, permissions } = place;
  if (!restart && platform === "chromium") throw new NoSuchStep("Maestro always reloads a page");
  const options = {
    appId: app === place.app ? undefined : literalTemplate(app),
    stopApp: restart ? undefined : false,
    clearState: clearState || undefined,
    permissions,
  };
  return ["launchApp", Object.values(options).some((it) => it !== undefined) ? options : undefined];
}

function checkCommand(selector: Value, gone: boolean, timeout = 0): Command {
  if (timeout <= MAESTRO_PROFILE.findMs) {
    return [gone ? "assertNotVisible" : "assertVisible", selector];
  }
  return ["extendedWaitUntil", { [gone ? "notVisible" : "visible"]: selector, timeout }];
}

function claimCommand({ type, on, expected = "", timeoutMs }: RecordedActionOf<"claim">): Command {
  if (type === "element_exists" || type === "element_visible") {
    const isHidden = type === "element_visible" && expected === "false";
    return checkCommand(selectorOf(on), isHidden, timeoutMs);
  }
  if (type === "element_not_exists") return checkCommand(selectorOf(on), true, timeoutMs);
  if (!on?.isReadable || (type !== "element_text" && type !== "text_contains")) {
    throw new NoSuchStep(`Maestro has no such check as ${type}`);
  }
  const exact = literalPattern(tidy(expected));
  // These two checks mind the case of letters, and Maestro by itself does not.
  const text = (/\p{Cased}/u.test(exact) ? "(?-i)" : "") +
    (type === "element_text" ? exact : `.*${exact}.*`);
  return checkCommand(selectorValue({ ...on.maestro, text }), false, timeoutMs);
}

function swipeCommand({ direction, on, line, durationMs }: RecordedActionOf<"swipe">): Command {
  if (on) throw new NoSuchStep("Maestro swipes from an element's centre, and not across it");
  const course = line
    ? { start: percentOf(line.from), end: percentOf(line.to) }
    : { direction: direction.toUpperCase() };
  return ["swipe", { ...course, duration: durationMs }];
}

export function maestroCommands(action: RecordedAction, place: Place): Command[] {
  const { recording } = place;
  const otherApp = (app: string) => app === place.app ? undefined : literalTemplate(app);
  switch (action.kind) {
    case "verb": {
      const { secret, hasVariables } = action;
      const words = action.words.toSpliced(1, 0, ...secret ? secretFlags(secret, recording) : []);
      return [hasVariables ? ["mauto", words.map(shellWord).join(" ")] : verb(...words)];
    }
    case "launch":
      return [launchCommand(action, place)];
    case "stop":
      return [["stopApp", otherApp(action.app)]];
    case "clear":
      return [["clearState", otherApp(action.app)]];
    case "open":
      return [["openLink", literalTemplate(action.url)]];
    case "orientation":
      return [[
        "setOrientation",
        action.orientation === "portrait" ? "PORTRAIT" : "LANDSCAPE_LEFT",
      ]];
    case "touch":
      return [touchCommand(action)];
    case "type":
      return typeCommands(action, recording);
    case "key": {
      const name = keyNameOf(action.key);
      if (name) return [["pressKey", name]];
      break;
    }
    case "back":
      // Maestro's does nothing there.
      if (recording.platform !== "ios") return [["back"]];
      break;
    case "dismiss":
      return [["hideKeyboard"]];
    case "answer":
      return [["tapOn", selectorOf(action.on)]];
    case "swipe":
      return [swipeCommand(action)];
    case "scroll":
      // Maestro's `scroll` goes only down, and less than a page.
      return [
        verb("scroll", action.direction, ...action.within ? ["--id", action.within.words] : []),
      ];
    case "seek": {
      if (action.within) break;
      const direction = action.direction === "down" ? undefined : action.direction.toUpperCase();
      return [["scrollUntilVisible", { element: selectorOf(action.on), direction }]];
    }
    case "wait":
      return [checkCommand(selectorOf(action.on), !!action.gone, action.timeoutMs)];
    case "claim":
      return [claimCommand(action)];
  }
  throw new NoSuchStep("Maestro has no such command");
}
