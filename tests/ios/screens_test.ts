/** Trees as UIKit, SwiftUI and React Native give them. */
import assert from "node:assert/strict";
import { iosLab, SIMULATOR } from "../support/ios.ts";
import { NOTES } from "../support/ios_phone.ts";
import { jsonlSession } from "../support/jsonl.ts";
import { sandbox } from "../support/sandbox.ts";

const WHOLE = [0, 0, 390, 844];

function view(type, [x, y, width, height], { label = "", value = "" } = {}, ...children) {
  const tag = `XCUIElementType${type}`;
  return `<${tag} type="${tag}" x="${x}" y="${y}" width="${width}" height="${height}"
    name="${label}" label="${label}" value="${value}" enabled="true">${children.join("")}</${tag}>`;
}
const text = (label, frame) => view("StaticText", frame, { label, value: label });
const button = (label, frame) => view("Button", frame, { label });
const bar = (title, top) =>
  view("NavigationBar", [0, top, 390, 50], {}, text(title, [150, top + 10, 90, 20]));

Deno.test("an iOS screen means what a person sees", async (t) => {
  await using lab = await iosLab({ devices: [SIMULATOR] });
  await using box = await sandbox(lab.env);
  await using session = jsonlSession(box);
  const { phone } = lab;
  const mauto = (...words) => session.mauto(...words, "--device", SIMULATOR);
  const tap = (words) => mauto("tap", "--text", words, "--verify", "none", "--wait-ms", 0);
  const holds = async (...words) => (await mauto("assert", ...words, "--wait-ms", 0)).data.pass;
  function show(...views) {
    phone.show(view("Application", WHOLE, { label: "Notes" }, view("Window", WHOLE, {}, ...views)));
    phone.events.length = 0;
  }

  await t.step("an action sheet covers the screen behind it", async () => {
    const sheet = view("Sheet", [8, 640, 374, 170], {}, button("Delete", [8, 680, 374, 60]));
    show(button("Delete", [320, 50, 60, 40]), button("Milk", [0, 120, 390, 40]), sheet);
    assert.equal((await tap("Milk")).error?.code, "TARGET_COVERED");
    await tap("Delete");
    assert.deepEqual(phone.events, ["tap 195,710"]);
  });

  await t.step("a page sheet covers what lies under it", async () => {
    const sheet = view("Other", [0, 57, 390, 787], {}, bar("New contact", 57));
    const list = view("Other", WHOLE, {}, text("Ada", [20, 300, 60, 20]));
    show(list, view("Other", WHOLE, {}, view("Other", WHOLE), sheet));
    assert.equal(await holds("element_visible", "--text", "Ada"), false);
    assert.equal(await holds("element_visible", "--text", "New contact"), true);
  });

  await t.step("so does the blank part of a sheet with no bar", async () => {
    const sheet = view("Other", [0, 57, 390, 787], {}, button("Save", [320, 60, 60, 44]));
    const dimming = view("Other", [-390, -844, 1170, 2532]);
    show(text("Ada", [20, 300, 60, 20]), view("Other", WHOLE, {}, dimming, sheet));
    const flow = await box.write("sheet.yaml", `appId: ${NOTES}\n---\n- assertVisible: Ada\n`);
    assert.match(JSON.stringify(await mauto("run", flow)), /counts as visible, but is covered/);
  });

  await t.step("only the system's prompt has its way to refuse", async () => {
    for (
      const [isOwn, ...labels] of [
        [true, "Not now", "Allow"],
        [false, "Ask App Not to Track", "Allow"],
        [false, "Select Photos…", "Allow Access to All Photos", "Don’t Allow"],
      ]
    ) {
      const buttons = labels.map((it, at) => button(it, [60, 420 + at * 44, 270, 44]));
      show(view("Alert", [60, 300, 270, 300], {}, ...buttons));
      const reply = await mauto("permission", "respond", "--decision", "allow", "--verify", "none");
      assert.equal(/the app's own/.test(JSON.stringify(reply)), isOwn, JSON.stringify(reply));
      assert.deepEqual(phone.events, ["tap 195,486"]);
    }
  });

  await t.step("a wheel ends with its picker, and a slider needs a percentage", async () => {
    const wheel = view("PickerWheel", [9, 590, 372, 292], { value: "Red" });
    const slider = view("Slider", [20, 230, 350, 31], { label: "Tip", value: "1" });
    show(slider, button("Done", [320, 584, 60, 44]), view("Picker", [0, 628, 390, 216], {}, wheel));
    assert.equal(await holds("element_fully_visible", "--text", "Done"), true);
    assert.match((await mauto("set-value", 4, "--text", "Tip")).error.message, /no percentage/);
    assert.deepEqual(phone.events, []);
  });

  await t.step("a time's number needs no unit, and another is the whole row", async () => {
    show(view("PickerWheel", [0, 628, 390, 216], { label: "Hour", value: "3 o’clock" }));
    assert.equal((await mauto("set-value", "03", "--text", "Hour")).data.held, "3 o’clock");
    assert.deepEqual(phone.events, []);
    show(view("PickerWheel", [0, 628, 390, 216], { label: "Model", value: "13 mini" }));
    assert.equal((await mauto("set-value", "13", "--text", "Model")).error.code, "VERIFY_TIMEOUT");
  });

  await t.step("SwiftUI's toggle is tapped on its switch", async () => {
    const parts = [
      text("Sync", [20, 110, 60, 20]),
      view("Switch", [320, 105, 50, 30], { value: "0" }),
    ];
    show(view("Switch", [0, 100, 390, 44], { label: "Sync", value: "0" }, ...parts));
    await tap("Sync");
    const flow = await box.write("toggle.yaml", `appId: ${NOTES}\n---\n- tapOn: Sync\n`);
    assert.doesNotMatch(JSON.stringify(await mauto("run", flow)), /covered/);
    assert.deepEqual(phone.events, ["tap 345,120", "tap 345,120"]);
  });

  await t.step("a scroll bar's position and a cell's state are no texts", async () => {
    show(
      view("Other", [357, 100, 30, 600], { label: "垂直スクロールバー, 3ページ", value: "100%" }),
      view("Other", [20, 300, 300, 30], { label: "Upload", value: "40%" }),
      view(
        "Cell",
        [0, 100, 390, 44],
        { label: "Sync", value: "1" },
        view("Switch", [320, 105, 50, 30]),
      ),
      view("Cell", [0, 150, 390, 44], { label: "Inbox", value: "0" }),
    );
    const found = [];
    for (const words of ["100%", "1", "40%", "0"]) {
      found.push(await holds("element_exists", "--text", words));
    }
    assert.deepEqual(found, [false, false, true, true]);
    const flow = await box.write("value.yaml", `appId: ${NOTES}\n---\n- assertVisible: "100%"\n`);
    assert.match(JSON.stringify(await mauto("run", flow)), /is only the value of/);
  });

  await t.step("a back button is not the screen that it leads to", async () => {
    const back = button("Orders", [0, 47, 90, 44]);
    show(view("NavigationBar", [0, 47, 390, 44], {}, back), button("Save", [20, 200, 90, 44]));
    await tap("Save");
    const reply = await mauto("wait", "--text", "Orders", "--timeout-ms", 0);
    assert.match(JSON.stringify(reply), /only the label of the back button/);
  });

  await t.step("the title is that of the sheet in front", async () => {
    show(view("Other", WHOLE, {}, bar("List", 47)), view("Other", WHOLE, {}, bar("New item", 57)));
    assert.equal(await holds("screen_title", "--expected", "New item"), true);
  });

  await t.step("a wrapper's margin does not make its button visible", async () => {
    const wrapped = (top) =>
      view(
        "Other",
        [0, top - 64, 390, 102],
        { label: "Pay" },
        view("Other", [0, top, 390, 38], { label: "Pay" }),
      );
    for (const [top, isVisible] of [[860, false], [700, true]]) {
      show(text("Cart", [20, 100, 60, 20]), wrapped(top));
      assert.equal(await holds("element_visible", "--text", "Pay"), isVisible);
    }
  });

  await t.step("a wrapper's joined label does not show a child that is out of view", async () => {
    const joined = (frame, tops) =>
      view(
        "Other",
        frame,
        { label: Object.keys(tops).join(" ") },
        ...Object.entries(tops).map(([label, top]) => button(label, [0, top, 390, 40])),
      );
    const flow = await box.write("pay.yaml", `appId: ${NOTES}\n---\n- tapOn: .*Pay.*\n`);
    for (const frame of [WHOLE, [0, 0, 390, 2000]]) {
      show(joined(frame, { Delete: 400, Pay: 900 }));
      assert.equal((await mauto("run", flow, "--timeout-ms", 100)).exit, 6);
      assert.deepEqual(phone.events, []);
    }
    const price = joined([0, 860, 390, 40], { "$4": 860 });
    show(
      view(
        "Other",
        [0, 800, 390, 100],
        { label: "Milk $4" },
        text("Milk", [0, 800, 90, 20]),
        price,
      ),
    );
    assert.equal(await holds("element_visible", "--text", "Milk $4"), true);
  });

  await t.step("React Native's checkbox and radio button have their state", async () => {
    show(
      view("Other", [0, 100, 390, 44], { label: "News", value: "checkbox, checked" }),
      view("Other", [0, 200, 390, 44], { label: "Post", value: "radio button, unchecked" }),
      view("Other", [0, 300, 390, 44], { label: "All", value: "checkbox, mixed" }),
    );
    const check = (selector) =>
      box.write("state.yaml", `appId: ${NOTES}\n---\n- assertVisible: ${selector}\n`)
        .then((flow) => mauto("run", flow, "--strict", "--timeout-ms", 100));
    assert.equal((await check("{text: News, checked: false}")).exit, 6);
    assert.equal((await check("{text: News, checked: true}")).exit, 0);
    assert.equal((await check("{text: Post, checked: false}")).exit, 0);
    assert.equal((await check("{text: All, checked: false}")).exit, 6);
    assert.equal((await check("checkbox, checked")).exit, 0);
  });

  await t.step("a cell's title stands for its value", async () => {
    show(
      view(
        "Cell",
        [0, 100, 390, 44],
        { label: "Plan", value: "Pro" },
        text("Plan", [20, 110, 60, 20]),
      ),
    );
    assert.equal(await holds("element_text", "--text", "Plan", "--expected", "Pro"), true);
  });

  await t.step("a list's scroll bar is no item", async () => {
    const bar = view("Other", [357, 100, 30, 600], {
      label: "Vertical scroll bar, 1 page",
      value: "0%",
    });
    show(text("Cart", [20, 60, 60, 20]), view("Table", [0, 100, 390, 600], {}, bar));
    assert.equal(await holds("list_is_empty", "--role", "list"), true);
    assert.equal(await holds("pattern_match", "--pattern", "\\d"), false);
  });

  await t.step("React Native says in a value that a button is checked", async () => {
    show(view("Button", [20, 100, 175, 40], { label: "Day", value: "checked" }));
    assert.equal(await holds("element_state", "--text", "Day", "--expected", "selected"), true);
  });

  await t.step("a tick that removes such a row is an effect", async () => {
    const task = (label, top) =>
      view("Other", [0, top, 390, 44], { label, value: "checkbox, unchecked" });
    show(task("Milk", 100), task("Eggs", 150));
    lab.once("device.io.tap", ({ proceed }) => proceed().finally(() => show(task("Eggs", 100))));
    assert.equal((await mauto("tap", "--text", "Milk")).data.status, "VERIFIED");
  });

  await t.step("Flutter's rows, which follow their scroll view, are its items", async () => {
    const frame = [0, 100, 390, 600];
    const rows = ["Milk", "Eggs"].map((it, at) => text(it, [0, 100 + at * 60, 390, 60]));
    const title = view("Other", [160, 60, 70, 28], { label: "Cart" });
    show(title, view("Other", frame, {}, view("ScrollView", frame), ...rows));
    assert.equal(await holds("list_item_count", "--role", "scroll", "--count", 2), true);
    assert.equal(
      (await mauto("assert", "list_is_empty", "--text", "Cart")).data?.pass ?? null,
      null,
    );
  });

  await t.step("a row may still be behind Flutter's dialog", async () => {
    show(text("Milk", [20, 100, 60, 20]), button("Delete", [20, 200, 90, 40]));
    lab.once(
      "device.io.tap",
      ({ proceed }) =>
        proceed().finally(() => show(text("Dismiss", WHOLE), text("Failed", [64, 350, 260, 30]))),
    );
    const reply = await mauto("tap", "--text", "Delete", "--expect-gone", "Milk");
    assert.match(JSON.stringify(reply), /a dialog is open/);
  });

  await t.step("a wrapper that repeats its field's value is no result", async () => {
    const field = view("TextField", [20, 150, 350, 40], { value: "Milk" });
    show(
      view("Other", [10, 110, 370, 90], { label: "Milk" }, field),
      button("Save", [20, 220, 90, 40]),
    );
    const steps = [{ tap: "Save" }, { await: { visible: "Milk", timeout: 100 } }];
    const flow = await box.write("save.yaml", `steps: ${JSON.stringify(steps)}\n`);
    assert.match(JSON.stringify(await mauto("run", flow)), /held that text before/);
  });

  await t.step("a WebView's title is no text of its page", async () => {
    const page = view(
      "Other",
      [0, 91, 390, 740],
      { label: "Checkout" },
      text("Not found", [20, 130, 90, 20]),
    );
    show(view("WebView", WHOLE, {}, page));
    const reply = await mauto("wait", "--text", "Checkout", "--timeout-ms", 100);
    assert.match(JSON.stringify(reply), /only the title of a WebView's page/);
  });

  await t.step("a flow's check that only the keyboard satisfies warns", async () => {
    const keys = view(
      "Keyboard",
      [0, 560, 390, 284],
      {},
      view("Key", [340, 700, 44, 44], { label: "delete" }),
    );
    const windows = [text("Cart", [20, 100, 60, 20]), keys].map((it) =>
      view("Window", WHOLE, {}, it)
    );
    phone.show(view("Application", WHOLE, { label: "Notes" }, ...windows));
    const flow = await box.write("flow.yaml", `appId: ${NOTES}\n---\n- assertVisible: Delete\n`);
    assert.match((await mauto("run", flow)).hint, /belongs to the keyboard/);
  });
});
