import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { configValue, readConfig } from "../../src/workspace/config.ts";
import { setConfigKey } from "../../src/workspace/config_edit.ts";
import { exists } from "../../src/workspace/files.ts";
import { locateWorkspace } from "../../src/workspace/locate.ts";
import { sandbox } from "../support/sandbox.ts";

const CONFIG = "mobile-automator/config.json";

Deno.test("setup and config", async (t) => {
  await using box = await sandbox();

  await t.step("an absent key has no value, and a refused one makes nothing", async () => {
    assert.deepEqual(await box.ok("config", "get", "mode"), { key: "mode" });
    const reply = await box.mauto("config", "set", "mode", "native");
    assert.deepEqual([reply.exit, reply.error.kind], [3, "invalid_input"]);
    assert.ok(!exists(box.path("mobile-automator")));
  });

  await t.step("setup makes the workspace and keeps .session out of git", async () => {
    const { created, mode } = await box.ok("setup", "--mode", "agnostic");
    const names = ["", "/scenarios", "/screenshots", "/results", "/memory", "/config.json"];
    assert.deepEqual(created, names.map((name) => box.path(`mobile-automator${name}`)));
    const first = { mode, project_name: null, environments: [], default_environment: null };
    assert.equal(await box.read(CONFIG), JSON.stringify(first, null, 2) + "\n");
    assert.equal(await box.read("mobile-automator/.session/.gitignore"), "*\n");
  });

  await t.step("a plain setup keeps the mode and the other keys", async () => {
    assert.deepEqual((await box.ok("config", "set", "environments", "dev, prod,")).value, [
      "dev",
      "prod",
    ]);
    const { created, mode } = await box.ok("setup");
    assert.deepEqual([created, mode], [[], "platform-agnostic"]);
    assert.deepEqual((await box.readJson(CONFIG)).environments, ["dev", "prod"]);
  });

  await t.step("a config saved as UTF-16 with CRLF reads like a clean one", async () => {
    await box.write(
      CONFIG,
      Buffer.from('\ufeff{\r\n\t"environments": "Zoë, 東京"\r\n}', "utf16le"),
    );
    assert.deepEqual((await box.ok("config", "get", "environments")).value, ["Zoë", "東京"]);
  });

  await t.step("a malformed config is named with its line, and left alone", async () => {
    await box.write(CONFIG, '{\n  "mode": "platform-aware",\n}');
    for (const args of [["setup"], ["config", "set", "a", "1"], ["guide", "execute"]]) {
      const { exit, error } = await box.call(args);
      assert.deepEqual([exit, error.code, error.details.line], [3, "INVALID_FILE", 2]);
    }
    assert.equal(await box.read(CONFIG), '{\n  "mode": "platform-aware",\n}');
  });
});

Deno.test("a config value takes the type of its key", async (t) => {
  await using box = await sandbox();
  const workspace = locateWorkspace(box.dir);

  await t.step("by the first rule that fits", async () => {
    for (
      const [key, typed, stored] of [
        ["project_name", "null", null],
        ["project_name", "1.10", "1.10"],
        ["app.android_package", "true", "true"],
        ["knowledge.protected_directories", '["a,b"]', ["a,b"]],
        ["allowed_apps", "com.a", ["com.a"]],
        ["allowed_apps.1", "7", "7"],
        ["android.server", "off", "off"],
        ["android.server", "false", false],
        ["run.poll_ms", "250", 250],
        ["own.deep.key", '{"a":1}', { a: 1 }],
        ["own.id", "12345678901234567890", "12345678901234567890"],
      ]
    ) {
      await setConfigKey(workspace, key, typed);
      assert.deepEqual(configValue(readConfig(workspace), key), stored, key);
    }
  });

  await t.step("or is refused with nothing written", async () => {
    const before = await box.read(CONFIG);
    for (
      const [key, typed] of [
        ["platform", "null"],
        ["environments", "[1]"],
        ["app", '{"android_package":3}'],
        ["mode.inner", "1"],
        ["allowed_apps.x", "a"],
        ["android.server", "maybe"],
        ["run.poll_ms", "soon"],
        ["a..b", "1"],
        ["__proto__.polluted", "1"],
      ]
    ) await assert.rejects(setConfigKey(workspace, key, typed), { code: "ACTION_REJECTED" }, key);
    await assert.rejects(setConfigKey(workspace, "a", "[".repeat(200) + "]".repeat(200)), {
      code: "LIMIT_EXCEEDED",
    });
    assert.equal(await box.read(CONFIG), before);
  });

  await t.step("whatever is wrong with other keys", async () => {
    await box.write(CONFIG, { mode: 3, app: { ios_bundle_id: 3 } });
    assert.equal(await setConfigKey(workspace, "app.android_package", "a"), "a");
  });

  await t.step("and no key reaches a prototype", async () => {
    assert.equal(configValue(readConfig(workspace), "constructor"), undefined);
    await setConfigKey(workspace, "constructor.prototype.polluted", "1");
    assert.equal({}.polluted, undefined);
  });

  await t.step("and twenty writers at once lose no key", async () => {
    await Promise.all(
      Array.from({ length: 20 }, (_, i) => setConfigKey(workspace, `many.k${i}`, "1")),
    );
    assert.equal(Object.keys(readConfig(workspace).many).length, 20);
  });
});
