import assert from "node:assert/strict";
import { shortScenario } from "../../bench/scenarios.ts";
import { realAdbLab } from "../support/phone.ts";
import { callUpstream } from "./sides.ts";

const PROGRAMS = { "mobile-automator": callUpstream, mauto: (box, args) => box.call(args) };

for (const [writer, reader] of [Object.keys(PROGRAMS), Object.keys(PROGRAMS).toReversed()]) {
  Deno.test(`a workspace written by ${writer} opens in ${reader}`, async () => {
    await using lab = await realAdbLab([{ screen: "home" }, { screen: "home" }]);
    const [write, read] = [writer, reader].map((name) => async (...args) => {
      const reply = await PROGRAMS[name](lab.box, args);
      assert.equal(reply.exit, 0, `${name} ${args.join(" ")}: ${reply.stdout}`);
      return reply.data ?? reply.stdout;
    });
    const step = (run) => ["result", "add-step", "--run-id", run, "--scenario-id=login"];
    const [first, second] = ["run_20260103_141500", "run_20260103_141600"];

    await write("setup", "--mode", "agnostic");
    await write("config", "set", "project_name", "Corner Shop");
    await write("memory", "add", "The badge lags", "--kind", "app-knowledge");
    await write(...step(first), "--step-id=a", "--status=pass", "--attempts=2");
    await write("result", "finalize", "--run-id", first);
    await write(...step(second), "--step-id=a", "--status=pass", "--capture=total=4");
    await write("devices", "use", lab.serials[1]);
    await write("session", "end");

    assert.equal((await read("config", "get", "mode")).value, "platform-agnostic");
    assert.match(await read("guide", "generate"), /Corner Shop/);
    assert.ok((await read("memory", "add", "The badge lags", "--kind", "app-knowledge")).deduped);
    await read(...step(second), "--step-id=b", "--status=pass");
    const result = await read("result", "finalize", "--run-id", second);
    assert.deepEqual(result.steps_executed.map((it) => it.step_id), ["a", "b"]);
    assert.deepEqual(result.captured_variables, { total: "4" });
    for (const open of [read, write]) {
      assert.match(
        await open("memory", "show"),
        /login {2}\(last 5 runs: P P\)\n.*flakiness \(a\)/,
      );
    }
    await read("press", "VOLUME_UP");
    await read("session", "end");
    assert.deepEqual(lab.phones.map(({ keys }) => keys), [[], ["VOLUME_UP"]]);
  });
}

Deno.test("mobile-automator reads the history that a run of mauto leaves", async () => {
  await using lab = await realAdbLab({ screen: "home" });
  await lab.box.ok("run", await lab.box.write("short.json", shortScenario("short")));
  const { stdout } = await callUpstream(lab.box, ["memory", "show", "--scenario", "short"]);
  assert.match(stdout, /short {2}\(last 5 runs: P\)/);
});
