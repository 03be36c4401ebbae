/** Toasts and snackbars, which outlast the action that brought them. */
import { button, saving } from "./apps.ts";
import { checkSituations, stopwatch } from "./table.ts";

/** Save shows a snackbar for so many ms, by the number of the tap. Share is dead. */
function snacking(...durations) {
  return () => {
    let [taps, until] = [0, 0];
    const onTap = () => until = Math.max(until, performance.now() + (durations[taps++] ?? 0));
    const bar = { kind: "group", children: [{ id: "snackbar_text", text: "Saved" }] };
    return () => [
      { text: `Edits ${"|".repeat(taps)}` },
      button("save", "Save", onTap),
      button("share", "Share", () => {}),
      ...performance.now() < until ? [{ ...bar, at: [0, 1800, 1080, 150] }] : [],
    ];
  };
}

function creating(rows, text = `${rows.length ? "Created" : "Failed"}: Trips`) {
  const message = { id: "snackbar_text", text };
  return {
    app() {
      let isSent = false;
      const form = [{ kind: "field", id: "name" }, button("add", "Add", () => isSent = true)];
      return () => isSent ? [{ text: "Lists" }, ...rows, message] : form;
    },
    formats: ["scenario", "argent"],
    steps: [{ type: "Trips", into: "name" }, { tap: "Add" }, { see: "Trips" }],
  };
}

/** A snackbar shows until 2.5 s after the last tap. With `reloads`, a spinner outlasts it. */
function refusing({ reloads = false } = {}) {
  return (phone) => {
    let clock = stopwatch();
    const restart = () => (clock = stopwatch()).start();
    const isWithin = (ms) => clock.ms >= 0 && clock.ms < ms;
    return () => [
      { text: `Edits ${"|".repeat(phone.touches.length)}` },
      button("save", "Save", restart),
      button("close", "Close", restart),
      ...reloads && isWithin(3500) ? [{ kind: "spinner" }] : [],
      ...isWithin(2500) ? [{ id: "snackbar_text", text: "Refused", at: [0, 1800, 1080, 150] }] : [],
    ];
  };
}

/** Save brings a spinner for 3.5 s, and each of the texts as a snackbar for 1.7 s in its turn. */
function announcing(...texts) {
  return (phone) => {
    const clock = stopwatch();
    return () => {
      const text = texts[Math.floor(clock.ms / 1700)];
      return [
        { text: `Edits ${"|".repeat(phone.touches.length)}` },
        button("save", "Save", clock.start),
        ...clock.ms >= 0 && clock.ms < 3500 ? [{ kind: "spinner" }] : [],
        ...text ? [{ id: "snackbar_text", text, at: [0, 1800, 1080, 150] }] : [],
      ];
    };
  };
}

const AFTER_A_WAIT = [{ tap: "Save" }, { absent: "Offline" }];

Deno.test("a toast that one check has waited out counts for the next", (t) =>
  checkSituations(t, {
    "it is the result": {
      app: announcing("Stored"),
      formats: ["plan", "scenario", "maestro", "argent"],
      steps: [...AFTER_A_WAIT, { see: "Stored" }],
      verdict: "pass",
    },
    "another has taken it back": {
      app: announcing("Stored", "Refused"),
      formats: ["plan", "scenario", "maestro", "argent"],
      steps: [...AFTER_A_WAIT, { see: "Stored" }],
      verdict: { all: "NODE_NOT_FOUND", scenario: "VERIFY_TIMEOUT" },
    },
    "the old words are back once it has timed out": {
      app(phone) {
        const [clock, views] = [stopwatch(), announcing("Stored")(phone)];
        return () => {
          if (phone.touches.length > 0) clock.start();
          return [...views(), { text: clock.ms >= 0 && clock.ms < 3000 ? "New name" : "Old name" }];
        };
      },
      formats: ["maestro"],
      steps: [...AFTER_A_WAIT, { see: "Stored" }],
      verdict: "warn",
    },
    "the app removes it as the work fails": {
      app(phone) {
        const clock = stopwatch();
        const [spinner, bar] = [{ kind: "spinner" }, { id: "snackbar_text", text: "Stored" }];
        return () => [
          button("save", "Save", clock.start),
          ...phone.touches.length === 0
            ? []
            : clock.ms < 1200
            ? [spinner, bar]
            : [{ text: "Oops" }],
        ];
      },
      steps: [...AFTER_A_WAIT, { see: "Stored" }],
      formats: ["plan", "maestro", "argent"],
      verdict: "NODE_NOT_FOUND",
    },
    "the test has waited for it to go": {
      app: announcing("Stored"),
      formats: ["maestro"],
      steps: [...AFTER_A_WAIT, { maestro: { extendedWaitUntil: { notVisible: "Stored" } } }, {
        absent: "Stored",
      }],
      verdict: "pass",
    },
    "it is an error": {
      app: announcing("Refused"),
      formats: ["maestro"],
      steps: [...AFTER_A_WAIT, { absent: "Refused" }],
      verdict: "warn",
    },
    "no branch is taken for it": {
      app: announcing("Undo"),
      formats: ["maestro"],
      steps: [...AFTER_A_WAIT, {
        maestro: { runFlow: { when: { visible: "Undo" }, commands: [{ tapOn: "Undo" }] } },
      }],
      verdict: "pass",
    },
  }));

Deno.test("a toast counts only for the action that brought it", (t) =>
  checkSituations(t, {
    "a snackbar that was seen gains a word": {
      app: (phone) => () => [
        button("retry", "Retry"),
        { id: "snackbar_text", text: `Payment failed${phone.touches.length ? " again" : ""}` },
      ],
      formats: ["scenario"],
      steps: [{ see: "Payment failed" }, { tap: "Retry" }, { absent: "Payment failed" }],
      verdict: "warn",
    },
    "a snackbar names the row that has gone": {
      app: (phone) => () => [
        button("delete", "Delete"),
        phone.touches.length ? { id: "snackbar_text", text: "Milk deleted" } : { text: "Milk" },
      ],
      formats: ["verb", "plan", "scenario", "maestro"],
      steps: [{ see: "Milk" }, { tap: "Delete" }, { absent: "Milk" }],
      verdict: "pass",
    },
    "that snackbar then goes": {
      app(phone) {
        const clock = stopwatch();
        const bar = () => clock.ms < 2500 ? [{ id: "snackbar_text", text: "Milk deleted" }] : [];
        return () => [
          button("delete", "Delete", clock.start),
          ...phone.touches.length ? bar() : [{ text: "Milk" }],
        ];
      },
      formats: ["maestro"],
      waitMs: 8000,
      steps: [{ tap: "Delete" }, { absent: ".*Milk.*" }],
      verdict: "pass",
    },
    "the result is a toast": {
      app: saving((phone) => phone.showToast("Stored")),
      formats: ["verb", "plan", "scenario", "maestro"],
      steps: [{ tap: "Save" }, { see: "Stored" }],
      verdict: "pass",
    },
    "only a message names what was typed": { ...creating([]), verdict: "warn" },
    "it names it first": { ...creating([], "Trips – Zugriff verweigert"), verdict: "warn" },
    "a row does too": { ...creating([{ text: "Trips" }]), verdict: "pass" },
    "the error is a toast": {
      app: saving((phone) => phone.showToast("Upload failed")),
      formats: ["plan", "scenario", "maestro", "argent"],
      steps: [{ tap: "Save" }, { mauto: `assert element_not_exists --text "Upload failed"` }],
      verdict: "TEST_FAILED",
    },

    "an error's snackbar goes while the app reloads": {
      app: refusing({ reloads: true }),
      formats: ["maestro"],
      waitMs: 8000,
      steps: [{ tap: "Save" }, { absent: "Refused" }],
      verdict: "warn",
    },
    "it goes after one more tap": {
      app: refusing(),
      formats: ["maestro"],
      waitMs: 8000,
      steps: [{ tap: "Save" }, { tap: "Close" }, { absent: "Refused" }],
      verdict: "warn",
    },
    "it does so, and was expected": {
      app: refusing(),
      formats: ["maestro"],
      waitMs: 8000,
      steps: [{ tap: "Save" }, { see: "Refused" }, { tap: "Close" }, { absent: "Refused" }],
      verdict: "pass",
    },

    "an earlier one was expected": {
      app: refusing(),
      formats: ["maestro"],
      waitMs: 8000,
      steps: [
        { tap: "Save" },
        { see: "Refused" },
        { absent: "Refused" },
        { tap: "Save" },
        { tap: "Close" },
        { absent: "Refused" },
      ],
      verdict: "warn",
    },

    "an earlier tap's toast still shows": {
      app: saving((phone, { taps }) => taps === "|" && phone.showToast("Saved")),
      formats: ["verb", "plan", "scenario", "maestro"],
      steps: [{ tap: "Save" }, { see: "Saved" }, { tap: "Save" }, { see: "Saved" }],
      verdict: "warn",
    },
    "an earlier tap's snackbar still shows": {
      app: snacking(60_000),
      steps: [{ tap: "Save" }, { see: "Saved" }, { tap: "Save" }, { see: "Saved" }],
      verdict: "warn",
    },
    "a snackbar goes by itself after a dead tap": {
      app: snacking(1000),
      steps: [{ tap: "Save" }, { tap: "Share" }],
      verdict: { all: "warn", plan: "VERIFY_TIMEOUT" },
    },
  }));
