/** What Appium and the clouds answer, as their sources and manuals have it. */
import assert from "node:assert/strict";
import { jsonlSession } from "../support/jsonl.ts";
import { sandbox } from "../support/sandbox.ts";
import { assertCode } from "../support/until.ts";
import { ANDROID_SOURCE, errorReply, IOS_SOURCE, serveAppium } from "./stand_in.ts";

const SHOP = "com.example.shop";

async function lab(platformName, more = {}) {
  const stack = new AsyncDisposableStack();
  const server = stack.use(serveAppium(platformName === "iOS" ? IOS_SOURCE : ANDROID_SOURCE));
  const box = stack.use(
    await sandbox({
      MAUTO_WEBDRIVER_URL: server.url,
      MAUTO_WEBDRIVER_CAPABILITIES: JSON.stringify({ platformName, ...more }),
    }),
  );
  const session = stack.use(jsonlSession(box));
  const mauto = (...words) => session.mauto(...words, "--device", "webdriver");
  return Object.assign(stack, {
    server,
    mauto,
    async run(...flows) {
      const write = (steps, at) => box.write(`${at}.yaml`, `appId: ${SHOP}\n---\n${steps}`);
      return mauto("run", ...await Promise.all(flows.map(write)));
    },
    argsOf: (name) => server.asked(`mobile: ${name}`).map(({ body }) => body.args[0]),
    settings: () => server.asked("POST /appium/settings")[0].body.settings,
  });
}

const withField = (attributes) =>
  ANDROID_SOURCE.replace(
    "<android.widget.Button",
    `<android.widget.EditText focused="true" bounds="[0,200][900,300]" ${attributes}/>$&`,
  );

Deno.test("Appium on Android", async (t) => {
  await using it = await lab("Android", { "appium:settings[enableMultiWindows]": false });
  const { server, mauto, argsOf } = it;

  await t.step("does not wait for idle, and keeps a setting from the capabilities", async () => {
    await mauto("observe");
    assert.deepEqual(it.settings(), { enableMultiWindows: false, waitForIdleTimeout: 0 });
  });

  await t.step("adds to a field without Appium's append", async () => {
    server.source = withField('text="Blue" hint="Search"');
    server.answers["mobile: replaceElementValue"] = ({ args: [{ text }] }) =>
      void (server.source = withField(`text="${text}"`));
    assert.equal((await mauto("type", " mug")).data.status, "VERIFIED");
    assert.deepEqual(argsOf("replaceElementValue"), [{ elementId: "field", text: "Blue mug" }]);

    server.source = withField('text="••••" password="true"');
    server.answers["POST /actions"] = () =>
      void (server.source = withField('text="••••••" password="true"'));
    assertCode(await mauto("type", "ë"), "ACTION_UNSUPPORTED");
    assert.equal((await mauto("type", "A1")).exit, 0);
    const keys = server.asked("POST /actions").flatMap(({ body }) => body.actions[0].actions);
    assert.deepEqual(keys.map(({ value }) => value), ["A", "A"]);
    assert.deepEqual(argsOf("pressKey").map(({ keycode }) => keycode), [123, 8]);
    assert.deepEqual(server.asked("POST /element/field/value"), []);
  });

  await t.step("takes false for no success, unless the app is stopped already", async () => {
    const no = () => false;
    Object.assign(server.answers, { "mobile: terminateApp": no, "mobile: removeApp": no });
    assertCode(await mauto("launch", SHOP, "--restart"), "DEVICE_REFUSED");
    assertCode(await mauto("uninstall", SHOP), "DEVICE_REFUSED");
    server.answers["mobile: queryAppState"] = () => 3;
    assertCode(await mauto("terminate", "com.other"), "DEVICE_REFUSED");
    server.answers["mobile: queryAppState"] = () => 1;
    assert.equal((await mauto("terminate", "com.other")).exit, 0);
    server.answers["mobile: isAppInstalled"] = no;
    assertCode(await mauto("terminate", "com.other"), "APP_NOT_INSTALLED");
    assertCode(await mauto("uninstall", "com.other"), "APP_NOT_INSTALLED");
    server.answers = {};
  });

  await t.step("reads a permission back", async () => {
    const lists = { requested: ["android.permission.ACCESS_FINE_LOCATION"], granted: [] };
    server.answers["mobile: getPermissions"] = ({ args: [{ type }] }) => lists[type];
    assertCode(await mauto("permission", "grant", SHOP, "camera"), "DEVICE_REFUSED");
    assertCode(await mauto("permission", "grant", SHOP, "location"), "DEVICE_REFUSED");
    server.answers["mobile: changePermissions"] = ({ args: [{ permissions }] }) =>
      void (lists.granted = permissions);
    assert.equal((await mauto("permission", "grant", SHOP, "location")).exit, 0);
    assert.deepEqual(lists.granted, lists.requested);
  });

  await t.step("quotes launch arguments for the phone's shell, and heeds its error", async () => {
    const launch = "- launchApp: { arguments: { note: a b;c, count: 2, zoom: 1.5 } }";
    assert.equal((await it.run(launch)).exit, 0);
    assert.deepEqual(argsOf("startActivity")[0].extras, [
      ["s", "note", "'a b;c'"],
      ["i", "count", "2"],
      ["f", "zoom", "1.5"],
    ]);
    server.answers["mobile: startActivity"] = () => "Starting\nError: Activity not started";
    assertCode(await it.run(launch), "DEVICE_REFUSED");
  });

  await t.step("does not call an input refused that the server broke off", async () => {
    const errors = {
      "unknown error": "RESULT_UNKNOWN",
      "timeout": "RESULT_UNKNOWN",
      "invalid argument": "DEVICE_REFUSED",
    };
    for (const [error, code] of Object.entries(errors)) {
      const sent = server.asked("POST /actions").length;
      server.intercept = ({ name }) =>
        /actions|pressKey/.test(name) && errorReply(500, error, "socket hang up");
      assertCode(await mauto("tap", "--at", "100,100"), code);
      assertCode(await mauto("press", "ENTER"), code);
      assert.equal(server.asked("POST /actions").length, sent + 1);
    }
  });

  await t.step("replaces a session that a grid or cloud has ended", async () => {
    const endings = [
      errorReply(404, "unknown error", "Session [s1] was terminated due to TIMEOUT"),
      Response.json({ value: { message: "Session not started or terminated" } }),
      new Response("ERROR The test with session id s3 has already finished", { status: 410 }),
    ];
    for (const ending of endings) {
      const sessions = server.asked("create").length;
      server.intercept = ({ name }) => name === "GET /screenshot" && ending;
      assertCode(await mauto("screenshot", "a.png"), "DEVICE_OFFLINE");
      assert.equal((await mauto("observe")).exit, 0);
      assert.equal(server.asked("create").length, sessions + 1);
    }
  });
});

Deno.test("Appium on iOS shows system alerts, and takes a Maestro launch whole", async () => {
  await using it = await lab("iOS");
  const ran = await it.run(`- launchApp:
    clearKeychain: true
    permissions: { medialibrary: deny }
    arguments: { isUITest: true, lang: de }`);
  assert.equal(ran.exit, 0, JSON.stringify(ran));
  assert.deepEqual([it.settings().respectSystemAlerts, it.settings().waitForIdleTimeout], [
    true,
    0,
  ]);
  assert.deepEqual(["clearKeychains", "setPermission", "launchApp"].flatMap(it.argsOf), [
    {},
    { bundleId: SHOP, access: { "media-library": "no" } },
    { bundleId: SHOP, arguments: ["isUITest", "true", "-lang", "de"] },
  ]);
  assert.deepEqual(it.server.requests.filter(({ name }) => /passed/.test(name)), []);
});

Deno.test("a cloud is told each verdict, and a later pass does not undo a failure", async () => {
  await using it = await lab("Android", { "sauce:options": {} });
  await it.run(...[true, false, true].map((holds) => `- assertTrue: \${${holds}}`));
  assert.deepEqual(
    it.server.requests.flatMap(({ name }) => /^sauce:job-result=(.*)/.exec(name)?.[1] ?? []),
    ["passed", "failed", "failed"],
  );
});

Deno.test("the system's error dialog proves no absence, and a test that ends at it warns", async () => {
  await using it = await lab("Android");
  const { server } = it;
  const dialog = ANDROID_SOURCE.replace("com.example.shop", "android")
    .replace('text="Pay"', 'text="Close app" resource-id="android:id/aerr_close"');
  server.answers["POST /actions"] = () => void (server.source = dialog);
  assert.match(JSON.stringify(await it.run("- tapOn: Pay")), /may have stopped: a system dialog/);
  assertCode(await it.mauto("wait", "--gone", "--text", "Error", "--wait-ms", 0), "DEVICE_BLOCKED");
});

Deno.test("on iOS, no keys go to the field that still has the focus", async () => {
  await using it = await lab("iOS");
  const { server } = it;
  const view = (type, more, y, height) =>
    `<XCUIElementType${type} type="XCUIElementType${type}" ${more} x="0" y="${y}" width="393" height="${height}"/>`;
  const form = (name) =>
    IOS_SOURCE.replace(
      "</XCUIElementTypeApplication>",
      view("TextField", 'name="email"', 200, 44) +
        view("TextField", `name="name" value="${name}"`, 300, 44) +
        view("Keyboard", "", 560, 292) + "$&",
    );
  let y = 200;
  server.source = form("");
  server.answers["GET /element/field/rect"] = () => ({ x: 0, y, width: 393, height: 44 });
  server.answers["POST /element/field/value"] = ({ text }) => void (server.source = form(text));
  assertCode(await it.mauto("type", "Ada", "--id", "name"), "VERIFY_TIMEOUT");
  assert.deepEqual(server.asked("POST /element/field/value"), []);
  server.answers["POST /actions"] = () => void (y = 300);
  assert.equal((await it.mauto("type", "Ada", "--id", "name")).data.status, "VERIFIED");
});
