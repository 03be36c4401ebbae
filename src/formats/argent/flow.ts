/** An Argent flow as plain data. What the author left out stays out, so that it can be written back. */
import type { Point } from "../../core/geometry.ts";
import type { Platform } from "../../core/screen.ts";
import type { Direction } from "../../engine/scrolling.ts";
import type { Position } from "../../source/position.ts";
import type { ToolCall } from "./tools.ts";

export const NAME = /^[A-Za-z0-9_-]+$/;

export const SCOPES = ["within", "after", "next"] as const;

export interface Fields {
  id?: string;
  text?: string | { matches: string };
  role?: string;
  any?: true;
  within?: Selector;
  after?: Selector;
  next?: Selector;
}

/** A bare string is loose: an id, or else a text. */
export type Selector = string | Fields;

/** A point is in fractions of the screen. */
export type Place = Selector | Point;

export function isPoint(place: Place): place is Point {
  return typeof place === "object" && "x" in place;
}

export const TEXT_TESTS = ["contains", "equals", "matches"] as const;

export type Condition =
  | { is: "exists" | "visible" | "hidden"; selector: Selector }
  | { is: typeof TEXT_TESTS[number]; selector: Selector; text: string };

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
  | { kind: "type"; into: Selector; text: string; submit?: boolean }
  | { kind: "scroll-to"; target: Selector; direction?: Direction; within?: Selector }
  | { kind: "await"; condition: Condition; timeout?: number }
  | { kind: "idle"; stableFor?: number; timeout?: number }
  | { kind: "assert"; condition: Condition }
  | { kind: "when"; guard: Condition | Platform; steps: FlowStep[] }
  | { kind: "wait"; ms: number }
  | { kind: "echo"; message: string }
  | { kind: "snapshot"; name: string; maxMismatch?: number; cropOn?: Selector }
  | { kind: "run"; path: string }
  | { kind: "pinch"; on?: Selector; scale: number }
  | { kind: "rotate"; on?: Selector; by: number }
  | { kind: "script"; path: string; timeout?: number }
  | { kind: "tool" } & ToolCall;

export type Kind = Directive["kind"];

export type DirectiveOf<K extends Kind> = Extract<Directive, { kind: K }>;

/** A step that was read from a file has its place there. */
export type FlowStep = Directive & { at?: Position };

export interface Flow {
  executionPrerequisite?: string;
  steps: FlowStep[];
}
