import assert from "node:assert/strict";
import { iosLab, IPHONE, SIMULATOR } from "../support/ios.ts";
import { NOTES } from "../support/ios_phone.ts";
import { sandbox } from "../support/sandbox.ts";

const SECRET = "s3cr3t-Zx9";

const SIGN_IN = `
- tapOn: Password
- inputText: \${PASSWORD}
- tapOn: Email
- inputText: ada@example.com
- hideKeyboard
- tapOn: Forgot password?
- tapOn: Sign in
- assertVisible: Note 1`;

Deno.test("Maestro flows run on iOS", async (t) => {
  await using lab = await iosLab({ devices: [SIMULATOR, IPHONE] });
  await using box = await sandbox({ ...lab.env, MAESTRO_PASSWORD: SECRET });
  const { phone } = lab;
  async function run(device, commands, ...flags) {
    const flow = `appId: ${NOTES}\n---${commands.replace("{PASSWORD", "{MAESTRO_PASSWORD")}\n`;
    return await box.mauto("run", await box.write("flow.yaml", flow), "--device", device, ...flags);
  }
  async function passes(device, commands) {
    const reply = await run(device, commands);
    assert.equal(reply.exit, 0, reply.stdout + reply.stderr);
  }

  await t.step("a login with clearState, from an app that is not running", async () => {
    phone.terminate(NOTES);
    Object.assign(phone, { remember: true, asksToNotify: true });
    await passes(
      SIMULATOR,
      `
- launchApp:
    clearState: true
    arguments: { isUITest: true, -AppleLanguages: (de), user: a b, retries: 2 }${SIGN_IN}
- assertNotVisible: Note 30
- killApp`,
    );
    assert.deepEqual(phone.fields, { email: "ada@example.com", password: SECRET });
    assert.deepEqual(
      [phone.remember, phone.opened, phone.notifications, phone.running.has(NOTES)],
      [false, "Forgot password?", "Allow", false],
    );
    assert.deepEqual(
      phone.launchArguments,
      ["isUITest", "true", "-AppleLanguages", "(de)", "-user", "a b", "-retries", "2"],
    );
  });

  await t.step("the same login on an iPhone with a hardware keyboard", async () => {
    const iphone = Object.assign(lab.phones.get(IPHONE), { hardwareKeyboard: true });
    iphone.terminate(NOTES);
    await passes(IPHONE, `\n- launchApp${SIGN_IN}`);
    assert.deepEqual([iphone.fields.password, iphone.page], [SECRET, "notes"]);
    assert.ok(!lab.commandLines().join().includes(SECRET));
  });

  await t.step("a keyboard that stays fails the step, and the form is not submitted", async () => {
    phone.launch(NOTES);
    Object.assign(phone, { hidesKeyboardOn: undefined, focus: "email" });
    const reply = await run(SIMULATOR, "\n- hideKeyboard");
    assert.match(reply.error.message, /keyboard: it is still open/);
    assert.equal(phone.page, "sign-in");
  });

  await t.step("nothing is absent from an app that died and left no crash report", async () => {
    const outcomes = [[SIMULATOR, /no longer running/], [IPHONE, /no longer in front/]];
    for (const [device, reason] of outcomes) {
      const dying = lab.phones.get(device);
      lab.once("device.io.tap", ({ proceed }) => proceed().finally(() => dying.terminate(NOTES)));
      const gone = "\n- extendedWaitUntil: { notVisible: Welcome, timeout: 300 }";
      const reply = await run(device, `\n- launchApp\n- tapOn: Sign in${gone}`);
      assert.match(reply.error?.message ?? reply.stdout, reason);
    }
  });

  await t.step("the app's icon on the home screen is no text of the app", async () => {
    const iphone = lab.phones.get(IPHONE);
    lab.once("device.io.tap", ({ proceed }) => proceed().finally(() => iphone.terminate(NOTES)));
    const reply = await run(IPHONE, "\n- launchApp\n- tapOn: Sign in\n- assertVisible: Notes");
    assert.match(reply.hint, /checked on the home screen/);
  });
});
