import assert from "node:assert/strict";
import { Failure } from "../../src/core/failure.ts";
import { relative } from "../../src/core/path.ts";
import { findProgram } from "../../src/core/programs.ts";
import { compileArgent } from "../../src/formats/argent/compile.ts";
import { sourceAt } from "../../src/formats/compile.ts";
import { REPO, sandbox } from "../support/sandbox.ts";
import { SHARED, sharedFiles, sharedTest } from "../support/shared_data.ts";
import { isRunning, until } from "../support/until.ts";
import { flowOf, flowsIn } from "./flows.ts";

const compile = (path, cwd) => compileArgent(sourceAt(path, cwd), { cwd, env: {} }, {});

sharedTest(
  "real flows compile, but for those whose script is absent, which the docs list",
  async () => {
    const files = sharedFiles("flows/argent", ".yaml");
    const docs = await Deno.readTextFile(`${REPO}/tests/README.md`);
    const refused = [];
    for (const path of files) {
      await compile(path, REPO).catch((error) => {
        assert.match(error.message, /there is no script/);
        refused.push(relative(`${SHARED}/flows/argent`, path));
      });
    }
    assert.deepEqual([files.length, refused.length], [24, 3]);
    for (const path of refused) assert.ok(docs.includes(path.split("/").at(-1)), path);
  },
);

Deno.test("what a flow includes is checked with it", async (t) => {
  await using box = await sandbox();
  const flow = (name, ...steps) => box.write(`${name}.yaml`, flowOf(steps));
  const refuses = (name, code, reason) =>
    assert.rejects(compile(box.path(`${name}.yaml`), box.dir), (error) => {
      assert.ok(error instanceof Failure, error.stack);
      assert.match(error.message, reason);
      assert.equal(error.details.flow_code, code);
      return true;
    });

  await t.step("a path is relative to the real file, and a bare name gives a warning", async () => {
    await flow("lib/outer", "run: inner");
    await flow("lib/inner", "wait: 1");
    await Deno.symlink(box.path("lib/outer.yaml"), box.path("link.yaml"));
    await flow("top", "run: link.yaml", "run: lib/outer.yaml");
    const { steps, warnings } = await box.ok("validate", "top.yaml");
    assert.equal(steps, 6);
    assert.deepEqual(warnings.map(({ path }) => path), ["lib/outer.yaml:2:5"]);
    assert.match(warnings[0].message, /write `run: inner.yaml`/);
  });

  await t.step("a fault in an included file is named there", async () => {
    await flow("lib/inner", "wait: 1", "wait: soon");
    await refuses("top", "FLOW_ENTRY_UNRECOGNIZED", /^lib\/inner.yaml:3:11: /);
    await flow("lost", "run: nowhere.yaml");
    await refuses("lost", "FLOW_FILE_INVALID", /^lost.yaml:2:5: there is no flow nowhere.yaml/);
  });

  await t.step("a cycle is found through a link", async () => {
    await flow("lib/inner", "run: ../link.yaml");
    await refuses("top", "FLOW_RUN_CYCLE", /outer.yaml → inner.yaml → outer.yaml/);
  });

  await t.step("neither a path nor a link leads out of the project", async () => {
    await Deno.writeTextFile(`${box.tmp}/other.yaml`, flowOf("wait: 1"));
    await Deno.symlink(`${box.tmp}/other.yaml`, box.path("door.yaml"));
    for (const path of ["../tmp/other.yaml", "door.yaml"]) {
      await flow("out", `run: ${path}`);
      await refuses("out", "FLOW_PATH_OUTSIDE_PROJECT", /outside the project/);
    }
  });

  await t.step("includes go 20 deep, and cannot multiply without bound", async () => {
    for (let n = 0; n <= 21; n++) {
      await flow(`deep${n}`, n < 21 ? `run: deep${n + 1}.yaml` : "wait: 1");
      await flow(`wide${n}`, ...Array(9).fill(n < 15 ? `run: wide${n + 1}.yaml` : "wait: 1"));
    }
    assert.equal((await compile(box.path("deep1.yaml"), box.dir)).size, 21);
    await refuses("deep0", "FLOW_RUN_TOO_DEEP", /more than 20 deep/);
    await refuses("wide0", undefined, /limit of 10000 steps/);
  });

  await t.step("a flow that launches, also through a run, has no prerequisite", async () => {
    await flow("start", "echo: hello", "launch: a.b");
    await box.write("both.yaml", `executionPrerequisite: Signed in\n${flowOf("run: start.yaml")}`);
    await refuses("both", "FLOW_E2E_HAS_PREREQUISITE", /^both.yaml:3:5: /);
  });
});

Deno.test("flow list and flow run keep Argent's output and exit codes", async (t) => {
  await using box = await sandbox();
  const flow = (name, ...steps) => box.write(`.argent/flows/${name}.yaml`, flowOf(steps));
  await flow("a", "echo: Hello", "run: sub/c.yaml", "wait: 1");
  await flow("b", "tpa: Pay");
  await flow("needy", "tap: Pay");
  await flow("sub/c", "wait: 1");
  await flow("odd.name", "wait: 1");
  await flow("node_modules/d", "wait: 1");

  await t.step("flow list prints sorted paths", async () => {
    const names = ["a", "b", "needy", "sub/c"].map((name) => `.argent/flows/${name}.yaml\n`);
    assert.equal((await box.mauto("flow", "list")).stdout, names.join(""));
  });

  await t.step("a flow with no device step passes with none, a line a step", async () => {
    const { exit, stdout } = await box.mauto("flow", "run", "a");
    assert.equal(exit, 0);
    assert.deepEqual(stdout.replace(/ \([\d.]+s\)/g, "").split("\n"), [
      ...['Flow "a"', "  › Hello", "  ✓  1 run sub/c.yaml [c]", "  ✓  2   wait [c]", "  ✓  3 wait"],
      ...["", "PASS — 3 passed, 0 failed, 0 errored, 0 skipped", ""],
    ]);
  });

  await t.step(
    "a folder runs in name order, past an invalid flow and a missing device",
    async () => {
      const report = await box.mauto("flow", "run", ".argent/flows", "-r", "--json");
      assert.deepEqual([report.exit, report.ok, report.total, report.passed], [1, false, 4, 2]);
      assert.deepEqual(
        report.flows.map(({ path, status, error_code }) => [path, status, error_code]),
        [
          ["a.yaml", "pass", undefined],
          ["b.yaml", "fail", "FLOW_ENTRY_UNRECOGNIZED"],
          ["needy.yaml", "fail", "FLOW_DEVICE_RESOLUTION"],
          ["sub/c.yaml", "pass", undefined],
        ],
      );
      assert.deepEqual(report.ignored, ["odd.name.yaml"]);
      const { durationMs: _, ...inner } = report.flows[0].report.steps[2];
      assert.deepEqual(inner, { index: 2, kind: "wait", flow: "c", depth: 1, status: "pass" });
    },
  );

  await t.step("an invalid flow is exit 1, and bad usage exit 2", async () => {
    const lines = [["b"], ["nope"], ["a", "--bogus"], ["a", "-r"], ["a.txt"], []];
    const replies = await Promise.all(lines.map((line) => box.mauto("flow", "run", ...line)));
    assert.deepEqual(replies.map(({ exit }) => exit), [1, 2, 2, 2, 2, 2]);
    assert.match(replies[0].stdout, /b.yaml:2:5: .*did you mean "tap"/);
  });

  await t.step("a cycle is an error of its step, and no step is run", async () => {
    await flow("sub/back", "wait: 1", "run: ../trial.yaml");
    const steps = ["tap: Pay", "run: sub/back.yaml", "wait: 1"];
    const report = await flowsIn(box).stopsAt(3, "error", /back.yaml:3:5: .*cycle/, steps);
    assert.deepEqual(
      [report.ok, report.passed, report.skipped, report.errored, report.error_code],
      [false, 0, 4, 1, "FLOW_RUN_CYCLE"],
    );
    assert.deepEqual([report.steps[3].kind, report.steps[3].depth], ["run", 1]);
  });

  await box.write(".argent/flows/seed.mjs", "console.log(process.cwd()); console.error('done')");
  await box.write(".argent/flows/throws.mjs", "throw new RangeError('no seats')");
  await box.write(".argent/flows/hangs.mjs", "setInterval(() => {}, 1000)");

  await t.step("a script is refused before the first step where there is no node", async () => {
    await flow("seeded", "wait: 1", "script: { path: seed.mjs }");
    const { exit, steps } = await box.call(["flow", "run", "seeded", "--json"], {
      env: { PATH: box.tmp },
    });
    assert.deepEqual([exit, steps[0].status, steps[1].status], [1, "skip", "error"]);
    assert.match(steps[1].reason, /node is not installed/);
  });

  await t.step({
    name: "a script runs in the project root, and fails when it throws or hangs",
    ignore: !findProgram("node", Deno.env.toObject()),
    async fn() {
      const flows = flowsIn(box);
      const steps = ["script: { path: seed.mjs }", "script: { path: throws.mjs }", "wait: 1"];
      const report = await flows.stopsAt(1, "fail", /RangeError: no seats/, steps);
      assert.deepEqual(report.steps[0].scriptLog.trim().split("\n").sort(), [box.dir, "done"]);
      assert.equal(report.steps[2].status, "skip");
      await flows.stopsAt(0, "fail", /in 50 ms/, ["script: { path: hangs.mjs, timeout: 50 }"]);
    },
  });

  await t.step({
    name: "a secret that only a script reads is masked",
    ignore: !findProgram("node", Deno.env.toObject()),
    async fn() {
      await box.write(".argent/flows/tells.mjs", "throw Error(process.env.ARGENT_SECRET_API)");
      await flow("tells", "script: { path: tells.mjs }");
      const env = { ARGENT_SECRET_API: "zq81Kd93" };
      const { stdout } = await box.call(["flow", "run", "tells", "--json"], { env });
      assert.match(stdout, /Error: \[secret\]/);
      assert.ok(!stdout.includes("zq81Kd93"), stdout);
    },
  });

  await t.step({
    name: "a killed daemon takes a running script with it, but not what an earlier one left",
    ignore: !findProgram("node", Deno.env.toObject()),
    async fn() {
      const imports = `import { spawn } from "node:child_process"; import fs from "node:fs";`;
      const leaves = `const left = spawn("sleep", ["600"], { stdio: "ignore" });
        left.unref(); fs.writeFileSync("left", String(left.pid))`;
      const stays = `fs.writeFileSync("stays", String(process.pid)); setInterval(() => {}, 1000)`;
      await box.write(".argent/flows/leaves.mjs", imports + leaves);
      await box.write(".argent/flows/stays.mjs", imports + stays);
      await flow("killed", "script: { path: leaves.mjs }", "script: { path: stays.mjs }");
      const pidIn = (name) => box.read(name).then(Number, () => 0);
      const running = box.mauto("flow", "run", "killed");
      await until("the script runs", () => pidIn("stays"));
      Deno.kill((await box.ok("session", "status")).pid, "SIGKILL");
      await running;
      await until("the script has ended", async () => !isRunning(await pidIn("stays")));
      assert.ok(isRunning(await pidIn("left")));
      Deno.kill(await pidIn("left"));
    },
  });
});
