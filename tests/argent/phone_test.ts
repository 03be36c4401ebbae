import assert from "node:assert/strict";
import { sleep } from "../../src/core/clock.ts";
import { wordsOf } from "../../src/image/bitmap.ts";
import { decodePng } from "../../src/image/png.ts";
import { failingLate } from "../maestro/flows.ts";
import { iosLab } from "../support/ios.ts";
import { NOTES } from "../support/ios_phone.ts";
import { fakeApk, realAdbLab } from "../support/phone.ts";
import { replyOf, sandbox } from "../support/sandbox.ts";
import { vegaLab } from "../support/vega.ts";
import { FILMS } from "../support/vega_tv.ts";
import { flowOf, flowsIn } from "./flows.ts";

const tool = (name, args) => `{ tool: ${name}, args: { ${args} } }`;
const reads = (id, text) => `assert: { text: { in: ${id}, contains: "${text}" } }`;

Deno.test("flows drive the virtual phone through real adb", async (t) => {
  await using lab = await realAdbLab({ emulator: true, serverInstalled: true });
  const { phone, box } = lab;
  const flows = flowsIn(box);

  await t.step("a journey signs in with a secret, scrolls and buys", async () => {
    await box.write(".argent/secrets.env", 'export PASSWORD="demo1234" # the demo account\r\n');
    await box.write(
      ".argent/flows/shared/login.yaml",
      flowOf(
        "launch: { ios: other, android: com.example.shop }",
        "type: { into: email, text: demo@example.com, submit: false }",
        'type: { into: { id: password }, text: "{{secret:PASSWORD}}" }',
        "when: { visible: login }\n    steps: [tap: login]",
      ),
    );
    const report = await flows.passes([
      "run: shared/login.yaml",
      "tap: Products",
      "scroll-to: { target: Slate kettle, within: products }",
      "tap: { text: Add, next: Slate kettle }",
      reads("cart_count", "1 item"),
      "await: { idle: true, stableFor: 0 }",
    ]);
    assert.deepEqual(phone.app.cart, ["Slate kettle"]);
    assert.ok(!report.stdout.includes("demo1234"));
  });

  await t.step(
    "a secret that a field shows is in no report, file or snapshot",
    async () => {
      phone.open("form");
      const report = await flows.stopsAt(2, "fail", /its text is "\[secret\]"/, [
        'type: { into: { id: name }, text: "{{secret:PASSWORD}}", submit: false }',
        "snapshot: { name: field, cropOn: { id: name } }",
        "assert: { text: { in: { id: name }, equals: Ada } }",
      ], "--update-baselines");
      assert.ok(!(report.stdout + report.stderr).includes("demo1234"));
      const args = ["-rl", "demo1234", box.path("mobile-automator")];
      assert.equal((await new Deno.Command("grep", { args }).output()).stdout.length, 0);
      const picture = await decodePng(await Deno.readFile(report.steps[1].artifacts.baseline));
      assert.equal(new Set(wordsOf(picture)).size, 1);
    },
  );

  await t.step("each gesture arrives as the gesture that it is", async () => {
    phone.open("gestures");
    await flows.passes([
      ...["tap: { on: pad, times: 2 }", reads("gesture", "double tap")],
      ...["long-press: pad", reads("gesture", "long press 800 ms")],
      ...["swipe: { from: pad, direction: left }", reads("gesture", "swipe left")],
      ...["swipe: { from: pad, by: { x: 0.9 }, settle: true }", reads("gesture", "swipe right")],
      ...["pinch: { on: pad, scale: 2 }", reads("gesture", "pinch 2.0")],
      ...["pinch: { on: pad, scale: 0.5 }", reads("gesture", "pinch 0.5")],
      ...["rotate: { on: pad, by: 90 }", reads("gesture", "rotate 90")],
      "scroll-to: { target: Card 9, direction: right, within: carousel }",
      "swipe: up",
    ]);
    const { point, end } = phone.touches.at(-1);
    assert.deepEqual([point, end], [{ x: 540, y: 1200 }, { x: 540, y: 240 }]);
  });

  await t.step("a swipe with no room fails, and sends nothing", async () => {
    const before = phone.touches.length;
    await flows.stopsAt(0, "fail", /no room/, ["swipe: { from: { x: 0, y: 0.5 }, by: { x: -1 } }"]);
    assert.equal(phone.touches.length, before);
  });

  await t.step("tool steps reach the phone", async () => {
    await box.write("notes.apk", fakeApk());
    await flows.passes([
      tool("restart-app", "bundleId: com.example.shop, udid: another-device"),
      tool("open-url", "url: 'shop://search'"),
      "tap: query",
      tool("keyboard", "text: 00420"),
      tool("keyboard", "text: ab, delayMs: 1"),
      tool("run-sequence", `steps: [${tool("keyboard", "key: backspace")}, { tool: screenshot }]`),
      tool(
        "await-ui-element",
        "condition: text, selector: { identifier: query }, expectedText: 00420a",
      ),
      tool("button", "button: home"),
      tool("launch-app", "bundleId: com.example.shop"),
      tool("reinstall-app", "bundleId: com.example.notes, appPath: notes.apk"),
      tool("rotate", "orientation: LandscapeLeft"),
      tool("gesture-tap", "x: 0.9, y: 0.01"),
      tool("rotate", "orientation: Portrait"),
    ]);
    assert.equal(phone.app.fields.query, "00420a");
    assert.ok(phone.packages.has("com.example.notes"));
    assert.equal(phone.touches.at(-1).point.x, 2160);
  });

  await t.step("a finger stays down between steps, and is lifted at the end", async () => {
    phone.open("gestures");
    const before = phone.touches.length;
    await flows.passes([
      tool("gesture-custom", "events: [{ type: Down, x: 0.2, y: 0.2 }]"),
      tool(
        "gesture-custom",
        "interpolate: 2, events: [{ type: Move, x: 0.3, y: 0.2 }, " +
          "{ type: Move, x: 0.8, y: 0.2 }]",
      ),
    ]);
    assert.ok(!phone.touchscreen.fingersDown);
    assert.deepEqual(
      phone.touches.slice(before).map(({ kind, point, end }) => [kind, point.x, end.x]),
      [["swipe", 216, 864]],
    );
  });

  await t.step("no touch lands on the keyboard", async () => {
    phone.open("form");
    await box.write("covered.yaml", flowOf("tap: { id: name }", "tap: continue"));
    const { exit, error } = await box.mauto("run", "covered.yaml", "--timeout-ms", 200);
    assert.equal(exit, 6);
    assert.match(error.message, /step 2: .*covered by the keyboard/);
    assert.ok(phone.touches.every(({ id }) => id !== "keyboard"));
  });

  await t.step("a lost character fails the step before Enter is pressed", async () => {
    phone.open("search");
    phone.app.fields.query = "";
    phone.bugs.add("lost_characters");
    const steps = ['type: { into: query, text: "Blue mug\\n", submit: false }'];
    await flows.stopsAt(0, "fail", /holds "lue mug", not "Blue mug"/, steps);
    assert.ok(!phone.app.session.submittedQuery);
    phone.bugs.clear();
  });

  await t.step("a guard on a screen with no tree is an error, not a skip", async () => {
    phone.open("canvas");
    const steps = ["tap: { x: 0.5, y: 0.5 }", "when: { hidden: Error }\n    steps: [echo: unseen]"];
    const report = await flows.stopsAt(1, "error", /could not tell/, steps);
    assert.equal(report.steps[1].error_code, "FLOW_TREE_UNAVAILABLE");
    assert.equal(phone.app.session.score, 1);
  });

  await t.step("an absence does not count while the last action's spinner shows", async () => {
    phone.open("home");
    phone.showScreen(failingLate());
    await flows.stopsAt(1, "fail", /"Error" is visible/, [
      "tap: Send",
      "assert: { hidden: Error }",
    ]);
  });

  await t.step("a crash is the diagnosis, in a fragment too", async () => {
    phone.open("home");
    await flows.stopsAt(0, "fail", /crashed/, ["tap: crash", "assert: { visible: Receipt }"]);
  });

  await t.step("what the device or the run lacks is refused before the first step", async () => {
    phone.open("home");
    const before = phone.changes.length;
    const typed = 'type: { into: query, text: "{{secret:NONE}}" }';
    await flows.stopsAt(1, "error", /ARGENT_SECRET_NONE/, ["tap: Search", typed]);
    await flows.stopsAt(1, "error", /no app for android/, ["tap: Search", "launch: { ios: a.b }"]);
    assert.equal(phone.changes.length, before);
  });

  await t.step("the status bar is pinned, and restored after a failure and Ctrl-C", async () => {
    await flows.stopsAt(0, "fail", /no baseline/, ["snapshot: home"]);
    assert.ok(phone.commands.some((command) => command.includes("hhmm 0937")));
    assert.equal(phone.demoMode, false);

    await box.write("slow.yaml", flowOf("wait: 60000", "snapshot: home"));
    const child = box.spawn(["flow", "run", "slow.yaml"]);
    while (!phone.demoMode) await sleep(10);
    child.kill("SIGINT");
    assert.equal((await replyOf(child)).exit, 130);
    assert.equal(phone.demoMode, false);
  });
});

Deno.test("a flow runs on the iOS stand-in, with Argent's roles and a baseline in pixels", async () => {
  await using lab = await iosLab();
  await using box = await sandbox(lab.env);
  const { steps } = await flowsIn(box, "--platform", "ios").passes([
    `launch: { native: ${NOTES} }`,
    "type: { into: { role: AXTextField }, text: ada@example.com, submit: false }",
    "tap: { text: Sign in, role: AXButton }",
    "scroll-to: Note 20",
    "tap: Note 20",
    "snapshot: notes",
  ], "--update-baselines");
  assert.deepEqual([lab.phone.fields.email, lab.phone.opened], ["ada@example.com", "Note 20"]);
  assert.equal(steps[5].snapshotKey, "notes__ios-780x1688");
  assert.ok(lab.commandLines().some((line) => line.includes("override --time 9:37")));
  assert.equal(lab.phone.statusBar, null);
});

Deno.test("a flow runs on the Vega stand-in by remote, and a touch is refused with guidance", async () => {
  await using lab = await vegaLab();
  await using box = await sandbox(lab.env);
  const flows = flowsIn(box, "--platform", "vega");
  const up = tool("tv-remote", "button: up");
  await flows.stopsAt(1, "error", /tv-remote.*keyboard/, [up, "tap: Play"]);
  assert.deepEqual(lab.tv.keys, []);
  await flows.passes([
    `launch: { vega: ${FILMS} }`,
    up,
    tool("keyboard", "text: Dune"),
    tool("tv-remote", "button: [down, select]"),
    "assert: { visible: Chose Play }",
  ]);
  assert.deepEqual([lab.tv.query, lab.tv.keys], ["Dune", ["KEY_UP", "KEY_DOWN", "KEY_ENTER"]]);

  const shell = lab.tv.shell.bind(lab.tv);
  lab.tv.shell = (words) => {
    if (words.includes("KEY_ENTER")) lab.tv.running = undefined;
    return shell(words);
  };
  const dies = [`launch: { vega: ${FILMS} }`, tool("tv-remote", "button: select")];
  for (
    const [more, warning] of [[[], /no longer running/], [["assert: { visible: Home }"], /home/]]
  ) {
    await box.write("dies.yaml", flowOf(...dies, ...more));
    const { exit, error } = await box.mauto("run", "dies.yaml", "--platform", "vega", "--strict");
    assert.equal(exit, 6);
    assert.match(error.message, warning);
  }
});
