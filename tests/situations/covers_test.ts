/** Texts that are in a phone's tree, and lie under something else. */
import { button } from "./apps.ts";
import { checkSituations } from "./table.ts";

const caption = { text: "View cart", at: [760, 40, 280, 60] };

const BARS = {
  "a bar that takes taps": { kind: "group", onTap() {}, children: [caption] },
  "a banner's WebView": { kind: "webview", children: [caption] },
};

const barRows = Object.entries(BARS).flatMap(([name, bar]) =>
  [["over", 1860, "TEST_FAILED"], ["below", 2050, "pass"]].map(([where, top, verdict]) => [
    `${name} lies ${where} a text`,
    {
      app: () => [
        { id: "total", text: "Total $4", at: [50, 1900, 250, 60] },
        { ...bar, at: [0, top, 1080, 140] },
      ],
      formats: ["maestro"],
      steps: [{ mauto: "assert element_fully_visible --id total" }],
      verdict,
    },
  ])
);

/** A list of that height, and a button at 2000. Its last row is `last`. */
const list = (height, last = "Row 20") => () => {
  const texts = [...Array.from({ length: 19 }, (_, at) => `Item ${at}`), last];
  const children = texts.map((text) => ({ text, height: 180 }));
  return [
    { kind: "list", at: [0, 0, 1080, height], children },
    { ...button("pay", "Pay", () => {}), at: [0, 2000, 1080, 200] },
  ];
};
const steps = [{ scrollTo: "Row 20" }];

Deno.test("a text under a bar is no evidence", (t) =>
  checkSituations(t, {
    ...Object.fromEntries(barRows),
    "a clear box with a value spans its row's label": {
      app: () => {
        const value = { ...BARS["a bar that takes taps"], at: [0, 0, 1080, 140] };
        const label = { id: "label", text: "Cart", at: [50, 40, 250, 60] };
        return [{ kind: "group", height: 140, children: [label, value] }];
      },
      formats: ["maestro"],
      steps: [{ mauto: "assert element_fully_visible --id label" }],
      verdict: "pass",
    },
    "a list ends above its button": { app: list(2000), steps, verdict: "pass" },
    "its last row stays under the button": {
      app: list(2200),
      formats: ["verb", "plan", "maestro", "argent"],
      steps,
      verdict: "warn",
    },
    "a scroll finds only a longer number": {
      app: list(2000, "Row 200"),
      formats: ["argent"],
      steps,
      verdict: "warn",
    },
  }));
