import assert from "node:assert/strict";
import { flow, see, tap } from "../suite/flows.ts";
import { phoneLab } from "../support/phone.ts";
import { assertCode, isRunning, until } from "../support/until.ts";

const TAP = ["tap", "--at", "5,5"];
const PHONE = { screen: "gestures", serverInstalled: true };

async function killDaemon(box, options) {
  const { pid } = (await box.call(["session", "status"], options)).data;
  Deno.kill(pid, "SIGKILL");
  await until("the daemon died", () => !isRunning(pid));
}

Deno.test("the device is the one that was meant", async (t) => {
  await using lab = await phoneLab([{ ...PHONE, serial: "A" }, { ...PHONE, serial: "B" }]);
  const { phones: [a, b], box } = lab;
  const touches = () => [a.touches.length, b.touches.length];
  const step = (name, body) =>
    t.step(name, () => {
      for (const phone of lab.phones) [phone.faults, phone.touches.length] = [{}, 0];
      return body();
    });
  await box.write("pad.yaml", flow(tap("pad")));

  await step("a pin outlives its daemon, and ends with the session", async () => {
    await box.ok("session", "start", "--device", "A");
    await killDaemon(box);
    assert.equal((await box.ok("session", "status")).device, "A");
    a.faults.state = "offline";
    assertCode(await box.mauto(...TAP), "DEVICE_OFFLINE");
    a.faults = {};
    await box.ok(...TAP);
    assert.deepEqual(touches(), [1, 0]);
    await box.ok("session", "end");
    a.faults.state = "offline";
    assert.equal((await box.ok(...TAP)).device, "B");
  });

  await step("the only phone is not replaced by the next one unasked", async () => {
    b.faults.state = "unplugged";
    await killDaemon(box);
    for (const call of [TAP, ["run", "pad.yaml"]]) {
      const reply = await box.mauto(...call);
      assertCode(reply, "DEVICE_NOT_FOUND", 2);
      assert.match(reply.error.message, /Device B was in use.* A is connected/);
    }
    assert.deepEqual(touches(), [0, 0]);
    await box.ok(...TAP, "--device", "A");
    await box.ok(...TAP);
    assert.deepEqual(touches(), [2, 0]);
  });

  await step("an empty or contradictory --device is refused", async () => {
    b.faults.state = "unplugged";
    for (const device of ["", "A, "]) {
      assertCode(await box.mauto("run", "pad.yaml", "--device", device), "ACTION_REJECTED", 3);
    }
    const twice = await box.mauto(...TAP, "--device", "B", "--device=A");
    assertCode(twice, "ACTION_REJECTED", 3);
    assert.match(twice.error.message, /twice: B and A/);
    assert.deepEqual(touches(), [0, 0]);
    await box.ok(...TAP, "--device", "A", "--device", "A");
  });

  await step("where settings disagree, the reply says which won", async () => {
    await box.ok("devices", "use", "B");
    for (const call of [TAP, ["run", "pad.yaml"]]) {
      const { hint } = await box.call(call, { env: { ANDROID_SERIAL: "A" } });
      assert.match(hint, /Using B \(the saved choice\), not A \(named by ANDROID_SERIAL\)/);
    }
    const agreed = await box.call(TAP, { env: { ANDROID_SERIAL: "B" } });
    assert.doesNotMatch(agreed.hint ?? "", /Using/);
    assert.deepEqual(touches(), [0, 3]);
  });

  await step("one shard goes to the chosen device, or to none", async () => {
    await box.ok("run", "pad.yaml", "--shard-split", "1");
    b.faults.state = "unplugged";
    assertCode(await box.mauto("run", "pad.yaml", "--shard-all", "1"), "DEVICE_NOT_FOUND");
    assert.deepEqual(touches(), [0, 1]);
  });

  await step("--platform takes no device of another platform, however it was chosen", async () => {
    const refused = async (...more) =>
      assertCode(await box.mauto(...more, "pad.yaml", "--platform", "ios"), "DEVICE_NOT_FOUND");
    await refused("run");
    await refused("run", "--device", "A");
    assert.notEqual((await box.mauto("flow", "run", "pad.yaml", "--platform", "ios")).exit, 0);
    await box.ok("devices", "clear");
    await box.ok("session", "end");
    await box.ok("run", "pad.yaml", "--device", "A", "--platform", "android");
    await refused("run");
    assert.deepEqual(touches(), [1, 0]);
  });

  await step("a browser that was left open takes no phone's shard", async () => {
    await box.ok("session", "end");
    await box.ok("open-url", "about:blank", "--verify", "none", "--device", "chromium");
    await box.ok("run", "pad.yaml", "--shard-all", "2");
    assert.deepEqual(touches(), [1, 1]);
  });
});

Deno.test("two workspaces take turns on one phone", async (t) => {
  await using lab = await phoneLab(PHONE, { MAUTO_LOCK_DIR: undefined });
  await using elsewhere = await phoneLab(PHONE, { MAUTO_LOCK_DIR: undefined });
  const { phone, box } = lab;
  // It has a home and a temporary folder of its own, as another CI job would.
  const other = elsewhere.box;
  const env = { ADB_SERVER_SOCKET: box.env.ADB_SERVER_SOCKET };
  const impatient = { ...env, MAUTO_QUEUE_TIMEOUT_MS: "100" };
  await box.write("holds.yaml", flow(tap("pad"), see("Never", 300_000)));
  await other.write("pad.yaml", flow(tap("pad")));
  const holding = box.mauto("run", "holds.yaml");
  await until("the first workspace tapped", () => phone.touches.length === 1);

  await t.step("the second is told who has it, and sends nothing", async () => {
    for (const call of [TAP, ["run", "pad.yaml"]]) {
      const reply = await other.call(call, { env: impatient });
      assertCode(reply, "DEVICE_BUSY", 2);
      assert.ok(reply.error.message.includes(`run in ${box.dir} (pid `), reply.error.message);
    }
    assert.equal(phone.touches.length, 1);
  });

  await t.step("the same serial on another adb server is another phone", async () => {
    const reply = await other.call(TAP, { env: { MAUTO_QUEUE_TIMEOUT_MS: "100" } });
    assert.deepEqual([reply.exit, elsewhere.phone.touches.length], [0, 1]);
  });

  await t.step("the lock ends with its process, and the one that waits goes on", async () => {
    const waiting = other.call(["run", "pad.yaml"], { env });
    await until("it waits", async () => (await other.ok("session", "status")).in_flight === 1);
    assert.equal(phone.touches.length, 1);
    await killDaemon(box);
    assertCode(await holding, "RESULT_UNKNOWN");
    assert.deepEqual([(await waiting).exit, phone.touches.length], [0, 2]);
  });

  await t.step("an idle daemon holds nothing, nor does a virtual phone in use", async () => {
    assert.equal((await box.call(TAP, { env: impatient })).exit, 0);
    await box.write("idles.yaml", flow({ echo: "begun" }, see("Never", 300_000)));
    const idling = box.spawn(["run", "idles.yaml", "--device", "virtual", "--human"]);
    const progress = idling.stderr.pipeThrough(new TextDecoderStream()).getReader();
    while (!(await progress.read()).value.includes("begun"));
    assert.equal((await other.call([...TAP, "--device", "virtual"], { env: impatient })).exit, 0);
    idling.kill("SIGINT");
    await Promise.all([idling.status, idling.stdout.cancel(), progress.cancel()]);
  });
});

Deno.test("a project that is copied with its session gets its own daemon", async () => {
  await using lab = await phoneLab(PHONE);
  const { box } = lab;
  // A long path puts the socket outside the project, where the copy can reach it too.
  const [original, copy] = ["a", "b"].map((it) => ({ cwd: box.path(it.repeat(100)) }));
  await Deno.mkdir(original.cwd);
  const { pid } = (await box.call(["session", "restart"], original)).data;
  try {
    await new Deno.Command("cp", { args: ["-R", original.cwd, copy.cwd] }).output();
    assert.equal((await box.call(TAP, copy)).exit, 0);
    const pidIn = async (folder) => (await box.call(["session", "status"], folder)).data.pid;
    assert.ok(![pid, undefined].includes(await pidIn(copy)));
    assert.equal(await pidIn(original), pid);
  } finally {
    await Promise.all([original, copy].map((folder) => box.call(["session", "end"], folder)));
  }
});
