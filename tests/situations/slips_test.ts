/** Tests that do not say what their authors meant, and so would pass any app. */
import assert from "node:assert/strict";
import { maestro } from "../suite/flows.ts";
import { sandbox } from "../support/sandbox.ts";
import { button } from "./apps.ts";
import { checkSituations } from "./table.ts";

const REFUSAL = { id: "error_banner", text: "Card declined" };

/** It shows `view` once Pay has been tapped. */
const paying = (view) => (phone) => () => [
  button("pay", "Pay"),
  ...phone.touches.length > 0 ? [view] : [],
];

const BANNER = { kind: "group", id: "error_banner", children: [{ text: "Card declined" }] };

const twins = (name, step, formats, refusal = REFUSAL) => {
  const row = { formats, steps: [{ tap: "Pay" }, step] };
  return {
    [name]: { ...row, app: paying(refusal), verdict: "warn" },
    [`${name}, on a sound app`]: { ...row, app: paying({ text: "Paid" }), verdict: "pass" },
  };
};

Deno.test("an absence that misses what was meant has a warning", (t) =>
  checkSituations(t, {
    ...twins("an id is sought as a text", { absent: "error_banner" }, [
      "plan",
      "maestro",
      "argent",
    ]),
    ...twins("a pattern is sought as a text", { absent: "Card.*" }, ["plan", "scenario", "argent"]),
    ...twins(
      "a text is sought as a label",
      { mauto: "wait --label 'Card declined' --gone" },
      ["plan", "maestro"],
    ),
    ...twins("a text lies inside the id's element", { maestro: { assertNotVisible: REFUSAL } }, [
      "maestro",
    ], BANNER),
    ...twins(
      "so it does for Argent",
      { argent: { assert: { hidden: REFUSAL } } },
      ["argent"],
      BANNER,
    ),
    "a price's point matches a comma": {
      app: () => [{ text: "12,50 EUR" }],
      formats: ["maestro"],
      steps: [{ maestro: { assertVisible: "12.50 EUR" } }],
      verdict: "warn",
    },
    "unless the price shows as written too": {
      app: () => [{ text: "12,50 EUR" }, { text: "12.50 EUR" }],
      formats: ["maestro"],
      steps: [{ maestro: { assertVisible: "12.50 EUR" } }],
      verdict: "pass",
    },
    "a row keeps the id that was made from its old name": {
      app: (phone) => () => [
        button("rename", "Rename"),
        { id: "report-2024", text: phone.touches.length > 0 ? "Budget" : "report-2024" },
      ],
      formats: ["plan", "maestro", "argent"],
      steps: [{ tap: "Rename" }, { absent: "report-2024" }],
      verdict: "pass",
    },
    "an empty box has a plain word as its id": {
      app: paying({ id: "error", text: "Paid" }),
      formats: ["plan", "maestro", "argent"],
      steps: [{ tap: "Pay" }, { absent: "error" }],
      verdict: "pass",
    },
  }));

Deno.test("a step that does less than it says is named before the run", async () => {
  await using box = await sandbox();
  const codesOf = async (text) => {
    const { warnings = [] } = await box.ok("validate", await box.write("flow.yaml", text));
    return warnings.map(({ code }) => code);
  };
  const commands = {
    "assertNotVisible: Order #1001": ["CUT_TEXT"],
    "inputText: Order #${ORDER}": ["CUT_TEXT"],
    "assertTrue: ${maestro.copiedText = 'Paid'}": ["ALWAYS_TRUE"],
    "evalScript: ${maestro.copiedText == 'Paid'}": ["UNUSED_RESULT"],
    "assertNotVisible: 'Order #1001'": [],
    "tapOn: Orders #opens the list": [],
    "tapOn: Orders # 2 of them": [],
    "eraseText: 5 #5 digits": [],
    "tapOn: Orders #2 open the list": [],
    "pressKey: Enter #3": [],
    "back #4": [],
    "assertNotVisible: Flat #4B": ["CUT_TEXT"],
    "inputText: 12 Main St #4": ["CUT_TEXT"],
    "assertTrue: ${maestro.copiedText == 'Paid'}": [],
    "evalScript: ${output.isPaid = maestro.copiedText == 'Paid'}": [],
  };
  for (const [command, codes] of Object.entries(commands)) {
    assert.deepEqual(await codesOf(maestro("name: Fault #12", command)), codes, command);
  }
  assert.deepEqual(await codesOf("steps:\n- echo: Step #1\n- tap: Order #1001\n"), ["CUT_TEXT"]);
});
