/** The Vega driver, on a stand-in for the SDK and the device. */
import assert from "node:assert/strict";
import { Failure } from "../../src/core/failure.ts";
import { createVegaProvider, hasVegaCli, vegaAdbSerials } from "../../src/drivers/vega/provider.ts";
import { parseVegaSource } from "../../src/drivers/vega/tree.ts";
import { pngSize } from "../../src/image/png.ts";
import { seeded } from "../support/random.ts";
import { sandbox } from "../support/sandbox.ts";
import { isRunning, until } from "../support/until.ts";
import { VEGA_ID, VEGA_SERIAL, vegaLab } from "../support/vega.ts";
import { FILMS, VegaTv } from "../support/vega_tv.ts";

const { signal } = new AbortController();
const settingsFor = (env) => ({ env, config: {}, cwd: "/" });

Deno.test("a Vega device is driven by its remote control", async (t) => {
  await using lab = await vegaLab();
  const { tv } = lab;
  const provider = createVegaProvider();
  const [device] = await provider.list(settingsFor(lab.env), signal);
  const driver = await provider.open(device, settingsFor(lab.env), signal);
  const call = (name, input) => driver[name](input, signal);
  const press = (key, times = 1) => call("pressKey", { key, times });

  await t.step("the tree has the app's views, without layout, traits or the launcher", async () => {
    const { nodes, app, size } = await call("readScreen");
    assert.deepEqual([app, size], [FILMS, { width: 1920, height: 1080 }]);
    assert.deepEqual(nodes.map(({ role, text, id, focused }) => [role, text, id, focused]), [
      ["text", "Films", "", false],
      ["textfield", "", "query", false],
      ["button", "Play", "play", true],
      ["button", "Trailer", "trailer", false],
      ["button", "Settings", "settings", false],
    ]);
    assert.deepEqual(pngSize(await call("screenshot")), size);
  });

  await t.step(
    "keys move the focus and choose, and touch is refused with the way to do it",
    async () => {
      await press("DPAD_DOWN");
      await press("DPAD_CENTER");
      assert.deepEqual([tv.keys, tv.title], [["KEY_DOWN", "KEY_ENTER"], "Chose Trailer"]);
      assert.equal(driver.tap, undefined);
      assert.match(driver.instead.swipe, /tv-remote.*mauto press DPAD_DOWN.*keyboard/);
    },
  );

  await t.step(
    "text arrives unchanged and in no command line, or not at all",
    async () => {
      tv.focus = 0;
      const text = `#it's "$HOME" ~; a&b <c> \`d\` *`;
      await call("typeText", { text: `${text}\n`, secret: true });
      assert.equal(tv.title, `Chose ${text}`);
      await assert.rejects(call("typeText", { text: "ab東", secret: false }), {
        code: "ACTION_UNSUPPORTED",
      });
      assert.equal((await call("readScreen")).nodes[1].text, text);
      assert.ok(!lab.commandLines().join().includes("it's"));
    },
  );

  await t.step("a key is not sent again when the link drops", async () => {
    Object.assign(tv, { keys: [], dropAfterKey: true });
    const { code, options } = await press("MENU", 2).catch((error) => error);
    assert.deepEqual([code, options.unsent, tv.keys], ["TRANSPORT_DEGRADED", undefined, [
      "KEY_MENU",
    ]]);
  });

  await t.step("without developer mode, a key that would be lost is refused", async () => {
    tv.developerMode = false;
    await assert.rejects(press("HOME"), /developer mode is off/);
    assert.equal((await call("health")).status, "blocked");
    tv.developerMode = true;
  });

  await t.step("an empty or cut-off source is unreadable", async () => {
    for (const source of ["<root/>", tv.source().slice(0, 700)]) {
      tv.rawSource = source;
      await assert.rejects(call("readScreen"), { code: "SCREEN_UNREADABLE" });
    }
    tv.rawSource = undefined;
  });

  await t.step("a restart turns the toolkit on, and apps are installed and removed", async () => {
    for (const _ of ["running", "stopped"]) await call("terminate", { app: FILMS });
    assert.equal(await call("foregroundApp"), "com.amazon.keplerlauncherapp");
    Object.assign(tv, { toolkitSwitch: false, toolkitOn: false });
    await assert.rejects(call("readScreen"), { code: "SCREEN_UNREADABLE" });
    await call("launch", { app: FILMS });
    assert.equal(await call("foregroundApp"), FILMS);

    await call("install", { path: "/apps/com.other.vpkg" });
    await assert.rejects(call("install", { path: "/apps/notes.txt" }), /not a package/);
    await assert.rejects(call("install", { path: "/apps/inactive.vpkg" }), /Activating/);
    await call("uninstall", { app: FILMS });
    assert.deepEqual([...tv.apps], ["com.other"]);
    await assert.rejects(call("launch", { app: FILMS }), { code: "APP_NOT_INSTALLED" });
  });
  await driver.close();
});

Deno.test("words that Select has left in their field are no result", async () => {
  await using lab = await vegaLab();
  await using box = await sandbox(lab.env);
  const key = (button) => `{tool: tv-remote, args: {button: ${button}}}`;
  const flow = await box.write(
    "search.yaml",
    `steps: [{launch: {vega: ${FILMS}}}, ${key("up")}, {tool: keyboard, args: {text: Dune}},
      ${key("down")}, ${key("select")}, {assert: {visible: Dune}}]`,
  );
  const { error } = await box.mauto("run", flow, "--strict");
  assert.match(error.message, /held that text before the last action/);
  assert.equal(lab.tv.title, "Chose Play");
});

Deno.test("the virtual device has one id in both forms of the list, and claims its adb serial", async () => {
  for (const options of [{}, { listedBySerial: true }, { name: "kepler" }]) {
    await using lab = await vegaLab(options);
    const devices = await createVegaProvider().list(settingsFor(lab.env), signal);
    assert.deepEqual(devices.map(({ id, platform }) => [id, platform]), [[VEGA_ID, "vega"]]);
    assert.deepEqual(await vegaAdbSerials(settingsFor(lab.env), signal), [VEGA_SERIAL]);
  }
});

Deno.test("with no device running or no SDK, nothing is listed or claimed", async () => {
  await using lab = await vegaLab();
  lab.tv.poweredOn = false;
  assert.deepEqual(await createVegaProvider().list(settingsFor(lab.env), signal), []);
  assert.equal(hasVegaCli(settingsFor({})), false);
  assert.deepEqual(await vegaAdbSerials(settingsFor({}), signal), []);
  await assert.rejects(createVegaProvider().list(settingsFor({}), signal), {
    code: "HELPER_NOT_FOUND",
  });
});

Deno.test("a damaged page source gives only Failures", () => {
  const [random, source] = [seeded(21), new TextEncoder().encode(new VegaTv().source())];
  for (let round = 0; round < 400; round++) {
    try {
      parseVegaSource(new TextDecoder().decode(random.mutate(source)));
    } catch (error) {
      assert.ok(error instanceof Failure, error.stack);
    }
  }
});

Deno.test("a worker that vega leaves on its output is not waited for, and is ended", async () => {
  await using lab = await vegaLab();
  await using box = await sandbox(lab.env);
  const wrapper = `#!/bin/sh\nsleep 600 &\necho $! > '${box.path("worker")}'\n` +
    `exec '${lab.bin}/vega' "$@"\n`;
  await Deno.chmod(box.path(await box.write("bin/vega", wrapper)), 0o755);
  box.env.PATH = `${box.path("bin")}:${lab.env.PATH}`;
  assert.deepEqual((await box.ok("devices")).map(({ id }) => id), [VEGA_ID]);
  const worker = Number(await box.read("worker"));
  await until("the worker ended", () => !isRunning(worker));
});
