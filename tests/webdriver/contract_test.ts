import assert from "node:assert/strict";
import { serveContractApp } from "../chromium/contract_site.ts";
import { driverContract } from "../drivers/contract.ts";
import { sandbox } from "../support/sandbox.ts";
import { startChromedriver } from "./chromedriver.ts";

Deno.test("the WebDriver driver keeps the contract in a browser", async (t) => {
  await using site = serveContractApp();
  await using server = await startChromedriver();
  await using box = await sandbox(server.env);
  await driverContract(t, {
    ...site.subject,
    box,
    device: "webdriver",
    platform: "chromium",
    unsupported: ["apps", "wifi", "orientation"],
    // A mouse drag does not scroll a page.
    untested: ["swipe"],
  });

  await t.step("ending the daemon ends the session", async () => {
    await box.ok("session", "end");
    assert.deepEqual(await server.sessions(), []);
  });
});
