/** Reading typed text back from its field. */
import { clock } from "../core/clock.ts";
import { Failure, hasCode } from "../core/failure.ts";
import type { Screen } from "../core/screen.ts";
import type { Device } from "../device/device.ts";
import { compareTyped, isMasked, isNationalForm } from "../screen/formatting.ts";
import { quote } from "../screen/text.ts";
import { describe } from "../screen/tree.ts";
import { type ActionContext, raise, type Severity, type Status, warnOnce } from "./context.ts";
import { lastAction, warnWhile } from "./last_action.ts";
import { poll, type PollResult } from "./poll.ts";
import { TIMEOUTS } from "./timeouts.ts";
import {
  type FieldChange,
  type Reading,
  readingOf,
  textBefore,
  textBesideFields,
  type Typed,
} from "./typed_text.ts";

export interface ReadBack {
  status: Status;
  /** What the field holds, where it has formatted the text. */
  held?: string;
  /** Why the status is not `VERIFIED`. */
  reason?: string;
}

/** A field may complete a time or a date, and shorten a URL. */
const REWRITTEN = /^\d+([:/]\d+)+$|^\d{1,4}([.-])\d\d?\2\d{1,4}$|^\w+:\/\/|^www\./;

/** Throws `VERIFY_TIMEOUT` if keys were lost, changed or sent to another field. */
export async function readBack(context: ActionContext, typed: Typed): Promise<ReadBack> {
  const { device, profile } = context;
  const reading = await device.trace.time("verify", () => waitForText(device, typed));
  const { outcome, field, next } = reading;
  const hidden = typed.secret || !!field?.now.password;
  const [expected, actual] = [textBefore(typed, field?.was) + typed.text, field?.now.text ?? ""];
  if (outcome === "arrived") {
    warnWhile(context, (screen) => changedLater(typed, screen));
    watchForLateFilter(context, typed, field);
    return { status: "VERIFIED", held: hidden || actual === expected ? undefined : actual };
  }
  if (outcome === "moved_on") return { status: "DISPATCHED", reason: "the field has gone" };
  if (outcome === "hidden") return notReadBack(context);

  // What did arrive is most of the secret, and stays on the screen.
  const shows = field && !field.now.password && actual !== field.was.text;
  if (typed.secret && shows) device.secrets.addUnlessShort(actual);
  const reason = !field
    ? "no field has the focus, and the keys changed nothing"
    : hidden
    ? `it holds ${actual.length} characters, not ${expected.length}`
    : `it holds ${quote(actual)}, not ${quote(expected)}`;
  const place = field ? ` in ${describe(typed.screen, { ...field.was, text: "" })}` : "";
  const limit = outcome === "cut" ? `, as it takes at most ${field?.now.maxLength}` : "";
  const rest = next
    ? `, and the rest went to ${describe(typed.screen, { ...next, text: "" })}`
    : "";
  const failure = new Failure(
    "VERIFY_TIMEOUT",
    `Cannot confirm the text${place}: ${reason}${limit}${rest}`,
    {
      details: hidden
        ? { expected_length: expected.length, actual_length: actual.length }
        : { expected, actual },
    },
  );
  raise(
    context,
    { cut: "warn", spread: "warn", unsure: profile.unsureText, lost: "fail" }[outcome] as Severity,
    failure,
  );
  return {
    status: outcome === "cut" || outcome === "spread" ? "VERIFIED" : "DISPATCHED",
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
  // Other words may be a completion of the text.
  if (!isEmptied && !isNumber(typed.text, field.now.text)) return;
  if (isEmptied && textBesideFields(typed.screen) !== textBesideFields(screen)) return;
  return changeMessage(typed, field, isEmptied ? "" : field.now.text);
}

function isNumber(typed: string, held: string): boolean {
  return /\p{Nd}/u.test(typed) && !/\p{L}/u.test(typed + held) && !isMasked(typed, held);
}

function changeMessage({ screen, secret }: Typed, { was, now }: FieldChange, held: string): string {
  const took = `${describe(screen, { ...was, text: "" })} took the typed text, but the app then`;
  if (held === "") return `${took} removed it`;
  // What is left of a secret is not masked in a report.
  return secret || now.password ? `${took} changed it` : `${took} changed it to ${quote(held)}`;
}

/**
 * An app may filter a field as it loses the focus, and React Native shows the keys before the app
 * has filtered them. Both come after the next tap. A tap on a button may rightly change a number, as
 * a stepper's does, so there only a loss of characters counts.
 */
function watchForLateFilter(
  { device, report }: ActionContext,
  typed: Typed,
  arrived: FieldChange | undefined,
): void {
  const until = clock.now() + TIMEOUTS.readBackMs;
  const warn = (field: FieldChange, held: string) => {
    warnOnce(report, changeMessage(typed, field, held));
    lastAction(device).watchField = undefined;
  };
  lastAction(device).watchField = (screen) => {
    const blurred = arrived && filteredOnBlur(arrived.now.text, screen);
    if (blurred) return warn(arrived, blurred);
    if (clock.now() > until) return;
    const { outcome, field } = readingOf(typed, screen);
    if (outcome !== "lost" || !field || field.now.text === field.was.text) return;
    const { tapped, maySubmit } = lastAction(device);
    const { text } = field.now;
    const isShortened = isCut(typed.text, text) && isNumber(typed.text, text);
    const isAltered = isFiltered(typed.text, text) && (isShortened || (tapped && !maySubmit));
    if (isAltered || text.includes("NaN")) warn(field, text);
  };
}

/** What a page has made of the text as its field lost the focus, if that is another value. */
function filteredOnBlur(held: string, { changedOnBlur }: Screen): string | undefined {
  const { was, now = "" } = changedOnBlur ?? {};
  if (was !== held || compareTyped(was, now) !== "changed") return;
  if (isFiltered(was, now) || now.includes("NaN")) return now;
}

function isFiltered(typed: string, held: string): boolean {
  return (isCut(typed, held) || isNumber(typed, held)) &&
    ![typed, held].some((it) => REWRITTEN.test(it)) && !isNationalForm(typed, held);
}

/**
 * `12.50` may come back as `12.00`, whereas a stepper goes from `1.5` to `1.0`, and a form that was
 * sent starts again at `0.00`.
 */
function isCut(typed: string, held: string): boolean {
  const hasCents = /[.,]\d\d/.test(typed) && /[1-9]/.test(held);
  return isRemnant(hasCents ? held.replace(/[.,]0+$/, "") : held, typed);
}

/** Whether it is what is left of `text` once some characters, and not all, are taken out. */
function isRemnant(value: string, text: string): boolean {
  let kept = 0;
  for (const character of text) if (value.startsWith(character, kept)) kept += character.length;
  return value !== "" && kept === value.length;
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
      if (["arrived", "moved_on", "cut", "spread"].includes(last.outcome)) return { found: last };
      return { code: "VERIFY_TIMEOUT", reason: "the field does not hold the text" };
    });
  } catch (error) {
    if (last && hasCode(error, "VERIFY_TIMEOUT")) return last;
    if (hasCode(error, "SCREEN_UNREADABLE")) return { outcome: "hidden" };
    throw error;
  }
}
