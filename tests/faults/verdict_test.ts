import assert from "node:assert/strict";
import { Failure } from "../../src/core/failure.ts";
import { StepRunner } from "../../src/runner/step_runner.ts";
import { jsonlSession } from "../support/jsonl.ts";
import { phoneLab } from "../support/phone.ts";
import { assertCode, until } from "../support/until.ts";
import { filesBelow, LABEL, MAESTRO_HEAD, scenarioOf, showButton, statusesOf } from "./samples.ts";

Deno.test("no retry or option passes over a crash that an end hook met", async () => {
  for (const policy of [{ retry: { attempts: 2, backoffMs: 0 } }, { onFailure: "skip" }]) {
    const failsOnce = (id, code, more) => {
      let runs = 0;
      const act = () => runs++ ? Promise.resolve() : Promise.reject(new Failure(code, id));
      return { id, act, ...more };
    };
    const runner = new StepRunner({
      signal: new AbortController().signal,
      sent: () => 0,
      markTurn: () => () => {},
      includedBy: () => [],
      enter: (result) => ({ result }),
      perform: (_, work) => work(),
      finished() {},
    });
    const children = [
      failsOnce("check", "TEST_FAILED"),
      failsOnce("hook", "APP_CRASHED", { always: true }),
    ];
    await runner.run([{ id: "block", children, ...policy }, { id: "next" }]);
    assert.ok(runner.problems.some(({ code }) => code === "APP_CRASHED"));
    assert.equal(runner.results.at(-1).status, "skipped");
  }
});

Deno.test("a run says what it does not know", async (t) => {
  await using lab = await phoneLab({ screen: "home", serverInstalled: true });
  const { box, phone } = lab;
  await using session = jsonlSession(box);
  const { mauto } = session;
  showButton(phone);

  await t.step("a test with no step is no pass", async () => {
    const hollow = { "none.yaml": "steps: []\n", "none.yml": `${MAESTRO_HEAD}[]\n` };
    for (const [name, text] of Object.entries(hollow)) {
      assertCode(await mauto("run", await box.write(name, text)), "INVALID_FILE", 3);
    }
    await box.write(
      "ios.yml",
      `${MAESTRO_HEAD}- runFlow: {when: {platform: iOS}, commands: [back]}`,
    );
    assert.equal(
      (await mauto("run", "ios.yml")).hint,
      "Warning in ios.yml: every step was skipped, so nothing was tested.",
    );
  });

  await t.step("a plan that ends unverified says so in the hint", async () => {
    const tap = { id: "buy", tap: { text: LABEL } };
    const run = async (step) => mauto("run", await box.write("a.jsonl", JSON.stringify(step)));
    assert.equal((await run(tap)).hint, undefined);
    const reply = await run({ ...tap, verify: { policy: "NONE" } });
    assert.match(reply.hint, /Not verified: buy\. No later step confirms/);
  });

  await t.step("a failure points to its evidence", async () => {
    await box.write("absent.yaml", `${MAESTRO_HEAD}- assertVisible: Receipt\n`);
    const reply = await mauto("run", "absent.yaml", "--timeout-ms", "1");
    assertCode(reply, "TEST_FAILED", 6);
    assert.ok(reply.hint.includes(reply.data.tests[0].steps[0].screenshot), reply.hint);
  });

  await t.step("with its device absent it still writes its reports", async () => {
    await box.write("report.xml", "<testsuites/>");
    const reply = await mauto("run", "absent.yaml", "--device", "gone", "--junit", "report.xml");
    assertCode(reply, "DEVICE_NOT_FOUND", 2);
    assert.match(await box.read("report.xml"), /<error [^>]*Not run: /);
  });

  await t.step("a test for another platform keeps the suite from passing", async () => {
    await box.write("two/a.yaml", `steps:\n  - tap: ${LABEL}\n`);
    await box.write("two/b.yml", "url: http://localhost/\n---\n- back\n");
    const reply = await mauto("run", "two", "--device", "phone");
    assert.deepEqual(statusesOf(reply), { "two/a.yaml": "passed", "two/b.yml": "error" });
    assert.notEqual(reply.exit, 0);
  });
});

Deno.test("a check that failed before its phone was lost is not overruled", async () => {
  await using lab = await phoneLab([0, 1].map(() => ({ screen: "home", serverInstalled: true })));
  const { box, phones: [lost, sound] } = lab;
  showButton(sound);
  lost.showScreen(() => [{ id: "count", text: "Taps 0" }]);
  const wait = (target) => ({
    action: "wait_for_element",
    target,
    wait_config: { type: "element_visible", timeout_ms: 60_000 },
  });
  await box.write("a.json", scenarioOf([wait("Taps 0"), wait(LABEL)]));
  const running = box.mauto("run", "a.json", "--device", "phone,phone-2", "--timeout-ms", "1");
  // The picture of the failed check is the last thing before the second wait.
  const pictures = () =>
    filesBelow(box.dir).filter((name) => name.endsWith("/assertion_there.png"));
  await until("the check has failed", () => pictures().length > 0);
  lost.faults.state = "unplugged";
  const reply = await running;
  assertCode(reply, "TEST_FAILED", 6);
  assert.equal(reply.data.tests[0].device, "phone");
});
