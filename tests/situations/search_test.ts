/** A search on a phone, which answers a moment after the keys and gives no sign of it. */
import { checkSituations, stopwatch } from "./table.ts";

/** The list has the rows `before`, and those `after` from 300 ms after the first key. */
function search(before, after) {
  return (phone) => {
    const typed = stopwatch();
    let opened;
    const row = (text) => ({
      kind: "row",
      id: "result",
      onTap: () => opened = text,
      children: [{ id: "name", text }],
    });
    return () => {
      if (phone.app.fields.query) typed.start();
      const rows = typed.ms < 300 ? before : after;
      return opened ? [{ text: `Opened ${opened}` }] : [
        { kind: "field", id: "query", hint: "Search" },
        { kind: "list", at: [0, 300, 1080, 900], children: rows.map(row) },
      ];
    };
  };
}

const PICK = [{ type: "Berlin", into: "query" }, { tap: "Berlin" }];
const FIND = [{ type: "mug", into: "query" }, { see: "Blue mug" }];

Deno.test("a step after typing waits for the search", (t) =>
  checkSituations(t, {
    "a suggestion is tapped, and not the field": {
      app: search([], ["Berlin", "Bern"]),
      formats: ["scenario", "argent"],
      steps: [...PICK, { see: "Opened Berlin" }],
      verdict: "pass",
    },
    "Maestro takes the field, and a query does not choose": {
      app: search([], ["Berlin", "Bern"]),
      formats: ["maestro", "plan"],
      steps: PICK,
      verdict: { all: "warn", plan: "AMBIGUOUS_MATCH" },
    },
    "no suggestion comes": {
      app: search([], []),
      formats: ["scenario", "argent", "maestro"],
      steps: PICK,
      verdict: "warn",
    },
    "an icon in the field comes with the text": {
      app: (phone) => () => [{
        kind: "field",
        id: "query",
        children: phone.app.fields.query
          ? [{
            kind: "icon",
            desc: "Clear",
            at: [860, 10, 100, 100],
            onTap: () => phone.app.fields.query = "",
          }]
          : [],
      }],
      formats: ["verb", "plan", "scenario"],
      steps: [{ type: "mug", into: "query" }, { tap: "Clear" }],
      verdict: "pass",
    },
    "the first result is tapped, and not the first of the old list": {
      app: search(["Mug", "Kettle"], ["Kettle"]),
      formats: ["argent", "maestro"],
      steps: [{ type: "kettle", into: "query" }, { tapId: "name" }, { see: "Opened Kettle" }],
      verdict: "pass",
    },
    "the search finds nothing": {
      app: search(["Blue mug", "Plate"], []),
      formats: ["plan"],
      steps: FIND,
      waitMs: 1000,
      verdict: "NODE_NOT_FOUND",
    },
    "it keeps the row": {
      app: search(["Blue mug", "Plate"], ["Blue mug"]),
      steps: FIND,
      verdict: "pass",
    },
  }));
