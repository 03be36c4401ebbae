import assert from "node:assert/strict";
import { phoneLab } from "../support/phone.ts";
import { assertCode } from "../support/until.ts";

const STEPS = ["launch", "read", "screenshot", "scroll", "rotate", "tap", "type"];

for (const server of ["off", "required"]) {
  Deno.test(`the self-test holds with the server ${server}, and leaves the phone as it was`, async () => {
    await using lab = await phoneLab({ serverInstalled: true }, { MAUTO_ANDROID_SERVER: server });
    const { phone, box } = lab;
    const settings = new Map(phone.settings);
    const { steps, path } = await box.ok("doctor", "--self-test");
    assert.deepEqual(
      steps.map(({ name, status }) => `${name} ${status}`),
      STEPS.map((name) => `${name} passed`),
    );
    assert.equal(path, server === "off" ? "stock" : "server");
    assert.ok(
      phone.changes.includes("input text battery") &&
        phone.touches.some(({ kind }) => kind === "swipe"),
    );
    assert.deepEqual([phone.settings, phone.foreground, phone.server.running], [
      settings,
      "com.android.launcher3",
      false,
    ]);
  });
}

Deno.test("a failed self-test writes the commands and replies, and says what they hold", async () => {
  await using lab = await phoneLab({ faults: { inputDenied: true } });
  const reply = await lab.box.mauto("doctor", "--self-test");
  assertCode(reply, "TEST_FAILED", 6);
  assert.match(reply.error.message, /at scroll: .*INJECT_EVENTS/);
  assert.match(reply.hint, /contains text from the device's screen/);
  const { commands, calls } = JSON.parse(await Deno.readTextFile(reply.data.report));
  assert.match(
    commands.find(({ command }) => command.startsWith("input ")).reply,
    /SecurityException/,
  );
  assert.match(
    commands.find(({ command }) => command.startsWith("uiautomator")).reply,
    /Search settings/,
  );
  assert.equal(calls.find(({ verb }) => verb === "scroll").reply.ok, false);
});

Deno.test("the self-test touches nothing on a phone that stays locked", async () => {
  await using lab = await phoneLab({ screenLock: "pin" });
  lab.phone.screenOn = false;
  const { error } = await lab.box.mauto("doctor", "--self-test");
  assert.match(error.message, /at launch: .*locked/);
  assert.deepEqual(lab.phone.touches, []);
});
