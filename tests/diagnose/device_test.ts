import assert from "node:assert/strict";
import { phoneLab } from "../support/phone.ts";

const SHOP = "com.example.shop";

Deno.test("the diagnostics tell what a device and a call did", async (t) => {
  await using lab = await phoneLab({ screen: "home" });
  const { box, phone, serial } = lab;

  await t.step("health tries the tree and the picture when asked", async () => {
    const { status, path, preflight, device } = await box.ok("health", "--preflight");
    assert.deepEqual([status, path, device], ["ready", "stock", serial]);
    assert.deepEqual(preflight, { tree: "ok", screenshot: "ok" });
    phone.faults.dump = { kind: "empty" };
    const blind = await box.ok("health", "--preflight");
    assert.deepEqual([blind.status, blind.preflight.tree], ["degraded", "SCREEN_UNREADABLE"]);
    phone.faults = {};
  });

  await t.step("health, burst and operation status answer during a change", async () => {
    const [held, freed] = [Promise.withResolvers(), Promise.withResolvers()];
    phone.faults.onChange = () => (held.resolve(), freed.promise);
    const tap = box.mauto("tap", "--text", "Cart", "--operation-id", "cart");
    await held.promise;
    const [health, burst, operation] = await Promise.all([
      box.ok("health", "--preflight"),
      box.ok("burst", "--duration", "0.01"),
      box.ok("operation", "status", "cart"),
    ]).finally(freed.resolve);
    assert.deepEqual([health.status, health.queue], ["ready", { running: 1, waiting: 0 }]);
    assert.deepEqual([health.preflight.tree, burst.count], ["skipped", 1]);
    assert.equal(operation.status, "RESULT_UNKNOWN");
    phone.faults = {};

    const trace = await box.ok("trace", (await tap).data.trace_id);
    assert.deepEqual([trace.verb, trace.changes, trace.outcome], ["tap", 1, "ok"]);
    assert.match(trace.log.join("\n"), /matched .*Cart[^]*sent tap/);
    assert.equal((await box.ok("operation", "status", "cart")).status, "VERIFIED");
    assert.equal((await box.ok("operation", "status", "other")).found, false);
    assert.equal((await box.mauto("trace", "t0")).error.code, "ACTION_REJECTED");
  });

  await t.step("a burst marks the frame that changed, and saves it", async () => {
    const shots = () => phone.commands.filter((it) => /screencap|screenshot/.test(it)).length;
    const first = shots();
    phone.showScreen(
      () => [{ kind: "button", text: shots() - first > 2 ? "Changed now" : "Same" }],
    );
    const { frames, count, stopped_by } = await box.ok(
      "burst",
      "--duration",
      "60",
      "--interval",
      "1",
    );
    assert.deepEqual([count, stopped_by], [120, "120 frames"]);
    const changed = frames.filter((it) => it.changed);
    assert.equal(changed.length, 1);
    await box.ok("burst", "--frame", changed[0].frame, "-o", "a.png");
    await box.ok("burst", "--frame", frames[0].frame, "-o", "b.png");
    assert.notDeepEqual(Deno.readFileSync(box.path("a.png")), Deno.readFileSync(box.path("b.png")));
    const refusals = await Promise.all([
      box.mauto("burst", "--duration", "61"),
      box.mauto("burst", "--frame", "b0.0", "-o", "c.png"),
      box.mauto("burst", "--frame", `${frames[0].frame}120`, "-o", "c.png"),
      box.mauto("burst", "--frame", frames[0].frame),
    ]);
    assert.deepEqual(
      refusals.map(({ error }) => error.code),
      ["LIMIT_EXCEEDED", "STALE_CAPTURE", "ACTION_REJECTED", "ACTION_REJECTED"],
    );
  });

  await t.step("diag gives figures, crashes and a bounded log", async () => {
    const diag = (...args) => box.ok("diag", ...args, "--package", SHOP);
    const { running, memory } = await diag("perf");
    assert.ok(running && memory);
    phone.crash("java");
    const [{ crashes }, all, log] = await Promise.all(
      [diag("crash"), box.ok("crash", "list"), diag("logcat", "--lines", "2")],
    );
    assert.deepEqual([crashes.length, crashes[0].app, crashes[0].kind], [1, SHOP, "crash"]);
    assert.deepEqual(all.crashes, crashes);
    assert.deepEqual([log.lines.length, log.truncated], [2, true]);
    assert.equal((await box.mauto("diag", "perf")).error.details.field, "package");
  });

  await t.step("a device that cannot be used is blocked, with next steps", async () => {
    const codes = {
      offline: "DEVICE_OFFLINE",
      unauthorized: "DEVICE_UNAUTHORIZED",
      unplugged: "DEVICE_NOT_FOUND",
    };
    for (const [state, code] of Object.entries(codes)) {
      phone.faults.state = state;
      const health = await box.ok("health", "--device", serial);
      assert.deepEqual([health.status, health.code], ["blocked", code]);
      assert.ok(health.next_steps.length > 0);
    }
  });
});
