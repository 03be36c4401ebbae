import assert from "node:assert/strict";
import { phoneLab } from "../support/phone.ts";

Deno.test("the verbs for a phone's controls", async (t) => {
  await using lab = await phoneLab({ serverInstalled: true, emulator: true, screen: "home" });
  const { box, phone } = lab;
  const show = (views) => {
    phone.showScreen(views);
    phone.touches.length = 0;
  };

  await t.step("a SeekBar is set through the server, and fails past its range", async () => {
    const range = { min: 0, max: 15, value: 3, set: (value) => range.value = value };
    show(() => [{ text: "Sound" }, { kind: "slider", id: "volume", range }]);
    assert.equal((await box.ok("set-value", 9, "--id", "volume")).held, "9.0");
    assert.equal(range.value, 9);
    assert.match(
      (await box.mauto("set-value", 40, "--id", "volume")).error.message,
      /the value is "15.0"/,
    );
  });

  await t.step("a slider that tells a percentage is dragged by its thumb", async () => {
    let percent = 20;
    const onGesture = () => percent = Math.round((phone.touches.at(-1).end.x - 115) / 8);
    show(
      () => [{
        kind: "slider",
        id: "zoom",
        text: `${percent}%`,
        at: [100, 400, 830, 90],
        onGesture,
      }],
    );
    await box.ok("set-value", "75%", "--id", "zoom");
    assert.equal(percent, 75);
    assert.deepEqual(phone.touches.map(({ point }) => point.x), [275]);
  });

  await t.step("a wheel is turned to its end, and then the other way", async () => {
    const months = ["January", "February", "March", "April"];
    let at = 2;
    const turn = (by) => ({
      kind: "button",
      text: months[at + by],
      height: 150,
      onTap: () => at = months[at + by] ? at + by : at,
    });
    show(() => [{
      kind: "group",
      id: "month",
      className: "android.widget.NumberPicker",
      height: 450,
      children: [
        turn(-1),
        { className: "android.widget.EditText", text: months[at], height: 150 },
        turn(1),
      ],
    }]);
    assert.equal((await box.ok("set-value", "January", "--id", "month")).held, "January");
    assert.equal(at, 0);
  });

  await t.step("drag holds, and lifts on the other element", async () => {
    show(() => ["One", "Two", "Three"].map((text) => ({ text, height: 200 })));
    const { bounds: [, top, , bottom] } = (await box.ok("find", "--text", "Three")).matches[0];
    await box.ok("drag", "--text", "One", "--onto", "Three", "--verify", "none");
    const [{ text, end, ms }, ...others] = phone.touches;
    assert.deepEqual([text, others], ["One", []]);
    assert.ok(
      end.y > (top + bottom) / 2 && end.y < bottom && ms > 700,
      JSON.stringify(phone.touches),
    );
  });

  await t.step("pinch spreads two fingers by the scale", async () => {
    let scale = 1;
    const onGesture = (gesture) => scale *= gesture.scale;
    show(
      () => [{ kind: "image", id: "map", desc: "Map", height: 900, onGesture }, {
        text: `Zoom ${scale}`,
      }],
    );
    assert.equal((await box.ok("pinch", 2, "--id", "map")).status, "VERIFIED");
    assert.ok(Math.abs(scale - 2) < 0.05, `${scale}`);
  });

  await t.step("--scroll reaches a row that the tree does not hold yet", async () => {
    const row = (_, n) => ({ kind: "button", text: `Row ${n}` });
    show(() => [{ kind: "list", id: "rows", children: Array.from({ length: 20 }, row) }]);
    await box.ok("tap", "--text", "Row 15", "--scroll", "--verify", "none");
    assert.deepEqual(phone.touches.filter(({ kind }) => kind === "tap").map(({ text }) => text), [
      "Row 15",
    ]);
  });

  await t.step("what only a browser has is refused, with nothing sent", async () => {
    show(() => [{ kind: "button", text: "Attach" }]);
    await box.write("a.txt", "one");
    for (const verb of [["upload", "a.txt"], ["hover"]]) {
      assert.equal((await box.mauto(...verb, "--text", "Attach")).error.code, "ACTION_UNSUPPORTED");
    }
    assert.equal((await box.ok("assert", "url", "--expected", "/")).pass, null);
    assert.deepEqual(phone.touches, []);
  });
});
