import assert from "node:assert/strict";
import { pinches, turn } from "../../src/actions/two_fingers.ts";
import { holdsPoint, rectOf } from "../../src/core/geometry.ts";
import { allMatches, bestMatch } from "../../src/formats/argent/match.ts";
import { flowNodes, shownText } from "../../src/formats/argent/nodes.ts";
import { swipeLine } from "../../src/formats/argent/paths.ts";
import { buildScreen } from "../../src/screen/build.ts";
import { seeded } from "../support/random.ts";

const SIZE = { width: 1000, height: 2000 };

const view = (type, box, more = {}, ...children) => (
  { type: `android.widget.${type}`, role: "group", bounds: rectOf(...box), ...more, children }
);
const text = (words, box, more) => view("TextView", box, { text: words, ...more });

function screenOf(...children) {
  const roots = [view("FrameLayout", [0, 0, 1000, 2000], {}, ...children)];
  return buildScreen({
    platform: "android",
    size: SIZE,
    app: "a",
    windows: [{ kind: "app", roots }],
  });
}

const row = (title, y) =>
  view(
    "LinearLayout",
    [0, y, 1000, 200],
    {},
    text(title, [0, y, 500, 100]),
    view("Switch", [800, y, 100, 100], { id: `a:id/switch_${y}` }),
  );

const PLANS = screenOf(
  view(
    "ListView",
    [0, 200, 1000, 600],
    { id: "a:id/Plans", label: "Plan Inactive Plan Active", role: "list" },
    row("Plan Inactive", 200),
    row("Plan\u00a0Active", 400),
    row("Plan Active soon", 600),
    row("Size 8", 900),
  ),
  text("Plans", [0, 0, 300, 100]),
  text("$4.50", [0, 1200, 300, 100]),
);

const topOf = (selector) => bestMatch(PLANS, selector)?.node.bounds.top;

Deno.test("a whole match beats a partial one, whatever its spaces and case", () => {
  assert.equal(topOf({ text: "plan active" }), 400);
  assert.equal(topOf({ text: { matches: "Plan Active" } }), 400);
  assert.equal(topOf({ text: { matches: "plan active" } }), undefined);
  assert.equal(topOf({ text: "Plan", within: "plans" }), 200);
});

Deno.test("a bare string is an id before it is a text, and is literal", () => {
  assert.deepEqual(["plans", "$4.50", "$4.5.", "a:id/plans"].map(topOf), [
    200,
    1200,
    undefined,
    200,
  ]);
});

Deno.test("a node outside its scroller is not matched", () => {
  assert.deepEqual(allMatches(PLANS, "Size 8"), []);
});

Deno.test("after takes all that follow, and next the nearest for each anchor", () => {
  const tops = (scopes) =>
    allMatches(PLANS, { role: "switch", ...scopes }).map(({ node }) => node.bounds.top);
  const titled = (text) => ({ text, role: "StaticText" });
  assert.deepEqual(tops({ after: titled("Plan Active") }), [400, 600]);
  assert.deepEqual(tops({ next: titled("Inactive") }), [200]);
  assert.deepEqual(tops({ next: titled("Plans") }), [200]);
  assert.deepEqual(tops({ next: titled("Plan Active") }), [400, 600]);
  assert.deepEqual(tops({ after: "$4.50" }), []);
});

Deno.test("text is hoisted up to the next id, without repeats or passwords", () => {
  const box = [0, 0, 100, 100];
  const screen = screenOf(view(
    "FrameLayout",
    box,
    { id: "card", label: "Save" },
    view("LinearLayout", box, {}, view("Button", box, { label: "Total" }, text("Total 5", box))),
    text("Saved", box),
    text("Private", box, { id: "inner" }),
    view("EditText", box, { text: "•••", password: true }),
  ));
  assert.equal(shownText(screen, bestMatch(screen, "card")), "Save Total 5 Saved");
  assert.deepEqual(flowNodes(screen).at(-1).texts, ["[password]"]);
  assert.ok(flowNodes(screen).every(({ role }) => role !== "LinearLayout"));
});

Deno.test("a swipe is shifted or cut to stay on screen, and refused when it collapses", () => {
  const line = (swipe) =>
    Object.values(swipeLine(swipe)).flatMap(({ x, y }) => [x, y]).map((it) => +it.toFixed(3));
  assert.deepEqual(line({ direction: "left" }), [0.9, 0.5, 0.1, 0.5]);
  assert.deepEqual(line({ direction: "down" }), [0.5, 0.2, 0.5, 0.9]);
  assert.deepEqual(line({ direction: "up", from: { x: 0.2, y: 0.3 } }), [0.2, 0.3, 0.2, 0]);
  assert.deepEqual(line({ by: { x: 0.8, y: -0.1 } }), [0.2, 0.5, 1, 0.4]);
  assert.deepEqual(line({ to: { x: 1, y: 1 } }), [0.5, 0.5, 1, 1]);
  assert.throws(() => line({ by: { x: 0.5, y: 0.5 }, from: { x: 1, y: 0 } }), /no room/);
  assert.throws(() => line({ to: { x: 0.51, y: 0.5 } }), /counts as a tap/);
});

Deno.test("two fingers stay on screen, wherever their target is", () => {
  const { int, next } = seeded(3);
  const screen = rectOf(0, 0, SIZE.width, SIZE.height);
  for (let round = 0; round < 300; round++) {
    const [x, y] = [int(0, 980), int(0, 1980)];
    const frame = rectOf(x, y, int(10, 1000 - x), int(10, 2000 - y));
    const gestures = [
      ...pinches(frame, SIZE, 20 ** (next() * 2 - 1)),
      turn(frame, SIZE, int(1, 720)),
    ];
    assert.ok(gestures.flatMap(({ paths }) => paths.flat()).every((at) => holdsPoint(screen, at)));
  }
});
