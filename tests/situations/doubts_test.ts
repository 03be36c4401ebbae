/** Checks that hold on the tree, though the app may not have done its work. */
import assert from "node:assert/strict";
import { confirmDialog } from "../../src/virtual/system/dialogs.ts";
import { phoneLab } from "../support/phone.ts";
import { checkSituations, stopwatch } from "./table.ts";

const button = (id, text, onTap) => ({ kind: "button", id, text, onTap });

/** After Send, the message is listed in `afterMs`. The field keeps it, unless it `clears` then. */
function chat(afterMs, { clears = false } = {}) {
  return (phone) => {
    const clock = stopwatch();
    const send = () => {
      clock.start();
      if (clears && afterMs === 0) phone.app.fields.message = "";
    };
    return () => [
      { text: clock.ms < 0 ? "Chat" : clock.ms < afterMs ? "No connection" : "See you" },
      { kind: "field", id: "message", hint: "Message" },
      { ...button("send", "Send", send), at: [0, 750, 1080, 200] },
    ];
  };
}
const SEND = [{ type: "See you", into: "message" }, { tap: "Send" }, { see: "See you" }];

/** Each tap on Save is counted on the screen, and then calls `react`. */
function saving(react) {
  return (phone) => {
    const state = { taps: "" };
    const onTap = () => (state.taps += "|", react(phone, state));
    return () => [
      { text: `Old office${state.isDeleted ? " was deleted" : ""}` },
      { text: `Edits ${state.taps}` },
      { kind: "field", id: "code", hint: "Code", error: state.error },
      button("save", "Save", onTap),
    ];
  };
}
const alert = (phone) => phone.app.dialog = confirmDialog("Error", "Try later", () => {});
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

/** Side by side in one box, as React Native and Compose list them. */
function tiles(figures, hasBackground) {
  const children = Object.entries(figures).flatMap(([title, figure], column) => [
    ...hasBackground ? [{ kind: "group", at: [20 + column * 540, 0, 500, 280] }] : [],
    { text: title, at: [40 + column * 540, 20, 400, 70] },
    { text: figure, at: [40 + column * 540, 120, 400, hasBackground ? 70 : 100] },
  ]);
  return { kind: "group", height: 300, children };
}

const SEEN = { all: "VERIFY_TIMEOUT", maestro: "TEST_FAILED", argent: "warn" };

Deno.test("a doubtful check has one outcome in every format", (t) =>
  checkSituations(t, {
    "a message is only in the field that it was typed into": {
      app: chat(Infinity),
      steps: SEND,
      verdict: "warn",
    },
    "a check of the title comes first": {
      app: chat(Infinity),
      formats: ["maestro"],
      steps: [...SEND.slice(0, 2), { see: "Send" }, SEND[2]],
      verdict: "warn",
    },
    ...Object.fromEntries([
      "wait --text See.y --match regex",
      "assert pattern_match --pattern See.y",
      'assert element_count --text "See you" --count 1',
    ].flatMap((mauto) =>
      [[Infinity, "warn"], [0, "pass"]].map(([afterMs, verdict]) => [`${mauto}: ${verdict}`, {
        app: chat(afterMs, { clears: true }),
        formats: ["plan"],
        steps: [...SEND.slice(0, 2), { mauto }],
        verdict,
      }])
    )),
    "a pattern finds only that field": {
      app: chat(Infinity),
      formats: ["maestro"],
      steps: [...SEND.slice(0, 2), { see: ".*See.*" }],
      verdict: "warn",
    },
    "the message is sent by a tap at a point": {
      app: chat(Infinity),
      formats: ["maestro"],
      steps: [SEND[0], { mauto: "tap --at 500,900" }, SEND[2]],
      touched: ["message", "send"],
      verdict: "warn",
    },
    "a search by scrolling finds only that field": {
      app: chat(Infinity),
      steps: [...SEND.slice(0, 2), { scrollTo: "See you" }],
      verdict: "warn",
    },
    "an empty Compose field's placeholder is no message": {
      app: (phone) => () => [
        { text: phone.touches.length ? "Sign up" : "Sign in" },
        { kind: "field", id: "email", hint: "Email", toolkit: "compose" },
        button("other", "Switch"),
      ],
      formats: ["maestro"],
      steps: [{ tap: "Switch" }, { see: "Email" }],
      verdict: "pass",
    },
    "the message is listed late": { app: chat(1200), steps: SEND, verdict: "pass" },
    "a check follows the typing itself": {
      app: chat(Infinity),
      steps: [SEND[0], SEND[2]],
      verdict: "pass",
    },

    ...Object.fromEntries(
      [["No results", "warn"], ["Blue mug", "pass"]].map(([result, verdict]) => [
        `a search leaves its old list up, and then shows ${result}`,
        {
          app: (phone) => {
            const typed = stopwatch();
            return () => {
              if (phone.app.fields.query) typed.start();
              const rows = typed.ms < 2500 ? ["Blue mug", "Red mug"] : [result];
              return [{ kind: "field", id: "query" }, ...rows.map((text) => ({ text }))];
            };
          },
          formats: ["plan", "scenario", "maestro", "argent"],
          steps: [{ type: "blue", into: "query" }, { see: "Blue mug" }, { absent: "Red mug" }],
          waitMs: 8000,
          verdict,
        },
      ]),
    ),

    ...Object.fromEntries(
      Object.entries({
        "goes": [["Eggs", "Tea"], "", "pass"],
        "moves to the end": [["Eggs", "Tea", "Milk"], "Milk", "pass"],
        "gives its tick to another": [["Eggs", "Milk", "Tea"], "Eggs", "VERIFY_TIMEOUT"],
      }).map(([what, [order, ticked, verdict]]) => [`a row that is ticked ${what}`, {
        app: (phone) => () =>
          (phone.touches.length ? order : ["Milk", "Eggs", "Tea"]).map((text) => ({
            kind: "group",
            height: 120,
            children: [
              {
                kind: "checkbox",
                id: "done",
                checked: phone.touches.length > 0 && text === ticked,
                at: [20, 20, 80, 80],
                onTap() {},
              },
              { text, at: [140, 20, 600, 80] },
            ],
          })),
        formats: ["plan"],
        steps: [{ mauto: "tap --id done --within Milk" }],
        verdict,
      }]),
    ),
    "a switch says its state, as those of other rows do": {
      app: (phone) => () =>
        ["Push", "Email", "Post"].map((text) => {
          const checked = text === "Push" || (text === "Email" && phone.touches.length > 0);
          const toggle = {
            kind: "switch",
            id: "on",
            text: checked ? "ON" : "OFF",
            checked,
            onTap() {},
          };
          const children = [{ text, at: [20, 20, 600, 80] }, { ...toggle, at: [800, 20, 200, 80] }];
          return { kind: "group", height: 120, children };
        }),
      formats: ["plan"],
      steps: [{ mauto: "tap --id on --within Email" }],
      verdict: "pass",
    },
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
      app: (phone) => () =>
        phone.touches.length === 0 ? [{ text: "Old office" }, button("save", "Save")] : [
          { className: "android.view.View", desc: "Schließen", at: [0, 0, 1080, 2400], onTap() {} },
          { desc: "Try later", at: [200, 1000, 680, 100] },
        ],
      steps: [{ tap: "Save" }, { absent: "Old office" }],
      verdict: "warn",
    },
    "a sheet in Compose's manner hides that row": {
      app: (phone) => () =>
        phone.touches.length === 0 ? [{ text: "Old office" }, button("save", "Save")] : [
          {
            className: "android.view.View",
            desc: "Close sheet",
            at: [0, 0, 1080, 1500],
            onTap() {},
          },
          { text: "Try later", at: [200, 1600, 680, 100] },
        ],
      steps: [{ tap: "Save" }, { absent: "Old office" }],
      verdict: "warn",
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

    ...Object.fromEntries([true, false].flatMap((hasBackground) =>
      [["7", "pass"], ["3", "TEST_FAILED"]].map(([figure, verdict]) => [
        `${figure} is sought within a tile ${hasBackground ? "with" : "without"} a background`,
        {
          app: () => [tiles({ Open: "7", Closed: "3" }, hasBackground)],
          formats: ["maestro"],
          steps: [{ mauto: `assert element_exists --text ${figure} --within Open` }],
          verdict,
        },
      ])
    )),
    "a row has two lines, and its button is on the second": {
      app: () => [{
        kind: "group",
        height: 300,
        children: [
          { text: "Blue mug", at: [40, 20, 400, 70] },
          { text: "$4.50", at: [800, 20, 180, 70] },
          { text: "2 pieces", at: [40, 120, 300, 50] },
          { text: "Remove", at: [800, 120, 240, 50] },
        ],
      }],
      formats: ["maestro"],
      steps: [{ mauto: 'assert element_exists --text Remove --within "Blue mug"' }],
      verdict: "pass",
    },

    "the app crashes, and starts again at once": {
      app: saving((phone) => (phone.crash("java"), phone.launch("com.example.shop"))),
      steps: [{ tap: "Save" }, { absent: "Old office" }],
      verdict: "APP_CRASHED",
    },

    "the error is a toast": {
      app: saving((phone) => phone.showToast("Upload failed")),
      formats: ["plan", "scenario", "maestro", "argent"],
      steps: [{ tap: "Save" }, { mauto: `assert element_not_exists --text "Upload failed"` }],
      verdict: "TEST_FAILED",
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
    "a list has two texts on a line, and no element for the row": {
      app: () => [{
        kind: "group",
        className: "android.view.View",
        id: "cart",
        children: [{ text: "Mug", at: [0, 0, 500, 90] }, { text: "$5", at: [600, 0, 300, 90] }],
      }],
      formats: ["plan"],
      steps: [{ mauto: "assert list_item_count --id cart --count 2" }],
      verdict: "VISION_REQUIRED",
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

Deno.test("a flow warns when it takes a cell from the next row of a flat list", async () => {
  await using lab = await phoneLab({ screen: "home" });
  const row = (top, order, status) => [
    { text: order, at: [48, top, 400, 120] },
    { text: status, at: [700, top, 300, 120] },
  ];
  lab.phone.showScreen([...row(200, "Order 1001", "Failed"), ...row(400, "Order 1002", "Paid")]);
  const flows = (order) => [
    `appId: com.example.shop\n---\n- assertVisible: { text: Paid, rightOf: ${order} }`,
    `steps:\n  - await: { visible: { text: Paid, next: ${order} } }`,
  ];
  for (const [order, exit] of [["Order 1001", 6], ["Order 1002", 0]]) {
    for (const flow of flows(order)) {
      const reply = await lab.box.mauto("run", await lab.box.write("row.yaml", flow), "--strict");
      assert.equal(reply.exit, exit, flow);
      if (exit > 0) assert.match(reply.error.message, /in another row/);
    }
  }
});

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
