/** A secret that the tree no longer lists is still in a screenshot. */
import assert from "node:assert/strict";
import { decodePng } from "../../src/image/png.ts";
import { confirmDialog } from "../../src/virtual/system/dialogs.ts";
import { maestro } from "../suite/flows.ts";
import { phoneLab } from "../support/phone.ts";

/** By name: what the tap brings, given the phone and the secret. */
const OUTCOMES = {
  "a dialog opens over it": (phone) => phone.app.dialog = confirmDialog("Error", "Later", () => {}),
  "the screen cannot be read": (phone) => phone.faults.dump = { kind: "null_root" },
  "a toast shows it": (phone, secret) => phone.showToast(`Bad ${secret}`),
};

Deno.test("two secrets of one length give the same picture", async (t) => {
  for (const [name, outcome] of Object.entries(OUTCOMES)) {
    await t.step(name, async () => {
      await using lab = await phoneLab({ serverInstalled: true, emulator: true, screen: "home" });
      const { box, phone } = lab;
      const pictures = [];
      for (const secret of ["Zq7hunter2Zq", "Wx4gather9Wx"]) {
        phone.faults = {};
        phone.open("home");
        phone.app.dialog = undefined;
        phone.showScreen([
          { text: secret },
          { kind: "button", text: "Go", onTap: () => outcome(phone, secret) },
        ]);
        const flow = await box.write("flow.yaml", maestro("", "tapOn: Go", "takeScreenshot: shot"));
        const { tests } = await box.ok("run", flow, "-e", `API_TOKEN=${secret}`);
        const path = box.path(tests[0].steps[1].artifacts.screenshot);
        const { data, width } = await decodePng(await Deno.readFile(path));
        const belowClock = data.subarray(100 * width * 4);
        pictures.push(new Uint8Array(await crypto.subtle.digest("SHA-256", belowClock)).toHex());
      }
      assert.equal(pictures[0], pictures[1]);
    });
  }
});
