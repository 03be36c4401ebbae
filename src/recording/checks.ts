/** `wait`, `find`, `assert` and `--expect-*` as acts. */
import { takesSubject, TYPE_RULES } from "../assertions/types.ts";
import type { Operator } from "../assertions/verdict.ts";
import { relative, resolve } from "../core/path.ts";
import { type Aim, isAimed } from "../engine/finder.ts";
import { type Direction, mainScroller } from "../engine/scrolling.ts";
import { isScroller } from "../screen/build.ts";
import { findAll } from "../screen/query.ts";
import { closest } from "../screen/tree.ts";
import type { AssertionType } from "../workspace/assertion_types.ts";
import { type Element, type Handle, type Sought, Unwritable, type Use } from "./acts.ts";
import type { Take } from "./take.ts";

export function queryOf({ text, label, id, role, within, nth, match }: Aim): Sought {
  return { text, label, id, role, within, nth, match };
}

export function refuseSecrets(take: Take, ...texts: (string | undefined)[]): void {
  if (texts.some((text) => text && take.isSecret(text))) throw new Unwritable("it holds a secret");
}

/** The element that the call's reply gave this ref to. */
function elementOf({ latest: screen, context }: Take, ref?: string): Element | undefined {
  const node = screen && ref ? context.device.seat.snapshots.nodeOf(screen, ref) : undefined;
  return screen && node && { screen, node };
}

/** A check keeps its own query where it can, so that a replay asks no less than the call did. */
function handleFor(take: Take, aim: Aim & Sought, found: Element | undefined, use: Use): Handle {
  refuseSecrets(take, aim.text, aim.label, aim.within);
  const { latest, writer } = take;
  const sought = { ...queryOf(aim), loose: aim.loose };
  const asked = !aim.ref && latest ? writer.nameSought(sought, latest, found?.node) : undefined;
  const says = (aim.text ?? aim.label ?? aim.ref) !== undefined;
  const handle = asked ?? take.name(found, use === "see" && !says ? "read" : use);
  if (!handle) throw new Unwritable(`no selector of a ${take.recording.format} means the same`);
  return handle;
}

export function addWait(take: Take, aim: Aim, how: { gone?: boolean; timeoutMs?: number }): void {
  const { latest: screen } = take;
  const node = screen && !how.gone && !aim.ref && findAll(screen, aim)[aim.nth ?? 0];
  const found = node ? { screen, node } : how.gone ? undefined : elementOf(take, aim.ref);
  const on = handleFor(take, aim, found, "see");
  take.arriveAt(found, on);
  take.add({ kind: "wait", on, ...how });
}

export function addFind(take: Take, aim: Aim, ref?: string, direction?: Direction): void {
  const found = elementOf(take, ref);
  if (!direction && !(found && take.recording.acts.at(-1)?.scrolled)) return;
  const on = handleFor(take, aim, found, "see");
  if (!direction) return take.arriveAt(found, on);
  const scroller = aim.within === undefined ? undefined : closest(found?.node ?? null, isScroller);
  const within = found && scroller && scroller !== mainScroller(found.screen, direction)
    ? take.name({ ...found, node: scroller }, "read")
    : undefined;
  take.add({ kind: "seek", on, direction, within });
}

export interface Asserted extends Aim {
  type: AssertionType;
  target?: string;
  expected?: string;
  operator?: Operator | "=";
  count?: number;
  pattern?: string;
  tolerance?: number;
  wait_ms?: number;
}

export interface Evidence {
  rule?: string;
  elements?: { ref: string }[];
}

export function addClaim(take: Take, args: Asserted, evidence: Evidence = {}): void {
  const { type, operator, count, pattern, tolerance, wait_ms: timeoutMs } = args;
  if (type === "value_matches_variable") {
    throw new Unwritable("its variable was captured outside the recording");
  }
  refuseSecrets(take, args.expected, pattern);
  const found = elementOf(take, evidence.elements?.[0]?.ref);
  const on = takesSubject(type) ? subjectOf(take, args, found, evidence) : undefined;
  take.arriveAt(found, on);
  take.add({
    kind: "claim",
    ...{ type, on, count, pattern, tolerance, timeoutMs, expected: expectedOf(take, args) },
    operator: operator === "=" ? "==" : operator,
  });
}

function expectedOf({ context: { cwd, workspace } }: Take, { type, expected }: Asserted) {
  if (type === "screenshot_match" && expected) {
    return relative(workspace.project, resolve(cwd, expected));
  }
  const isChoice = /^(expected_(visible|visual_state|theme)|state_property)$/;
  return isChoice.test(TYPE_RULES[type].field ?? "") ? expected?.trim().toLowerCase() : expected;
}

function subjectOf(take: Take, args: Asserted, found: Element | undefined, { rule }: Evidence) {
  const { type, target, expected } = args;
  const isAbsence = type === "element_not_exists" ||
    type === "element_visible" && expected?.trim().toLowerCase() === "false";
  if (isAbsence) found = undefined;
  const use = TYPE_RULES[type].readsText ? "read" : "see";
  if (isAimed(args)) return handleFor(take, args, found, use);
  if (!target?.trim()) return;
  // `--target` takes the first of several matches, and a replay would not.
  const isAboutAny = /^element_(exists|visible|count)$/.test(type) && rule === "substring";
  const one = isAboutAny ? undefined : take.name(found, use);
  return one ?? handleFor(take, { text: target, match: "contains", loose: !found }, found, use);
}
