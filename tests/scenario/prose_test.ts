import assert from "node:assert/strict";
import { iosLab, SIMULATOR } from "../support/ios.ts";
import { NOTES } from "../support/ios_phone.ts";
import { fakeApk } from "../support/phone.ts";
import { sandbox } from "../support/sandbox.ts";
import { claim, scenario, sideBySide, statusesOf, step, stepsOf, tapsOf } from "./scenarios.ts";

Deno.test("scenarios as other people write them", (t) =>
  sideBySide(t, {
    async "captions, ids and rows stand for their elements"({ box, phone, write, run }) {
      phone.showScreen(() => [
        { id: "order_number", text: "A-1001" },
        { id: "error", text: "Try later" },
        { text: "Coupon" },
        { kind: "field", id: "entry" },
        { kind: "list", id: "sizes", at: [0, 700, 1080, 400], children: [{ text: "Size 8" }] },
      ]);
      const after = (id, ...parts) => claim(id, "say", ...parts);
      await write([step("say", "type", "Coupon", { value: "FREE" })], [
        after("yes_1", "element_text", "Order number", { expected_value: "A-1001" }),
        after("yes_2", "element_text", "Coupon field", { expected_value: "FREE" }),
        after("yes_3", "element_state", "Coupon", { state_property: "focused" }),
        after("yes_4", "list_item_count", "Size", { expected_count: 1 }),
        after("yes_5", "alert_present", undefined, { expected_visible: false }),
        after("no_1", "element_text", "Order number", { expected_value: "A-100" }),
        after("no_2", "list_is_empty", "Size"),
        after("ask", "element_not_exists", "Validation error"),
      ]);
      const expected = { say: "passed", yes: "passed", no: "failed", ask: "needs_agent" };
      const reply = await run(6);
      for (const { id, status, message } of Object.values(stepsOf(reply))) {
        assert.equal(status, expected[id.split("_")[0]], `${id}: ${message}`);
      }
      const result = await box.readJson(reply.data.result);
      assert.deepEqual([result.total_assertions, result.skipped_assertions], [7, ["ask"]]);
    },

    async "a row's text is that of its own cells"({ phone, write, run }) {
      phone.open("products");
      const has = (id, expected_substring) =>
        claim(id, "see", "text_contains", "Blue mug row", { expected_substring });
      await write([step("see", "wait_for_element", "Red mug")], [
        has("own", "$4.50"),
        has("next", "$5.00"),
      ]);
      assert.equal(statusesOf(await run(6)), "see passed, own passed, next failed");
    },

    async "a tap on a sentence that only has the word does not pass"({ phone, write, run }) {
      phone.showScreen([{ text: "Allow Shop to take pictures?" }]);
      await write([step("yes", "tap", "Allow")]);
      phone.touches.length = 0;
      await run(7);
      assert.deepEqual(phone.touches, []);
    },

    async "a written time-out is waited out for a description in prose"({ phone, write, run }) {
      let view = { kind: "button", text: "Start" };
      view.onTap = () => {
        view = { text: "Ready" };
        phone.clock.after(2200, () => view = { id: "camera_preview", text: "Lens" });
      };
      phone.showScreen(() => [view]);
      const wait_config = { type: "element_visible", timeout_ms: 30_000 };
      await write([
        step("start", "tap", "Start"),
        step("see", "wait_for_element", "camera preview", { wait_config }),
      ]);
      await run(0);
    },

    async "a retry comes before the question, and an absent button skips its step"(it) {
      const condition = { type: "element_visible", element_description: "Skip button" };
      const retry = { on_failure: "retry", retry_policy: { max_attempts: 2, backoff_ms: 0 } };
      await it.write([
        step("skip", "tap", "Skip button", { condition }),
        step("go", "tap", "Proceed button", retry),
      ]);
      const { data } = await it.run(7);
      const { steps_executed: [skip, go] } = await it.box.readJson(data.result);
      assert.deepEqual([skip.status, go.retry_count], ["skipped", 1]);
    },

    async "a binding never changes the words that are looked for"({ phone, file, ...it }) {
      let text = "Paid $4.50";
      phone.showScreen(() => [{ text: "Receipt" }, { id: "paid", text }]);
      await it.write([step("see", "wait_for_element", text)]);
      await it.exits(0, "bind", file, text, "--id", "paid");
      await it.run(0);
      text = "Paid $9.00";
      await it.run(6);
    },

    async "a text that says it is loading is loading"({ phone, write, run }) {
      phone.showScreen([{ text: "Loading your orders…" }]);
      await write([step("idle", "wait_for_loading_complete")]);
      await run(6);
    },

    async "a direction that is the finger's finds the element too"({ phone, write, run }) {
      phone.open("products");
      phone.app.scrollOffset = 5000;
      await write([step("find", "scroll_to_element", "Slate kettle", { value: "up" })]);
      assert.equal(
        stepsOf(await run(0)).find.warnings[0],
        "it was found by scrolling down, not up",
      );
    },

    async "a resume needs no password again, and none is printed"(it) {
      it.phone.open("login");
      await it.write([
        step("who", "type", "address box", { value: "ada" }),
        step("word", "type", "Password", { value: "${password}" }),
      ]);
      const asked = await it.run(7, "-e", "password=s3cr3t-Zx9");
      assert.doesNotMatch(asked.stdout, /s3cr3t/);
      await it.exits(0, "bind", it.file, "address box", "--id", "email");
      await it.exits(0, "run", it.file, "--resume");
      assert.equal(it.phone.app.fields.password, "s3cr3t-Zx9");
    },

    async "apps, the network and the orientation are arranged"({ box, phone, write, run }) {
      const target_package = "com.example.notes";
      const [remove, add] = [
        { action: "uninstall_app", target_package },
        { action: "install_app", value: await box.write("notes.apk", fakeApk()) },
      ];
      const steps = [step("see", "wait_for_element", "Home")];
      const device_properties = { network: "disconnected", orientation: "landscape" };
      await write(steps, [], {
        preconditions: { device_actions: [remove, add], device_properties },
      });
      await run(0);
      const state = [phone.packages.has(target_package), phone.airplane, phone.rotation];
      assert.deepEqual(state, [true, true, 1]);
      const off = { location_services: "disabled" };
      await write(steps, [], {
        preconditions: { device_actions: [remove], device_properties: off },
      });
      await run(2);
      assert.equal(phone.packages.has(target_package), false);
    },

    async "the app is restarted between scenarios"({ box, phone, exits }) {
      await box.write(
        "pair/a.json",
        scenario([
          step("open", "tap", "Scan a code"),
          step("use", "tap", "camera button"),
          step("refuse", "deny_permission"),
        ], [claim("refused", "refuse", "element_exists", "Camera denied")]),
      );
      await box.write(
        "pair/b.json",
        scenario([
          step("open", "launch_app", undefined, { cold: false }),
          step("again", "tap", "Scan a code"),
        ]),
      );
      await exits(0, "run", "pair/a.json", "pair/b.json");
      const taps = ["open_camera", "use_camera", "permission_deny_button", "open_camera"];
      assert.deepEqual(tapsOf(phone), taps);
    },
  }));

Deno.test("a scenario in prose runs on iOS", async () => {
  await using lab = await iosLab();
  await using box = await sandbox(lab.env);
  const file = await box.write(
    "ios.json",
    scenario(
      [
        step("open", "launch_app"),
        step("who", "type", "email input field", { value: "ada@example.com" }),
        step("go", "tap", "Sign in button"),
      ],
      [claim("in", "go", "element_exists", "Note 1")],
      { platform: "ios", app_package: NOTES },
    ),
  );
  await box.ok("run", file, "--device", SIMULATOR);
  assert.deepEqual([lab.phone.page, lab.phone.fields.email], ["notes", "ada@example.com"]);
});
