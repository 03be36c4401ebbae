/** The flags that choose, repeat and stop a suite's tests, and what its runs leave behind. */
import assert from "node:assert/strict";
import { filesBelow } from "../../scripts/shell.ts";
import { exists } from "../../src/workspace/files.ts";
import { daemonPid } from "../plan/plans.ts";
import { scenario, step } from "../scenario/scenarios.ts";
import { writeTest } from "../situations/formats.ts";
import { phoneLab } from "../support/phone.ts";
import { until } from "../support/until.ts";
import { flow, maestro, miss, see, statusesOf, tap } from "./flows.ts";

Deno.test("choosing, repeating and stopping", async (t) => {
  await using lab = await phoneLab({ serverInstalled: true, screen: "home" });
  const { box, phone } = lab;
  let taps = 0;
  const counter = () => [
    { id: "title", text: "Counter" },
    { id: "parity", text: taps % 2 ? "Odd" : "Even" },
    { kind: "button", id: "add", text: "Add", onTap: () => taps++ },
  ];
  phone.showScreen(counter);
  await box.write("t/a.yaml", maestro("tags: [smoke]", "runFlow: ../parts/look.yaml"));
  await box.write("parts/look.yaml", maestro("", "assertVisible: Counter"));
  await box.write("t/b.yaml", flow(miss("Nothing")));
  await box.write("t/c.yaml", flow(see("Counter")));

  await t.step("a misspelt glob or header that drops a test is named", async () => {
    await box.write("typo/config.yaml", "flows: [login/*, chekout/*]");
    await box.write("typo/login/a.yaml", maestro("tags: [smoke]", "back"));
    await box.write("typo/login/b.yaml", maestro("tag: [smoke]", "back"));
    const { notes } = await box.ok("run", "typo", "--list", "--include-tags", "smoke,pya");
    assert.match(notes[0], /"chekout\/\*" in flows matches no file/);
    assert.match(notes[1], /b\.yaml.* "tag" is ignored/);
    assert.equal(notes[2], 'No test has the tag "pya".');
  });

  await t.step("a config's globs take a plan too, and no data", async () => {
    await box.write("mixed/config.yaml", "flows: ['**']");
    await box.write("mixed/a.yaml", maestro("", "back"));
    await box.write("mixed/b.jsonl", '{"id":"back","mauto":"press back"}\n');
    await box.write("mixed/cut_off_reply.json", '{"items": [');
    await box.write("mixed/settings.json", '{"scroll":{"speed":2},"steps":[1,2]}');
    await box.write("mixed/rows.jsonl", '{"id":"1","type":{"kind":"card"},"open":"https://a.b"}\n');
    const { tests, notes } = await box.ok("run", "mixed", "--list");
    assert.deepEqual(tests.map(({ file }) => file), ["mixed/a.yaml", "mixed/b.jsonl"]);
    assert.match(notes[0], /cut_off_reply\.json was left out/);
    const faulty = [
      '{"id":"back","tap":{"txet":"Back"}}',
      '{"id":"a","open":"com.example.shop"}\n{"id":"b","tapp":{"text":"Products"}}',
      '{"id":"a","type":{"field":"name","txt":"Ada"}}',
      '{"id":"a","scroll":{"text":"Checkout"}}',
    ];
    for (const plan of faulty) {
      await box.write("mixed/b.jsonl", plan);
      assert.equal((await box.mauto("validate", "mixed")).exit, 3, plan);
    }
  });

  await t.step("--list and validate look at a folder, and touch nothing", async () => {
    await box.write("old.xml", "<testsuites></testsuites>");
    const listed = await box.ok(
      "run",
      "t",
      "--list",
      "--include-tags",
      "smoke",
      "--junit",
      "old.xml",
    );
    assert.deepEqual(listed.tests, [
      { file: "t/a.yaml", name: "a", format: "maestro", tags: ["smoke"], steps: 2 },
    ]);
    assert.ok(exists(box.path("old.xml")));
    assert.equal(phone.treeReads, 0);

    await box.write("t/deep/bad.yaml", maestro("", "tapOnn: x"));
    assert.match((await box.mauto("validate", "t")).hint, /1 test file in a subfolder/);
    const { exit, data, error } = await box.mauto("validate", "t", "parts", "-r");
    assert.deepEqual([exit, error.details.file], [3, "t/deep/bad.yaml"]);
    assert.deepEqual(data.tests.map(({ valid }) => valid), [true, true, true, false, true]);
    await Deno.remove(box.path("t/deep"), { recursive: true });
  });

  await t.step("--recursive reaches a .maestro folder, and keeps to its config", async () => {
    for (const file of ["a", ".maestro/pay", ".maestro/parts/login", ".git/b"]) {
      await box.write(`repo/${file}.yaml`, maestro("", "assertVisible: Add"));
    }
    await box.write("repo/.maestro/config.yaml", "flows: ['*']");
    assert.match((await box.ok("run", "repo", "--list")).notes[0], /^1 test file .*pay\.yaml/);
    const { tests, notes } = await box.ok("run", "repo", "--list", "-r");
    assert.deepEqual(tests.map(({ file }) => file), ["repo/.maestro/pay.yaml", "repo/a.yaml"]);
    assert.match(notes[0], /lists its flows, so --recursive adds none/);
  });

  await t.step(
    "--last-failed runs what --fail-fast failed or left out, and never nothing",
    async () => {
      assert.match((await box.mauto("run", "--last-failed")).error.message, /no record of a run/);
      const stopped = await box.mauto("run", "t", "--fail-fast", "--brief");
      assert.deepEqual([stopped.exit, ...Object.values(statusesOf(stopped))], [
        6,
        "passed",
        "failed",
        "skipped",
      ]);
      assert.deepEqual(stopped.data.tests.map(({ steps }) => steps?.length), [
        undefined,
        1,
        undefined,
      ]);
      await box.write("t/b.yaml", flow(see("Counter")));
      const again = await box.mauto("run", "--last-failed");
      assert.deepEqual(statusesOf(again), { "t/b.yaml": "passed", "t/c.yaml": "passed" });
      const none = await box.mauto("run", "t", "--last-failed");
      assert.deepEqual([none.exit, /no test failed/.test(none.error.message)], [3, true]);
    },
  );

  await t.step("--repeat-each shows a flaky test, and --fail-on-flaky fails it", async () => {
    await box.write("flaky.yaml", flow(tap("add"), { assert: { visible: { text: "Even" } } }));
    const { data } = await box.mauto("run", "flaky.yaml", "--repeat-each", 2, "--junit", "r.xml");
    assert.deepEqual(data.tests.map(({ repeat, status }) => `${repeat} ${status}`), [
      "1 failed",
      "2 passed",
    ]);
    assert.match(await box.read("r.xml"), /"flaky \(repeat 1\)"[^]*"flaky \(repeat 2\)"/);
    const flaky = await box.mauto("run", "flaky.yaml", "--retries", 3, "--fail-on-flaky");
    assert.deepEqual([flaky.exit, taps], [6, 4]);
    assert.match(flaky.error.message, /flaky: it passed on attempt 2, after: .*Even/);
  });

  await t.step("the stored result of a flaky scenario fails with its run", async () => {
    taps = 0;
    // A scenario's retry restarts the app.
    phone.faults.onChange = () => phone.showScreen(counter);
    const file = await writeTest(box, "scenario", "flaky", [{ tap: "Add" }, { see: "Even" }]);
    const { data } = await box.mauto(
      "run",
      file,
      "--retries",
      1,
      "--fail-on-flaky",
      "--timeout-ms",
      100,
    );
    assert.deepEqual([taps, JSON.parse(await box.read(data.result)).status], [2, "failed"]);
  });

  await t.step("after the daemon's death, --last-failed does not go by an older run", async () => {
    await box.write("killed/a.yaml", flow(miss("Nothing")));
    await box.write("killed/b.yaml", flow(tap("add")));
    await box.mauto("run", "killed");
    const pid = await daemonPid(box);
    phone.faults.onChange = () => Deno.kill(pid, "SIGKILL");
    assert.equal((await box.mauto("run", "killed")).exit, 2);
    phone.faults = {};
    assert.equal((await box.ok("run", "--last-failed", "--list")).tests.length, 2);
  });

  await t.step("nor after a run that was refused", async () => {
    assert.equal((await box.mauto("run", "t", "renamed")).exit, 3);
    assert.match((await box.mauto("run", "--last-failed")).error.message, /no record of a run/);
  });

  await t.step("--watch runs a test again when a file that it includes changes", async () => {
    assert.match((await box.mauto("run", "t", "--watch")).error.message, /terminal or --human/);
    const child = box.spawn(["run", "t", "--watch", "--brief", "--human"]);
    let said = "";
    const heard = child.stderr.pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write: (text) => void (said += text) }));
    const round = async (number) => {
      await until(`round ${number} ended`, () => said.split("Waiting for").length > number);
      return said.split("Waiting for")[number - 1].match(/t\/\w\.yaml (passed|failed|errored)/g);
    };
    try {
      assert.equal((await round(1)).length, 3);
      await box.write("parts/look.yaml", maestro("", "assertVisible: Add"));
      assert.deepEqual(await round(2), ["t/a.yaml passed"]);
      await box.write("t/d.yaml", flow(miss("Nothing")));
      assert.deepEqual(await round(3), ["t/d.yaml failed"]);
    } finally {
      child.kill("SIGINT");
      await Promise.all([heard, child.stdout.pipeTo(new WritableStream())]);
    }
    assert.equal((await child.status).code, 130);
  });
});

Deno.test("evidence is ignored by git, stored once, and pruned", async () => {
  await using lab = await phoneLab({ serverInstalled: true, screen: "home" });
  const { box, phone } = lab;
  phone.showScreen([{ id: "title", text: "Still" }]);
  // A new minute would be a new picture.
  Object.assign(phone, { demoMode: true, demoStatus: { clock: "9:37" } });
  const inWorkspace = (name) => `mobile-automator/${name}`;
  const git = async (...args) => {
    const options = { args, cwd: box.dir, clearEnv: true, env: box.childEnv() };
    return new TextDecoder().decode((await new Deno.Command("git", options).output()).stdout);
  };
  await git("init");
  const older = ["runs/20250101_000000_abcd/1-a/screen-1.png", "results/old/screenshots/a.png"];
  for (const name of older) await box.write(inWorkspace(name), "an earlier version's");
  await box.write(inWorkspace(".gitignore"), "\ufeffnotes.txt\r\n!/results/old/");
  await box.write(inWorkspace("notes.txt"), "");
  await box.write(inWorkspace("config.json"), { run: { keep_evidence: 2 } });
  const look = (id, more) => step(id, "mauto", undefined, { value: "wait --text Still", ...more });
  await box.write("t/s.json", scenario([look("one", { checkpoint: true }), look("two")]));
  await box.write("t/f.yaml", flow(miss("Nothing")));

  const runs = [];
  for (let count = 0; count < 3; count++) {
    const { data: { tests: [failed, { result }] } } = await box.mauto("run", "t");
    const { steps_executed } = await box.readJson(result);
    const pictures = [failed.steps[0], ...steps_executed].map(({ screenshot }) => screenshot);
    runs.push({ result, pictures });
    // Drawing on evidence must not change what a later run shows.
    if (count === 0) await Deno.writeTextFile(box.path(pictures[0]), "scribble");
  }
  const isThere = (name) => exists(box.path(name));
  assert.deepEqual(runs.map(({ pictures }) => pictures.filter(isThere).length), [0, 3, 3]);
  const kept = [...runs.map(({ result }) => result), ...older.map(inWorkspace)];
  assert.deepEqual(kept.filter((name) => !isThere(name)), []);
  const inode = (name) => Deno.statSync(box.path(name)).ino;
  assert.equal(new Set(runs[2].pictures.map(inode)).size, 1);
  assert.match(await box.read(runs[1].pictures[0]), /^.PNG/);
  const reference = inWorkspace("screenshots/trial/step_one.png");
  assert.equal(Deno.statSync(box.path(reference)).nlink, 1);
  assert.ok(filesBelow(box.path(inWorkspace(".session/screens"))).length <= 2);

  const offered = (await git("ls-files", "--others", "--exclude-standard")).split("\n");
  assert.deepEqual(offered.filter((name) => /\.(png|txt)$/.test(name)), [
    inWorkspace(older[1]),
    reference,
  ]);
  assert.ok(offered.includes(runs[0].result));
});
