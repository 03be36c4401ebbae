import assert from "node:assert/strict";
import { exists } from "../../src/workspace/files.ts";
import { scenario, step } from "../scenario/scenarios.ts";
import { jsonlSession } from "../support/jsonl.ts";
import { phoneLab } from "../support/phone.ts";
import { assertCode } from "../support/until.ts";
import { flow, tap, writeMany } from "./flows.ts";

Deno.test("a report tells of this run, and all of it", async (t) => {
  const size = { width: 540, height: 1200 };
  await using lab = await phoneLab({ screen: "gestures", serverInstalled: true, size });
  const { box, phone } = lab;
  await using session = jsonlSession(box);
  const { mauto } = session;
  const ECHO = flow({ echo: "here" });
  await box.write("ok.yaml", ECHO);

  await t.step("a refused call leaves no earlier report behind", async () => {
    const files = ["r.xml", "r.html", "r.json", "report.xml"];
    const flags = ["--junit", files[0], "--html", files[1], "--json", files[2]];
    const all = [...flags, "--format", "junit"];
    assert.equal((await mauto("run", "ok.yaml", ...all)).exit, 0);
    const green = await Promise.all(files.map(box.read));
    await box.write("broken.yaml", "steps:\n  - tpa: Pay\n");
    for (
      const [call, left = []] of [
        [() => box.mauto("run", "ok.yaml", "--retrys", 1, ...all)],
        [() => mauto("run", "ok.yaml", "--retries", "many", ...all)],
        [() => mauto("run", "missing.yaml", ...all)],
        [() => mauto("run", "broken.yaml", ...all)],
        [() => mauto("run", "ok.yaml", "--device", "", ...all)],
        [() => mauto("scenario", "run", "missing", ...all)],
        [() => mauto("report", "merge", "x.json", "--bogus", ...flags), ["report.xml"]],
      ]
    ) {
      await Promise.all(files.map((file, at) => box.write(file, green[at])));
      assert.equal((await call()).ok, false, String(call));
      assert.deepEqual(files.filter((file) => exists(box.path(file))), left, String(call));
    }
    assertCode(await mauto("report", "merge", "r.json"), "INVALID_FILE");
  });

  await t.step("nor does it remove what is no report, and help removes nothing", async () => {
    await box.write("notes.html", "<!doctype html><p>Mine");
    await mauto("run", "--json", "ok.yaml", "--html", "notes.html");
    await mauto("run", "--format", "junit", "--help");
    assert.ok(["ok.yaml", "notes.html", "report.xml"].every((file) => exists(box.path(file))));
  });

  await t.step("shards of different lists do not merge, though none overlap", async () => {
    const shard = (n, name) =>
      mauto("run", "all", "--shard", `${n}/2`, "--json", `${name}.json`, "--junit", `${name}.xml`);
    await writeMany(box, "all", 2, ECHO);
    await shard(1, "old");
    await writeMany(box, "all", 3, ECHO);
    await shard(1, "one");
    await shard(2, "two");
    for (const type of ["json", "xml"]) {
      const mixed = await mauto("report", "merge", `old.${type}`, `two.${type}`);
      assertCode(mixed, "INVALID_FILE", 3);
      assert.match(mixed.error.message, /different lists of tests, of 2 and 3 files/);
      const sound = await mauto("report", "merge", `one.${type}`, `two.${type}`);
      assert.deepEqual(sound.data.counts, { passed: 3 });
    }
  });

  await t.step("records that do not name their list still merge", async () => {
    for (const name of ["old", "one"]) {
      const record = await box.readJson(`${name}.json`);
      await box.write(`${name}.json`, { ...record, dealtFrom: undefined });
    }
    assert.equal((await mauto("report", "merge", "one.json", "two.json")).exit, 0);
    const short = await mauto("report", "merge", "old.json", "two.json");
    assert.match(short.error.message, /contain 2 test files, but the run had 3/);
  });

  await t.step("tests in subfolders are counted as left out", async () => {
    await box.write("tests/top.yaml", ECHO);
    await box.write("tests/sub/data.json", { name: "no test" });
    assert.equal((await mauto("run", "tests")).hint, undefined);
    await box.write("tests/sub/bad.yaml", "steps:\n  - tpa: Pay\n");
    await box.write("tests/sub/deep/good.yaml", ECHO);
    const note = /2 test files in subfolders were left out \(tests\/sub\/bad.yaml.*--recursive/;
    assert.match((await mauto("run", "tests")).hint, note);
    assert.match((await box.mauto("run", "tests", "--human")).stdout, note);
    assert.match((await box.mauto("flow", "run", "tests")).stdout, note);
    assert.match((await mauto("run", "tests", "tests/sub/deep")).hint, /^1 test file/);
    const { data } = await mauto("run", "tests", "--recursive");
    assert.deepEqual([data.counts, data.notes], [{ passed: 2, error: 1 }, undefined]);
  });

  await t.step("a reused run id keeps the earlier result and its screens", async () => {
    const run = async (text) => {
      await box.write("s.json", scenario([step("look", "wait_for_element", text)]));
      const flags = ["--run-id", "run_20260101_000000", "--timeout-ms", 50];
      return (await mauto("run", "s.json", ...flags)).data;
    };
    phone.showScreen([{ text: "Receipt" }]);
    const first = await run('"Refund"');
    const { status } = await box.readJson(first.result);
    const second = await run('"Receipt"');
    const kept = await box.readJson(second.earlier_result);
    assert.deepEqual([first.earlier_result, kept.status], [undefined, status]);
    assert.deepEqual([status === "passed", second.status], [false, "passed"]);
    const { screenshot } = kept.steps_executed[0];
    assert.ok(screenshot.includes(".replaced.") && exists(box.path(screenshot)), screenshot);
  });

  await t.step("a retry says what the lost attempt had sent; a strict run makes none", async () => {
    await box.write("pay.yaml", flow(tap("pad")));
    const run = (...flags) => {
      phone.open("gestures");
      phone.touches.length = 0;
      phone.faults = { drop: { when: "after", command: /input tap|actions/ } };
      return mauto("run", "pay.yaml", "--retries", 1, ...flags);
    };
    const { data } = await run("--junit", "r.xml", "--html", "r.html");
    assert.deepEqual([data.status, phone.touches.length], ["passed", 2]);
    for (
      const text of [data.tests[0].warnings[0], await box.read("r.xml"), await box.read("r.html")]
    ) {
      assert.match(text, /Attempt 1 ended with RESULT_UNKNOWN after it had sent step \S+ \(tap/);
    }
    assertCode(await run("--strict"), "RESULT_UNKNOWN");
    assert.equal(phone.touches.length, 1);
  });
});
