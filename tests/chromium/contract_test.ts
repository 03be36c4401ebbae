import { driverContract } from "../drivers/contract.ts";
import { sandbox } from "../support/sandbox.ts";
import { serveContractApp } from "./contract_site.ts";

Deno.test("the Chromium driver keeps the contract", async (t) => {
  await using site = serveContractApp();
  await using box = await sandbox();
  await driverContract(t, {
    ...site.subject,
    box,
    device: "chromium",
    unsupported: ["apps", "wifi"],
  });
});
