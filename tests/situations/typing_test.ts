import assert from "node:assert/strict";
import { checkSituations, stopwatch } from "./table.ts";

/** A form whose field holds what `keep` makes of the keys. */
function form(phone, keep = (text) => text) {
  return () => {
    phone.app.fields.amount = keep(phone.app.fields.amount ?? "");
    return [{ text: "Transfer" }, { kind: "field", id: "amount", hint: "Amount" }];
  };
}

const typing = (text) => [{ type: text, into: "amount" }];

function held(typed, kept, verdict) {
  const app = (phone) => form(phone, (text) => text === typed ? kept : text);
  return { app, steps: typing(typed), verdict, touched: ["amount"] };
}

/** The first field passes on what is beyond its `length` to the second, which is `at` that place. */
function spilling(length, at) {
  return (phone) => () => {
    const { fields } = phone.app;
    if (fields.amount?.length > length) {
      fields.next = fields.amount.slice(length);
      fields.amount = fields.amount.slice(0, length);
    }
    return [{ kind: "field", id: "amount", at: [0, 200, 500, 130] }, {
      kind: "field",
      id: "next",
      at,
    }];
  };
}
const [BESIDE, BELOW] = [[540, 200, 500, 130], [0, 400, 500, 130]];

/** A tap on Save makes `kept` of the amount. */
function changedAtSave(kept, verdict) {
  const app = (phone) => {
    let isSaved = false;
    const onTap = () => (isSaved = true, phone.app.fields.amount = kept);
    return () => [...form(phone)(), {
      kind: "button",
      id: "save",
      text: isSaved ? "Saved" : "Save",
      onTap,
    }];
  };
  const steps = [...typing("12.50"), { tap: "Save" }, { see: "Saved" }];
  return { app, steps, verdict, touched: ["amount", "save"], formats: IN_TESTS };
}
const IN_TESTS = ["plan", "scenario", "maestro", "argent"];

Deno.test("typed text has one outcome in every format", (t) =>
  checkSituations(t, {
    "all of it arrives": { app: form, steps: typing("1000"), verdict: "pass", touched: ["amount"] },

    "its first key is lost": {
      app: (phone) => form(phone, (text) => text.replace(/^a/, "")),
      steps: typing("alice"),
      verdict: "VERIFY_TIMEOUT",
      touched: ["amount"],
    },

    "31.25 is kept as 3.125": held("31.25", "3.125", "VERIFY_TIMEOUT"),
    "an address gains a space": held("ada@example.com", "ada@example. com", "VERIFY_TIMEOUT"),
    "25 is shown as $25": {
      ...held("25", "$25", "pass"),
      check: (_, [reply], format) => format === "verb" && assert.equal(reply.data.held, "$25"),
    },
    "1234.5 is grouped": held("1234.5", "1,234.5", "pass"),
    "a phone number is masked": held("5551234567", "+1 (555) 123-4567", "pass"),
    "a date gains its points": held("01022030", "01.02.2030", "pass"),
    "a postcode is recased": held("sw1a1aa", "SW1A 1AA", "pass"),

    "a code goes into four boxes": {
      app(phone) {
        const ids = ["amount", "b", "c", "d"];
        return () => {
          const { fields } = phone.app;
          if (fields.amount?.length > 1) {
            [...fields.amount].forEach((digit, at) => fields[ids[at]] = digit);
          }
          return ids.map((id) => ({ kind: "field", id }));
        };
      },
      steps: typing("1234"),
      verdict: "pass",
      touched: ["amount"],
    },

    "a number goes into two even boxes": {
      app: spilling(4, BESIDE),
      steps: typing("42424241"),
      verdict: "pass",
      touched: ["amount"],
    },
    "its last digit goes into the field beside it": {
      app: spilling(7, BESIDE),
      steps: typing("42424241"),
      verdict: "warn",
      touched: ["amount"],
    },
    "its end goes into the field below": {
      app: spilling(10, BELOW),
      steps: typing("ada@example.com"),
      verdict: { all: "VERIFY_TIMEOUT", maestro: "warn", argent: "warn" },
      touched: ["amount"],
      check: (_, replies) => assert.match(JSON.stringify(replies), /rest went to textfield #next/),
    },

    "a comma makes a tag of it": {
      app: (phone) => () => {
        const { fields } = phone.app;
        if (fields.amount === "red,") Object.assign(fields, { amount: "", tag: "red" });
        return [...form(phone)(), { text: fields.tag ?? "No tags" }];
      },
      steps: typing("red,"),
      verdict: "warn",
      touched: ["amount"],
    },

    "a field refuses it, and says so": {
      app: (phone) => () => {
        const { fields } = phone.app;
        if (fields.amount === "admin") Object.assign(fields, { amount: "", tag: "admin is taken" });
        return [...form(phone)(), { text: fields.tag ?? "No tags" }];
      },
      steps: typing("admin"),
      verdict: { all: "VERIFY_TIMEOUT", maestro: "warn", argent: "warn" },
    },

    "a filter drops its point only after the next tap": changedAtSave("1250", "warn"),
    "the next tap counts it up": changedAtSave("13.50", "pass"),
    "the next tap hides its first digits": changedAtSave("••50", "pass"),

    "a button moves down a moment after the keyboard has gone": {
      app(phone) {
        const hidden = stopwatch();
        return () => {
          if (phone.app.fields.amount && !phone.keyboardShown) hidden.start();
          const id = hidden.ms > 200 ? "moved" : "leaving";
          const at = [48, id === "moved" ? 2000 : 1100, 984, 132];
          const onTap = () => phone.app.fields.amount = "Sent";
          return [...form(phone)(), { kind: "button", id, text: "Continue", at, onTap }];
        };
      },
      steps: [...typing("Ada"), { mauto: "press dismiss_keyboard" }, { tap: "Continue" }],
      verdict: "pass",
      touched: ["amount", "moved"],
      formats: IN_TESTS,
    },

    "1000 is kept as 10": {
      app: (phone) => form(phone, (text) => text.slice(0, 2)),
      steps: typing("1000"),
      verdict: "VERIFY_TIMEOUT",
      touched: ["amount"],
    },
  }));
