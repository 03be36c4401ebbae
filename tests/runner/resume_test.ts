/** `run --resume` goes on with what is paused, or is refused. It never starts over. */
import assert from "node:assert/strict";
import { writeTest } from "../situations/formats.ts";
import { jsonlSession } from "../support/jsonl.ts";
import { phoneLab } from "../support/phone.ts";

Deno.test("--resume never sends an action a second time", async (t) => {
  await using lab = await phoneLab({ serverInstalled: true, emulator: true, screen: "home" });
  const { box, phone } = lab;
  await using session = jsonlSession(box);
  const run = (...words) => session.mauto("run", ...words, "--timeout-ms", 200);
  const touched = () => phone.touches.map(({ id }) => id);
  const app = { paid: 0, done: false };
  const steps = [{ tap: "Pay" }, { tap: "Close" }];

  function show() {
    phone.open("home");
    Object.assign(app, { paid: 0, done: false, closed: false });
    phone.showScreen(() => [
      { kind: "button", id: "pay", text: "Pay", onTap: () => app.paid++ },
      { text: app.paid ? "Paid" : "Unpaid" },
      ...app.done && !app.closed
        ? [{ kind: "button", id: "close", text: "Close", onTap: () => app.closed = true }]
        : [],
    ]);
    phone.touches.length = 0;
  }

  await t.step("a paused plan goes on, in a folder too, and only once", async () => {
    show();
    const plan = await writeTest(box, "plan", "suite/pay", steps);
    await writeTest(box, "maestro", "suite/other", steps);
    assert.equal((await run(plan, "--resume")).error.code, "WORKFLOW_NOT_FOUND");
    assert.equal((await run(plan)).error.code, "PLAN_PAUSED");
    app.done = true;
    assert.equal((await run("suite", "--resume")).data.status, "passed");
    for (const path of [plan, "suite"]) {
      assert.equal((await run(path, "--resume")).error.code, "WORKFLOW_NOT_FOUND");
    }
    assert.deepEqual(touched(), ["pay", "close"]);
  });

  await t.step("a plan that was edited meanwhile is refused", async () => {
    show();
    await run(await writeTest(box, "plan", "edited", steps));
    const edited = await writeTest(box, "plan", "edited", [{ see: "Paid" }, ...steps]);
    assert.equal((await run(edited, "--resume")).error.code, "WORKFLOW_PLAN_MISMATCH");
    assert.deepEqual(touched(), ["pay"]);
  });

  function showField(filter) {
    show();
    phone.app.fields.amount = "";
    phone.showScreen(() => [{ kind: "field", id: "amount", hint: "Amount", filter }]);
  }

  const typing = {
    own: { type: "1000", into: "amount" },
    verb: { mauto: "type --id amount 1000" },
  };
  for (const [name, step] of Object.entries(typing)) {
    await t.step(`a plan's ${name} step stays paused until the field holds its text`, async () => {
      showField((text) => text.slice(0, 2));
      const plan = await writeTest(box, "plan", `type_${name}`, [step]);
      assert.equal((await run(plan)).error.code, "PLAN_PAUSED");
      assert.match((await run(plan, "--resume")).error.message, /does not contain it/);
      assert.equal(phone.app.fields.amount, "10");
      phone.app.fields.amount = "$1,000";
      const { data } = await run(plan, "--resume");
      assert.deepEqual([data.status, data.unverified], ["passed", undefined]);
      assert.equal(phone.app.fields.amount, "$1,000");
    });
  }

  await t.step("an expectation that failed is checked again, with no second tap", async () => {
    show();
    const mauto = "tap --text Pay --expect-text Close --timeout-ms 100";
    const plan = await writeTest(box, "plan", "expecting", [{ mauto }]);
    assert.equal((await run(plan)).error.code, "PLAN_PAUSED");
    assert.equal((await run(plan, "--resume")).error?.code, "PLAN_PAUSED");
    app.done = true;
    assert.deepEqual((await run(plan, "--resume")).data.unverified, ["s0"]);
    assert.deepEqual(touched(), ["pay"]);
  });

  await t.step("a search by scrolling goes on, and is never passed over", async () => {
    show();
    const rows = [{ text: "Mug" }];
    phone.showScreen(() => [{ kind: "list", id: "rows", at: [0, 0, 1080, 900], children: rows }]);
    const plan = await writeTest(box, "plan", "search", [{ mauto: "find --text Pan --scroll" }]);
    assert.equal((await run(plan)).data.sent, true);
    assert.equal((await run(plan, "--resume")).data.cause, "NODE_NOT_FOUND");
    rows.push({ text: "Pan" });
    assert.equal((await run(plan, "--resume")).data.status, "passed");
  });

  await t.step("a flow has nothing to resume", async () => {
    show();
    for (const format of ["maestro", "argent"]) {
      const flow = await writeTest(box, format, format, steps);
      assert.equal((await run(flow, "--resume")).error.code, "WORKFLOW_NOT_FOUND");
    }
    assert.deepEqual(touched(), []);
  });

  for (const format of ["plan", "scenario"]) {
    await t.step(
      `a resumed ${format} keeps its warnings, its strictness and its site`,
      async () => {
        const warn = {
          mauto: `run ${await writeTest(box, "maestro", "dead", [{ tap: "Unpaid" }])}`,
        };
        const close = { tap: "the way to close it" };
        const site = ["--base-url", "http://staging.example"];
        async function pauseAndResume(steps, ...flags) {
          show();
          const file = await writeTest(box, format, `warned_${format}`, steps);
          assert.equal((await run(file, ...flags, ...site)).exit, 7);
          assert.equal((await run(file, "--resume")).error.code, "WORKFLOW_IDENTITY_MISMATCH");
          phone.showScreen(() => [
            { text: "Unpaid" },
            {
              kind: "button",
              text: app.closed ? "Closed" : close.tap,
              onTap: () => app.closed = true,
            },
          ]);
          const reply = await run(file, "--resume", ...site);
          assert.equal(app.closed, true);
          return reply;
        }
        assert.equal((await pauseAndResume([warn, close])).data.counts.warnings, 1);
        const { error } = await pauseAndResume([close, warn], "--strict");
        assert.match(error.message, /strict run: no effect was seen/);
      },
    );

    await t.step(`a crash while a ${format} waited counts against it`, async () => {
      show();
      const file = await writeTest(box, format, `crash_${format}`, [{ tap: "Pay" }, {
        tap: "the way to close it",
      }]);
      assert.equal((await run(file)).exit, 7);
      phone.crash("java");
      await session.mauto("launch", "com.example.shop");
      assert.equal((await run(file, "--resume")).error.code, "APP_CRASHED");
      assert.deepEqual(touched(), ["pay"]);
    });
  }
});
