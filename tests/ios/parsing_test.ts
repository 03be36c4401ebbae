import assert from "node:assert/strict";
import { Failure } from "../../src/core/failure.ts";
import { rectOf } from "../../src/core/geometry.ts";
import { parseCrashReport } from "../../src/drivers/ios/crash_report.ts";
import { parseRawTree, screenOf as rawScreenOf } from "../../src/drivers/ios/raw_tree.ts";
import { parseIosSource } from "../../src/drivers/ios/source.ts";
import { buildScreen } from "../../src/screen/build.ts";
import { hitTest } from "../../src/screen/hit_test.ts";
import { loadersOf } from "../../src/screen/loading.ts";
import { seeded } from "../support/random.ts";
import { sharedFiles, sharedTest } from "../support/shared_data.ts";

const screenOf = (xml) => buildScreen({ platform: "ios", ...parseIosSource(xml) });

function tag(type, [x, y, width, height], attributes = "", ...children) {
  const frame = `x="${x}" y="${y}" width="${width}" height="${height}"`;
  return `<XCUIElementType${type} ${frame} ${attributes}>${
    children.join("")
  }</XCUIElementType${type}>`;
}

function source(keyboardTop) {
  const whole = [0, 0, 390, 844];
  const fields = [
    tag("TextField", [0, 100, 390, 40], 'name="email" value="Email" placeholderValue="Email"'),
    tag("SecureTextField", [0, 150, 390, 40], 'name="pin" value="1234"'),
    tag("Button", [0, 200, 90, 40], 'name="All" label="All" value="1"'),
  ];
  const keys = tag(
    "Keyboard",
    [0, keyboardTop + 45, 390, 233],
    "",
    tag("Key", [0, keyboardTop + 50, 39, 54], 'label="q"'),
  );
  const inputView = tag("Other", [0, keyboardTop, 390, 336], 'name="inputView"', keys);
  const windows = [tag("Window", whole, "", ...fields), tag("Window", whole, "", inputView)];
  return tag(
    "Application",
    whole,
    'name="Mail" label="Mail" bundleId="com.example.mail"',
    ...windows,
  );
}

Deno.test("a source gives the app, hints apart from texts, and no password", () => {
  const { app, size, nodes } = screenOf(source(508));
  const [email, pin, all] = nodes.slice(2);
  assert.deepEqual([app, size, nodes[0].label], [
    "com.example.mail",
    { width: 390, height: 844 },
    "",
  ]);
  assert.deepEqual([email.id, email.text, email.hint], ["email", "", "Email"]);
  assert.deepEqual([
    pin.password,
    JSON.stringify([pin.text, pin.hint, pin.native]).includes("1234"),
  ], [true, false]);
  assert.deepEqual([all.id, all.text, all.selected], ["", "", true]);
});

Deno.test("the keyboard's frame has its suggestion strip, and one off the screen is down", () => {
  const { keyboard, nodes } = screenOf(source(508));
  assert.deepEqual(keyboard, rectOf(0, 508, 390, 336));
  assert.equal(nodes.find(({ label }) => label === "q").windowKind, "keyboard");
  assert.equal(screenOf(source(844)).keyboard, null);
});

Deno.test("damaged sources, trees and crash reports give only Failures", () => {
  const random = seeded(11);
  const jsonIn = (text) => {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  };
  const inputs = [
    [screenOf, source(508)],
    [(text) => rawScreen(jsonIn(text)), JSON.stringify(inApp(raw(SCROLL, WHOLE, { label: "a" })))],
    [
      (text) => parseCrashReport("a.ips", text),
      '{"bundleID":"a"}\n{"threads":[{"frames":[{"imageIndex":3}]}]}',
    ],
  ];
  for (const [parse, text] of inputs) {
    for (let round = 0; round < 300; round++) {
      try {
        parse(new TextDecoder().decode(random.mutate(new TextEncoder().encode(text))));
      } catch (error) {
        assert.ok(error instanceof Failure, error.stack);
      }
    }
  }
});

const raw = (elementType, [X, Y, Width, Height], more = {}, ...children) => ({
  elementType,
  frame: { X, Y, Width, Height },
  ...more,
  children,
});
const [ANY, OTHER, APP, WINDOW, BUTTON, TAB_BAR, SWITCH, SCROLL] = [0, 1, 2, 4, 9, 22, 40, 46];
const WHOLE = [0, 0, 390, 844];
const inApp = (...views) => raw(APP, WHOLE, {}, raw(WINDOW, WHOLE, {}, ...views));

function rawScreen(rawData) {
  const tree = parseRawTree(rawData);
  return rawScreenOf(tree, tree.size ?? { width: 390, height: 844 }, "com.example.mail");
}

const labelsShown = ({ nodes }) =>
  nodes.filter((it) => it.visible && it.label).map((it) => it.label);

Deno.test("a raw tree is clipped by scrollers and bars, and not by plain views", () => {
  const button = (label, x, y) => raw(BUTTON, [x, y, 40, 40], { label });
  const screen = rawScreen(inApp(
    raw(OTHER, [-780, 100, 390, 50], {}, button("overflows its page", 10, 100)),
    raw(SCROLL, [0, 200, 200, 50], {}, button("in the strip", 0, 200), button("past it", 210, 200)),
    raw(SCROLL, [0, 300, 390, 544], {}, button("above the bar", 0, 740), button("under", 0, 790)),
    raw(TAB_BAR, [0, 761, 390, 83], {}, button("tab", 0, 770)),
  ));
  assert.deepEqual(labelsShown(screen), [
    "overflows its page",
    "in the strip",
    "above the bar",
    "tab",
  ]);
});

Deno.test("a raw tree has Flutter's checkboxes, a Safari view, and a deep app's parts", () => {
  const wrapper = (...children) => raw(ANY, [0, 0, 0, 0], { enabled: false }, ...children);
  const terms = raw(SWITCH, [0.33, 99.67, 48, 48], { label: "Terms", value: "1" });
  const safari = inApp(raw(BUTTON, [0, 50, 60, 40], { label: "Done" }));
  const screen = rawScreen(wrapper(inApp(terms), wrapper(), safari));
  const { checkable, checked, bounds } = screen.nodes.find(({ label }) => label === "Terms");
  assert.deepEqual([checkable, checked, bounds], [true, true, rectOf(0, 100, 48, 48)]);
  assert.deepEqual(labelsShown(screen), ["Terms", "Done"]);

  const deep = wrapper(wrapper(raw(OTHER, WHOLE, {}, terms)), wrapper());
  assert.deepEqual([parseRawTree(deep).size, labelsShown(rawScreen(deep))], [undefined, ["Terms"]]);
});

const ALERT = 7;
const button = (label, y) => raw(BUTTON, [60, y, 270, 44], { label });
const FORM = raw(OTHER, WHOLE, {}, button("Pay", 100), button("Pay", 200), button("Under", 400));
const SURE = raw(ALERT, [60, 340, 270, 164], { label: "Sure?" }, button("Delete", 400));

const labelsInReach = (screen) =>
  screen.nodes.filter((it) => it.clickable && "at" in hitTest(screen, it)).map((it) => it.label);

Deno.test("an alert takes the touches beside it too", () => {
  assert.deepEqual(labelsInReach(rawScreen(inApp(FORM))), ["Pay", "Pay", "Under"]);
  assert.deepEqual(labelsInReach(rawScreen(inApp(FORM, SURE))), ["Delete"]);
});

Deno.test("a very deep app has each element once, and says which of it was not read", () => {
  const around = (view) => raw(OTHER, WHOLE, {}, view);
  const copies = rawScreen(raw(APP, WHOLE, {}, around(around(FORM)), around(FORM), FORM));
  assert.deepEqual([labelsShown(copies), copies.keyboard], [["Pay", "Pay", "Under"], undefined]);
  assert.match(copies.partial, /nested too deeply/);
  assert.equal(rawScreen(raw(APP, WHOLE, {}, around(FORM))).partial, undefined);

  // The agent's order: the window, as far as it can be read, then any alert, then the content.
  const wrapper = (...children) => raw(ANY, [0, 0, 0, 0], {}, ...children);
  const window = raw(WINDOW, WHOLE, {}, around(button("Pay", 100)));
  const joined = rawScreen(wrapper(wrapper(window, SURE, FORM), wrapper()));
  assert.deepEqual(labelsShown(joined), ["Pay", "Pay", "Under", "Sure?", "Delete"]);
  assert.deepEqual([labelsInReach(joined), joined.partial], [["Delete"], undefined]);
});

sharedTest("every real iOS source is read whole, with its states", async () => {
  const screens = {};
  for (const path of sharedFiles("screens/ios", ".xml")) {
    const xml = await Deno.readTextFile(path);
    const screen = screens[/[\w-]+(?=\.xml)/.exec(path)[0]] = screenOf(xml);
    assert.deepEqual([screen.nodes.length, screen.keyboard], [
      xml.match(/<XCUIElementType/g).length,
      null,
    ]);
    assert.throws(() => screenOf(xml.slice(0, xml.length / 2)), { code: "SCREEN_UNREADABLE" });
  }
  const switches = screens["settings-keyboards"].nodes.filter(({ role }) => role === "switch");
  assert.deepEqual(
    switches.slice(0, 2).map(({ label, checked, text, id }) => [label, checked, text, id]),
    [["Auto-Correction", false, "", ""], ["Smart Punctuation", true, "", ""]],
  );
  assert.equal(switches.at(-1).visible, null);
  const address = screens["safari-webview"].nodes.find(({ role }) => role === "textfield");
  assert.deepEqual([address.id, address.label], ["TabBarItemTitle", "Address"]);
  assert.equal(
    screens["signup-form"].nodes.find(({ label }) => label === "9:50").windowKind,
    "system",
  );
});

Deno.test("a spinner is loading while it turns, and a bar with a value is not", () => {
  const loaders = (type, value) => {
    const whole = [0, 0, 390, 844];
    const indicator = tag(type, [180, 400, 20, 20], `value="${value}" label="In progress"`);
    return loadersOf(screenOf(tag("Application", whole, "", tag("Window", whole, "", indicator))));
  };
  assert.equal(loaders("ActivityIndicator", "1").length, 1);
  assert.equal(loaders("ActivityIndicator", "0").length, 0);
  assert.equal(loaders("ProgressIndicator", "40%").length, 0);
});
