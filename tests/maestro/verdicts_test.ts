import assert from "node:assert/strict";
import { phoneLab } from "../support/phone.ts";
import { failingLate, flowOf, flowsIn, reset, touched } from "./flows.ts";

Deno.test("a Maestro flow passes only on evidence, and sends nothing twice", async (t) => {
  await using lab = await phoneLab({ screen: "home" });
  const { phone, box } = lab;
  const { pass, fail } = flowsIn(box);

  await t.step("hideKeyboard sends nothing when none shows", async () => {
    reset(phone, "form");
    await pass("hideKeyboard");
    assert.deepEqual(phone.changes, []);
  });

  await t.step("a disabled or covered element is tapped, with a warning", async () => {
    reset(phone, "form");
    const { warnings } = await pass(`
      tapOn: {text: Save, waitToSettleTimeoutMs: 0}
      tapOn: {id: name}
      tapOn: Continue`);
    assert.match(
      warnings,
      /"Save" #save is disabled[^]*covered by the keyboard[^]*landed on the keyboard/,
    );
    assert.deepEqual(touched(phone).slice(1), ["name", "keyboard"]);
  });

  await t.step("an unreadable screen satisfies no absence or condition", async () => {
    reset(phone, "home");
    phone.faults.dump = { kind: "no_windows" };
    for (
      const command of [
        "assertNotVisible: {text: Error, optional: true}",
        "runFlow: {when: {notVisible: Error}, commands: [back]}",
        "runFlow: {when: {visible: Error}, commands: [back]}",
      ]
    ) assert.equal((await fail(command, /could not tell/)).data.status, "error");
    reset(phone, "canvas");
    await fail("runFlow: {when: {visible: Error}, commands: [back]}", /could not tell/);
    assert.deepEqual(phone.changes, []);
  });

  await t.step("an assertion waits for the tap before it to take effect", async () => {
    for (const check of ["assertVisible: Draft", "assertNotVisible: Error"]) {
      let failsAt = Infinity;
      reset(phone, () => [
        { kind: "button", text: "Send", onTap: () => failsAt = Date.now() + 400 },
        { text: Date.now() > failsAt ? "Error" : "Draft" },
      ]);
      await fail(`tapOn: Send\n${check}`, /Cannot (find|confirm that)/);
    }
    reset(phone, failingLate());
    await fail("tapOn: Send\nassertNotVisible: Error", /"Error" is visible/);
  });

  await t.step(
    "a dead tap is repeated only if asked, and never on a lost link",
    async () => {
      const tap = "tapOn: {text: Dead, retryTapIfNoChange: true, waitToSettleTimeoutMs: 50}";
      reset(phone, [{ kind: "button", text: "Dead" }]);
      await pass("tapOn: Dead");
      assert.equal(phone.touches.length, 1);
      await pass(tap);
      assert.equal(phone.touches.length, 3);
      phone.faults.drop = { when: "after" };
      const { error } = await fail(
        `retry: {maxRetries: 3, optional: true, commands: [{${tap}}]}`,
        /not sent again/,
      );
      assert.deepEqual([error.code, phone.touches.length], ["RESULT_UNKNOWN", 4]);
    },
  );

  await t.step("waitUntilVisible taps again once the cover has gone", async () => {
    let bought = 0;
    const hasGone = () => {
      const pictures = phone.commands.flatMap((it, at) =>
        /screencap|screenshot/.test(it) ? at : []
      );
      return pictures.length > 1 && phone.commands.length > pictures[1] + 4;
    };
    reset(phone, () => [
      { kind: "button", text: "Buy", at: [0, 100, 1080, 200], onTap: () => bought++ },
      ...hasGone() ? [] : [{ kind: "button", text: "Offer", at: [0, 0, 1080, 400], onTap() {} }],
    ]);
    await pass("tapOn: {text: Buy, waitUntilVisible: true, waitToSettleTimeoutMs: 50}");
    assert.deepEqual([phone.touches.length, bought], [2, 1]);
  });

  await t.step("typing waits for the focus, and lost keys fail the step", async () => {
    reset(phone, "form");
    phone.delays.focus = 300;
    await pass("tapOn: {id: name}\ninputText: Ada\ntapOn: {id: notes}\ninputText: Blue mug");
    assert.deepEqual([phone.app.fields.name, phone.app.fields.notes], ["Ada", "Blue mug"]);
    phone.delays.focus = 0;
    reset(phone, "search");
    phone.bugs.add("lost_characters");
    await fail("tapOn: {id: query}\ninputText: Blue mug", /holds "lue mug", not "Blue mug"/);
    reset(phone, "form");
    await fail("inputText: Ada", /no field has the focus, and the keys changed nothing/);
  });

  await t.step("a crash is named, also in an optional step", async () => {
    reset(phone, "home");
    const { error } = await fail(
      "tapOn: Crash\nassertVisible: {text: Receipt, optional: true}",
      /crashed/,
    );
    assert.equal(error.code, "APP_CRASHED");

    reset(phone, "home");
    await box.write("any.yaml", "appId: ${APP}\n---\n- tapOn: Crash\n");
    const reply = await box.mauto("run", "any.yaml", "-e", "APP=com.example.shop");
    assert.equal(reply.error.code, "APP_CRASHED");
  });

  await t.step("conditions, loops, retries and optional steps", async () => {
    let count = 0;
    reset(
      phone,
      () => [{ text: `Count ${count}` }, { kind: "button", text: "More", onTap: () => count++ }],
    );
    const more = "commands: [{tapOn: More}]";
    const { steps } = await pass(
      `
      repeat: {times: 9, while: {visible: "Count [01]"}, ${more}}
      runFlow: {when: {platform: ios}, commands: [{tapOn: {css: a}}]}
      runFlow: {when: {true: "\${maestro.platform == 'web'}"}, commands: [{tapOn: {css: a}}]}
      runFlow: {when: {true: "\${UNSET}"}, ${more}}
      runFlow: {when: {notVisible: More}, ${more}}
      runFlow: {when: {platform: Android, true: 1, notVisible: Less}, ${more}}
      runFlow: {optional: true, commands: [{tapOn: Less}, {tapOn: More}]}
      retry: {maxRetries: 2, commands: [{tapOn: More}, {assertVisible: Count 5}]}
      extendedWaitUntil: {visible: Count 5, notVisible: Count 4, timeout: 5_000, label: Five}`,
      { timeoutMs: 200 },
    );
    assert.equal(count, 5);
    assert.deepEqual(
      steps.filter((it) => !it.id.includes(".")).map((it) => it.status[0]).join(""),
      "psssspspp",
    );
    assert.equal(steps.at(-1).message, "Five");
    await fail(
      "retry: {maxRetries: 9, commands: [{tapOn: More}, {assertTrue: false}]}",
      /not true/,
    );
    assert.equal(count, 9);
  });

  await t.step("hooks run in sub-flows too, and the end hook runs after a failure", async () => {
    reset(phone, "home");
    const press = (key) => `[{pressKey: {key: Volume ${key}}}]`;
    await box.write("sub.yaml", flowOf("assertTrue: 0", `onFlowComplete: ${press("Up")}\n`));
    const header = `onFlowStart: [{runFlow: sub.yaml}]\nonFlowComplete: ${press("Down")}\n`;
    await fail("back", /^sub.yaml:4: step onFlowStart.1.1: 0 is not true/, { header });
    assert.deepEqual(phone.keys, ["VOLUME_UP", "VOLUME_DOWN"]);
  });

  await t.step("a folder's config picks, orders and stops its flows", async () => {
    const [good, bad] = ["assertTrue: true", "assertTrue: false"];
    await box.write("suite/a/one.yaml", flowOf(good, "tags: [smoke]\n"));
    await box.write("suite/a/deep/two.yml", flowOf(bad, "name: Second\n"));
    await box.write("suite/a/three.yaml", flowOf(good));
    await box.write("suite/a/draft.yaml", flowOf(bad, "tags: [draft]\n"));
    await box.write("suite/a/_part.yaml", flowOf(bad));
    await box.write("suite/top.yaml", flowOf(bad));
    await box.write(
      "suite/config.yml",
      [
        "flows: ['{a,b}/**', '!**/_*']\nexcludeTags: [draft]\ntestOutputDir: out\nother: 1",
        "executionOrder: {continueOnFailure: false, flowsOrder: [Second, three]}",
      ].join("\n"),
    );
    const { data } = await box.mauto("run", "suite");
    assert.deepEqual(data.tests.map((it) => `${it.name} ${it.status}`), [
      "Second failed",
      "three skipped",
      "one passed",
    ]);
    assert.match(data.tests[0].steps[0].screenshot, /^suite\/out\//);
    const smoke = await box.ok("run", "suite", "--include-tags", "smoke");
    assert.deepEqual(smoke.tests.map((it) => it.name), ["one"]);
  });
});
