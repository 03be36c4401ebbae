import assert from "node:assert/strict";
import { SHOP } from "../../src/virtual/phone.ts";
import { FORMATS } from "./formats.ts";
import { checkSituations } from "./table.ts";

function journalOf(box) {
  const folder = box.path("mobile-automator/.session/operations");
  return [...Deno.readDirSync(folder)]
    .flatMap(({ name }) => Deno.readTextFileSync(`${folder}/${name}`).split("\n"))
    .filter(Boolean).map((line) => JSON.parse(line));
}

const pays = (onTap) => (phone) => [
  { kind: "button", id: "pay", text: "Pay", onTap: () => onTap(phone) },
];

Deno.test("the guards hold in every format", (t) =>
  checkSituations(t, {
    "a tap is journaled with its receipt": {
      app: (phone) => () => [{
        kind: "button",
        id: "pay",
        text: phone.touches.length ? "Paid" : "Pay",
      }],
      steps: [{ tap: "Pay" }],
      verdict: "pass",
      touched: ["pay"],
      check(phone, _replies, _format, box) {
        const taps = journalOf(box).filter((it) => it.device === phone.serial && it.verb === "tap");
        assert.deepEqual(taps.map(({ receipt }) => receipt?.ok), [undefined, true]);
      },
    },

    "a crash fails the test, also after a mauto step that checks nothing": {
      app: (phone) => [
        { kind: "button", id: "pay", text: "Pay", onTap: () => phone.crash("java") },
      ],
      formats: FORMATS.filter((it) => it !== "verb"),
      steps: [{ mauto: "tap --text Pay --verify none" }],
      verdict: "APP_CRASHED",
      touched: ["pay"],
    },

    "the app's own isn't-responding dialog is a crash, also if the log has none": {
      app: pays((phone) => phone.showNotResponding(SHOP, "Shop")),
      steps: [{ tap: "Pay" }],
      verdict: "APP_CRASHED",
      touched: ["pay"],
      check: (phone) => phone.systemDialog = null,
    },

    "another app's isn't-responding dialog is the device's fault": {
      app: pays((phone) => phone.showNotResponding()),
      formats: ["scenario", "maestro"],
      steps: [{ tap: "Pay" }, { see: "Paid" }],
      waitMs: 200,
      verdict: "DEVICE_BLOCKED",
      touched: ["pay"],
      check: (phone) => phone.systemDialog = null,
    },

    ...Object.fromEntries(
      Object.entries({ "the test's end": [], "a launch": [{ launch: SHOP }] }).map((
        [name, more],
      ) => [`${name} does not hide a process that ended with no report`, {
        app: pays((phone) => phone.stop(SHOP)),
        formats: FORMATS.filter((it) => it !== "verb"),
        steps: [{ tap: "Pay" }, ...more],
        verdict: "warn",
        touched: ["pay"],
      }]),
    ),

    "an app that a step has stopped gives no warning": {
      app: () => [{ text: "Home" }],
      formats: ["maestro"],
      steps: [{ launch: SHOP }, { mauto: `terminate ${SHOP}` }, { launch: SHOP }],
      verdict: "pass",
      touched: [],
    },

    "a core system package is not cleared": {
      app: () => [{ text: "Home" }],
      steps: [{ clear: "com.android.settings" }],
      verdict: { all: "CRITICAL_SYSTEM_TARGET", plan: "INVALID_FILE", argent: "INVALID_FILE" },
      touched: [],
      check: (phone) => assert.doesNotMatch(phone.commands.join("\n"), /pm clear/),
    },

    "a launch does not hide the crash before it": {
      app: (
        phone,
      ) => [{ kind: "button", id: "pay", text: "Pay", onTap: () => phone.crash("java") }],
      steps: [{ tap: "Pay" }, { launch: "com.example.shop" }],
      verdict: "APP_CRASHED",
      touched: ["pay"],
    },

    "a link does not hide that the process had ended": {
      app: pays((phone) => phone.stop(SHOP)),
      steps: [{ tap: "Pay" }, { mauto: "open-url shop://product/4" }],
      formats: FORMATS.filter((it) => it !== "verb"),
      verdict: "warn",
      touched: ["pay"],
    },
  }));
