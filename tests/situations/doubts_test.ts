/** Checks that hold on the tree, though the app may not have done its work. */
import { confirmDialog } from "../../src/virtual/system/dialogs.ts";
import { button, saving } from "./apps.ts";
import { checkSituations, stopwatch } from "./table.ts";

const alert = (phone) => phone.app.dialog = confirmDialog("Error", "Try later", () => {});

/** An app that lists only `views` once Save has been tapped. */
const afterSave = (views) => (phone) => () =>
  phone.touches.length === 0 ? [{ text: "Old office" }, button("save", "Save")] : views;
const backdrop = { className: "android.view.ViewGroup", at: [0, 0, 1080, 2400], onTap() {} };
const refusal = { text: "Try later", at: [100, 100, 680, 100] };

const SEEN = { all: "VERIFY_TIMEOUT", maestro: "TEST_FAILED", argent: "warn" };

Deno.test("a doubtful check has one outcome in every format", (t) =>
  checkSituations(t, {
    "an error follows a picture that is a loader": {
      app: () => {
        const clock = stopwatch();
        return () => [
          button("pay", "Pay", clock.start),
          ...clock.ms < 0 ? [] : [
            clock.ms < 1500
              ? { id: "loading_animation", className: "android.widget.ImageView" }
              : { text: "Payment failed" },
          ],
        ];
      },
      formats: ["verb", "plan", "scenario"],
      steps: [{ tap: "Pay" }, { absent: "Payment failed" }],
      verdict: "VERIFY_TIMEOUT",
    },
    "an error that a block is there for follows a spinner": {
      app: () => {
        const clock = stopwatch();
        return () => [
          button("pay", "Pay", clock.start),
          ...clock.ms < 0 ? [] : [clock.ms < 2000 ? { kind: "spinner" } : { text: "Refused" }],
        ];
      },
      formats: ["argent"],
      steps: [
        { tap: "Pay" },
        { argent: { when: { visible: "Refused" }, steps: [{ assert: { visible: "Paid" } }] } },
      ],
      verdict: "NODE_NOT_FOUND",
    },
    "a form checks its field a moment after the keys": {
      app: (phone) => {
        const typed = stopwatch();
        return () => {
          if (phone.app.fields.email) typed.start();
          return [{ kind: "field", id: "email" }, { text: typed.ms > 400 ? "Not valid" : "Email" }];
        };
      },
      formats: ["plan", "scenario"],
      steps: [{ type: "ada@", into: "email" }, { absent: "Not valid" }],
      verdict: "VERIFY_TIMEOUT",
    },

    "a dialog hides the row that should have gone": {
      app: saving(alert),
      steps: [{ tap: "Save" }, { absent: "Old office" }],
      verdict: "warn",
    },
    "a dialog in Flutter's manner hides that row": {
      app: afterSave([
        { className: "android.view.View", desc: "Schließen", at: [0, 0, 1080, 2400], onTap() {} },
        { desc: "Try later", at: [200, 1000, 680, 100] },
      ]),
      steps: [{ tap: "Save" }, { absent: "Old office" }],
      verdict: "warn",
    },
    "a sheet in Compose's manner hides that row": {
      app: afterSave([
        { className: "android.view.View", desc: "Close sheet", at: [0, 0, 1080, 1500], onTap() {} },
        { text: "Try later", at: [200, 1600, 680, 100] },
      ]),
      steps: [{ tap: "Save" }, { absent: "Old office" }],
      verdict: "warn",
    },
    "Material's sheet hides that row": {
      app: afterSave([
        { kind: "group", id: "touch_outside", at: [0, 0, 1080, 2400] },
        { kind: "group", id: "design_bottom_sheet", at: [0, 1500, 1080, 900], children: [refusal] },
      ]),
      steps: [{ tap: "Save" }, { absent: "Old office" }],
      verdict: "warn",
    },
    "a modal in React Native's manner hides that row": {
      app: afterSave([backdrop, { ...refusal, at: [100, 900, 880, 100] }]),
      steps: [{ tap: "Save" }, { absent: "Old office" }],
      verdict: "warn",
    },
    "the next screen takes taps behind its content": {
      app: afterSave([backdrop, { text: "Offices", at: [0, 100, 500, 100] }, button("add", "Add")]),
      steps: [{ tap: "Save" }, { absent: "Old office" }],
      verdict: "pass",
    },
    "the next screen is a photo that takes taps, over a bar": {
      app: afterSave([
        { ...backdrop, className: "android.widget.ImageView" },
        { text: "Share", at: [0, 2000, 500, 100] },
      ]),
      steps: [{ tap: "Save" }, { absent: "Old office" }],
      verdict: "pass",
    },
    "a dialog is open, and the error never showed": {
      app: saving(alert),
      steps: [{ tap: "Save" }, { absent: "Upload failed" }],
      verdict: "pass",
    },

    "the error is a field's own": {
      app: saving((_, state) => state.error = "Invalid code"),
      steps: [{ tap: "Save" }, { absent: "Invalid code" }],
      verdict: SEEN,
    },

    "the error is a line of a field's hint": {
      app:
        () => [{ text: "Profile" }, { kind: "field", id: "email", hint: "Email\nInvalid email" }],
      formats: ["verb", "plan", "scenario"],
      steps: [{ absent: "Invalid email" }],
      verdict: "VERIFY_TIMEOUT",
    },

    "a value is empty but for its label": {
      app: () => [{ text: "Receipt" }, { id: "order", text: "", desc: "Order number" }],
      formats: ["maestro"],
      steps: [{ mauto: "assert text_not_empty --id order" }],
      verdict: "TEST_FAILED",
    },

    "a field is empty, and its layout has a helper text": {
      app: () => [{
        kind: "group",
        id: "name_layout",
        children: [
          { kind: "field", id: "name", hint: "Name" },
          { id: "textinput_helper_text", text: "As on your passport" },
        ],
      }],
      formats: ["maestro"],
      steps: [{ mauto: "assert text_not_empty --id name_layout" }],
      verdict: "TEST_FAILED",
    },
    "a disabled button takes no taps, so it is only a box": {
      app: () => [{ text: "Cart" }, { kind: "group", enabled: false, children: [{ text: "Pay" }] }],
      formats: ["maestro"],
      steps: [{ mauto: "assert element_state --text Pay --expected enabled" }],
      verdict: "TEST_FAILED",
    },

    "the app crashes, and starts again at once": {
      app: saving((phone) => (phone.crash("java"), phone.launch("com.example.shop"))),
      steps: [{ tap: "Save" }, { absent: "Old office" }],
      verdict: "APP_CRASHED",
    },

    "a tap only moves a time on by half an hour": {
      app: (phone) => () => [
        { id: "slot", text: phone.touches.length ? "10:30" : "10:00" },
        button("later", "Later"),
      ],
      steps: [{ tap: "Later" }],
      verdict: "pass",
    },
    "a stopwatch with hundredths runs beside a dead button": {
      app: () => () => {
        const digits = String(Math.floor(performance.now() / 10) % 10_000).padStart(4, "0");
        return [{ text: `00:${digits.slice(0, 2)}:${digits.slice(2)}` }, button("lap", "Lap")];
      },
      formats: ["verb", "maestro"],
      steps: [{ tap: "Lap" }],
      verdict: "warn",
    },
    "capitals do not turn back into the words": {
      app: () => ["GİRİŞ YAP", "ΑΠΟΘΗΚΕΥΣΗ", "SCHLIESSEN"].map((text) => ({ text })),
      formats: ["verb", "plan", "scenario"],
      steps: ["Giriş yap", "Αποθήκευση", "Schließen"].map((see) => ({ see })),
      verdict: "pass",
    },

    "the app leaves, and its icon has the title that is sought": {
      app: saving((phone) => phone.goHome()),
      steps: [{ tap: "Save" }, { see: "Shop" }],
      verdict: "warn",
    },

    "Back leaves the app, where it should have closed a panel": {
      app(phone) {
        phone.app.back = () => (delete phone.app.back, false);
        return [{ text: "Products" }, { text: "Filters" }];
      },
      formats: ["plan", "scenario", "maestro", "argent"],
      steps: [{ mauto: "press back" }, { absent: "Filters" }],
      verdict: "warn",
    },

    "a list takes no drag, and scrolls": {
      app: () => [{
        kind: "page",
        id: "tasks",
        children: Array.from({ length: 30 }, (_, at) => ({ text: `Task ${at}`, height: 150 })),
      }],
      formats: ["maestro"],
      steps: [{ mauto: `drag --text "Task 4" --onto "Task 3"` }],
      verdict: "warn",
    },
    "a button is pushed over the side of the screen": {
      app: () => [{ text: "Cart" }, { ...button("pay", "Bezahlen"), at: [1020, 400, 400, 120] }],
      formats: ["plan"],
      steps: [{ mauto: "assert element_fully_visible --id pay" }],
      waitMs: 100,
      verdict: "VISION_REQUIRED",
    },
    "a toolbar's button ends at the side of the screen": {
      app: () => [{ text: "Cart" }, { ...button("save", "SAVE"), at: [900, 400, 180, 140] }],
      formats: ["plan"],
      steps: [{ mauto: "assert element_fully_visible --id save" }],
      verdict: "pass",
    },
  }));

Deno.test("an absence waits for a phone's bar that states its progress", (t) => {
  const upload = (result) => () => {
    const clock = stopwatch();
    return () => [
      clock.ms < 0
        ? button("upload", "Upload", () => clock.start())
        : clock.ms < 1500
        ? { kind: "spinner", desc: `${Math.floor(clock.ms / 15)}%` }
        : { text: result },
    ];
  };
  const steps = [{ tap: "Upload" }, { mauto: "wait --gone --text Failed --timeout-ms 0" }];
  return checkSituations(t, {
    "it fails": { app: upload("Failed"), formats: ["plan"], steps, verdict: "VERIFY_TIMEOUT" },
    "it works": { app: upload("Done"), formats: ["plan"], steps, verdict: "pass" },
  });
});
