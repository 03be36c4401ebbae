import assert from "node:assert/strict";
import { createBitmap } from "../../src/image/bitmap.ts";
import { decodeImage, encodeImage } from "../../src/image/codec.ts";
import { phoneLab, realAdbLab } from "../support/phone.ts";
import { REPO } from "../support/sandbox.ts";
import { flowsIn, reset, touched } from "./flows.ts";

Deno.test("Maestro's commands do on the phone what they say", async (t) => {
  await using lab = await phoneLab({ serverInstalled: true }, { MAUTO_ANDROID_SERVER: "on" });
  const { phone, box } = lab;
  const { pass, fail } = flowsIn(box);

  await t.step("the example workspace buys two kettles, in two reads a step", async () => {
    const { tests } = await box.ok("run", `${REPO}/examples/maestro`);
    assert.deepEqual(tests.map((it) => it.name), ["Sign in", "Buy two kettles"]);
    assert.equal(phone.app.screen, "receipt");
    assert.equal(phone.app.payments, 1);
    const drags = phone.touches.filter((it) => it.kind === "swipe").length;
    assert.ok(
      phone.treeReads <= 2 * (tests.flatMap((it) => it.steps).length + drags),
      `${phone.treeReads}`,
    );
  });

  await t.step("taps, presses, points and swipes", async () => {
    reset(phone, "gestures");
    await pass(`
      doubleTapOn: {id: pad}
      assertVisible: "Last: double tap"
      longPressOn: {id: pad}
      tapOn: {id: pad, point: "0%, 0%", repeat: 3, delay: 10}
      swipe: {from: {id: pad}, direction: left}
      assertVisible: "Last: swipe left"
      swipe: {start: "10%, 90%", end: "10%,50%", duration: 150, waitToSettleTimeoutMs: 0}
      swipe: {direction: DOWN, waitToSettleTimeoutMs: 0}
      scroll
      waitForAnimationToEnd`);
    const kinds = phone.touches.map((it) => it.kind);
    assert.deepEqual(kinds, [
      "tap",
      "tap",
      "long_press",
      "tap",
      "tap",
      "tap",
      ...Array(4).fill("swipe"),
    ]);
    assert.equal(phone.touches[2].ms, 3000);
    assert.ok(phone.touches[3].point.x < phone.touches[0].point.x);
    assert.deepEqual(
      phone.touches.slice(-3).map(({ point, end }) => [point.x, point.y, end.x, end.y]),
      [[108, 2160, 108, 1200], [540, 480, 540, 2160], [540, 1200, 540, 240]],
    );
    await fail(`tapOn: {point: "2000,5"}`, /the screen is 1080x2400/);
  });

  await t.step("text arrives as written, and keys are pressed", async () => {
    reset(phone, "form");
    await pass(`
      tapOn: Notes
      inputText: 00420
      inputText: 1.10
      inputText: 1e3
      inputText: no
      inputText: "Zoë \\\\\${x} a$b;XY"
      eraseText: 2
      copyTextFrom: {id: title}
      pasteText
      setClipboard: "!?"
      action: pasteText
      pressKey: backspace
      hide keyboard
      assertTrue: \${maestro.copiedText == "!?"}
      pressKey: Remote Media Play Pause
      back`);
    assert.equal(phone.app.fields.notes, "004201.101e3noZoë ${x} a$b;Your profile!");
    assert.deepEqual(phone.keys, ["DEL", "DEL", "DEL", "BACK", "MEDIA_PLAY_PAUSE", "BACK"]);
    assert.notEqual(phone.app.screen, "form");
  });

  await t.step("made-up values", async () => {
    reset(phone, "form");
    const kinds = [
      "Text: {length: 5}",
      "Number",
      "Email",
      "PersonName",
      "CityName",
      "CountryName",
      "ColorName",
    ];
    await pass(`tapOn: Notes\n${kinds.map((it) => `inputRandom${it}`).join('\ninputText: "|"\n')}`);
    assert.match(
      phone.app.fields.notes,
      /^[a-z]{5}\|\d{8}\|\S+@example\.\w+\|\w+ \w+\|\w+\|\w+\|\w+$/,
    );
  });

  await t.step("apps, permissions and links", async () => {
    reset(phone, "home");
    await pass(`
      clearKeychain
      launchApp: {clearKeychain: true, arguments: {code: 00420, on: true, count: 3}}`);
    assert.ok(phone.permissions.has("android.permission.CAMERA"));
    assert.match(phone.commands.join("\n"), /--es code 00420 --ez on true --ei count 3/);
    const { pid } = phone.app;
    await pass(`
      pressKey: Home
      launchApp: {stopApp: false}
      openLink: {link: "shop://product/40", autoVerify: true}
      assertVisible: Slate kettle`);
    assert.equal(phone.app.pid, pid);
    const { warnings } = await pass(`
      setPermissions: {permissions: {camera: deny, all: allow, sms: allow}}
      stopApp: com.example.absent
      launchApp: {appId: com.example.absent, optional: true}`);
    assert.ok(!phone.permissions.has("android.permission.CAMERA"));
    assert.match(warnings, /sms was not set[^]*com.example.absent is not installed/);

    reset(phone, "settings");
    phone.app.notifications = true;
    await pass("pressKey: Home\nkillApp\nstopApp\nclearState");
    assert.deepEqual(
      phone.changes.slice(1).map((it) => it.replace(" com.example.shop", "")),
      ["am kill", "am force-stop", "pm clear"],
    );
    assert.equal(phone.app.notifications, false);
  });

  await t.step("the app chooser is answered", async () => {
    reset(phone, "home");
    const views = [
      { id: "android:id/text1", kind: "button", text: "Browser" },
      { id: "android:id/text1", kind: "button", text: "Shop" },
      { id: "android:id/button_once", kind: "button", text: "Just once" },
    ];
    phone.faults.onChange = (command) => command.startsWith("am start") && phone.showScreen(views);
    await pass(`openLink: {link: "shop://cart", autoVerify: true}`);
    assert.deepEqual(phone.touches.map((it) => it.text), ["Shop", "Just once"]);
  });

  await t.step("settings, orientation and place", async () => {
    reset(phone, "settings");
    await pass(`
      setDarkMode: enabled
      assertDarkMode
      toggleDarkMode
      assertLightMode
      setAirplaneMode: disabled
      toggleAirplaneMode
      setLocation: {latitude: 52.5, longitude: 13.4}
      travel: {points: ["0,0", "0.001, 0"], speed: 300}
      setOrientation: landscapeLeft
      tapOn: {point: "90%,50%"}`);
    assert.deepEqual([phone.darkMode, phone.airplane, phone.rotation], [false, true, 1]);
    const places = phone.commands.flatMap((it) => /--location (\S+)/.exec(it)?.[1] ?? []);
    assert.deepEqual(places, ["52.5,13.4", "0,0", "0.0005,0", "0.001,0"]);
    assert.equal(phone.touches[0].point.x, 2160);
    await fail("setOrientation: PORTRAIT\nassertDarkMode", /in light mode/);
  });

  await t.step("screenshots, recordings and media stay in the output folder", async () => {
    reset(phone, "cart");
    await box.write("dot.png", await encodeImage(createBitmap(2, 2, [0, 0, 0]), "png"));
    await pass(
      `
      addMedia: [dot.png]
      startRecording: first
      takeScreenshot: {path: ../../../up/title, cropOn: {id: title}}
      assertScreenshot: {path: up/title, cropOn: {id: title}, thresholdPercentage: 100}
      stopRecording
      startRecording: /abs/second`,
      { args: ["--test-output-dir", "out"] },
    );
    assert.ok(phone.files.has("/sdcard/Pictures/dot.png"));
    const { steps } = await pass("takeScreenshot: ../x\nstartRecording: /y", {
      args: ["--test-output-dir", "out"],
    });
    assert.match(steps[0].artifacts.screenshot, /^out\/.*takeScreenshot\/x\.png$/);
    assert.match(steps[1].artifacts.recording, /^out\/.*startRecording\/y\.mp4$/);
    assert.ok((await Deno.stat(box.path(steps[1].artifacts.recording))).size > 0);

    await fail("assertScreenshot: dot", /is 1080x2400 pixels, and its baseline is 2x2/);
    await fail("assertScreenshot: title", /"title.png" has no baseline/);
    const check = "assertScreenshot: {path: title, cropOn: {id: title}, thresholdPercentage: 100}";
    await pass(check, { args: ["--update-references"] });
    phone.open("settings");
    const { artifacts } = (await fail(check, /% of its pixels; the limit is 0%/)).steps[0];
    assert.match(artifacts.diff, /runs\/.*title_diff\.png$/);
    assert.ok((await decodeImage(await Deno.readFile(box.path(artifacts.diff)))).height < 2400);
  });

  await t.step("scrolling centres, and stops at the end of the list", async () => {
    reset(phone, "products");
    await pass(`
      scrollUntilVisible: {element: Slate kettle, centerElement: true, speed: 90}
      tapOn: Slate kettle`);
    assert.ok(Math.abs(phone.touches.at(-1).point.y - 1200) < 600);
    reset(phone, "products");
    phone.app.scrollOffset = 900;
    await fail("scrollUntilVisible: {element: Teapot, direction: UP}", /end of the list/);
    assert.equal(phone.app.scrollOffset, 0);
    assert.ok(touched(phone).length <= 3);

    const hour = (row) => ({ text: `${10 + 3 * phone.touches.length + row}:00` });
    reset(phone, () => [{ kind: "list", at: [0, 0, 1080, 2000], children: [0, 1, 2].map(hour) }]);
    await pass(`scrollUntilVisible: {element: "17:00", speed: 100, timeout: 10000}`);
    assert.equal(phone.touches.length, 2);
  });
});

Deno.test("a Maestro flow runs through real adb on a stock phone", async () => {
  await using lab = await realAdbLab({}, { MAUTO_ANDROID_SERVER: "off" });
  const { phone, box } = lab;
  await box.ok("run", `${REPO}/examples/maestro/flows/sign_in.yaml`);
  assert.equal(phone.app.screen, "home");

  phone.changes.length = 0;
  const { error } = await flowsIn(box).fail("launchApp\ninputText: Zoë", /^flow.yaml:4:3: .*ASCII/);
  assert.equal(error.code, "ACTION_UNSUPPORTED");
  assert.deepEqual(phone.changes, []);
});
