/** Scenarios for the virtual phone's shop. */
import { REPO } from "../scripts/shell.ts";
import { join } from "../src/core/path.ts";
import { SHOP } from "../src/virtual/phone.ts";

/** A long journey through the shop, with one payment. */
export const CHECKOUT = join(REPO, "examples/checkout.json");

/** Opens a tab and checks its title. The shop must be signed in. */
export function shortScenario(id: string) {
  return {
    $schema_version: "2.1",
    scenario_id: id,
    name: id,
    description: "Opens the settings",
    platform: "android",
    app_package: SHOP,
    metadata: { app_version: "1.4.0", environment: "test" },
    steps: [
      { id: "launch", action: "launch_app", description: "Start the shop" },
      { id: "open", action: "tap", target: "Settings", description: "Open the settings" },
    ],
    assertions: [{
      id: "title",
      after_step: "open",
      type: "element_exists",
      element_description: "Preferences",
      description: "The settings show",
    }],
  };
}
