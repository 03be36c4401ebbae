import { tabs } from "./apps.ts";
import { checkSituations, stopwatch } from "./table.ts";

const title = { id: "title", text: "Checkout" };

/** A Pay button that leads to a receipt. `more` changes the button. */
function checkout(more = () => ({}), beside = () => []) {
  let paid = false;
  const pay = { kind: "button", id: "pay", text: "Pay", onTap: () => paid = true };
  return () => paid ? [{ text: "Receipt" }] : [title, { ...pay, ...more() }, ...beside()];
}

const payAndSee = [{ tap: "Pay" }, { see: "Receipt" }];

Deno.test("a touch has one outcome in every format", (t) =>
  checkSituations(t, {
    "a sound target": {
      app: () => checkout(),
      steps: payAndSee,
      verdict: "pass",
      touched: ["pay"],
    },

    ...Object.fromEntries(
      [["Emails", "pass"], ["Calls", "warn"]].map(([open, verdict]) => [
        `a tap on a tab changes nothing, while ${open} is open`,
        {
          app: () => [title, ...tabs(["Emails", "Calls"], open)],
          formats: ["scenario", "argent", "maestro"],
          steps: [{ tap: "Emails" }, { see: "Checkout" }],
          verdict,
        },
      ]),
    ),

    "a switch that flips and goes back": {
      app(phone) {
        let flippedAt = -Infinity;
        const onTap = () => flippedAt = phone.treeReads;
        return () => {
          const checked = phone.treeReads <= flippedAt + 1;
          return [title, { kind: "switch", id: "sync", text: "Sync", checked, onTap }];
        };
      },
      steps: [{ tap: "Sync" }, { see: "Checkout" }],
      verdict: "warn",
      touched: ["sync"],
    },

    ...Object.fromEntries(
      [["Checkout", "warn"], ["Next question", "pass"]].map(([text, verdict]) => [
        `a switch goes back under ${text}, as another text comes`,
        {
          app(phone) {
            let flippedAt;
            const onTap = () => flippedAt = phone.treeReads;
            return () => {
              const isBack = phone.treeReads > flippedAt + 1;
              const checked = flippedAt !== undefined && !isBack;
              const sync = { kind: "switch", id: "sync", text: "Sync", checked, onTap };
              return isBack ? [{ text }, sync, { text: "Tip" }] : [title, sync];
            };
          },
          formats: ["plan", "maestro"],
          steps: [{ tap: "Sync" }, { see: "Tip" }],
          verdict,
        },
      ]),
    ),

    "a long press on a row stays off the button in its middle": {
      app() {
        let isPressed = false;
        const play = {
          kind: "button",
          id: "play",
          text: "Play",
          at: [440, 0, 200, 200],
          onTap() {},
        };
        const onLongPress = () => isPressed = true;
        const row = { kind: "group", id: "note", height: 200, children: [play], onLongPress };
        return () => isPressed ? [{ text: "1 selected" }] : [title, row];
      },
      formats: ["plan"],
      steps: [{ mauto: "long-press --id note" }, { see: "1 selected" }],
      verdict: "pass",
      touched: ["note"],
    },

    "a target that comes late": {
      app() {
        const [clock, views] = [stopwatch(), checkout()];
        return () => (clock.start(), clock.ms < 900 ? [title] : views());
      },
      steps: payAndSee,
      waitMs: 8000,
      verdict: "pass",
      touched: ["pay"],
    },

    "a target that never comes": {
      app: () => [title],
      steps: payAndSee,
      verdict: "NODE_NOT_FOUND",
      touched: [],
    },

    "a target that is still sliding in": {
      app() {
        const clock = stopwatch();
        return checkout(
          () => (clock.start(), { at: [0, 200 + Math.min(clock.ms, 900), 1080, 30] }),
        );
      },
      steps: payAndSee,
      waitMs: 8000,
      verdict: "pass",
      touched: ["pay"],
    },

    "a covered target": {
      app() {
        const at = [0, 400, 1080, 200];
        const banner = { id: "banner", text: "We use cookies", at, onTap() {} };
        return checkout(
          () => ({ at }),
          () => [{ kind: "group", at, children: [{ ...banner, at: [0, 0, 1080, 200] }] }],
        );
      },
      steps: payAndSee,
      verdict: { all: "TARGET_COVERED", maestro: "NODE_NOT_FOUND", argent: "NODE_NOT_FOUND" },
      touched: { all: [], maestro: ["banner"], argent: ["banner"] },
    },

    "a disabled target": {
      app: () => checkout(() => ({ enabled: false })),
      steps: payAndSee,
      verdict: { all: "TARGET_DISABLED", maestro: "NODE_NOT_FOUND", argent: "NODE_NOT_FOUND" },
      touched: { all: [], maestro: ["pay"], argent: ["pay"] },
    },

    "a dead target as the last step": {
      app: () => checkout(() => ({ onTap() {} })),
      steps: [{ tap: "Pay" }],
      verdict: { all: "warn", plan: "VERIFY_TIMEOUT" },
      touched: ["pay"],
    },

    "a dead target as the last step of a strict run": {
      app: () => checkout(() => ({ onTap() {} })),
      formats: ["plan", "scenario", "maestro", "argent"],
      steps: [{ tap: "Pay" }],
      flags: ["--strict"],
      verdict: { all: "TEST_FAILED", plan: "VERIFY_TIMEOUT" },
      touched: ["pay"],
    },

    "a target that takes 3 s to answer, in a strict run": {
      app() {
        const clock = stopwatch();
        const views = checkout(() => ({ onTap: clock.start }));
        return () => clock.ms < 3000 ? views() : [{ text: "Receipt" }];
      },
      formats: ["plan", "scenario", "maestro", "argent"],
      steps: payAndSee,
      waitMs: 8000,
      flags: ["--strict"],
      verdict: "pass",
      touched: ["pay"],
    },

    "a crash on the last tap": {
      app: (phone) => checkout(() => ({ onTap: () => phone.crash("java") })),
      steps: [{ tap: "Pay" }],
      verdict: "APP_CRASHED",
      touched: ["pay"],
    },

    "a link that drops after the tap has left": {
      app(phone) {
        phone.faults.drop = { when: "after" };
        return checkout();
      },
      steps: payAndSee,
      verdict: "RESULT_UNKNOWN",
      touched: ["pay"],
    },
  }));
