/** An Argent flow as plain data. What the author left out stays out, so that it can be written back. */
import type { Direction, Point } from "../../core/geometry.ts";
import type { Platform } from "../../core/screen.ts";
import type { Position } from "../../parsing/position.ts";
import type { Warning } from "../../runner/test.ts";
import type { ToolCall } from "./tools.ts";

export const NAME = /^[A-Za-z0-9_-]+$/;

export const SCOPES = ["within", "after", "next"] as const;

export interface Fields {
  id?: string;
  text?: string | { matches: string };
  role?: string;
  any?: true;
  within?: FlowSelector;
  after?: FlowSelector;
  next?: FlowSelector;
}

/** A bare string is loose: an id, or else a text. */
export type FlowSelector = string | Fields;

/** A point is in fractions of the screen. */
export type Place = FlowSelector | Point;

export function isPoint(place: Place): place is Point {
  return typeof place === "object" && "x" in place;
}

export const TEXT_TESTS = ["contains", "equals", "matches"] as const;

export type Condition =
  | { is: "exists" | "visible" | "hidden"; selector: FlowSelector }
  | { is: typeof TEXT_TESTS[number]; selector: FlowSelector; text: string };

export interface ChromiumLaunch {
  path: string;
  args?: string[];
}

export interface Apps {
  native?: string;
  ios?: string;
  android?: string;
  vega?: string;
  chromium?: ChromiumLaunch;
}

/** It has exactly one of `direction`, `to` and `by`. */
export interface Swipe {
  from?: Place;
  direction?: Direction;
  to?: Place;
  by?: Partial<Point>;
  momentum?: boolean;
  duration?: number;
}

export type Directive =
  | { kind: "launch"; app: string | Apps }
  | { kind: "tap"; on: Place; times?: number }
  | { kind: "long-press"; on: Place; duration?: number }
  | { kind: "swipe" } & Swipe
  | { kind: "type"; into: FlowSelector; text: string; submit?: boolean }
  | { kind: "scroll-to"; target: FlowSelector; direction?: Direction; within?: FlowSelector }
  | { kind: "await"; condition: Condition; timeout?: number }
  | { kind: "idle"; stableFor?: number; timeout?: number }
  | { kind: "assert"; condition: Condition }
  | { kind: "when"; guard: Condition | Platform; steps: FlowStep[] }
  | { kind: "wait"; ms: number }
  | { kind: "echo"; message: string }
  | { kind: "snapshot"; name: string; maxMismatch?: number; cropOn?: FlowSelector }
  | { kind: "run"; path: string }
  | { kind: "pinch"; on?: FlowSelector; scale: number }
  | { kind: "rotate"; on?: FlowSelector; by: number }
  | { kind: "script"; path: string; timeout?: number }
  | { kind: "mauto"; words: string[] }
  | { kind: "tool" } & ToolCall;

export type Kind = Directive["kind"];

export type DirectiveOf<K extends Kind> = Extract<Directive, { kind: K }>;

/** A step that was read from a file has its place there. */
export type FlowStep = Directive & { at?: Position };

export interface Flow {
  executionPrerequisite?: string;
  steps: FlowStep[];
  /** Of how its file is written. */
  warnings?: Warning[];
}
