/** The flags that name a target, and finding it. */
import * as z from "zod";
import { readSoon } from "../../actions/poll.ts";
import { VERB_PROFILE } from "../../actions/profiles.ts";
import {
  hasSelector,
  locatorFor,
  type Selector,
  selectorOf,
  type Suits,
} from "../../actions/selector.ts";
import { messageOf } from "../../core/failure.ts";
import type { Point } from "../../core/geometry.ts";
import { type Element, ROLES } from "../../core/screen.ts";
import type { Device } from "../../device/device.ts";
import { MATCH_MODES } from "../../screen/text.ts";
import { describe } from "../../screen/tree.ts";
import { rejected } from "../arguments.ts";
import type { Verb } from "../verb.ts";

const words = z.string().regex(/\S/, "must not be blank").optional();

export const milliseconds = z.int().min(0).max(3_600_000).optional();

export const QUERY = {
  text: words.describe("Visible text, else accessibility label, else hint"),
  label: words.describe("Accessibility label only"),
  id: words.describe("Resource id, accessibility identifier or test id"),
  role: z.enum(ROLES).optional().describe("The kind of element"),
  within: words.describe("Only inside the element with this id, or the row with this text"),
  nth: z.int().min(0).optional().describe("The Nth match in reading order, from 0"),
  match: z.enum(MATCH_MODES).optional().describe("How texts compare (default: normalized)"),
  ref: words.describe("A ref from observe, find or a reply's diff"),
};

export const SELECTOR_ARGS = {
  ...QUERY,
  wait_ms: milliseconds.describe("How long to wait for the target (default: 1500)"),
};

export const SELECTOR_ALIASES = { id: "--resource-id" };

export type SelectorArgs = Selector & { wait_ms?: number };

type Named = Pick<Verb, "name" | "examples">;

/** Refuses flags that contradict each other or narrow nothing. */
export function checkSelector(verb: Named, selector: Selector, { required = false } = {}): void {
  const { ref, text, label, id, role, within, nth, match } = selector;
  if (!hasSelector(selector) && (required || within !== undefined || nth !== undefined)) {
    throw rejected(verb, "text", "name a target with --text, --id, --label, --role or --ref");
  }
  if (ref !== undefined && [text, label, id, role, within, nth].some((it) => it !== undefined)) {
    throw rejected(verb, "ref", "--ref names one element, so leave out --text, --id and the like");
  }
  for (const source of match === "regex" ? [text, label] : []) {
    try {
      new RegExp(source ?? "");
    } catch (error) {
      throw rejected(verb, "match", messageOf(error));
    }
  }
}

/** Two comma-separated numbers, trimmed and rounded. */
export function parsePoint(verb: Named, field: string, text: string): Point {
  const parts = text.split(",").map((part) => part.trim() === "" ? NaN : Number(part));
  if (parts.length !== 2 || !parts.every((part) => Number.isFinite(part) && part >= 0)) {
    throw rejected(
      verb,
      field,
      `--${field} must be x,y with two numbers of 0 or more, not "${text}"`,
    );
  }
  return { x: Math.round(parts[0]), y: Math.round(parts[1]) };
}

export const SYSTEM_WAIT_MS = 4000;

/** System surfaces animate for longer. Costs no extra read: the wait reuses this one. */
export async function findMsFor(device: Device, { wait_ms }: SelectorArgs): Promise<number> {
  return wait_ms ?? ((await readSoon(device)).systemUi ? SYSTEM_WAIT_MS : VERB_PROFILE.findMs);
}

/** The element that the flags name, if they name one, and how long to wait for it. */
export async function targetOf(device: Device, args: SelectorArgs, suits?: Suits) {
  if (!hasSelector(args)) return {};
  return { on: locatorFor(device, selectorOf(args), suits), findMs: await findMsFor(device, args) };
}

export function describeTarget({ target }: { target?: Element }): string | undefined {
  return target && describe(target.screen, target.node);
}
