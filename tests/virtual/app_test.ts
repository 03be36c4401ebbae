import assert from "node:assert/strict";
import { decode } from "fast-png";
import { ACCOUNT, PRODUCTS, randomDelays } from "../../src/virtual/phone.ts";
import { BUGS, HARMLESS } from "../support/phone/bugs.ts";
import { sharedFiles, sharedTest } from "../support/shared_data.ts";
import { directPhone, middleOf, nodesOf } from "./direct.ts";

/** Judges by the screen alone, as a test tool has to. */
async function journey(bugs) {
  const { phone, sh, all, one, text, tap: tapNow, type } = directPhone({ screen: "login", bugs });
  const tap = async (name) => {
    await tapNow(name);
    for (const ms of [2000, 2000]) phone.clock.advance(ms);
  };
  const { name, price } = PRODUCTS[39];
  phone.clock.advance(2000);
  await type("email", ACCOUNT.email);
  await type("password", ACCOUNT.password);
  await tap("Log in");
  assert.equal(await text("title"), "Welcome, Demo");
  await tap("Products");
  for (let swipes = 0; swipes < 4; swipes++) await sh("input swipe 300 2000 300 600 14000");
  assert.equal((await one(price)).box[1], (await one(name)).box[3]);
  await tap(name);
  assert.deepEqual([await text("product_name"), await text("product_price")], [name, price]);
  await tap("Add to cart");
  await tap("Cart");
  assert.deepEqual([await text("cart_count"), await text("total")], ["1 item", `Total: ${price}`]);
  await tap("Pay");
  await tap("Confirm");
  assert.deepEqual([await text("order"), await text("paid")], ["Order 1001", `Paid ${price}`]);
  await tap("Done");
  await tap("Edit profile");
  await type("name", "Ada");
  await tap("terms");
  await tap("Save");
  assert.deepEqual([await text("status"), await all("error")], ["Saved as Ada", []]);
  await tap("Continue");
  await tap("Settings");
  await tap("notifications");
  assert.equal((await one("notifications")).checked, "true");
  assert.equal(await text("notifications_state"), "Notifications are on");
  assert.equal(phone.app.payments, 1);
}

Deno.test("the journey passes on the sound shop and on each harmless variant", async () => {
  for (const bugs of [[], ...HARMLESS.map((name) => [name]), HARMLESS]) await journey(bugs);
});

Deno.test("each bug breaks the journey", async () => {
  assert.ok(BUGS.length >= 28);
  // This journey types no amount.
  for (const bug of BUGS.filter((it) => it !== "moves_point")) {
    await assert.rejects(journey([bug]), assert.AssertionError, bug);
  }
});

Deno.test("the tests' README names every bug and variant", async () => {
  const manual = await Deno.readTextFile(new URL("../README.md", import.meta.url));
  assert.deepEqual([...BUGS, ...HARMLESS].filter((name) => !manual.includes(`\`${name}\``)), []);
});

Deno.test("a list flings unless the finger ends slowly", async () => {
  const travel = async (script) => {
    const { phone, sh } = directPhone({ screen: "products" });
    await sh(script);
    return phone.app.scrollOffset;
  };
  const events = (...steps) => steps.map((step) => `input motionevent ${step}`).join(";");
  assert.equal(await travel("input swipe 300 1900 300 1000 300"), 1430);
  assert.equal(await travel("input swipe 300 1900 300 1000 9000"), 879);
  assert.equal(
    await travel(
      events(
        "DOWN 300 1900",
        "MOVE 300 1002",
        "MOVE 300 1001",
        "MOVE 300 1000",
        "MOVE 300 1000",
        "UP 300 1000",
      ),
    ),
    879,
  );
  assert.equal(await travel("input swipe 300 1000 300 1900 300"), 0);
});

Deno.test("the keyboard takes the touches on it, and Back closes it first", async () => {
  const { phone, sh, out, tap } = directPhone({ screen: "form" });
  phone.delays.keyboard = 60_000;
  await tap("name");
  assert.match(await out("dumpsys input_method"), /mInputShown=true[^]*mIsInputViewShown=false/);
  phone.clock.advance(60_000);
  assert.doesNotMatch(await out("dumpsys window"), /SkRegion/);
  assert.match(
    await out("dumpsys window -a"),
    /InputMethod\}:[^#]*SkRegion\(\(0,1430,1080,2400\)\)[^#]*isVisible=true/,
  );
  await tap("Continue");
  assert.deepEqual([phone.touches[1].id, phone.app.screen], ["keyboard", "form"]);
  await sh("input keyevent KEYCODE_BACK");
  assert.match(await out("dumpsys input_method"), /mInputShown=false/);
  await sh("input keyevent 4");
  assert.equal(phone.app.screen, "home");
});

Deno.test("the caret lands where a field is tapped", async () => {
  const { phone, sh, tap, text } = directPhone({ screen: "form" });
  assert.equal(await text("notes"), "Notes");
  phone.app.fields.notes = "x".repeat(120);
  await tap("notes");
  await sh(`input keyevent ${"67 ".repeat(120)}`);
  assert.equal(phone.app.fields.notes.length, 22);
  await sh("input keycombination 113 29; input keyevent 67");
  assert.equal(phone.app.fields.notes, "");
});

Deno.test("gestures are told apart, and a drag goes to the scroller of its axis", async () => {
  const { phone, sh, one, text } = directPhone({ screen: "gestures" });
  const after = async (script) => (await sh(script), text("gesture"));
  assert.equal(await after("input tap 500 900"), "Last: tap");
  phone.clock.advance(1000);
  assert.equal(await after("input tap 500 900; input tap 500 900"), "Last: double tap");
  assert.equal(await after("input swipe 500 900 500 900 800"), "Last: long press 800 ms");
  assert.equal(await after("input swipe 800 900 200 900"), "Last: swipe left");
  const [, y] = middleOf(await one("carousel"));
  await sh(`input swipe 900 ${y} 100 ${y} 9000`);
  await one("Card 5");
  await sh(`input swipe 500 ${y} 500 ${y - 521} 9000`);
  assert.equal(middleOf(await one("carousel"))[1], y - 500);
});

Deno.test("a dialog is alone in a dump, in the phone's language", async () => {
  const { phone, tap, all, text } = directPhone({ screen: "camera", language: "de" });
  await tap("use_camera");
  assert.deepEqual(await all("title"), []);
  await tap("Bei Nutzung der App");
  assert.equal(await text("camera_state"), "Camera ready");
  assert.deepEqual([...phone.permissions], ["android.permission.CAMERA"]);
});

Deno.test("delays follow the phone's clock, and a seed repeats them", async () => {
  const { phone, tap, one } = directPhone({ screen: "login", delays: { focus: 60_000 } });
  await tap("email");
  assert.equal(phone.app.focus, null);
  phone.clock.advance(60_000);
  assert.equal(phone.app.focus, "email");
  phone.delays.slide = 600_000;
  phone.open("countdown");
  assert.ok((await one("skip")).box[0] > 300);
  phone.clock.advance(600_000);
  assert.equal((await one("skip")).box[0], 48);
  assert.notEqual((await one("countdown")).text, (await one("countdown")).text);
  const draws = (seed) => {
    const { phone } = directPhone({ delays: randomDelays(seed) });
    return [1, 2, 3].map(() => phone.delayFor(1000));
  };
  assert.deepEqual(draws(7), draws(7));
  assert.notDeepEqual(draws(7), draws(8));
});

Deno.test("a custom screen has working views, and keeps any text as text", async () => {
  const { phone, tap, text } = directPhone();
  let count = 0;
  phone.showScreen(
    () => [{ id: "label", text: `<&"🙂\n${count}` }, {
      kind: "button",
      text: "More",
      onTap: () => count++,
    }],
  );
  await tap("More");
  assert.equal(await text("label"), '<&"🙂\n1');
});

Deno.test("dump faults last for their number of reads", async () => {
  const { phone, sh, nodes } = directPhone();
  phone.faults.dump = { kind: "not_idle", reads: 2 };
  for (const _ of [1, 2]) assert.match((await sh("uiautomator dump /dev/tty")).err, /idle state/);
  assert.ok((await nodes()).length > 3);
  phone.faults.dump = { kind: "cut_off" };
  for (const _ of [1, 2]) await assert.rejects(nodes());
  assert.equal(phone.treeReads, 5);
});

Deno.test("screenshots follow the screen, and demo mode pins the clock", async () => {
  const { phone, sh } = directPhone({ screen: "settings", size: { width: 540, height: 960 } });
  const shot = async () => (await sh("screencap -p")).bytes;
  const first = await shot();
  phone.clock.advance(60_000);
  assert.notDeepEqual(await shot(), first);
  Object.assign(phone, { demoMode: true, demoStatus: { clock: "09:41" } });
  const pinned = await shot();
  phone.clock.advance(60_000);
  assert.equal(await shot(), pinned);
  phone.rotation = 1;
  phone.open("secure");
  const { width, height, data, channels } = decode(await shot());
  assert.deepEqual([width, height], [960, 540]);
  assert.ok(data.every((value, index) => value === 0 || index % channels === 3));
});

sharedTest("every real dump can be the screen, in both dialects", async () => {
  for (
    const path of [
      ...sharedFiles("screens/android", ".xml"),
      ...sharedFiles("screens/appium", ".xml"),
    ]
  ) {
    const { phone, sh, nodes } = directPhone();
    const xml = await Deno.readTextFile(path);
    phone.showDump(xml);
    const facts = (all) => all.map(({ text, bounds }) => [text, bounds]);
    const expected = facts(nodesOf(xml));
    assert.deepEqual(facts(await nodes()), expected, path);
    assert.deepEqual(
      facts(nodesOf(phone.display.xml("server", phone.display.windows()))),
      expected,
      path,
    );
    await sh("input tap 300 300");
    assert.deepEqual(phone.touches[0].point, { x: 300, y: 300 });
  }
});
