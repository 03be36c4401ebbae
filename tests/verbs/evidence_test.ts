import assert from "node:assert/strict";
import { SHOP } from "../../src/virtual/phone.ts";
import { button, label, node, page } from "../support/dumps.ts";
import { phoneLab } from "../support/phone.ts";
import { assertCode } from "../support/until.ts";

Deno.test("a verdict rests on evidence, on screens of other makes", async (t) => {
  await using lab = await phoneLab({ screen: "home" });
  const { phone, box } = lab;
  const quickly = ["--timeout-ms", 100];
  const show = (xml, onChange) => {
    phone.showDump(xml);
    phone.faults = { onChange };
    phone.touches.length = 0;
  };

  await t.step("a countdown that ticks just after a dead tap is no effect", async () => {
    let tappedAt;
    const left = () => tappedAt ? 98 - Math.floor((Date.now() - tappedAt) / 300) : 99;
    phone.showScreen(() => [{ text: `Resend in ${left()}` }, { kind: "button", text: "Dead" }]);
    phone.faults = { onChange: () => tappedAt = Date.now() };
    assert.equal((await box.ok("tap", "--text", "Dead", ...quickly)).status, "NO_EFFECT");
  });

  await t.step("a number that has just changed by itself still shows a tap's effect", async () => {
    let [reads, taps] = [0, 0];
    const items = () => `${Math.min(reads++, 1) + taps} in the cart`;
    phone.showScreen(() => [{ text: items() }, { kind: "button", text: "Add" }]);
    phone.faults = { onChange: () => taps++ };
    assert.equal((await box.ok("tap", "--text", "Add")).status, "VERIFIED");
  });

  await t.step("a settings row is verified by its switch, not by its summary", async () => {
    const row = (summary, on) => {
      const toggle = node("Switch", 300, 400, `checkable="true" checked="${on}"`);
      const inside = label(200, "Wi-Fi") + toggle + label(400, summary);
      return page(node("LinearLayout", 200, 500, 'clickable="true"', inside));
    };
    show(row("Off", false), () => phone.showDump(row("Failed", false)));
    assert.equal((await box.ok("tap", "--text", "Wi-Fi", ...quickly)).status, "NO_EFFECT");
    phone.faults.onChange = () => phone.showDump(row("Failed", true));
    assert.equal((await box.ok("tap", "--text", "Wi-Fi")).status, "VERIFIED");
  });

  await t.step("a password field that took nothing fails the step", async () => {
    for (const [text, length] of [["Password *", 0], ["••••", 4]]) {
      show(page(node("EditText", 200, 300, `text="${text}" password="true" focused="true"`)));
      const reply = await box.mauto("type", "1234");
      assertCode(reply, "VERIFY_TIMEOUT", 6);
      assert.equal(reply.error.details.actual_length, length);
    }
  });

  await t.step("a ref does not pass to the same button of another page", async () => {
    const asking = (title) =>
      page(label(200, title), node("Row", 400, 700, "", button(400, "Cancel") + button(600, "OK")));
    show(asking("Save the draft?"));
    const [{ ref }] = (await box.ok("find", "--text", "OK")).matches;
    show(asking("Delete everything?"));
    assertCode(await box.mauto("tap", "--ref", ref), "STALE_NODE_REF", 4);
    assert.deepEqual(phone.touches, []);
    assertCode(await box.mauto("wait", "--ref", "e999999999", "--gone"), "STALE_NODE_REF", 4);
  });

  await t.step("a dialog in the page's own tree covers, though nothing marks it", async () => {
    const dialog = (more) =>
      node("FrameLayout", 800, 1400, more, label(850, "Sure?") + button(1250, "OK"))
        .replace("[0,800][1080,1400]", "[50,800][1030,1400]");
    for (const [top, more] of [[1000, ""], [200, 'resource-id="android:id/parentPanel"']]) {
      const buy = button(top, "Buy").replace("[0,", "[100,").replace("[1080,", "[900,");
      show(page(buy, dialog(more)));
      assertCode(await box.mauto("tap", "--text", "Buy", "--wait-ms", 0), "TARGET_COVERED", 4);
      assert.deepEqual(phone.touches, []);
    }
  });

  const list = (first, extra = "") => {
    const rows = Array.from({ length: 10 }, (_, at) => label(200 + at * 200, `Row ${first + at}`));
    return page(node("ListView", 200, 2200, 'scrollable="true"', rows.join("") + extra));
  };

  await t.step("a list that jumps further than a page is brought back", async () => {
    const stops = [15, 7];
    show(list(0), (command) => / UP /.test(command) && phone.showDump(list(stops.shift() ?? 90)));
    const { matches, pages } = await box.ok("find", "--text", "Row 12", "--scroll");
    assert.deepEqual([matches[0].text, pages, stops], ["Row 12", 1, []]);
  });

  await t.step("text is added at the end, wherever the tap left the caret", async () => {
    phone.faults = {};
    phone.open("form");
    const long = "a long name that fills the whole field, ".repeat(3);
    phone.app.fields.name = long;
    await box.ok("type", "--id", "name", "end");
    assert.equal(phone.app.fields.name, `${long}end`);
  });

  await t.step("stopping is verified only for an app that was in front", async () => {
    assert.equal((await box.ok("terminate", SHOP)).status, "VERIFIED");
    assert.equal((await box.ok("terminate", SHOP)).status, "DISPATCHED");
  });
});
