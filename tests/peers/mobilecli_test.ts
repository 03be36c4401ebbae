/** The iOS driver on the real mobilecli. The phones behind it are stand-ins. */
import assert from "node:assert/strict";
import { filesBelow, REPO } from "../../scripts/shell.ts";
import { join } from "../../src/core/path.ts";
import { openIos } from "../../src/drivers/ios/driver.ts";
import { requireMobilecli } from "../../src/drivers/ios/mobilecli.ts";
import { MobilecliServer } from "../../src/drivers/ios/server.ts";
import { exists } from "../../src/workspace/files.ts";
import { driverContract } from "../drivers/contract.ts";
import { handsOn, settingsOf, signal } from "../ios/opened.ts";
import { contractSubject } from "../ios/subject.ts";
import { IPHONE } from "../support/ios.ts";
import { timedOut } from "../support/ios_agent.ts";
import { NOTES } from "../support/ios_phone.ts";
import { fakeApk, realAdbLab } from "../support/phone.ts";
import { sandbox } from "../support/sandbox.ts";
import { assertCode, isRunning } from "../support/until.ts";
import { fleetLab } from "./mobilecli_fleet.ts";
import { peerTest } from "./peer.ts";

const MOBILECLI = { name: "mobilecli", npm: ["mobilecli@1.0.9"] };
const SECRET = "s3cr3t-Zx9";

/** Every method that the driver's source sends to a device. */
function methodsInSource() {
  const source = filesBelow(join(REPO, "src/drivers/ios")).map((it) => Deno.readTextFileSync(it));
  return new Set(source.join().match(/(?<=")devices?\.[\w.]+(?=")/g));
}

/** The pid of each mobilecli that this sandbox's `mauto` runs. */
function serversOf({ tmp }) {
  return [...Deno.readDirSync(tmp)].filter(({ name }) => name.startsWith("mauto-ios-"))
    .map(({ name }) => JSON.parse(Deno.readTextFileSync(join(tmp, name, "daemon.pid"))).pid);
}

/** A daemon that mobilecli starts by itself lives in the home folder. */
function assertNoDaemon(box) {
  assert.deepEqual([serversOf(box), exists(join(box.env.HOME, ".mobilecli"))], [[], false]);
}

/** The driver on the server's socket or, as on Windows, its port. Use with `await using`. */
async function openedOn(box, id, unixSockets) {
  const server = new MobilecliServer(requireMobilecli(settingsOf(box)), unixSockets);
  const device = { info: { id }, simulator: false };
  const { driver } = await openIos(device, server, box.env, signal);
  return { ...handsOn(driver), server, [Symbol.asyncDispose]: driver.close };
}

await peerTest("the driver contract holds through mobilecli", [MOBILECLI], async (t, { path }) => {
  await using lab = await fleetLab(path);
  await using box = await sandbox(lab.env);
  const loseReply = () => Promise.reject(timedOut("device.io.tap"));
  await driverContract(t, contractSubject(lab, box, loseReply));
});

await peerTest("mobilecli accepts every call of the driver", [MOBILECLI], async (t, { path }) => {
  for (const [link, unixSockets] of [["socket", true], ["port", false]]) {
    await t.step(`on its ${link}`, async () => {
      await using lab = await fleetLab(path);
      await using box = await sandbox(lab.env);
      await using iphone = await openedOn(box, IPHONE, unixSockets);
      await useEveryCall(iphone, lab.phone, box);
      const served = new Set(lab.mobilecli.requests.map(({ method }) => method));
      assert.deepEqual(
        [...methodsInSource().difference(served)].sort(),
        ["device.apps.install", "device.apps.uninstall", "device.location.set"],
      );
    });
  }

  // A cloud's devices get their apps by an upload, and cannot uninstall them.
  await t.step("and installs and uninstalls on an Android phone", async () => {
    await using lab = await realAdbLab({}, { PATH: path });
    await using android = await openedOn(lab.box, lab.serial, true);
    const apk = lab.box.path(await lab.box.write("notes.apk", fakeApk({ id: NOTES })));
    await android.call("install", { path: apk });
    assert.ok(lab.phone.packages.has(NOTES));
    // Listing Android's apps needs mobilecli's own Java, which the virtual phone cannot run.
    const process = await android.server.process(signal);
    const real = process.call.bind(process);
    process.call = (request, signal) =>
      request.method === "device.apps.list" ? [{ packageName: NOTES }] : real(request, signal);
    await android.call("uninstall", { app: NOTES });
    assert.ok(!lab.phone.packages.has(NOTES));
  });
});

async function useEveryCall({ call, tap, find }, phone, box) {
  await tap("Email");
  await call("typeText", { text: "gone", secret: false });
  await call("clearText", { length: 4 });
  await call("typeText", { text: "Zoë 🙂!", secret: false });
  await call("pressKey", { key: "BACKSPACE", times: 1 });
  assert.equal((await find("Email")).text, "Zoë 🙂");

  phone.events = [];
  const paths = [[180, 100], [220, 300]].map((xs) => xs.map((x) => ({ x, y: 480 })));
  await call("twoFingers", { paths, durationMs: 300 });
  await call("longPress", { at: { x: 5.4, y: 300 }, durationMs: 600.5 });
  for (const key of ["DELETE", "TAB", "ESCAPE", "SPACE", "VOLUME_UP", "LOCK", "HOME"]) {
    await call("pressKey", { key, times: 1 });
  }
  assert.deepEqual(phone.events, [
    "swipe 180,480,100,480",
    "swipe 220,480,300,480",
    "longpress 5,300",
    ...["forwarddelete", "tab", "escape", "space", "VOLUME_UP", "LOCK", "HOME"]
      .map((key) => `key ${key}`),
  ]);

  for (const _ of ["running", "stopped"]) await call("terminate", { app: NOTES });
  await assert.rejects(call("launch", { app: "com.absent" }), { code: "APP_NOT_INSTALLED" });
  await call("launch", { app: NOTES });
  assert.equal(await call("foregroundApp"), NOTES);
  await call("openUrl", { url: "notes://new?a=1&b=2" });
  assert.equal(phone.url, "notes://new?a=1&b=2");

  // A cloud's device takes no location, but mobilecli checks both numbers before it says so.
  const locate = (latitude, longitude) => call("setLocation", { latitude, longitude });
  await assert.rejects(locate(91, 0), /latitude/);
  await assert.rejects(locate(0, 181), /longitude/);
  await assert.rejects(locate(0, -151.2), { code: "ACTION_UNSUPPORTED" });

  await call("setOrientation", { orientation: "landscape" });
  const png = new DataView((await call("screenshot")).buffer);
  assert.deepEqual([png.getUint32(16), png.getUint32(20)], [1688, 780]);

  phone.crashes = { "Notes-2026-01-24-195529.ips": `{"bundleID":"${NOTES}"}\n{"threads":[]}` };
  assert.deepEqual((await call("crashes", {})).map(({ app }) => app), [NOTES]);
  await call("startRecording", { path: box.path("run.mp4") });
  await call("stopRecording");
  assert.equal(await box.read("run.mp4"), "video");
}

await peerTest("mobilecli knows no secret, and ends with us", [MOBILECLI], async (t, { path }) => {
  await using lab = await fleetLab(path);
  await using box = await sandbox({ ...lab.env, APP_PASSWORD: SECRET });
  const { phone } = lab;

  await t.step("one process serves every step, and has no secret in its environment", async () => {
    await box.ok("observe");
    const [pid] = serversOf(box);
    await box.ok("type", "--text", "Password", "--secret-env", "APP_PASSWORD");
    await box.ok("tap", "--text", "Remember me");
    assert.deepEqual([phone.fields.password, phone.remember, serversOf(box)], [SECRET, true, [
      pid,
    ]]);
    const { stdout } = new Deno.Command("ps", { args: ["eww", "-p", String(pid)] }).outputSync();
    const shown = new TextDecoder().decode(stdout);
    assert.deepEqual([shown.includes("MOBILECLI_HOME="), shown.includes(SECRET)], [true, false]);
  });

  await t.step("a tap that is given up ends the server that holds it", async () => {
    const [pid] = serversOf(box);
    lab.once("device.io.tap", () => new Promise(() => {}));
    const env = { MAUTO_CALL_TIMEOUT_MS: "1500" };
    const reply = await box.call(["tap", "--text", "Sign in"], { env });
    assertCode(reply, "RESULT_UNKNOWN");
    assert.match(reply.error.details.notices[0], /abandoned/);
    await box.ok("observe");
    assert.deepEqual([isRunning(pid), phone.page], [false, "sign-in"]);
  });

  await t.step("mobile-mcp's commands reach the same kind of server", async () => {
    await box.ok("screenshot", "shot.png", "--driver", "mobile-mcp");
    await box.ok("tap", "--text", "Sign in", "--driver", "mobile-mcp");
    assert.equal(phone.page, "notes");
  });

  await t.step("session end leaves no process and no folder", async () => {
    const pids = serversOf(box);
    await box.ok("session", "end");
    assert.deepEqual([pids.length > 0, pids.filter(isRunning)], [true, []]);
    assertNoDaemon(box);
  });
});

await peerTest("mobile-mcp on Android starts no mobilecli daemon", [MOBILECLI], async (_, peer) => {
  const env = { PATH: peer.path, MAUTO_DRIVER: "mobile-mcp" };
  await using lab = await realAdbLab({ screen: "home" }, env);
  await lab.box.ok("tap", "--text", "Edit profile");
  await lab.box.ok("session", "end");
  assert.equal(lab.phone.touches.length, 1);
  assertNoDaemon(lab.box);
});
