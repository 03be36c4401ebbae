import assert from "node:assert/strict";
import { decodeImage } from "../../src/image/codec.ts";
import { SHOP } from "../../src/virtual/phone.ts";
import { fakeApk, phoneLab } from "../support/phone.ts";
import { assertCode } from "../support/until.ts";

Deno.test("apps, permissions and settings", async (t) => {
  await using lab = await phoneLab({ screen: "home", language: "ja" });
  const { phone, box } = lab;
  const NOTES = "com.example.notes";

  await t.step("an app is installed, listed and removed", async () => {
    await box.write("my app's.apk", fakeApk());
    assert.equal((await box.ok("install", "my app's.apk")).installed, "my app's.apk");
    assert.ok((await box.ok("app", "list")).apps.some(({ id }) => id === NOTES));
    assert.equal((await box.ok("uninstall", NOTES)).uninstalled, NOTES);
    assert.ok(!phone.packages.has(NOTES));
    assertCode(await box.mauto("launch", NOTES), "APP_NOT_INSTALLED", 2);
    assertCode(await box.mauto("install", "absent.apk"), "INVALID_FILE", 2);
  });

  await t.step("launch keeps a running app's state, and terminate ends it", async () => {
    phone.app.cart.push("Blue mug");
    await box.ok("press", "HOME");
    await box.ok("launch", SHOP);
    assert.deepEqual([(await box.ok("app", "current")).app, phone.app.cart.length], [SHOP, 1]);
    assert.equal((await box.ok("terminate", SHOP)).terminated, SHOP);
    assert.notEqual(phone.foreground, SHOP);
    await box.ok("open-url", "shop://search?q=mug&x='y'");
    assert.equal(phone.app.links.at(-1), "shop://search?q=mug&x='y'");
  });

  await t.step("a permission prompt is answered by id, in any language", async () => {
    phone.open("camera");
    assertCode(await box.mauto("press", "grant_permission", "--wait-ms", 0), "NODE_NOT_FOUND", 2);
    await box.ok("tap", "--id", "use_camera");
    const { resolved } = await box.ok("press", "grant_permission");
    assert.match(resolved.mechanism, /^tap:\P{ASCII}/u);
    assert.ok(phone.permissions.has("android.permission.CAMERA"));
    await box.ok("permission", "revoke", SHOP, "camera");
    assert.ok(!phone.permissions.has("android.permission.CAMERA"));
    phone.open("camera");
    await box.ok("tap", "--id", "use_camera");
    await box.ok("permission", "respond", "--decision", "deny", "--expect-text", "Camera denied");
    await box.ok("permission", "grant", SHOP, "camera");
    assert.ok(phone.permissions.has("android.permission.CAMERA"));
  });

  await t.step("an app's own Continue is not taken for a permission button", async () => {
    phone.open("form");
    assertCode(await box.mauto("press", "grant_permission", "--wait-ms", 0), "NODE_NOT_FOUND");
    assert.equal(phone.app.screen, "form");
  });

  await t.step("an app's own Allow is tapped only with a warning", async () => {
    let answer;
    const button = (text) => ({ kind: "button", text, onTap: () => answer = text });
    phone.showScreen(() => answer ? [{ text: "Thanks" }] : ["Allow", "Don't allow"].map(button));
    const reply = await box.mauto("permission", "respond", "--decision", "allow");
    assert.match(reply.stdout, /is the app's own, and not the system's/);
    assert.equal(answer, "Allow");
    phone.open("form");
  });

  await t.step("a turn is read back, and swipes use the new space", async () => {
    assert.equal((await box.ok("orientation", "LANDSCAPE")).status, "VERIFIED");
    assert.equal((await box.ok("swipe", "--direction", "Left")).swiped, "left");
    const { point, end } = phone.touches.at(-1);
    assert.deepEqual([point.x, end.x, point.y], [1920, 480, 540]);
    await box.ok("orientation", "portrait");
    assert.equal((await box.ok("network", "wifi", "off")).status, "VERIFIED");
    assert.equal(phone.wifi, false);
  });

  await t.step("what the device cannot or will not do is an error", async () => {
    assertCode(await box.mauto("press", "TURBO"), "ACTION_UNSUPPORTED", 2);
    phone.faults.inputDenied = true;
    assertCode(await box.mauto("tap", "--at", "5,5"), "DEVICE_REFUSED", 2);
    phone.faults = {};
  });

  await t.step("core system packages and apps outside allowed_apps are guarded", async () => {
    const before = phone.changes.length;
    assertCode(
      await box.mauto("app", "clear", "com.android.settings"),
      "CRITICAL_SYSTEM_TARGET",
      3,
    );
    await box.ok("config", "set", "allowed_apps", "com.example.other");
    for (
      const call of [["app", "clear", SHOP], ["uninstall", SHOP], ["app", "stop", SHOP], [
        "install",
        "my app's.apk",
      ]]
    ) {
      assertCode(await box.mauto(...call), "POLICY_BLOCKED", 3);
    }
    assert.equal(phone.changes.length, before);
    await box.ok("config", "set", "allowed_apps", `${NOTES},com.android.settings`);
    await box.ok("install", "my app's.apk");
    await box.ok("app", "stop", "com.android.settings", "--allow-critical-system");
  });
});

Deno.test("reading the screen", async (t) => {
  await using lab = await phoneLab({ screen: "detail" });
  const { phone, box } = lab;

  await t.step("elements keeps mobile-automator's five keys, children first", async () => {
    const reply = await box.mauto("elements");
    const ids = reply.data.map(({ id }) => id);
    const add = reply.data.find(({ text }) => text === "Add to cart");
    assert.deepEqual(Object.keys(add).slice(0, 5), [
      "text",
      "accessibility_label",
      "bounds",
      "center",
      "type",
    ]);
    assert.ok(ids.indexOf(add.id) < ids.indexOf("android:id/content"));
    assert.equal(reply.device, phone.serial);
    await box.ok("tap", "--at", add.center.join());
    assert.equal(phone.app.cart.length, 1);
  });

  await t.step("diff tells two snapshots apart, and watch waits out a spinner", async () => {
    phone.showScreen([{ id: "n", text: "One" }, { id: "a", text: "Old" }]);
    const { snapshot_id } = await box.ok("observe");
    const loadedAt = Date.now() + 1500;
    phone.showScreen(() =>
      Date.now() < loadedAt
        ? [{ kind: "spinner" }]
        : [{ id: "n", text: "Two" }, { kind: "button", text: "New" }]
    );
    assert.equal((await box.ok("watch")).settled, true);
    const { added, removed, changed } = await box.ok("diff", "--from", snapshot_id);
    const lines = [added, removed, changed].map((part) =>
      part.map((line) => line.replace(/^e\d+ /, ""))
    );
    assert.deepEqual(lines, [['button "New"'], ['text "Old" #a'], ['text "Two" #n']]);
    assert.doesNotMatch((await box.ok("observe", "--actionable")).outline, /Two/);
    phone.showScreen([{ kind: "spinner" }]);
    assert.equal((await box.ok("watch", "--timeout-ms", 100)).settled, false);
  });

  await t.step(
    "a point in a scaled, cropped screenshot is tapped until the screen changes",
    async () => {
      phone.open("canvas");
      const shot = await box.ok(
        "screenshot",
        "new folder/s.JPG",
        "--scale",
        0.5,
        "--roi",
        "340,1000,400,400",
      );
      const { width, height } = await decodeImage(
        await Deno.readFile(box.path("new folder/s.JPG")),
      );
      assert.deepEqual([[width, height], shot.size, shot.device_size], [[200, 200], [200, 200], [
        1080,
        2400,
      ]]);
      const tap = ["tap", "--capture", shot.capture_id, "--at", "100,100"];
      assert.deepEqual((await box.ok(...tap)).tapped, [540, 1200]);
      assert.equal(phone.app.session.score, 1);
      phone.open("home");
      const touches = phone.touches.length;
      assertCode(await box.mauto(...tap), "STALE_CAPTURE", 4);
      assert.equal(phone.touches.length, touches);
      await box.ok(...tap, "--stale-policy", "dynamic");
    },
  );

  await t.step(
    "an annotated screenshot differs from the plain one, and gives its refs",
    async () => {
      phone.open("home");
      await box.ok("screenshot", "plain.png", "--scale", 0.3);
      const { outline } = await box.ok("screenshot", "marked.png", "--scale", 0.3, "--annotate");
      assert.match(outline, /e\d+ button "Edit profile"/);
      assert.notDeepEqual(
        await Deno.readFile(box.path("plain.png")),
        await Deno.readFile(box.path("marked.png")),
      );
      phone.open("secure");
      assertCode(await box.mauto("screenshot", "secure.png"), "SECURE_WINDOW", 2);
    },
  );
});
