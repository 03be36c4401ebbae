/** What the iOS driver starts, what that is told, and when it ends. */
import assert from "node:assert/strict";
import { sleep } from "../../src/core/clock.ts";
import { hasMobilecli, requireMobilecli } from "../../src/drivers/ios/mobilecli.ts";
import { createIosProvider } from "../../src/drivers/ios/provider.ts";
import { exists } from "../../src/workspace/files.ts";
import { iosLab, IPHONE, OTHER_SIMULATOR, SIMULATOR } from "../support/ios.ts";
import { AGENT, timedOut } from "../support/ios_agent.ts";
import { sandbox } from "../support/sandbox.ts";
import { assertCode, isRunning, until } from "../support/until.ts";
import { handsOn, opened, settingsOf, signal } from "./opened.ts";

const SECRET = "s3cr3t-Zx9";

function assertNothingLeft({ mobilecli }) {
  assert.ok(mobilecli.daemons.length > 0);
  for (const { pid, env } of mobilecli.daemons) {
    assert.deepEqual([isRunning(pid), exists(env.MOBILECLI_HOME)], [false, false]);
  }
  assert.deepEqual(mobilecli.detached, []);
}

Deno.test("one mobilecli serves a session, knows no secret, and ends with it", async (t) => {
  await using lab = await iosLab();
  await using box = await sandbox({ ...lab.env, APP_PASSWORD: SECRET });
  const { phone, mobilecli } = lab;
  phone.apps.delete(AGENT);

  await t.step("listing the devices leaves nothing running", async () => {
    assert.deepEqual((await box.ok("devices")).map(({ id }) => id), [SIMULATOR]);
    assertNothingLeft(lab);
  });

  await t.step("the first call installs a simulator's agent, and says so", async () => {
    assert.match((await box.mauto("observe")).hint, /Installed mobilecli's agent/);
    assert.ok(phone.running.has(AGENT));
  });

  await t.step("a step on a warm device starts no process", async () => {
    const before = lab.commandLines();
    await box.ok("type", "--text", "Password", "--secret-env", "APP_PASSWORD");
    await box.ok("screenshot", "shot.png");
    await box.ok("tap", "--text", "Sign in");
    await box.ok("swipe", "--direction", "up");
    assert.deepEqual([phone.fields.password, lab.commandLines()], [SECRET, before]);
    assert.equal(mobilecli.daemons.filter(({ running }) => running).length, 1);
    assert.ok(!JSON.stringify(mobilecli.daemons).includes(SECRET));
  });

  await t.step("a tap that is given up takes the server and the agent with it", async () => {
    phone.resetApp();
    const held = Promise.withResolvers();
    lab.once("device.io.tap", ({ gone }) => gone.then(held.resolve));
    const env = { MAUTO_CALL_TIMEOUT_MS: "1500" };
    const reply = await box.call(["tap", "--text", "Sign in"], { env });
    assertCode(reply, "RESULT_UNKNOWN");
    assert.match(reply.error.details.notices[0], /tap was abandoned, but the device may/);
    await held.promise;
    await until("the agent was stopped", () => !phone.running.has(AGENT));
    assert.deepEqual((await box.ok("health")).status, "ready");
  });

  await t.step("so does one that mobilecli gives up, and the next call works", async () => {
    lab.once("device.io.tap", () => Promise.reject(timedOut("device.io.tap")));
    const reply = await box.mauto("tap", "--text", "Sign in");
    assertCode(reply, "RESULT_UNKNOWN");
    assert.deepEqual([reply.error.details.notices.length, phone.running.has(AGENT)], [1, false]);
    await box.ok("tap", "--text", "Sign in");
    assert.equal(mobilecli.requests.filter(({ method }) => method === "device.io.tap").length, 5);
  });

  await t.step("a server that has left is started again, and the change is sent once", async () => {
    const { pid, gone } = mobilecli.daemons.at(-1);
    Deno.kill(pid, "SIGTERM");
    await gone;
    phone.events = [];
    await box.ok("press", "HOME");
    assert.deepEqual(phone.events, ["key HOME"]);
  });

  await t.step("session end leaves no server, folder or agent", async () => {
    await box.ok("session", "end");
    assertNothingLeft(lab);
    assert.ok(!phone.running.has(AGENT));
  });

  await t.step("the server ends when our daemon is killed", async () => {
    await box.ok("observe");
    const { env, gone } = mobilecli.daemons.at(-1);
    Deno.kill((await box.ok("session", "status")).pid, "SIGKILL");
    await gone;
    await until("its folder was removed", () => !exists(env.MOBILECLI_HOME));
  });
});

Deno.test("an agent that was running before is left running", async () => {
  await using lab = await iosLab();
  await using box = await sandbox(lab.env);
  lab.phone.running.add(AGENT);
  await (await opened(box, SIMULATOR))[Symbol.asyncDispose]();
  assertNothingLeft(lab);
  assert.ok(lab.phone.running.has(AGENT));
});

Deno.test("simulators that open together each get their own agent and server", async () => {
  await using lab = await iosLab({ devices: [SIMULATOR, OTHER_SIMULATOR] });
  await using box = await sandbox(lab.env);
  const phones = [...lab.phones.values()];
  for (const phone of phones) phone.agentStarts = () => sleep(200);
  const provider = createIosProvider();
  const open = (id) => provider.open({ id }, settingsOf(box), signal).then(handsOn);
  const [first, second] = await Promise.all([...lab.phones.keys()].map(open));
  try {
    await first.tap("Help");
    lab.once("device.io.tap", ({ die }) => die());
    await assert.rejects(first.tap("Help"), { code: "TRANSPORT_DEGRADED" });
    await second.tap("Forgot password?");
    assert.deepEqual(phones.map(({ opened }) => opened), ["Help", "Forgot password?"]);
    await first.tap("Sign in");

    for (const phone of phones) {
      phone.running.delete(AGENT);
      phone.opened = undefined;
      phone.resetApp();
      phone.launch("com.example.notes");
    }
    await sleep(100);
    await Promise.all([first.tap("Help"), second.tap("Forgot password?")]);
    assert.deepEqual(phones.map(({ opened }) => opened), ["Help", "Forgot password?"]);

    const [asked, started] = [Promise.withResolvers(), Promise.withResolvers()];
    phones[0].agentStarts = () => (asked.resolve(), started.promise);
    phones[0].running.delete(AGENT);
    await sleep(100);
    const slow = first.call("readScreen");
    await asked.promise;
    await second.call("readScreen");
    started.resolve();
    await slow;
    assert.deepEqual((await second.call("health")).notes, []);
  } finally {
    await Promise.all([first, second].map(({ driver }) => driver.close()));
    await provider.close();
  }
  assertNothingLeft(lab);
});

Deno.test("an iPhone with no agent, and an old mobilecli, each say what to do", async () => {
  await using lab = await iosLab({ devices: [IPHONE] });
  await using box = await sandbox(lab.env);
  lab.phone.apps.delete(AGENT);
  await assert.rejects(opened(box, IPHONE), { hint: /--provisioning-profile/ });
  assertNothingLeft(lab);
  lab.mobilecli.hasDaemon = false;
  await assert.rejects(opened(box, IPHONE), { message: /too old/, hint: /npm install -g/ });
  assert.deepEqual([...Deno.readDirSync(box.tmp)], []);
});

Deno.test("mobilecli is found in a project's node_modules, and its absence says how to get it", async () => {
  await using box = await sandbox();
  const settings = { env: { PATH: box.tmp }, config: {}, cwd: box.path("app/src") };
  assert.equal(hasMobilecli(settings), false);
  assert.throws(() => requireMobilecli(settings), { hint: /npm install -g mobilecli/ });

  const name = `mobilecli-${Deno.build.os}-${Deno.build.arch === "aarch64" ? "arm64" : "amd64"}`;
  const file = await box.write(`node_modules/@mobilenext/${name}/${name}`, "");
  await Deno.chmod(box.path(file), 0o755);
  assert.equal(hasMobilecli(settings), true);
});
