/** What a recording holds, in no format's terms, and what a format must do to write it. */
import type { Operator } from "../assertions/verdict.ts";
import type { Point } from "../core/geometry.ts";
import type { Platform, Screen, ScreenNode } from "../core/screen.ts";
import type { Direction } from "../engine/scrolling.ts";
import type { Directive, Selector } from "../formats/argent/flow.ts";
import type { Binding } from "../formats/scenario/bindings.ts";
import type { Query } from "../screen/query.ts";
import type { AssertionType } from "../workspace/assertion_types.ts";

export const FORMATS = ["scenario", "flow"] as const;
export type Format = typeof FORMATS[number];

export interface Element {
  screen: Screen;
  node: ScreenNode;
}

/** An element as the recording's format names it: a flow by a selector, a scenario by a binding. */
export interface Handle {
  words: string;
  selector?: Selector;
  binding?: Binding;
}

/** `see` must name it by what it says, and `read` must not. */
export type Use = "touch" | "type" | "see" | "read";

/** A loose text is a part of any text, or an id, as `assert --target` takes it. */
export type Sought = Query & { loose?: boolean };

/** A move that scrolled. */
export interface Scrolled {
  /** Where the content lay. */
  direction: Direction;
  /** The scroller, unless it is the main one. */
  within?: Handle;
  /** The fingerprints of what was in view before. */
  inView: number[];
}

/** Points are in fractions of the screen. */
export type Deed =
  | { kind: "launch"; app: string; restart: boolean }
  | { kind: "open"; url: string }
  | { kind: "stop" | "clear" | "uninstall"; app: string }
  | { kind: "install"; path: string }
  | { kind: "orientation"; orientation: "portrait" | "landscape" }
  | { kind: "wifi"; on: boolean }
  | { kind: "touch"; on?: Handle; at: Point; times?: number; holdMs?: number; field?: string }
  | {
    kind: "type";
    on?: Handle;
    field?: string;
    /** Empty when it is the `secret` of that name. */
    text: string;
    secret?: string;
    /** How many characters were cleared first. */
    cleared?: number;
    submit?: boolean;
  }
  | { kind: "key"; key: string }
  | { kind: "back" | "dismiss"; mechanism: string }
  | { kind: "answer"; decision: string; on?: Handle }
  | {
    kind: "swipe";
    /** The finger's. */
    direction: Direction;
    on?: Handle;
    line?: { from: Point; to: Point };
    durationMs?: number;
  }
  | { kind: "scroll"; direction: Direction; within?: Handle }
  | { kind: "seek"; on: Handle; direction: Direction; within?: Handle }
  | { kind: "wait"; on: Handle; gone?: boolean; timeoutMs?: number }
  | {
    kind: "claim";
    type: AssertionType;
    on?: Handle;
    expected?: string;
    operator?: Operator;
    count?: number;
    pattern?: string;
    tolerance?: number;
    timeoutMs?: number;
  }
  | { kind: "directive"; step: Directive };

export type Act = Deed & {
  /** What it brought onto the screen, the best to wait for first. */
  landmarks?: Handle[];
  scrolled?: Scrolled;
  /** How a flow writes it unless it is folded into another. */
  asCalled?: Directive;
};

export type ActOf<K extends Act["kind"]> = Extract<Act, { kind: K }>;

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
  device?: string;
  platform?: Platform;
  /** The app that was in front when the first act was made. */
  front?: string;
  acts: Act[];
  /** `shown`: it went into a field that does not hide it. */
  secrets: { name: string; env?: string; shown?: boolean }[];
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
  name(element: Element, use: Use, isSecret: (text: string) => boolean): Handle | undefined;
  /** `found` is what the query gave. Without it, the check is for an absence. */
  nameSought(sought: Sought, screen: Screen, found?: ScreenNode): Handle | undefined;
  finds(screen: Screen, handle: Handle): boolean;
  /** The steps for it, a line each, were it to follow the recording's acts. */
  describe(act: Act, recording: Recording): string[];
  /** The files that finishing would replace. */
  filesAt(path: string): string[];
  draft(recording: Recording): Draft;
  /** The variable that a replay takes this secret from. */
  variableFor(secret: string): string;
}

/** Its message completes "Not recorded: ". */
export class Unwritable extends Error {}

/** It does nothing in the app, so what follows may still be the start of the test. */
export function isSetUp(act: Act): boolean {
  return ["stop", "clear", "install", "uninstall", "orientation", "wifi"].includes(act.kind) ||
    act.kind === "directive" && act.step.kind === "echo";
}

/** An act's own landmark is a wait after it, unless the user has given one. */
export function withWaits(acts: Act[]): Act[] {
  return acts.flatMap((act, at): Act[] => {
    const [next, on] = [acts[at + 1], act.landmarks?.[0]];
    return on && !(next?.kind === "wait" && !next.gone) ? [act, { kind: "wait", on }] : [act];
  });
}

export async function writerOf(format: Format): Promise<Writer> {
  return format === "flow"
    ? (await import("./flow/writer.ts")).flowWriter
    : (await import("./scenario/writer.ts")).scenarioWriter;
}
