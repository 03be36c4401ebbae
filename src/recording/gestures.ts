/** Recording a touch, typed text or a swipe, whether a verb or an Argent tool made it. */
import { webAddress } from "../actions/site.ts";
import { type Direction, OPPOSITE, type Point } from "../core/geometry.ts";
import type { Element, Screen } from "../core/screen.ts";
import type { Directive } from "../formats/argent/flow.ts";
import { fractionOf, pointOn } from "../formats/argent/paths.ts";
import { namesSecret } from "../formats/argent/secrets.ts";
import { isScroller } from "../screen/build.ts";
import { hitTest } from "../screen/hit_test.ts";
import { closest, focusedField } from "../screen/tree.ts";
import { fieldKey, nodeAt, scrollerAt, scrollsAlong } from "./elements.ts";
import { NoSuchStep, type RecordedActionOf, type TargetUse, Unwritable } from "./model.ts";
import { queryFor } from "./queries.ts";
import type { RecordedCall } from "./recorded_call.ts";

export function roundedFraction(screen: Pick<Screen, "size">, at: Point): Point {
  const { x, y } = fractionOf(screen.size, at);
  const round = (value: number) => Math.min(1, Math.round(value * 10_000) / 10_000);
  return { x: round(x), y: round(y) };
}

/** A verb's query is better than a point, and than a place that the next new field will take. */
function nameOrLeaveToVerb(call: RecordedCall, element: Element | undefined, use: TargetUse) {
  const on = call.name(element, use);
  if ((!on || on.byPlace) && element && call.isVerb && queryFor(element, use, call.isSecret)) {
    throw new NoSuchStep("only mauto's own flags can single out that element");
  }
  return on;
}

type Touch = Pick<RecordedActionOf<"touch">, "at" | "times" | "holdMs">;

/** Without a target of its own, it is on what lay under its point. */
export function addTouch(call: RecordedCall, touch: Touch): void {
  const { before: screen } = call;
  const node = call.target?.node ?? (screen && nodeAt(screen, pointOn(screen.size, touch.at)));
  const element = call.target ?? (screen && node && { screen, node });
  const on = nameOrLeaveToVerb(call, element, "touch");
  call.arriveAt(element, on);
  const field = fieldKey(node);
  call.add({ kind: "touch", ...touch, on, field, autoWaits: call.autoWaits(screen) });
  if (on) return;
  call.warn(
    `No selector matches only the element at (${touch.at.x}, ${touch.at.y}), so the point is kept. ` +
      "It will miss when the layout changes: give the element an id.",
  );
}

export interface Typing {
  text: string;
  secret?: boolean;
  env?: string;
  /** Its secrets are placeholders already. */
  template?: boolean;
  clear?: boolean;
  submit?: boolean;
  asCalled?: Directive;
}

/** The name of the secret that was typed, if it is one. */
export function secretOf(call: RecordedCall, typing: Typing): string | undefined {
  const { text, env, template } = typing;
  const { recording, isPassword: password, field } = call;
  const site = password && webAddress(field?.screen.app)?.origin;
  if (site) recording.signInSites = [...new Set([...recording.signInSites ?? [], site])];
  const isSecret = text !== "" && !template && (typing.secret || password || call.isSecret(text));
  return isSecret ? call.secrets.nameFor(recording, { value: text, env, password }) : undefined;
}

export function addTyping(call: RecordedCall, typing: Typing): void {
  const { text, clear, submit } = typing;
  const { target, before } = call;
  const field = call.field ?? (before && focusedField(before));
  const element = target ?? field;
  const named = target ? nameOrLeaveToVerb(call, target, "type") : call.name(element, "type");
  // The keys went to the focused field, and will again.
  const on = named?.byPlace && !target ? undefined : named;
  if (target && !on) addTouch(call, { at: touchPoint(target) });
  else call.arriveAt(element, on);

  const secret = secretOf(call, typing);
  if (!secret && !typing.template && call.recording.format === "flow" && namesSecret(text)) {
    throw new Unwritable("a flow would read it as a secret's placeholder");
  }
  const enters = submit || (!secret && text.includes("\n"));
  call.add({
    kind: "type",
    on,
    field: fieldKey(field?.node),
    text: secret ? "" : text,
    secret,
    submit,
    cleared: clear ? field?.node.text.length ?? 0 : undefined,
    appends: !clear && !!field?.node.text || undefined,
    autoWaits: enters ? call.autoWaits(before, text) : undefined,
    asCalled: secret ? undefined : typing.asCalled,
  });
}

function touchPoint({ screen, node }: Element): Point {
  const hit = hitTest(screen, node);
  if ("cover" in hit) throw new Unwritable("no selector matches only that element");
  return roundedFraction(screen, hit.at);
}

export function directionOf({ from, to }: { from: Point; to: Point }, screen?: Screen): Direction {
  const { width, height } = screen?.size ?? { width: 1, height: 1 };
  const [dx, dy] = [(to.x - from.x) * width, (to.y - from.y) * height];
  return Math.abs(dx) > Math.abs(dy) ? dx < 0 ? "left" : "right" : dy < 0 ? "up" : "down";
}

export function addSwipe(
  call: RecordedCall,
  swipe: Omit<RecordedActionOf<"swipe">, "kind" | "on">,
): void {
  const { before, target } = call;
  const on = call.name(target, target && isScroller(target.node) ? "read" : "touch");
  if (target && !on) throw new NoSuchStep("no selector matches only the element that was swiped");
  const start = swipe.line?.from ?? { x: 0.5, y: 0.5 };
  const scroller = target
    ? closest(target.node, isScroller)
    : before && scrollerAt(before, pointOn(before.size, start));
  const scrolled = scrollsAlong(scroller, swipe.direction)
    ? call.scrolled(OPPOSITE[swipe.direction], scroller)
    : undefined;
  if (!scrolled) call.arriveAt(target, on);
  call.add({ kind: "swipe", ...swipe, on, scrolled });
}
