/** A scenario that pauses in a folder, whose other tests go on. */
import assert from "node:assert/strict";
import { writeTest } from "../situations/formats.ts";
import { jsonlSession } from "../support/jsonl.ts";
import { phoneLab } from "../support/phone.ts";

const [LOOK, DELETE] = [{ see: "Delete" }, { tap: "Delete" }];

Deno.test("a paused scenario goes on from no screen but its own", async (t) => {
  await using lab = await phoneLab({ serverInstalled: true, emulator: true, screen: "home" });
  const { box, phone } = lab;
  await using session = jsonlSession(box);
  const { mauto } = session;
  const run = (...words) => mauto("run", ...words, "--timeout-ms", 200);
  // A scenario that follows another starts the app again.
  phone.app.screens.home = () => [
    { text: `Taps ${"|".repeat(phone.touches.length)}` },
    { kind: "button", id: "delete", text: "Delete", onTap() {} },
  ];

  /** It pauses for a judgement after its first step. */
  async function pausing(name, steps = [LOOK]) {
    const file = await writeTest(box, "scenario", name, steps);
    const assertions = [{
      id: "looks",
      type: "visual_state",
      expected_visual_state: "loaded",
      after_step: "s0",
      description: "It has loaded",
    }];
    return await box.write(file, { ...JSON.parse(await box.read(file)), assertions });
  }
  const flow = (name, text = "Delete") => writeTest(box, "maestro", name, [{ see: text }]);
  const judge = (file, pass) => mauto("judge", file, "looks", "--pass", pass, "--reason", "Seen");

  await t.step("no step is sent once the next test has run", async () => {
    const file = await pausing("first/a", [LOOK, DELETE]);
    await flow("first/b");
    for (const [pass, code] of [[true, "WORKFLOW_NOT_FOUND"], [false, "TEST_FAILED"]]) {
      assert.match((await run("first")).hint, /Run it alone/);
      const bound = await mauto("bind", file, "--assertion", "looks", "--image");
      assert.match(bound.error.message, /b\.yaml has used the device/);
      await judge(file, pass);
      assert.equal((await run(file, "--resume")).error.code, code);
    }
    assert.deepEqual(phone.touches, []);
  });

  await t.step("a judgement ends an earlier one, and the last one goes on", async () => {
    const files = [await pausing("second/a"), await pausing("second/b", [LOOK, DELETE])];
    assert.equal((await run("second")).data.counts.incomplete, 2);
    for (const file of files) await judge(file, true);
    assert.deepEqual((await run("second", "--resume")).data.counts, { passed: 2 });
    assert.deepEqual(phone.touches.map(({ id }) => id), ["delete"]);
  });

  await t.step("a retry in the resumed run takes the screen too", async () => {
    const [first, last] = [await pausing("again/a"), await pausing("again/b", [LOOK, DELETE])];
    await run("again");
    await judge(first, false);
    await judge(last, true);
    const { tests } = (await run("again", "--resume", "--retries", 1)).data;
    assert.match(tests[1].error.message, /a\.json has used the device/);
    assert.deepEqual(phone.touches.map(({ id }) => id), ["delete"]);
  });

  await t.step("a plan that goes on from another test's screen has a warning", async () => {
    for (const isDisplaced of [true, false]) {
      const taps = `Taps ${"|".repeat(phone.touches.length + 1)}`;
      const plan = await writeTest(box, "plan", "waits", [{ see: taps }], { waitMs: 200 });
      assert.equal((await run(plan)).error.code, "PLAN_PAUSED");
      if (isDisplaced) await run(await writeTest(box, "maestro", "taps", [DELETE]));
      else await mauto("tap", "--text", "Delete");
      const { data: { counts, tests } } = await run(plan, "--resume");
      assert.deepEqual(counts, { passed: 1, ...isDisplaced && { warnings: 1 } });
      if (isDisplaced) assert.match(tests[0].warnings[0], /taps\.yaml used the device/);
    }
    phone.touches.length = 0;
  });

  await t.step("a strict run says that such a plan must be run alone", async () => {
    await writeTest(box, "plan", "strict/a", [{ see: "Receipt" }], { waitMs: 200 });
    await flow("strict/b");
    assert.doesNotMatch((await run("strict")).hint, /Run it alone/);
    assert.match((await run("strict", "--strict")).hint, /Run it alone/);
  });

  await t.step("a retry that pauses again is still flaky when it passes", async () => {
    const file = await pausing("flaky", [{ mauto: "emulate --dark" }]);
    await run(file);
    await judge(file, false);
    const { hint } = await run(file, "--resume", "--retries", 1, "--fail-on-flaky");
    assert.match(hint, /--resume .*--fail-on-flaky/);
    await judge(file, true);
    const reply = await run(file, "--resume", "--fail-on-flaky", "--html", "flaky.html");
    assert.match(reply.error.message, /It is flaky: it passed on attempt 2/);
  });

  await t.step("a plan keeps the judgement of one that had changed nothing", async () => {
    const inner = await pausing("looking");
    const plan = await writeTest(box, "plan", "around", [{ mauto: `run ${inner}` }]);
    assert.equal((await run(plan)).exit, 7);
    // After an edit it starts over, and asks again.
    await box.write(inner, { ...JSON.parse(await box.read(inner)), name: "Edited" });
    assert.match((await run(plan, "--resume")).error.message, /It has loaded|looks/);
    await judge(inner, true);
    assert.equal((await run(plan, "--resume")).exit, 0);
  });

  await t.step("an included one goes on only with the plan that includes it", async () => {
    const inner = await pausing("inner", [DELETE, DELETE]);
    const plan = await writeTest(box, "plan", "outer", [{ mauto: `run ${inner}` }]);
    for (const between of [[await flow("other")], []]) {
      phone.touches.length = 0;
      assert.equal((await run(plan)).exit, 7);
      for (const file of between) await run(file);
      await judge(inner, true);
      assert.equal((await run(plan, "--resume")).ok, between.length === 0);
      assert.equal(phone.touches.length, 2 - between.length);
    }
  });

  await t.step("a test that failed before the pause is not forgotten", async () => {
    const [failing, file] = [await flow("third/a", "Receipt"), await pausing("third/b")];
    assert.equal((await run("third")).exit, 6);
    await judge(file, true);
    assert.match((await run(file, "--resume")).hint, /still to pass: third.a\.yaml/);
    const { tests } = (await mauto("run", "--last-failed", "--list")).data;
    assert.deepEqual(tests.map((it) => it.file), [failing]);
  });
});
