import assert from "node:assert/strict";
import { stem } from "../../src/core/path.ts";
import { sandbox } from "../support/sandbox.ts";
import { sharedFiles, sharedTest } from "../support/shared_data.ts";
import { claim, scenario, step } from "./scenarios.ts";

Deno.test("validate tells a schema fault from a flaw, and --strict fails on both", async () => {
  await using box = await sandbox();
  const validate = async (name, content, ...flags) =>
    box.mauto("validate", await box.write(name, content), ...flags);
  const flawed = scenario([
    step("a", "tap", undefined, { optinal: true }),
    step("a", "tap", "X", { target_pattern: "(", capture_to: "n" }),
  ], [claim("c", "b", "element_text", "X")]);
  const [broken, cut, lax, strict] = await Promise.all([
    validate("broken.json", { ...scenario([step("a", "tab")]), name: undefined }),
    validate("cut.json", '{"scenario_id": '),
    validate("lax.json", flawed),
    validate("strict.json", flawed, "--strict"),
  ]);
  assert.deepEqual(broken.data.errors.map((it) => it.split(" ")[0]), ["(root)", "/steps/0/action"]);
  assert.deepEqual([broken.exit, broken.data.valid, broken.error.details.line], [3, false, 1]);
  assert.deepEqual([cut.exit, cut.data, strict.exit, lax.exit], [3, undefined, 3, 0]);
  assert.deepEqual(lax.data.warnings.map(({ code }) => code).sort(), [
    ...["bad_regex", "dangling_after_step", "duplicate_step_id", "missing_expected"],
    ...["missing_target", "undeclared_capture_variable", "unknown_key"],
  ]);
});

Deno.test("an unknown key that may be meant as a check is named, and a remark is not", async () => {
  await using box = await sandbox();
  const checks = [claim("c", "a", "element_exists", "X", { negate: true, note: "", _why: "" })];
  const content = { ...scenario([step("a", "tap", "X")], checks), asserts: [], owner: "QA" };
  const { warnings } = await box.ok("validate", await box.write("keys.json", content));
  assert.deepEqual(warnings.map(({ message }) => message.split('"')[1]), ["negate", "asserts"]);
});

sharedTest("the samples compile, and their meanings are named as needing a binding", async () => {
  await using box = await sandbox();
  const files = sharedFiles("scenarios/valid");
  const replies = await Promise.all(files.map((file) => box.ok("validate", file, "--strict")));
  const unbound = replies.map(({ warnings }, at) => [
    stem(files[at]),
    warnings.filter(({ code }) => code === "needs_binding").map((it) => it.message.split('"')[1]),
  ]);
  assert.equal(files.length, 7);
  assert.deepEqual(Object.fromEntries(unbound.filter(([, names]) => names.length > 0)), {
    android_camera_permission_request: [
      ...["home screen title", "camera button", "camera permission dialog", "camera preview"],
      "error toast",
    ],
    android_list_scrolling: ["products list", "product detail title", "product detail price"],
  });
  for (const file of sharedFiles("scenarios/invalid")) {
    assert.equal((await box.mauto("validate", file)).data.valid, false, file);
  }
});
