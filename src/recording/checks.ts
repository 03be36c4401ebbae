/** Recording `wait`, `find`, `assert` and `--expect-*`. */
import { mainScroller } from "../screen/scrollers.ts";
import { hasSelector, type Selector, selectorOf } from "../actions/selector.ts";
import type { WrittenAssertion } from "../assertions/decide.ts";
import { takesSubject, TYPE_RULES } from "../assertions/types.ts";
import type { Direction } from "../core/geometry.ts";
import { relative, resolve } from "../core/path.ts";
import type { Element } from "../core/screen.ts";
import { isScroller } from "../screen/build.ts";
import { generatedIdIn } from "../screen/lasting_id.ts";
import { nameOf, quote, tidy } from "../screen/text.ts";
import { closest } from "../screen/tree.ts";
import {
  type CheckQuery,
  NoSuchStep,
  type RecordedTarget,
  type TargetUse,
  Unwritable,
} from "./model.ts";
import type { RecordedCall } from "./recorded_call.ts";
import { refuseWeakerAbsence, refuseWeakerClaim } from "./weaker_steps.ts";

export function refuseSecrets(call: RecordedCall, ...texts: (string | undefined)[]): void {
  if (texts.some((text) => text && call.isSecret(text))) {
    throw new Unwritable("it contains a secret");
  }
}

export function warnOfGeneratedId(call: RecordedCall, id: string): void {
  call.warn(
    `The id ${quote(id)} looks generated, and is kept since nothing else names the element. ` +
      "It may change with the app: give the element a label or a test id.",
  );
}

/** A check keeps its own query where it can, so that a replay asks no less than the call did. */
function handleFor(
  call: RecordedCall,
  selector: Selector & CheckQuery,
  found: Element | undefined,
  use: TargetUse,
): RecordedTarget {
  refuseSecrets(call, selector.text, selector.label, selector.within);
  const screen = found?.screen ?? call.latest;
  const sought = { ...selectorOf(selector), loose: selector.loose };
  const generated = screen && generatedIdIn(selector, screen);
  const asked = !selector.ref && !generated && screen
    ? call.writer.nameQuery(sought, screen, found?.node)
    : undefined;
  const says = (selector.text ?? selector.label ?? selector.ref) !== undefined;
  const named = asked ?? call.name(found, use === "see" && !says ? "read" : use);
  const handle = generated && named?.byPlace ? undefined : named;
  if (!handle) throw new NoSuchStep(`no selector of a ${call.recording.format} means the same`);
  return handle;
}

export function addWait(
  call: RecordedCall,
  selector: Selector,
  found: Element | undefined,
  how: { gone?: boolean; timeoutMs?: number },
): void {
  // An action's `--expect-gone` keeps the weaker step, so that the action can keep its own.
  const isOfAction = call.verb.changes;
  if (how.gone && !isOfAction) refuseWeakerAbsence(call, selector.text);
  const on = handleFor(call, selector, found, "see");
  call.arriveAt(found, on);
  call.add({ kind: "wait", on, ...how });
}

export function addFind(
  call: RecordedCall,
  selector: Selector,
  found?: Element,
  direction?: Direction,
): void {
  if (!direction && !(found && call.recording.acts.at(-1)?.scrolled)) return;
  const on = handleFor(call, selector, found, "see");
  if (!direction) return call.arriveAt(found, on);
  const scroller = selector.within === undefined
    ? undefined
    : closest(found?.node ?? null, isScroller);
  const within = found && scroller && scroller !== mainScroller(found.screen, direction)
    ? call.name({ ...found, node: scroller }, "read")
    : undefined;
  call.add({ kind: "seek", on, direction, within });
}

export function addClaim(
  call: RecordedCall,
  args: WrittenAssertion,
  found?: Element,
  rule?: string,
): void {
  const { type, operator, count, pattern, tolerance, wait_ms: timeoutMs } = args;
  if (type === "value_matches_variable") {
    throw new Unwritable("its variable was captured outside the recording");
  }
  refuseSecrets(call, args.expected, pattern);
  refuseWeakerClaim(call, args, found);
  const on = takesSubject(type) ? subjectOf(call, args, found, rule) : undefined;
  call.arriveAt(found, on);
  call.add({
    kind: "claim",
    type,
    on,
    count,
    pattern,
    tolerance,
    timeoutMs,
    expected: expectedOf(call, args),
    operator: operator === "=" ? "==" : operator,
  });
}

function expectedOf(
  { context: { cwd, workspace } }: RecordedCall,
  { type, expected }: WrittenAssertion,
) {
  if (type === "screenshot_match" && expected) {
    return relative(workspace.project, resolve(cwd, expected));
  }
  const isChoice = /^(expected_(visible|visual_state|theme)|state_property)$/;
  return isChoice.test(TYPE_RULES[type].field ?? "") ? expected?.trim().toLowerCase() : expected;
}

function subjectOf(
  call: RecordedCall,
  args: WrittenAssertion,
  found?: Element,
  rule?: string,
) {
  const { type, target, expected } = args;
  const isAbsence = type === "element_not_exists" ||
    type === "element_visible" && expected?.trim().toLowerCase() === "false";
  if (isAbsence) found = undefined;
  const use = TYPE_RULES[type].readsText ? "read" : "see";
  if (hasSelector(args)) return handleFor(call, args, found, use);
  if (!target?.trim()) return;
  // `--target` takes the first of several matches, and a replay would not.
  const isAboutAny = /^element_(exists|visible|count)$/.test(type) && rule === "substring";
  const one = isAboutAny ? undefined : call.name(found, use);
  // "Paid" is a part of "Unpaid" too, so a presence keeps the whole text that was found.
  const whole = isAboutAny && type !== "element_count" && found && tidy(nameOf(found.node));
  return one ??
    handleFor(
      call,
      whole ? { text: whole } : { text: target, match: "contains", loose: !found },
      found,
      use,
    );
}
