/** The codes that no test of a feature names. */
import assert from "node:assert/strict";
import { phoneLab } from "../support/phone.ts";
import { assertCode } from "../support/until.ts";

Deno.test("a required on-device server that never listens is an error, with no fall-back", async () => {
  const phone = { screen: "home", serverInstalled: true, faults: { serverNeverReady: true } };
  await using lab = await phoneLab(phone, { MAUTO_ANDROID_SERVER: "required" });
  assertCode(await lab.box.mauto("observe"), "COMPANION_NOT_READY", 2);
  assert.equal(lab.phone.treeReads, 0);
});

Deno.test("a script that throws fails its flow, though the step is optional", async () => {
  await using lab = await phoneLab({ screen: "home" });
  const steps = "- evalScript: {script: '${nothing.here}', optional: true}\n- back\n";
  const reply = await lab.box.mauto(
    "run",
    await lab.box.write("a.yaml", `appId: a\n---\n${steps}`),
  );
  assertCode(reply, "TEST_FAILED", 6);
  assert.deepEqual([reply.error.details.cause, lab.phone.keys], ["SCRIPT_FAILED", []]);
});
