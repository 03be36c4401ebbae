import assert from "node:assert/strict";
import { CATALOG } from "../../src/core/catalog.ts";
import { sandbox } from "../support/sandbox.ts";

Deno.test("doctor finds what is wrong, and its repairs lose nothing", async (t) => {
  await using box = await sandbox();
  async function doctor(flags = [], env = {}) {
    const { data, hint, stdout } = await box.call(["doctor", ...flags], { env });
    assert.ok(data, stdout);
    return { ...data, hint, ...Object.fromEntries(data.checks.map((it) => [it.name, it])) };
  }

  await t.step("looking makes nothing, and a missing program is no fault", async () => {
    const { status, adb, xcode, daemon } = await doctor([], { PATH: box.tmp });
    assert.deepEqual([status, adb.status, xcode.status], ["ok", "ok", "absent"]);
    assert.match(daemon.detail, /Not running/);
    assert.deepEqual([...Deno.readDirSync(box.dir)], []);
  });

  await t.step("a variable that names nothing is one", async () => {
    const env = { MAUTO_CHROMIUM: "./no", MOBILECLI_PATH: "./no", ADB_SERVER_SOCKET: "nonsense" };
    const { browser, mobilecli, adb } = await doctor([], env);
    assert.deepEqual([browser, mobilecli, adb].map((it) => it.status), ["fail", "fail", "fail"]);
  });

  await t.step("an adb server is started only by --apply", async () => {
    const probe = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    probe.close();
    await box.write("bin/adb", `#!/bin/sh\necho "$@" > '${box.path("called")}'\nexit 1\n`);
    Deno.chmodSync(box.path("bin/adb"), 0o755);
    const env = { PATH: box.path("bin"), ADB_SERVER_SOCKET: `tcp:127.0.0.1:${probe.addr.port}` };
    assert.match((await doctor(["--fix"], env)).repairs[0].action, /Start the adb server/);
    await assert.rejects(box.read("called"));
    const { error } = await box.call(["doctor", "--fix", "--apply"], { env });
    assert.deepEqual([error.code, await box.read("called")], ["PARTIAL_FAILURE", "start-server\n"]);
  });

  await t.step("an edited skill is kept, and a malformed config left alone", async () => {
    const { written: [skill] } = await box.ok("init", "--agent", "gemini");
    const original = Deno.readTextFileSync(skill);
    Deno.writeTextFileSync(skill, "My own notes");
    await box.ok("session", "start");
    await box.write("mobile-automator/config.json", '{"allowed_apps": [,]}');

    const shown = await doctor(["--fix"]);
    assert.deepEqual([shown.status, shown.skills.status], ["fail", "warn"]);
    assert.match(shown.workspace.detail, /config\.json:1:19/);
    assert.match(shown.daemon.detail, /Running as process/);
    assert.equal(Deno.readTextFileSync(skill), "My own notes");
    assert.equal((await box.mauto("doctor", "--apply")).error.code, "ACTION_REJECTED");

    const { repairs: [repair], skills } = await doctor(["--fix", "--apply"]);
    assert.deepEqual([skills.status, Deno.readTextFileSync(skill)], ["ok", original]);
    assert.equal(await box.read(repair.note.split(" ").at(-1)), "My own notes");
    assert.equal(await box.read("mobile-automator/config.json"), '{"allowed_apps": [,]}');
  });
});

Deno.test("explain knows every code in any case, and suggests the nearest", async () => {
  await using box = await sandbox();
  const { codes } = await box.ok("explain");
  assert.deepEqual(Object.values(codes).flat().sort(), Object.keys(CATALOG).sort());
  const { code, exit, cause } = await box.ok("explain", "plan-paused");
  assert.deepEqual([code, exit, cause], ["PLAN_PAUSED", 7, CATALOG.PLAN_PAUSED.cause]);
  assert.equal((await box.mauto("explain", "node_not_fond")).hint, "mauto explain NODE_NOT_FOUND");
});
