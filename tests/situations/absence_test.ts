import assert from "node:assert/strict";
import { sandbox } from "../support/sandbox.ts";
import { servePages } from "../support/web.ts";
import { checkSituations, stopwatch } from "./table.ts";

/** After Pay, the screen shows `meanwhile`, and from `afterMs` on the error too. */
function failsAfter(afterMs, meanwhile) {
  const clock = stopwatch();
  const pay = { kind: "button", id: "pay", text: "Pay", onTap: clock.start };
  const page = [...["Checkout", "Blue mug", "Red mug"].map((text) => ({ text })), pay];
  return () => {
    if (clock.ms < 0) return page;
    return [...page, ...clock.ms < afterMs ? meanwhile : [{ text: "Payment failed" }]];
  };
}

/** After Pay, a toast shows the error for 2 s. */
function toast() {
  const clock = stopwatch();
  const pay = { kind: "button", id: "pay", text: "Pay", onTap: clock.start };
  return () => [
    { text: "Checkout" },
    pay,
    ...clock.ms >= 0 && clock.ms < 2000 ? [{ text: "Payment failed" }] : [],
  ];
}

const LAUNCH = { launch: "com.example.shop" };
const payWithoutError = [{ tap: "Pay" }, { absent: "Payment failed" }];
const STILL_THERE = { all: "VERIFY_TIMEOUT", maestro: "TEST_FAILED", argent: "TEST_FAILED" };

Deno.test("an absence has one outcome in every format", (t) =>
  checkSituations(t, {
    "no error comes": {
      app: () => failsAfter(Infinity, [{ text: "Thank you" }]),
      steps: payWithoutError,
      verdict: "pass",
      touched: ["pay"],
    },

    "an error comes and goes by itself": {
      app: toast,
      formats: ["maestro"],
      waitMs: 5000,
      steps: payWithoutError,
      verdict: "warn",
      touched: ["pay"],
    },

    "a toast that the test has expected goes": {
      app: toast,
      formats: ["maestro"],
      waitMs: 5000,
      steps: [{ tap: "Pay" }, { see: "Payment failed" }, { absent: "Payment failed" }],
      verdict: "pass",
      touched: ["pay"],
    },

    "a link opens the browser in place of the app": {
      app: () => () => [{ text: "Sign in" }],
      formats: ["plan", "scenario", "maestro", "argent"],
      steps: [LAUNCH, { mauto: "open-url https://shop.example.com/cart" }, { absent: "Sign in" }],
      verdict: "warn",
    },

    "the test has looked at the browser": {
      app: () => () => [{ text: "Sign in" }],
      formats: ["maestro"],
      steps: [
        { mauto: "open-url https://example.com/cart" },
        { see: ".*example.com.*" },
        { absent: "Sign in" },
      ],
      verdict: "pass",
    },

    "a link opens in the app": {
      app: () => () => [{ text: "Sign in" }],
      formats: ["plan", "scenario", "maestro", "argent"],
      steps: [LAUNCH, { mauto: "open-url shop://product/4" }, { absent: "Sign in" }],
      verdict: "pass",
    },

    "an error comes after a spinner": {
      app: () => failsAfter(1200, [{ kind: "spinner" }]),
      steps: payWithoutError,
      verdict: STILL_THERE,
      touched: ["pay"],
    },

    "an error comes after words that trail off, in any language": {
      app: () => failsAfter(1200, [{ text: "処理中…" }]),
      steps: payWithoutError,
      verdict: STILL_THERE,
      touched: ["pay"],
    },

    "they are a picture's label": {
      app: () =>
        failsAfter(1200, [{
          kind: "image",
          desc: "Wird geladen…",
        }]),
      formats: ["plan"],
      steps: payWithoutError,
      verdict: STILL_THERE,
    },

    "those words count the steps": {
      app: () => failsAfter(1200, [{ text: "Envoi… (1 sur 3)" }]),
      formats: ["plan"],
      steps: payWithoutError,
      verdict: STILL_THERE,
    },

    "their dots are animated": {
      app(phone) {
        const [clock, busy] = [stopwatch(), { text: "" }];
        const views = failsAfter(1800, [busy]);
        return () => {
          if (phone.touches.length > 0) clock.start();
          busy.text = `Envoi${clock.ms < 600 ? "..." : "."}`;
          return views();
        };
      },
      formats: ["plan"],
      steps: payWithoutError,
      verdict: STILL_THERE,
    },

    "words trail off for good": {
      app: () => failsAfter(Infinity, [{ text: "Fortsetzung folgt…" }]),
      formats: ["plan"],
      steps: payWithoutError,
      verdict: "pass",
      touched: ["pay"],
    },

    "an error comes 700 ms after a tap that has shown no effect": {
      app: () => failsAfter(700, []),
      steps: payWithoutError,
      verdict: STILL_THERE,
      touched: ["pay"],
    },

    "an error comes 1,800 ms after a tap that has shown no effect": {
      app: () => failsAfter(1800, []),
      steps: payWithoutError,
      verdict: STILL_THERE,
      touched: ["pay"],
    },

    "a spinner never ends": {
      app: () => failsAfter(Infinity, [{ kind: "spinner" }]),
      steps: payWithoutError,
      verdict: "warn",
      touched: ["pay"],
    },

    "the app dies with no stack trace": {
      app: (phone) => [{
        kind: "button",
        id: "pay",
        text: "Pay",
        onTap: () => phone.stop("com.example.shop"),
      }],
      steps: payWithoutError,
      verdict: "APP_CRASHED",
      touched: ["pay"],
    },

    "the tree holds only the status bar": {
      app: () => [{ text: "Payment failed", unlisted: true }],
      steps: [{ absent: "Payment failed" }],
      waitMs: 200,
      verdict: "VISION_REQUIRED",
      touched: [],
    },

    "the same words show in another spelling": {
      app: () => [{ text: "Shop" }, { text: "⚠ Couldn’t pay." }],
      steps: [{ absent: "Couldn't pay" }],
      waitMs: 200,
      verdict: { all: "VERIFY_TIMEOUT", maestro: "warn", argent: "warn" },
      touched: [],
    },

    "the same words are a clause": {
      app: () => [{ text: "Shop" }, { text: "Payment failed: the card was declined" }],
      steps: [{ absent: "Payment failed" }],
      waitMs: 200,
      verdict: { all: "warn", scenario: "VERIFY_TIMEOUT", argent: "TEST_FAILED" },
      touched: [],
    },

    "the action brings the words inside a sentence": {
      app: () => failsAfter(Infinity, [{ text: "Sorry but your payment failed again" }]),
      steps: payWithoutError,
      waitMs: 200,
      verdict: { all: "warn", scenario: "VERIFY_TIMEOUT", argent: "TEST_FAILED" },
      touched: ["pay"],
    },

    "a sentence tells of what the action has removed": {
      app() {
        let text = "Blue mug";
        const onTap = () => text = "Blue mug was removed";
        return () => [{ text }, { kind: "button", id: "remove", text: "Remove", onTap }];
      },
      formats: ["verb", "plan", "maestro"],
      steps: [{ tap: "Remove" }, { absent: "Blue mug" }],
      verdict: "pass",
      touched: ["remove"],
    },

    "another name has the same letter": {
      app: () => [{ text: "Shop" }, { text: "C#" }],
      steps: [{ absent: "C++" }],
      verdict: "pass",
      touched: [],
    },

    "a word only holds the same letters": {
      app: () => [{ text: "Shop" }, { text: "Unpaid" }],
      formats: ["verb", "plan", "scenario", "maestro"],
      steps: [{ absent: "Paid" }],
      verdict: "pass",
      touched: [],
    },
  }));

Deno.test("a row that only moves below the fold has not gone", async () => {
  const page = `<button onclick="gap.style.height = '3000px'">Delete</button>
    <div id="gap"></div><p>report.pdf</p>`;
  await using site = servePages({ "/": page });
  await using box = await sandbox();
  await box.ok("open-url", site.url("/"), "--device", "chromium");
  const tap = ["tap", "--text", "Delete", "--expect-gone", "report.pdf", "--timeout-ms", 300];
  const reply = await box.mauto(...tap, "--device", "chromium");
  assert.match(reply.error?.message, /report.pdf.* is still there/);
});
