/** Checks that would hold while the app is still at work. */
import { confirmDialog } from "../../src/virtual/system/dialogs.ts";
import { button } from "./apps.ts";
import { checkSituations, stopwatch } from "./table.ts";

/** After Apply, the total is worked out for a while, and then reads `result`. */
function calculating(result) {
  return () => {
    const clock = stopwatch();
    return () => [
      { id: "total", text: clock.ms < 0 ? "$10" : clock.ms < 1200 ? "Wird berechnet…" : result },
      button("apply", "Apply", clock.start),
    ];
  };
}
const totalIs = (type) => [
  { mauto: "assert element_exists --id total" },
  { tap: "Apply" },
  { mauto: `assert ${type} --id total` },
];

/** Refresh leaves the old rows up beside its spinner. The last one is out of view. */
function reloading(lastRow) {
  return () => {
    const clock = stopwatch();
    const row = (text) => ({ text });
    return () => [
      button("refresh", "Refresh", clock.start),
      clock.ms >= 0 && clock.ms < 3000 ? { kind: "spinner" } : { text: "Groceries" },
      {
        kind: "list",
        at: [0, 500, 1080, 1700],
        children: [
          ...Array.from({ length: 22 }, (_, at) => row(`Thing ${at}`)),
          row(clock.ms < 3000 ? "Milk" : lastRow),
        ],
      },
    ];
  };
}
const REFRESH = { tap: "Refresh" };

Deno.test("a check waits for the app to finish", (t) =>
  checkSituations(t, {
    ...Object.fromEntries([["Tea", "NODE_NOT_FOUND"], ["Milk", "pass"]].flatMap((
      [text, verdict],
    ) => [[`a scroll looks for a row that reads "${text}" once the list is reloaded`, {
      app: reloading(text),
      formats: ["argent", "plan"],
      steps: [REFRESH, { scrollTo: "Milk" }],
      verdict,
    }], [`a swipe shows a row that reads "${text}" once the list is reloaded`, {
      app: reloading(text),
      formats: ["maestro"],
      steps: [REFRESH, { mauto: "swipe --direction up" }, { see: "Milk" }],
      verdict,
    }]])),
    "a button that shows only during the work is found after a swipe": {
      app(phone) {
        const views = reloading("Milk")(phone);
        const isBusy = () => views().some(({ kind }) => kind === "spinner");
        return () => [...isBusy() ? [button("stop", "Stop")] : [], ...views()];
      },
      formats: ["maestro"],
      steps: [REFRESH, { mauto: "swipe --direction up" }, { see: "Stop" }],
      verdict: "pass",
    },
    ...Object.fromEntries([["France", "NODE_NOT_FOUND"], ["Spain", "pass"]].map((
      [saved, verdict],
    ) => [`a dialog shows its choice until it has saved "${saved}"`, {
      app(phone) {
        const clock = stopwatch();
        function ask() {
          phone.app.dialog = confirmDialog("Country", "Spain", () => {
            clock.start();
            phone.app.dialog.views[2].enabled = false;
            setTimeout(() => phone.app.dialog = null, 700);
          });
        }
        return () => [button("edit", "Edit", ask), { text: clock.ms < 0 ? "France" : saved }];
      },
      formats: ["maestro"],
      steps: [{ tap: "Edit" }, { tap: "Confirm" }, { see: "Spain" }],
      verdict,
    }])),
    "a total changes only while it is worked out": {
      app: calculating("$10"),
      formats: ["plan"],
      steps: totalIs("text_changed"),
      verdict: "TEST_FAILED",
    },
    "a total has text only while it is worked out": {
      app: calculating(""),
      formats: ["maestro"],
      steps: totalIs("text_not_empty"),
      verdict: "TEST_FAILED",
    },
    "a total is never worked out": {
      app: () => [{ text: "Cart" }, { id: "total", text: "Loading…" }],
      formats: ["maestro"],
      steps: [{ mauto: "assert text_not_empty --id total" }],
      verdict: "warn",
    },
    "a total is never worked out, in any language": {
      app: () => [{ text: "Cart" }, { id: "total", text: "Wird geladen…" }],
      formats: ["maestro"],
      steps: [{ mauto: "assert text_not_empty --id total" }],
      verdict: "warn",
    },
    "an error follows a spinner, and the test has swiped in between": {
      app() {
        const clock = stopwatch();
        return () => [
          button("save", "Save", clock.start),
          clock.ms > 2500
            ? { text: "Failed" }
            : clock.ms < 0
            ? { text: "Ada" }
            : { kind: "spinner" },
          {
            kind: "list",
            children: Array.from({ length: 30 }, (_, at) => ({ text: `Row ${at}` })),
          },
        ];
      },
      formats: ["maestro"],
      steps: [{ tap: "Save" }, { mauto: "scroll down" }, { absent: "Failed" }],
      verdict: "TEST_FAILED",
    },
    ...Object.fromEntries([["Failed", "TEST_FAILED"], ["Order 7", "pass"]].map((
      [text, verdict],
    ) => [`"${text}" follows a spinner, and the test has tapped a filter in between`, {
      app(phone) {
        const clock = stopwatch();
        return () => [
          { text: `Filters ${"|".repeat(phone.touches.length)}` },
          button("orders", "Orders", clock.start),
          button("unpaid", "Unpaid", () => {}),
          clock.ms < 0 ? { text: "Ada" } : clock.ms < 2500 ? { kind: "spinner" } : { text },
        ];
      },
      steps: [{ tap: "Orders" }, { tap: "Unpaid" }, { absent: "Failed" }],
      formats: ["maestro", "argent"],
      verdict,
    }])),
    "a form closes its keyboard, and the error comes later with no spinner": {
      app(phone) {
        const clock = stopwatch();
        return () => [
          { text: clock.ms > 1500 ? "Server error" : "Profile" },
          { kind: "field", id: "email", hint: "Email" },
          {
            ...button("save", "Save", () => (clock.start(), phone.slideKeyboard(false))),
            enabled: clock.ms < 0,
          },
        ];
      },
      steps: [{ type: "a", into: "email" }, { tap: "Save" }, { absent: "Server error" }],
      verdict: { all: "VERIFY_TIMEOUT", maestro: "TEST_FAILED", argent: "TEST_FAILED" },
    },
    "an error comes a moment after the spinner has gone": {
      app() {
        const clock = stopwatch();
        return () => [
          button("send", "Send", clock.start),
          clock.ms >= 0 && clock.ms < 1000
            ? { kind: "spinner" }
            : { text: clock.ms > 1250 ? "Failed" : "Outbox" },
        ];
      },
      formats: ["plan", "scenario"],
      steps: [{ tap: "Send" }, { absent: "Failed" }],
      verdict: "VERIFY_TIMEOUT",
    },
    "a total is worked out anew": {
      app: calculating("$8"),
      formats: ["plan"],
      steps: totalIs("text_changed"),
      verdict: "pass",
    },
  }));

/** Save is disabled for a second, and then the screen says `result`. */
const disabling = (result) => () => {
  const clock = stopwatch();
  return () => [
    { ...button("save", "Save", clock.start), enabled: clock.ms < 0 },
    { text: clock.ms < 1000 ? "Profile" : result },
  ];
};

/** The same, once a dialog has been answered. */
const asking = (result) => (phone) => {
  const clock = stopwatch();
  const answer = () => (phone.app.dialog = null, clock.start());
  const ask = () => phone.app.dialog = confirmDialog("Sure?", "This replaces it", answer);
  return () => [
    { ...button("save", clock.ms < 0 ? "Save" : "Processing", ask), enabled: clock.ms < 0 },
    { text: clock.ms < 1000 ? "Profile" : result },
  ];
};

/** Delete leads to a list, which gets its rows after 700 ms. */
const relisting = (rows) => () => {
  const clock = stopwatch();
  return () =>
    clock.ms < 0 ? [{ text: "Milk" }, button("delete", "Delete", clock.start)] : [
      { text: "Shopping" },
      {
        kind: "list",
        at: [0, 300, 1080, 900],
        children: clock.ms < 700 ? [] : rows.map((text) => ({ text })),
      },
    ];
};

/** Delete empties the list, and its row is back after 700 ms. */
function refilling() {
  const clock = stopwatch();
  return () => [
    button("delete", "Delete", clock.start),
    {
      kind: "list",
      id: "items",
      at: [0, 500, 1080, 900],
      children: clock.ms >= 0 && clock.ms < 700 ? [] : [{ text: "Milk" }],
    },
  ];
}

Deno.test("a check waits for a disabled button, and for an empty list", (t) => {
  const formats = ["plan", "scenario"];
  const save = { formats, steps: [{ tap: "Save" }, { absent: "Not saved" }] };
  const ask = { formats, steps: save.steps.toSpliced(1, 0, { tap: "Confirm" }) };
  const stay = {
    formats: ["plan"],
    flags: ["--strict"],
    steps: [{ tap: "Save" }, { see: "Profile" }],
  };
  const remove = { formats, steps: [{ tap: "Delete" }, { absent: "Milk" }] };
  return checkSituations(t, {
    "the error comes": { ...save, app: disabling("Not saved"), verdict: "VERIFY_TIMEOUT" },
    "the result comes": { ...save, app: disabling("Done"), verdict: "pass" },
    "the error follows a dialog": { ...ask, app: asking("Not saved"), verdict: "VERIFY_TIMEOUT" },
    "the result follows a dialog": { ...ask, app: asking("Done"), verdict: "pass" },
    "an old text goes": { ...stay, app: disabling("Welcome"), verdict: "NODE_NOT_FOUND" },
    "the row comes back": { ...remove, app: relisting(["Milk"]), verdict: "VERIFY_TIMEOUT" },
    "it comes back to the same list": { ...remove, app: refilling, verdict: "VERIFY_TIMEOUT" },
    "the list stays empty": { ...remove, app: relisting([]), verdict: "pass" },
  });
});
