/** For each device verb: what to watch while it runs, and the acts that it comes to. */
import type { Point, Size } from "../core/geometry.ts";
import { relative, resolve } from "../core/path.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import { type Aim, finderFor, isAimed } from "../engine/finder.ts";
import type { Direction } from "../engine/scrolling.ts";
import { isField } from "../engine/typing.ts";
import { findAll } from "../screen/query.ts";
import { type Act, isSetUp, Unwritable } from "./acts.ts";
import {
  addClaim,
  addFind,
  addWait,
  type Asserted,
  type Evidence,
  queryOf,
  refuseSecrets,
} from "./checks.ts";
import { scrollerOf } from "./elements.ts";
import { addSwipe, addTouch, addTyping, directionOf, roundedFraction } from "./gestures.ts";
import type { Take, Watch } from "./take.ts";

/** The arguments of the verbs below. Each verb has those that it is told by. */
export interface Args extends Asserted {
  app: string;
  url: string;
  path: string;
  button: string;
  decision: string;
  orientation: "portrait" | "landscape";
  state: "on" | "off";
  direction?: Direction;
  value?: string;
  secret_env?: string;
  expect_text?: string;
  expect_gone?: string;
  duration?: number;
  timeout_ms?: number;
  secret?: boolean;
  clear?: boolean;
  submit?: boolean;
  restart?: boolean;
  scroll?: boolean;
  gone?: boolean;
}

/** The same of their replies. */
export interface Data {
  status?: string;
  pass?: boolean | null;
  evidence?: Evidence;
  matches?: { ref: string }[];
  resolved?: { mechanism: string };
  tapped?: number[];
  double_tapped?: number[];
  long_pressed?: number[];
  swiped?: string | number[];
}

export interface Telling {
  /** It goes by the screen before it, which is read if the verb will not. */
  looks?(args: Args, take: Take): boolean;
  /** It may bring something to wait for. */
  leads?(args: Args): boolean;
  /** It speaks of points, so the screen's size is needed. */
  points?: boolean;
  watch?(args: Args, take: Take): Watch;
  tell(take: Take, args: Args, data: Data, size: Size): void;
}

const LONG_PRESS_MS = 500;
const always = () => true;
const unlessAimed = (args: Args) => !isAimed(args);

function finding({ context }: Take, aim: Aim, prefer?: (node: ScreenNode) => boolean): Watch {
  if (!isAimed(aim)) return {};
  const finder = finderFor(context.device, { ...queryOf(aim), ref: aim.ref }, prefer);
  return {
    find(screen: Screen) {
      const seen = finder(screen);
      return "found" in seen ? seen.found : undefined;
    },
  };
}

function placed(size: Size, [x, y]: number[]): Point {
  return roundedFraction({ size }, { x, y });
}

const touch: Telling = {
  ...{ looks: unlessAimed, leads: always, points: true },
  watch: (args, take) => finding(take, args),
  tell: (take, { duration }, { tapped, double_tapped, long_pressed }, size) =>
    addTouch(take, {
      at: placed(size, (tapped ?? double_tapped ?? long_pressed)!),
      times: double_tapped && 2,
      holdMs: long_pressed && (duration ?? LONG_PRESS_MS),
    }),
};

function plain(act: (args: Args, take: Take) => Act): Telling {
  return { tell: (take, args) => take.add(act(args, take)) };
}

const stop: Telling = {
  tell(take, { app }) {
    take.add({ kind: "stop", app });
    take.note(`Stopping is recorded only if a launch of ${app} comes next, as a restart.`);
  },
};

function addAnswer(take: Take, decision: string, { resolved }: Data): void {
  const screen = take.before;
  const [node] = screen ? findAll(screen, { text: resolved?.mechanism.replace(/^tap:/, "") }) : [];
  const on = take.name(screen && node && { screen, node }, "touch");
  take.add({ kind: "answer", decision, on, landmarks: take.landmarks(screen) });
}

function addPress(take: Take, { button }: Args, data: Data): void {
  const mechanism = data.resolved?.mechanism ?? "";
  const landmarks = take.landmarks(take.before);
  switch (button.toLowerCase()) {
    case "grant_permission":
      return addAnswer(take, "allow", data);
    case "deny_permission":
      return addAnswer(take, "deny", data);
    case "press_back":
      return take.add({ kind: "back", mechanism, landmarks });
    case "dismiss_keyboard":
      return take.add({ kind: "dismiss", mechanism });
    default:
      return take.add({ kind: "key", key: button.toUpperCase(), landmarks });
  }
}

export function addLaunch(take: Take, app: string, restart: boolean): void {
  refuseSecrets(take, URL.parse(app)?.search, URL.parse(app)?.password);
  // The first launch is replayed as a restart, so that every replay starts alike.
  const isFirst = take.recording.acts.every(isSetUp) && !take.recording.prerequisite;
  const cold = restart || isFirst;
  const landmarks = take.landmarks(cold ? undefined : take.before);
  const wasOpen = !restart && take.before?.app === app && take.recording.acts.length === 0;
  take.add({ kind: "launch", app, restart: cold, landmarks });
  if (!isFirst || !wasOpen) return;
  take.warn(`${app} was open already, and a replay restarts it. To start alike, use --restart.`);
}

export const TELLINGS: Record<string, Telling> = {
  "tap": touch,
  "double-tap": touch,
  "long-press": touch,
  "type": {
    looks: unlessAimed,
    leads: ({ submit, value }) => !!submit || !!value?.includes("\n"),
    watch: (args, take) => ({ ...finding(take, args, isField), texts: [args.value ?? ""] }),
    tell(take, { value, secret, secret_env: env, clear, submit }) {
      const text = env === undefined ? value ?? (secret ? undefined : "") : take.context.env[env];
      addTyping(take, { text, env, clear, submit, secret: secret || env !== undefined });
    },
  },
  "swipe": {
    ...{ looks: unlessAimed, points: true },
    watch: (args, take) => finding(take, args),
    tell(take, { direction, duration: durationMs }, { swiped }, size) {
      if (!Array.isArray(swiped)) return addSwipe(take, { direction: direction!, durationMs });
      const line = { from: placed(size, swiped), to: placed(size, swiped.slice(2)) };
      addSwipe(take, { direction: directionOf(line, take.before), line, durationMs });
    },
  },
  "scroll": {
    watch(args, take) {
      const { within } = args;
      if (isAimed(args) || within === undefined) return finding(take, args);
      const [byId, byText] = [{ id: within }, { text: within }].map((aim) => finding(take, aim));
      return { find: (screen) => byId.find!(screen) ?? byText.find!(screen) };
    },
    tell(take, args) {
      const direction = args.direction!;
      const scrolled = take.scrolled(direction, take.target && scrollerOf(take.target));
      if (!scrolled) throw new Unwritable("no selector gives just that scroller");
      take.add({ kind: "scroll", direction, within: scrolled.within, scrolled });
    },
  },
  "press": { looks: always, leads: ({ button }) => !/^dismiss/i.test(button), tell: addPress },
  "permission respond": {
    leads: always,
    tell: (take, { decision }, data) => addAnswer(take, decision, data),
  },
  "launch": {
    looks: ({ restart }) => !restart,
    leads: always,
    tell: (take, { app, restart = false }) => addLaunch(take, app, restart),
  },
  "open-url": {
    ...{ looks: always, leads: always },
    tell(take, { url }) {
      const { recording: { acts, prerequisite }, context: { device } } = take;
      const isStart = device.info.platform === "chromium" && acts.every(isSetUp) && !prerequisite;
      if (isStart) return addLaunch(take, url, true);
      refuseSecrets(take, url);
      take.add({ kind: "open", url, landmarks: take.landmarks(take.before) });
    },
  },
  "terminate": stop,
  "app stop": stop,
  "app clear": plain(({ app }) => ({ kind: "clear", app })),
  "uninstall": plain(({ app }) => ({ kind: "uninstall", app })),
  "install": plain(({ path }, { context: { cwd, workspace } }) => ({
    kind: "install",
    path: relative(workspace.project, resolve(cwd, path)),
  })),
  "orientation": plain(({ orientation }) => ({ kind: "orientation", orientation })),
  "network wifi": plain(({ state }) => ({ kind: "wifi", on: state === "on" })),
  "find": {
    tell: (take, args, { matches }) =>
      addFind(take, args, matches?.[0]?.ref, args.scroll ? args.direction ?? "down" : undefined),
  },
  "wait": {
    tell: (take, args) =>
      addWait(take, args, { gone: args.gone, timeoutMs: args.timeout_ms ?? args.wait_ms }),
  },
  "assert": {
    tell(take, args, { pass, evidence }) {
      if (pass) addClaim(take, args, evidence);
      else take.note("Not recorded: only an assertion that passed is.");
    },
  },
};

export function addExpectations(take: Take, args: Args): void {
  const { expect_text: shows, expect_gone: goes, timeout_ms: timeoutMs } = args;
  const match = args.match === "contains" ? "contains" : undefined;
  if (shows !== undefined) addWait(take, { text: shows, match }, { timeoutMs });
  if (goes !== undefined) addWait(take, { text: goes, match }, { gone: true, timeoutMs });
}
