/** `mauto: run FILE`. */
import assert from "node:assert/strict";
import { filesHolding } from "../record/recording.ts";
import { FORMATS as WITH_VERB, writeTest } from "../situations/formats.ts";
import { jsonlSession } from "../support/jsonl.ts";
import { phoneLab } from "../support/phone.ts";

const FORMATS = WITH_VERB.filter((it) => it !== "verb");

Deno.test("a test of any format includes a test of any format", async (t) => {
  await using lab = await phoneLab({ serverInstalled: true, screen: "home" });
  const { box, phone } = lab;
  await using session = jsonlSession(box);
  const { mauto } = session;
  const taps = [];
  function show(...more) {
    const button = (text) => ({ kind: "button", text, onTap: () => taps.push(text) });
    phone.showScreen(() => [
      { kind: "field", id: "name", hint: "Name" },
      ...["One", "Two", "Three", ...more].map(button),
      { text: `After ${taps.join(" ")}` },
    ]);
  }
  function reset() {
    [taps.length, phone.app.fields.name] = [0, ""];
    show();
  }
  const around = (format, line) =>
    writeTest(box, format, `tests/${format}`, [{ tap: "One" }, { mauto: line }, { tap: "Three" }]);
  const inner = async (format, steps) =>
    `run ../${await writeTest(box, format, `parts/${format}`, steps)}`;

  for (const [at, format] of FORMATS.entries()) {
    const other = FORMATS.at(at - 1);
    await t.step(
      `${other} in ${format}: its steps are listed, and its failure is placed`,
      async () => {
        reset();
        const line = await inner(other, [{ tap: "Two" }]);
        const file = await around(format, line);
        assert.equal((await mauto("validate", file)).data.steps, 4);
        const { data } = await mauto("run", file, "--strict");
        assert.deepEqual([data.status, taps], ["passed", ["One", "Two", "Three"]]);
        assert.match(data.tests[0].steps[2].id, /^(2|s1)\/(1|s0)$/);

        reset();
        await inner(other, [{ mauto: "assert element_exists --text Four" }]);
        const { error } = await mauto("run", file);
        assert.match(
          error.message,
          new RegExp(`^parts/${other}\\.\\w+:\\d+: step \\w+/\\w+: .*Four`),
        );
        assert.equal(error.code, format === "plan" ? "PLAN_PAUSED" : "TEST_FAILED");
        assert.deepEqual(taps, ["One"]);
      },
    );
  }

  await t.step("it gets the run's variables and the step's, and shows no secret", async () => {
    reset();
    const line = await inner("scenario", [{ type: "${USER}-${API_TOKEN}", into: "name" }]);
    const file = await around("maestro", `${line} -e API_TOKEN=\${"s3" + "same"}`);
    const reply = await mauto("run", file, "-e", "USER=ada", "--html", "r.html");
    assert.deepEqual([reply.exit, phone.app.fields.name], [0, "ada-s3same"]);
    assert.doesNotMatch(JSON.stringify(reply), /s3same/);
    assert.deepEqual(await filesHolding(box.dir, "s3same"), []);
    assert.match(await box.read("r.html"), /parts\/scenario.json/);
  });

  await t.step("Argent's report lists its steps, and an optional one is passed over", async () => {
    reset();
    const file = await around("argent", await inner("maestro", [{ tap: "Two" }]));
    const { steps } = JSON.parse((await box.mauto("flow", "run", file, "--json")).stdout);
    assert.deepEqual(steps[2].target, 'tapOn "Two"');

    const command = await inner("plan", [{ mauto: "assert element_exists --text Four" }]);
    reset();
    const { data } = await mauto("run", await around("maestro", { command, optional: true }));
    const statuses = data.tests[0].steps.map(({ status }) => status);
    assert.deepEqual(statuses, ["passed", "skipped", "skipped", "passed"]);
  });

  await t.step("validate finds a fault in any of the files, and a cycle", async () => {
    await writeTest(box, "argent", "parts/back", [{ mauto: "run ../tests/maestro.yaml" }]);
    await writeTest(box, "plan", "parts/broken", [{ mauto: "tpa" }]);
    const faults = {
      "run ../parts/back.yaml": /cycle: tests\/maestro.yaml → parts\/back.yaml → tests\/maestro/,
      "run ../parts/broken.jsonl": /^parts\/broken.jsonl:1:.*tpa/,
      "run absent.yaml": /^tests\/maestro.yaml:4:.*no such file/,
      "run ${FILE}": /cannot contain a variable/,
      "run a.yaml b.yaml": /takes one file/,
      "run a.yaml --device x": /takes no --device/,
      "run a.yaml -e NAME": /KEY=VALUE/,
    };
    for (const [line, fault] of Object.entries(faults)) {
      assert.match((await mauto("validate", await around("maestro", line))).error.message, fault);
    }
  });

  await t.step("a scenario that waits for its agent goes on inside the one around it", async () => {
    reset();
    const line = await inner("scenario", [{ tap: "Two" }, { tap: "the final choice" }]);
    const file = await around("scenario", line);
    const { error, hint } = await mauto("run", file, "--timeout-ms", 300);
    assert.equal(error.code, "NEEDS_AGENT");
    assert.match(hint, /bind parts\/scenario.json .* then mauto run tests\/scenario.json --resume/);
    const bound = await mauto("bind", "parts/scenario.json", "the final choice", "--text", "Two");
    assert.deepEqual(bound.data.ways, [{ text: "Two" }]);
    assert.equal((await mauto("run", file, "--resume")).exit, 0);
    assert.deepEqual(taps, ["One", "Two", "Two", "Three"]);
  });

  await t.step("a plan goes on inside a plan, and never starts a flow again", async () => {
    for (const [format, rest] of [["plan", ["Late", "Three"]], ["maestro", []]]) {
      reset();
      const file = await around("plan", await inner(format, [{ tap: "Two" }, { tap: "Late" }]));
      assert.equal((await mauto("run", file, "--timeout-ms", 300)).error.code, "PLAN_PAUSED");
      show("Late");
      const { ok } = await mauto("run", file, "--resume");
      assert.deepEqual(taps, ["One", "Two", ...rest]);
      assert.equal(ok, format === "plan");
    }
  });
});
