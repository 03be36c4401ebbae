/** Reading typed text back from its field. */
import { Failure, hasCode } from "../core/failure.ts";
import type { Screen, ScreenNode } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { sameScreen } from "../screen/change.ts";
import { compareTyped } from "../screen/formatting.ts";
import { follow } from "../screen/identity.ts";
import { digitless, normalize, quote } from "../screen/text.ts";
import { describe, isField, visibleNodes, whyUnproven } from "../screen/tree.ts";
import { type ActionContext, raise, type Severity, type Status } from "./context.ts";
import type { Focus } from "./focus.ts";
import { warnWhile } from "./last_action.ts";
import { poll, type PollResult } from "./poll.ts";
import { TIMEOUTS } from "./timeouts.ts";

export interface Typed extends Focus {
  screen: Screen;
  text: string;
  secret: boolean;
  /** The field was emptied first. */
  cleared: boolean;
}

/** One field, before the keys and after. */
interface FieldChange {
  was: ScreenNode;
  now: ScreenNode;
}

interface Reading {
  /**
   * - `moved_on`: the field has left the screen, as a code field does at its last digit.
   * - `cut`: it holds as much as it declares that it takes.
   * - `unsure`: the app may have meant it so.
   * - `hidden`: the tree does not show what it holds.
   */
  outcome: "arrived" | "moved_on" | "cut" | "unsure" | "hidden" | "lost";
  field?: FieldChange;
}

export interface ReadBack {
  status: Status;
  /** What the field holds, where it has formatted the text. */
  held?: string;
  /** Why the status is not `VERIFIED`. */
  reason?: string;
}

/** Masking every "1" would spoil a report. */
export const SHORTEST_SECRET = 4;

/** Throws `VERIFY_TIMEOUT` if keys were lost, changed or sent to another field. */
export async function readBack(context: ActionContext, typed: Typed): Promise<ReadBack> {
  const { device, profile } = context;
  const reading = await device.trace.time("verify", () => waitForText(device, typed));
  const { outcome, field } = reading;
  const hidden = typed.secret || !!field?.now.password;
  const [expected, actual] = [textBefore(typed, field?.was) + typed.text, field?.now.text ?? ""];
  if (outcome === "arrived") {
    warnWhile(context, (screen) => changedLater(typed, screen));
    return { status: "VERIFIED", held: hidden || actual === expected ? undefined : actual };
  }
  if (outcome === "moved_on") return { status: "DISPATCHED", reason: "the field has gone" };
  if (outcome === "hidden") return notReadBack(context);

  // What did arrive is most of the secret, and stays on the screen.
  const shows = field && !field.now.password && actual !== field.was.text;
  if (typed.secret && shows && actual.length >= SHORTEST_SECRET) device.secrets.add(actual);
  const reason = !field
    ? "no field has the focus, and the keys changed nothing"
    : hidden
    ? `it holds ${actual.length} characters, not ${expected.length}`
    : `it holds ${quote(actual)}, not ${quote(expected)}`;
  const place = field ? ` in ${describe(typed.screen, { ...field.was, text: "" })}` : "";
  const limit = outcome === "cut" ? `, as it takes at most ${field?.now.maxLength}` : "";
  const failure = new Failure(
    "VERIFY_TIMEOUT",
    `Cannot confirm the text${place}: ${reason}${limit}`,
    {
      details: hidden
        ? { expected_length: expected.length, actual_length: actual.length }
        : { expected, actual },
    },
  );
  raise(
    context,
    { cut: "warn", unsure: profile.unsureText, lost: "fail" }[outcome] as Severity,
    failure,
  );
  return {
    status: outcome === "cut" ? "VERIFIED" : "DISPATCHED",
    held: hidden ? undefined : actual,
    reason,
  };
}

/**
 * A render that comes late may put an old value back. An app that empties a field on purpose, as
 * after a wrong code, shows something else too.
 */
function changedLater(typed: Typed, screen: Screen): string | undefined {
  const { outcome, field } = readingOf(typed, screen);
  if (outcome !== "lost" || !field) return;
  const isEmptied = field.now.text === "" || field.now.text === field.was.text;
  const isNumber = /\p{Nd}/u.test(typed.text) && !/\p{L}/u.test(typed.text + field.now.text);
  // Other words may be a completion of the text.
  if (!isEmptied && !isNumber) return;
  if (isEmptied && textBesideFields(typed.screen) !== textBesideFields(screen)) return;
  const name = describe(typed.screen, { ...field.was, text: "" });
  return `${name} took the typed text, but the app then ${isEmptied ? "removed" : "changed"} it`;
}

export function notReadBack(context: ActionContext): ReadBack {
  const reason = "the text could not be read back";
  raise(context, context.profile.noEffect, new Failure("VERIFY_TIMEOUT", reason));
  return { status: "DISPATCHED", reason };
}

async function waitForText(device: Device, typed: Typed): Promise<Reading> {
  let last: Reading | undefined;
  const wait = { goal: "confirm the text", timeoutMs: TIMEOUTS.readBackMs };
  try {
    return await poll(device, wait, (screen): PollResult<Reading> => {
      last = readingOf(typed, screen);
      if (["arrived", "moved_on", "cut"].includes(last.outcome)) return { found: last };
      return { code: "VERIFY_TIMEOUT", reason: "the field does not hold the text" };
    });
  } catch (error) {
    if (last && hasCode(error, "VERIFY_TIMEOUT")) return last;
    if (hasCode(error, "SCREEN_UNREADABLE")) return { outcome: "hidden" };
    throw error;
  }
}

function textBefore({ cleared }: Typed, field: ScreenNode | undefined): string {
  return cleared ? "" : field?.text ?? "";
}

function readingOf(typed: Typed, screen: Screen): Reading {
  const { screen: before, node, text } = typed;
  const changeOf = (was: ScreenNode): FieldChange[] => {
    const now = follow({ screen: before, node: was }, screen);
    return now ? [{ was, now }] : [];
  };
  const fields = before.nodes.filter(isField).flatMap(changeOf);
  const changed = fields.filter(({ was, now }) => now.text !== was.text);
  const focused = fields.find(({ now }) => now.focused);
  const field = node ? changeOf(node)[0] : changed[0] ?? focused;
  if (!field && node) return { outcome: whyUnproven(screen) ? "hidden" : "moved_on" };
  if (!field) return { outcome: wentNowhere(before, screen) ? "lost" : "hidden" };

  const own = outcomeIn(typed, field);
  if (own === "arrived") return { outcome: own, field };
  const others = changed.filter(({ was }) => was !== field.was);
  if (others.length > 0) {
    // One box for each digit, with the focus moving on.
    const now = { ...field.now, text: changed.map(({ now }) => now.text).join("") };
    const boxes = { was: field.was, now };
    if (changed[0].was === field.was && outcomeIn(typed, boxes) === "arrived") {
      return { outcome: "arrived", field: boxes };
    }
    const focusMoved = !typed.chosen && changed.length === 1 && changed[0] === focused;
    if (focusMoved && outcomeIn(typed, focused) === "arrived") {
      return { outcome: "arrived", field: focused };
    }
    return { outcome: own === "hidden" ? "lost" : own, field };
  }
  // A field for tags or messages takes the text out again, and one that selects all replaces it.
  const consumed = own === "lost" && changed.length === 0 && text !== "" &&
    (field.now.text === text || textBesideFields(before) !== textBesideFields(screen));
  return { outcome: consumed ? "unsure" : own, field };
}

function outcomeIn(typed: Typed, { was, now }: FieldChange): Reading["outcome"] {
  const { text } = typed;
  const [had, has] = [textBefore(typed, was), now.text];
  if (now.password) return outcomeInPassword(text, had, { was, now });
  if (text === "") {
    return has === "" || (was.hint === "" && isNewHint(has, was.text)) ? "arrived" : "lost";
  }
  if (isInserted(has, text, had)) return "arrived";
  // Where a tree shows a hint as content, a text that equals the hint reads as none.
  if (has === "" && now.hint !== "" && normalize(now.hint) === normalize(had + text)) {
    return "hidden";
  }
  if (has === had) return "lost";
  // What it showed before may have been a placeholder or a selection, which the text replaced.
  const comparisons = [had + text, text].map((meant) => compareTyped(meant, has));
  if (comparisons.includes("same")) return "arrived";
  if (has.length === now.maxLength && (had + text).startsWith(has)) return "cut";
  return comparisons.includes("unsure") ? "unsure" : "lost";
}

/** The text stands whole in the value, wherever the caret was, and the rest is what was there. */
function isInserted(value: string, text: string, before: string): boolean {
  for (let at = value.indexOf(text); at >= 0; at = value.indexOf(text, at + 1)) {
    if (value.slice(0, at) + value.slice(at + text.length) === before) return true;
  }
  return false;
}

/** Dots tell only a length. Those that were there before may have been a placeholder. */
function outcomeInPassword(text: string, had: string, field: FieldChange): Reading["outcome"] {
  const { length } = field.now.text;
  const lengths = [text.length, [...text].length];
  if (lengths.includes(length - had.length)) return "arrived";
  if (lengths.includes(length)) return length === had.length ? "unsure" : "arrived";
  if (length > 0) return length === field.now.maxLength ? "cut" : "lost";
  // A hint that is still drawn in the field's place proves that the field is empty.
  const [was, is] = [field.was, field.now].map(({ native, hint }) => native?.text === hint && hint);
  return is && was === is ? "lost" : "hidden";
}

/** What a cleared field shows is a hint only if it is no remnant of what the field held. */
function isNewHint(value: string, held: string): boolean {
  if (held.includes(value)) return false;
  for (let split = 0; split <= value.length; split++) {
    if (held.startsWith(value.slice(0, split)) && held.endsWith(value.slice(split))) return false;
  }
  return true;
}

function textBesideFields(screen: Screen): string {
  return digitless(
    visibleNodes(screen).filter((it) => !isField(it)).map((it) => it.text).join("\n"),
  );
}

/** The platform tells what has the focus, nothing has it, and the keys changed nothing. */
function wentNowhere(before: Screen, screen: Screen): boolean {
  const nodes = visibleNodes(screen);
  return !screen.keyboard && nodes.some((it) => it.focusable) &&
    !nodes.some((it) => it.focused) && sameScreen(before, screen);
}
