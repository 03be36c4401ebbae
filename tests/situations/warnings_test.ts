/** A warning shows in every view, and a test that checked nothing has not passed. */
import assert from "node:assert/strict";
import { flow, maestro, see } from "../suite/flows.ts";
import { phoneLab } from "../support/phone.ts";
import { writeTest } from "./formats.ts";

Deno.test("warnings and skipped tests in every view", async (t) => {
  await using lab = await phoneLab({ serverInstalled: true, emulator: true, screen: "home" });
  const { box, phone } = lab;
  phone.showScreen([{ text: "Shop" }, { text: "Size 8" }]);
  const reports = ["--junit", "r.xml", "--html", "r.html", "--json", "r.json"];
  const step = { id: "see", action: "wait_for_element", target: "Shop", description: "See it" };
  const scenario = async (name, more) => {
    const file = await writeTest(box, "scenario", name, [{ see: "Shop" }]);
    return await box.write(file, { ...await box.readJson(file), ...more });
  };
  const check = {
    id: "a",
    after_step: "see",
    description: "It shows",
    type: "element_exists",
    element_description: "Shop",
  };

  await t.step("a switch that is neither true nor false is named", async () => {
    const file = await scenario("switch", { steps: [{ ...step, clear: 1 }], assertions: [check] });
    assert.match(
      (await box.mauto("run", file)).hint,
      /clear is ignored unless it is true or false/,
    );
  });

  await t.step("what a scenario says and no step honours is named", async () => {
    const steps = [{ ...step, assertions: [] }];
    const assertions = [{ ...check, expected_value: "Store" }, {
      ...check,
      id: "b",
      expected_visible: false,
    }];
    const file = await scenario("ignored", { steps, assertions });
    const reply = await box.mauto("run", file, ...reports);
    assert.deepEqual([reply.exit, reply.data.counts], [0, { passed: 1, warnings: 3 }]);
    assert.match(reply.hint, /assertions is ignored.*2 more/);
    const stored = await box.readJson(reply.data.result);
    const merged = (await box.mauto("report", "merge", "r.xml")).data.counts;
    assert.deepEqual([stored.warnings.length, merged.warnings], [3, 3]);
    for (const report of ["r.xml", "r.html", "r.json"]) {
      assert.match(await box.read(report), /expected_value is ignored/);
    }
    assert.match(
      (await box.mauto("run", file, "--human")).stdout,
      /1 passed, 3 warnings[^]*expected_visible is ignored/,
    );

    await box.ok("config", "set", "strict", "true");
    const strict = await box.mauto("run", file);
    assert.deepEqual([strict.exit, (await box.readJson(strict.data.result)).status], [6, "failed"]);
    assert.equal((await box.mauto("assert", "element_exists", "--text", "Cart")).exit, 6);
    await box.ok("config", "set", "strict", "false");
  });

  await t.step("a check that seeks an empty variable or a placeholder is a doubt", async () => {
    const absence = { ...check, type: "pattern_match", pattern: "${MSG}" };
    const file = await scenario("empty", { steps: [step], assertions: [absence] });
    await box.ok("run", file, "-e", "MSG=Shop", "--strict");
    const empty = await box.mauto("run", file, "-e", "MSG=", "--strict");
    assert.match(empty.error.message, /\$\{MSG\} is empty/);
    const secret = await writeTest(box, "argent", "secret", [{ absent: "{{secret:MSG}}" }]);
    assert.match((await box.mauto("run", secret, "--strict")).error.message, /filled in only/);
    for (const format of ["argent", "plan"]) {
      const file = await writeTest(box, format, "unfilled", [{ absent: "${MSG}" }]);
      const { error } = await box.mauto("run", file, "-e", "MSG=Shop", "--strict");
      assert.match(error.message, /stays as it is written/);
    }
  });

  await t.step("a field that seems to check something, and does not, is named", async () => {
    const steps = [{ ...step, wait_config: { type: "element_gone", timeout_ms: 1000 } }];
    const assertions = [{ ...check, state_property: "disabled", expected_count: 3, pattern: "^x" }];
    const { data } = await box.mauto("run", await scenario("fields", { steps, assertions }));
    assert.equal(data.counts.warnings, 4);
    const args = { condition: "visible", selector: { text: "Shop" }, expectedText: "Cart" };
    await box.write("tool.yaml", flow({ tool: "await-ui-element", args }));
    assert.match((await box.mauto("run", "tool.yaml", "--strict")).error.message, /expectedText/);
  });

  await t.step("an echo or a hook is no test of anything", async () => {
    const skipped = [
      flow({ echo: "Begin" }, { when: { platform: "ios" }, steps: [see("Shop")] }),
      maestro("onFlowComplete: [hideKeyboard]", "runFlow: {when: {true: false}, commands: [back]}"),
    ];
    for (const text of skipped) {
      const { tests } = await box.ok("run", await box.write("idle.yaml", text));
      assert.equal(tests[0].status, "skipped");
    }
  });

  await t.step("a strict assert fails on a warning", async () => {
    phone.showScreen([{ text: "Shop" }, { text: "Size 8" }, { desc: "Blue mug\n$4.50" }]);
    const gone = ["assert", "element_not_exists", "--text", "Blue mug"];
    assert.equal((await box.ok(...gone)).warnings.length, 1);
    assert.equal((await box.mauto(...gone, "--strict")).exit, 6);
  });

  await t.step("a repeated key is refused", async () => {
    const text = (await box.read(await scenario("twice"))).replace(
      '"target"',
      '"target": "Cart", "target"',
    );
    assert.match(
      (await box.mauto("run", await box.write("twice.json", text))).error.message,
      /"target" is already set/,
    );
  });

  await t.step("an optional step that finds nothing fails no strict run", async () => {
    const flow =
      "appId: com.example.shop\n---\n- tapOn: {text: Skip, optional: true}\n- assertVisible: Shop\n";
    const { counts } = await box.ok(
      "run",
      await box.write("optional.yaml", flow),
      "--strict",
      "--timeout-ms",
      100,
    );
    assert.deepEqual(counts, { passed: 1, warnings: 1 });
  });

  await t.step("an optional step that acts and then fails is a doubt", async () => {
    let taps = 0;
    const rows = Array.from({ length: 30 }, (_, at) => ({ text: `Row ${at}`, height: 120 }));
    phone.showScreen(() => [
      { kind: "button", text: "Pay", onTap: () => taps++ },
      { text: `Tries: ${taps}` },
      { kind: "list", id: "rows", height: 1500, children: rows },
    ]);
    const run = (file, ...flags) => box.mauto("run", file, "--timeout-ms", 200, ...flags);
    const flow = (name, ...commands) =>
      box.write(name, `appId: com.example.shop\n---\n- ${commands.join("\n- ")}\n`);
    await flow("pay.yaml", "tapOn: Pay", "assertVisible: Receipt");
    const include = { id: "pay", action: "mauto", value: "run pay.yaml", description: "Pay" };
    const outer = await scenario("outer", { steps: [{ ...include, optional: true }] });
    assert.match((await run(outer)).stdout, /failed after it had acted/);
    const block = await flow("block.yaml", "runFlow: {file: pay.yaml, optional: true}");
    assert.match((await run(block, "--strict")).error.message, /failed after it had acted/);

    const inVain = "scrollUntilVisible: {element: Receipt, timeout: 300}";
    await flow("pay.yaml", "tapOn: Pay", inVain);
    assert.match((await run(outer)).stdout, /failed after it had acted/);
    await flow("pay.yaml", "mauto: run look.yaml");
    await flow("look.yaml", inVain);
    assert.deepEqual((await run(outer)).data.counts, { skipped: 1, warnings: 1 });

    const search = await flow(
      "search.yaml",
      "assertVisible: Pay",
      "scrollUntilVisible: {element: Promo, timeout: 500, optional: true}",
      "launchApp: {appId: com.example.absent, optional: true}",
    );
    const reply = await run(search, "--strict");
    assert.equal(reply.exit, 0, reply.stdout);
    phone.showScreen([{ text: "Shop" }, { text: "Size 8" }]);
  });

  await t.step("an assertion of NaN is a doubt", async () => {
    const flow = "appId: com.example.shop\n---\n- assertTrue: ${parseInt('8')}\n" +
      "- assertTrue: ${parseInt('Size 8')}\n";
    const { counts } = await box.ok("run", await box.write("nan.yaml", flow));
    assert.deepEqual(counts, { passed: 1, warnings: 1 });
  });

  await t.step("a retry does not hide a crash", async () => {
    await box.write("again.yaml", maestro("", "launchApp", "assertVisible: Sync"));
    const crashOnce = () =>
      phone.faults.onChange = () => {
        if (phone.front !== phone.app) return;
        phone.faults = {};
        phone.crash("java");
      };
    crashOnce();
    const { tests } = await box.ok("run", "again.yaml", "--retries", "1");
    assert.match(tests[0].warnings.join(), /Attempt 1 ended with a crash/);
    crashOnce();
    assert.equal((await box.mauto("run", "again.yaml", "--retries", "1", "--strict")).exit, 6);
  });

  await t.step("a test whose every step is skipped is skipped", async () => {
    const condition = { type: "device_property", property: "platform", value: "ios" };
    const files = [
      await scenario("skipped", { steps: [{ ...step, condition }] }),
      await box.write(
        "maestro.yaml",
        "appId: com.example.shop\n---\n- runFlow: {when: {platform: iOS}, commands: [back]}\n",
      ),
      await box.write("argent.yaml", "steps:\n- when: {platform: ios}\n  steps: [tap: Shop]\n"),
    ];
    for (const file of files) {
      const { status, counts, result } = await box.ok("run", file, ...reports);
      assert.deepEqual([status, counts], ["skipped", { skipped: 1, warnings: 1 }], file);
      if (result) assert.equal((await box.readJson(result)).status, "skipped");
      for (const report of ["r.xml", "r.json"]) {
        assert.equal((await box.ok("report", "merge", report)).status, "skipped");
      }
      assert.equal((await box.mauto("run", file, "--strict")).exit, 6);
    }
    assert.match(
      (await box.mauto("flow", "run", "argent.yaml")).stdout,
      /every step was skipped[^]*1 warning/,
    );
    assert.equal((await box.mauto("flow", "run", "argent.yaml", "--strict")).exit, 1);
  });
});
