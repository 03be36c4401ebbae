import assert from "node:assert/strict";
import { join } from "../../src/core/path.ts";
import { phoneLab } from "../support/phone.ts";
import { SHARED, sharedTest } from "../support/shared_data.ts";

/** Each line is a verdict, a type and its flags, with `|` between the words. */
async function expectVerdicts({ box }, ...lines) {
  const verdicts = await Promise.all(lines.map(async (line) => {
    const [, ...args] = line.split("|");
    const { data, exit, error } = await box.mauto("assert", ...args);
    return [error ? `exit ${exit}` : String(data.pass), ...args].join("|");
  }));
  assert.deepEqual(verdicts, lines);
}

Deno.test("assert", async (t) => {
  await using lab = await phoneLab({ serverInstalled: true, emulator: true, screen: "home" });
  const { box, phone } = lab;
  const expect = (...lines) => expectVerdicts(lab, ...lines);
  await box.ok("session", "start");

  await t.step("decides from the tree", () => {
    phone.showScreen([
      { kind: "heading", id: "title", text: "Account" },
      { kind: "button", text: "Login help" },
      { kind: "button", id: "go", text: "Login", desc: "Sign in", enabled: false },
      { kind: "field", id: "city", hint: "City" },
      {
        kind: "list",
        id: "sizes",
        at: [0, 900, 1080, 600],
        children: [{ text: "S" }, { text: "M" }],
      },
      { id: "share", text: "\uf1e0", desc: "\uf1e0", at: [0, 1600, 80, 80] },
      { text: "Far away", at: [0, 5000, 500, 80] },
    ]);
    return expect(
      "true|element_exists|--target|logi",
      "false|element_not_exists|--target|Login button",
      "true|element_not_exists|--target|Logout",
      "null|element_not_exists|--target|error toast",
      "false|element_visible|--target|Far away",
      "true|element_fully_visible|--id|go",
      "true|element_text|--target|Login|--expected|Login",
      "false|text_contains|--expected|login",
      "false|text_not_empty|--target|City",
      "true|element_hint|--target|City|--expected|Cit",
      "false|pattern_match|--pattern|(",
      "true|element_count|--target|Login|--count|2",
      "true|list_item_count|--target|sizes|--count|2|--operator|=",
      "false|list_is_empty|--id|sizes",
      "true|content_description|--id|go|--expected|Sign in",
      "false|has_accessibility_label|--target|Account",
      "false|has_accessibility_label|--id|share",
      "false|text_not_empty|--id|share",
      "true|element_state|--target|Login|--expected|disabled",
      "true|screen_title|--expected|Account",
      "false|alert_present",
      "false|keyboard_visible",
      "exit 7|visual_state|--expected|error|--strict",
      "exit 6|element_exists|--target|Logout|--strict",
      "exit 3|element_exists",
      "exit 3|element_count|--target|Login|--count|1|--operator|~",
    );
  });

  await t.step("remembers the last screen and a run's variables", async () => {
    phone.open("products");
    await expect("null|list_item_count|--id|products|--count|60");
    phone.app.cart.push("Blue mug");
    await expect("true|text_changed|--id|cart_count");
    await box.ok(
      "result",
      "add-step",
      "--run-id",
      "r",
      "--step-id",
      "s",
      "--status",
      "pass",
      "--capture",
      "p=4.50",
    );
    await expect(
      "false|text_changed|--id|cart_count",
      "true|value_matches_variable|--target|price|--variable|p",
      "false|value_matches_variable|--target|price|--variable|p|-e|p=4",
    );
  });

  await t.step("decides from pixels and the system", async () => {
    await box.ok("screenshot", "before.png");
    // Anew at each read, so that it cannot run out on a slow machine.
    phone.showScreen(() => {
      phone.showToast("Synced just now");
      return [{ kind: "button", id: "show_toast", text: "Sync" }];
    });
    await box.ok("observe");
    await expect(
      "true|toast_visible|--expected|Synced just now",
      "false|element_not_exists|--target|Synced",
      "false|toast_visible|--expected|Sync",
    );
    phone.open("products");
    phone.clock.advance(10_000);
    await expect(
      "false|toast_visible",
      "true|screenshot_match|--expected|before.png",
      "null|screenshot_match",
      "false|color_style|--id|tab_home|--expected|#f0f",
      "true|dark_mode_active|--expected|light",
    );
    phone.open("cart");
    await expect("false|screenshot_match|--expected|before.png");
    phone.darkMode = true;
    await expect("true|dark_mode_active");
  });

  await t.step("proves no absence without a tree", () => {
    phone.open("canvas");
    return expect("null|element_not_exists|--target|Error");
  });
});

sharedTest("titles, dialogs, prompts and lists are told on real screens", async () => {
  await using lab = await phoneLab({
    serverInstalled: true,
    screen: "home",
    size: { width: 1344, height: 2992 },
  });
  const screens = {
    "android/rn-alert": [
      "true|alert_text|--expected|Generation Failed",
      "false|alert_text|--expected|OK",
    ],
    "android/views-alert": ["true|alert_present", "false|permission_dialog_shown"],
    "android/views-zh-popup-menu": ["false|alert_present"],
    "android/flutter-ja-confirm-field": ["null|alert_present"],
    "android/permission-camera": [
      "true|permission_dialog_shown|--expected|android.permission.CAMERA",
    ],
    "android/permission-location": ["false|permission_dialog_shown|--expected|camera"],
    "android/compose-favourites": [
      "true|screen_title|--expected|Saved homes",
      "true|list_is_empty|--id|recycler_view",
    ],
    "android/flutter-catalog": ["true|screen_title|--expected|Fractal Catalog"],
    "appium/settings-network": ["false|screen_title|--expected|Wi‑Fi"],
    "appium/clock-alarms": ["true|list_item_count|--count|2"],
  };
  for (const [name, lines] of Object.entries(screens)) {
    lab.phone.showDump(await Deno.readTextFile(join(SHARED, "screens", `${name}.xml`)));
    await expectVerdicts(lab, ...lines);
  }
});
