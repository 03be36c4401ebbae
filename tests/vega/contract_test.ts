import assert from "node:assert/strict";
import { driverContract } from "../drivers/contract.ts";
import { sandbox } from "../support/sandbox.ts";
import { VEGA_ID, vegaLab } from "../support/vega.ts";
import { FILMS } from "../support/vega_tv.ts";

Deno.test("the Vega driver keeps the driver contract", async (t) => {
  await using lab = await vegaLab();
  await using box = await sandbox(lab.env);
  const { tv } = lab;
  await driverContract(t, {
    box,
    device: VEGA_ID,
    platform: "vega",
    app: FILMS,
    button: { text: "Play", brings: "Chose Play" },
    field: { query: ["--id", "query"], reach: (run) => run("press", "DPAD_UP") },
    unsupported: [
      "tap",
      "double-tap",
      "long-press",
      "swipe",
      "scroll",
      "unicode",
      "clear",
      "orientation",
      "apps",
      "wifi",
    ],
    probes: { inputs: () => tv.keys.length + tv.query.length, fieldValue: () => tv.query },
  });

  await t.step("it is the only device, and not also an Android emulator", async () => {
    assert.deepEqual(
      (await box.ok("devices")).filter(({ platform }) => platform === "android"),
      [],
    );
    await box.ok("press", "DPAD_DOWN");
    await box.ok("press", "DPAD_CENTER");
    assert.equal(tv.title, "Chose Play");
  });
});
