/** A part of a sentence proves nothing, in any language. */
import assert from "node:assert/strict";
import { phoneLab } from "../support/phone.ts";
import { writeTest } from "./formats.ts";
import { checkSituations, stopwatch } from "./table.ts";

const showing = (text) => () => [{ text: "Shop" }, { text }];
/** A scenario asks which element is meant. Argent's own rule is "contains", so it warns. */
const PART = { all: "NODE_NOT_FOUND", scenario: "NEEDS_AGENT", argent: "warn" };

function part(words, text) {
  return { app: showing(text), steps: [{ see: words }], waitMs: 200, verdict: PART, touched: [] };
}

Deno.test("presence needs the whole text", (t) =>
  checkSituations(t, {
    "an amount after a minus and a space": part("$25.00", "- $25.00"),
    "an amount in brackets": part("$4.50", "($4.50)"),

    "a word of a sentence": {
      ...part("Accounts", "Sign in to see your accounts"),
      check(_, [reply], format) {
        if (format !== "scenario") return;
        const { candidates: [{ ref }], commands } = reply.error.details;
        assert.match(commands.bind, new RegExp(`--ref ${ref} `));
      },
    },
    "a denial": part("Saved", "Error: nothing was saved"),
    "a denial in German": part("Bezahlt", "Nicht bezahlt"),
    "a denial in Japanese": part("保存", "保存できませんでした"),
    "a negative amount": {
      ...part("$5.00", "-$5.00"),
      verdict: { ...PART, scenario: "VERIFY_TIMEOUT" },
    },
    "a part, in a strict run": {
      ...part("Saved", "Nothing was saved"),
      formats: ["argent"],
      flags: ["--strict"],
      verdict: "TEST_FAILED",
    },
    "a whole clause": {
      ...part("Paid", "Order 17: Paid"),
      formats: ["scenario", "argent"],
      verdict: "pass",
    },
    "the only button has more words": {
      app() {
        let gone = false;
        return () =>
          gone
            ? [{ text: "Goodbye" }]
            : [{ kind: "button", id: "b", text: "Delete account", onTap: () => gone = true }];
      },
      steps: [{ tap: "Delete" }],
      waitMs: 200,
      verdict: PART,
      touched: { all: [], argent: ["b"] },
    },
    "the whole text comes after a part of it": {
      app() {
        const clock = stopwatch();
        return () => (clock.start(),
          [{ text: clock.ms < 1200 ? "Sign in to see your accounts" : "Accounts" }]);
      },
      formats: ["verb", "plan", "scenario", "maestro"],
      steps: [{ see: "Accounts" }],
      waitMs: 8000,
      verdict: "pass",
      touched: [],
    },
  }));

Deno.test("a part counts where the config or a binding says so, with a warning", async () => {
  await using lab = await phoneLab({ serverInstalled: true, screen: "home" });
  const { box, phone } = lab;
  const warningsOf = async (...flags) => (await box.ok("run", ...flags)).counts.warnings;
  phone.showScreen([{ text: "Welcome back" }, { text: "Order 17: Unpaid" }]);
  const welcome = await writeTest(box, "scenario", "welcome", [{ see: "Welcome" }]);
  await box.ok("config", "set", "run.partial_matches", "true");
  assert.equal(await warningsOf(welcome), 1);
  assert.equal((await box.mauto("run", welcome, "--strict")).exit, 6);

  const paid = await writeTest(box, "scenario", "paid", [{ see: "state" }]);
  await box.ok("bind", paid, "state", "--text", "Paid", "--match", "contains");
  assert.equal(await warningsOf(paid), 1);
});

Deno.test("a recorded presence keeps the whole text", async () => {
  await using lab = await phoneLab({ serverInstalled: true, screen: "home" });
  const { box, phone } = lab;
  for (const format of ["scenario", "flow"]) {
    phone.showScreen([{ text: "Order 17: Paid" }]);
    await box.ok("record", "start", "paid", "--format", format, "--prerequisite", "An order shows");
    await box.ok("assert", "element_exists", "--target", "Paid");
    const { path } = await box.ok("record", "finish");
    await box.ok("run", path);
    phone.showScreen([{ text: "Order 17: Unpaid" }]);
    assert.equal((await box.mauto("run", path, "--timeout-ms", 200)).ok, false, format);
  }
});
