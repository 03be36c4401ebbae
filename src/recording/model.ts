/** What a recording holds, in no format's terms, and what a format must do to write it. */
import type { AssertionType } from "../assertions/types.ts";
import type { Operator } from "../assertions/verdict.ts";
import type { Direction, Point, Size } from "../core/geometry.ts";
import type { Platform, Screen, ScreenNode } from "../core/screen.ts";
import type { Directive, FlowSelector } from "../formats/argent/flow.ts";
import type { Binding } from "../formats/scenario/bindings.ts";
import type { StepArgs } from "../runner/context.ts";
import type { Query } from "../screen/query.ts";
import type { NamedElement } from "../screen/row_titles.ts";

export const FORMATS = ["scenario", "flow", "maestro"] as const;
export type Format = typeof FORMATS[number];

/** A verb as it was called, with the arguments that a step may have. */
export interface VerbCall {
  name: string;
  args: StepArgs;
  positionals: string[];
  /** It changes the device or what lies behind it, and is no mere read. */
  changes: boolean;
  takes(key: string): boolean;
}

/** `text` and `id` are patterns. */
export interface MaestroSelector {
  text?: string;
  id?: string;
  childOf?: MaestroSelector;
  containsChild?: MaestroSelector;
}

/** An element as the recording's format names it: a flow by a selector, a scenario by a binding. */
export interface RecordedTarget {
  words: string;
  selector?: FlowSelector;
  binding?: Binding;
  maestro?: MaestroSelector;
  /** Maestro's `text` is compared with just what the element says. */
  isReadable?: boolean;
  /** The format finds it only by its place, though it has a name that a verb could use. */
  byPlace?: boolean;
}

/** `see` must name it by what it says, and `read` must not. */
export type TargetUse = "touch" | "type" | "see" | "read";

/** A loose text is a part of any text, or an id, as `assert --target` takes it. */
export type CheckQuery = Query & { loose?: boolean };

/** A move that scrolled. */
export interface Scrolled {
  /** Where the content lay. */
  direction: Direction;
  /** The scroller, unless it is the main one. */
  within?: RecordedTarget;
  /** The fingerprints of what was in view before. */
  inView: number[];
}

/** Points are in fractions of the screen. */
export type ActionDetails =
  | { kind: "launch"; app: string; restart: boolean }
  | { kind: "open"; url: string }
  | { kind: "stop" | "clear" | "uninstall"; app: string }
  | { kind: "install"; path: string }
  | { kind: "orientation"; orientation: "portrait" | "landscape" }
  | { kind: "wifi"; on: boolean }
  | {
    kind: "touch";
    on?: RecordedTarget;
    at: Point;
    times?: number;
    holdMs?: number;
    field?: string;
  }
  | {
    kind: "type";
    on?: RecordedTarget;
    field?: string;
    /** Empty when it is the `secret` of that name. */
    text: string;
    secret?: string;
    /** How many characters were cleared first. */
    cleared?: number;
    /** The field held text already. */
    appends?: boolean;
    submit?: boolean;
  }
  | { kind: "key"; key: string }
  | { kind: "back" | "dismiss"; mechanism: string }
  | { kind: "answer"; decision: string; on?: RecordedTarget }
  | {
    kind: "swipe";
    /** The finger's. */
    direction: Direction;
    on?: RecordedTarget;
    line?: { from: Point; to: Point };
    durationMs?: number;
  }
  | { kind: "scroll"; direction: Direction; within?: RecordedTarget }
  | { kind: "seek"; on: RecordedTarget; direction: Direction; within?: RecordedTarget }
  | { kind: "wait"; on: RecordedTarget; gone?: boolean; timeoutMs?: number }
  | {
    kind: "claim";
    type: AssertionType;
    on?: RecordedTarget;
    expected?: string;
    operator?: Operator;
    count?: number;
    pattern?: string;
    tolerance?: number;
    timeoutMs?: number;
  }
  | {
    kind: "verb";
    /** Its command line. */
    words: string[];
    /** The text that it types. */
    typed?: string;
    /** The name of the secret that it types, which is not among the words. */
    secret?: string;
    purpose?: "setUp" | "check";
    /** A `${NAME}` in its words is a variable, and not text. */
    hasVariables?: boolean;
  }
  | { kind: "directive"; step: Directive };

export type RecordedAction = ActionDetails & {
  /** What it brought onto the screen, the best to wait for first. */
  autoWaits?: RecordedTarget[];
  scrolled?: Scrolled;
  /** How a flow writes it unless it is folded into another. */
  asCalled?: Directive;
};

export type RecordedActionOf<K extends RecordedAction["kind"]> = Extract<
  RecordedAction,
  { kind: K }
>;

export interface Recording {
  version: 1;
  /** Tells it from a later one of the same name. */
  id: string;
  name: string;
  format: Format;
  /** Where the test will be written. Absolute. */
  path: string;
  /** An existing test may be replaced. */
  force?: boolean;
  app?: string;
  prerequisite?: string;
  /** A replay on the web starts with what the browser has stored. */
  keepStorage?: boolean;
  device?: string;
  platform?: Platform;
  /** The app that was in front when the first act was made. */
  front?: string;
  /** The browser's size, and the page that it showed before the first act. */
  viewport?: Size;
  openAtStart?: string;
  /** The sites on which a password was typed. */
  signInSites?: string[];
  /** A permission prompt of the system was answered. */
  prompted?: boolean;
  acts: RecordedAction[];
  /** `shown`: it went into a field that does not hide it. */
  secrets: { name: string; env?: string; shown?: boolean }[];
  /** What requests captured, the longest first. A value may be a token, so it is not kept. */
  captured?: { name: string; length: number; hash: string }[];
  /** What was done to the device and is not in `acts`, and other things to know at the end. */
  warnings: string[];
  /** The verb that has sent something and has not been recorded yet. */
  underWay?: string;
}

export interface Draft {
  /** One line a step. */
  summary: string[];
  warnings: string[];
  text: string;
  /** Gives the paths of the files that it wrote beside the test. */
  save(): Promise<string[]>;
}

export interface Writer {
  /** Checked with the format's own matcher to give this very element. */
  name(
    element: NamedElement,
    use: TargetUse,
    isSecret: (text: string) => boolean,
  ): RecordedTarget | undefined;
  /** `found` is what the query gave. Without it, the check is for an absence. */
  nameQuery(sought: CheckQuery, screen: Screen, found?: ScreenNode): RecordedTarget | undefined;
  finds(screen: Screen, handle: RecordedTarget): boolean;
  /** The steps for it, a line each, were it to follow the recording's acts. */
  describe(action: RecordedAction, recording: Recording): string[];
  /** The files that finishing would replace. */
  filesAt(path: string): string[];
  draft(recording: Recording): Draft;
  /** The variable that a replay takes this secret from. */
  variableFor(secret: Recording["secrets"][number]): string;
}

/** Its message completes "Not recorded: ". */
export class Unwritable extends Error {}

/** The format has no step of its own for it, so a call of a verb becomes a `mauto:` step. */
export class NoSuchStep extends Unwritable {}

/** It does nothing in the app, so what follows may still be the start of the test. */
export function isSetUp(action: RecordedAction): boolean {
  return ["stop", "clear", "install", "uninstall", "orientation", "wifi"].includes(action.kind) ||
    action.kind === "directive" && action.step.kind === "echo" ||
    action.kind === "verb" && action.purpose === "setUp";
}

/** The app that the test is of. */
export function appOf({ app, acts, front }: Recording): string | undefined {
  const first = acts.find((action) => !isSetUp(action));
  return app ?? (first?.kind === "launch" ? first.app : front);
}

/** An action's first auto-wait follows it, unless the user has given one. */
export function withWaits(acts: RecordedAction[]): RecordedAction[] {
  return acts.flatMap((action, at): RecordedAction[] => {
    const [next, on] = [acts[at + 1], action.autoWaits?.[0]];
    return on && !(next?.kind === "wait" && !next.gone) ? [action, { kind: "wait", on }] : [action];
  });
}

/** What has gone again by the time of `screen` was a splash or a banner. */
export function dropPassingWaits({ acts }: Recording, writer: Writer, screen?: Screen): void {
  const last = acts.at(-1);
  if (!screen || !last?.autoWaits) return;
  last.autoWaits = last.autoWaits.filter((handle) => writer.finds(screen, handle));
}
