/** Trees as Compose, Flutter, Material, React Native and a WebView give them on Android. */
import { button, tabs } from "./apps.ts";
import { checkSituations, stopwatch } from "./table.ts";

const VIEW = "android.view.View";

/** Compose lists a field's label inside it. */
const profile = (text) => [
  { text: "Profile" },
  {
    className: "android.widget.EditText",
    text,
    onTap() {},
    height: 160,
    children: [{ text: "Email" }],
  },
];

const country = (choice) => [{
  kind: "group",
  id: "country",
  children: [
    { className: "android.widget.Spinner", onTap() {}, ...choice },
    { className: "android.widget.ImageButton", desc: "Show dropdown menu", onTap() {} },
  ],
}];

/** Flutter joins a row's texts to one label. */
const row = (desc, ...children) => ({ className: VIEW, desc, height: 180, onTap() {}, children });
const PAY = { ...button(undefined, "Pay"), at: [700, 20, 250, 120] };
const ORDERS = [row("Order 12\nOverdue", PAY), row("Order 13\nPaid")];

/** `views` gets the time since the first swipe, which is negative before it. */
const afterSwipe = (views) => (phone) => {
  const clock = stopwatch();
  return () => {
    if (phone.touches.length > 0) clock.start();
    return views(clock.ms);
  };
};

const checks = (views, line, verdict) => ({
  app: () => views,
  formats: ["maestro"],
  steps: [{ mauto: `assert ${line} --wait-ms 0` }],
  verdict,
});

/** A tap leaves only a tall panel at one side. */
function absenceBesidePanel(width, verdict) {
  const box = (width, ...children) => ({
    kind: "group",
    className: VIEW,
    at: [0, 0, width, 2304],
    children,
  });
  return {
    app: (phone) => () =>
      phone.touches.length === 0
        ? [row("Milk"), button("menu", "Menu")]
        : [box(1080, box(width, row("Share")))],
    formats: ["plan"],
    steps: [{ tap: "Menu" }, { absent: "Milk" }],
    verdict,
  };
}

Deno.test("a toolkit's tree means what a person sees", (t) =>
  checkSituations(t, {
    "a field's label is not its value": checks(
      profile(""),
      "text_not_empty --text Email",
      "TEST_FAILED",
    ),
    "nor is a description that fills the field": checks(
      [{
        className: "android.widget.EditText",
        onTap() {},
        height: 160,
        children: [{ desc: "Search", height: 160 }],
      }],
      "text_not_empty --text Search",
      "TEST_FAILED",
    ),
    "it stands for that value": checks(
      profile("a@b.c"),
      "element_text --text Email --expected a@b.c",
      "pass",
    ),
    "its own words can be checked": checks(
      profile("a@b.c"),
      "element_text --text Email --expected Email",
      "pass",
    ),
    "a fixed label stands for the text that its control shows": checks(
      [{ id: "size", desc: "Shirt size", onTap() {}, children: [{ text: "Large" }] }],
      "element_text --id size --expected Large",
      "pass",
    ),
    "a dropdown's layout has no text until there is a choice": checks(
      country({ hint: "Country" }),
      "text_not_empty --id country",
      "TEST_FAILED",
    ),
    "and then it has": checks(country({ text: "France" }), "text_not_empty --id country", "pass"),
    "React Native's box may be partly checked": {
      app:
        () => [{ className: "android.widget.CheckBox", id: "all", desc: "All, mixed", onTap() {} }],
      formats: ["maestro"],
      steps: [{ maestro: { assertVisible: { id: "all", checked: false } } }],
      verdict: "warn",
    },
    ...Object.fromEntries(
      [["selected", { kind: "checkbox", checked: true }], ["checked", { selected: true }]].map((
        [state, chosen],
      ) => [`a chosen chip may have another state than ${state}`, {
        app: () => [{ id: "vegan", text: "Vegan", onTap() {}, ...chosen }],
        formats: ["maestro"],
        steps: [{ maestro: { assertVisible: { id: "vegan", [state]: false } } }],
        verdict: "warn",
      }]),
    ),
    "the open tab covers a text, as the others do": {
      app: () => [
        { text: "Total", at: [40, 2020, 200, 80] },
        { ...tabs(["Home", "Inbox"], "Home")[0], at: [0, 2000, 1080, 120] },
      ],
      formats: ["maestro"],
      steps: [{ see: "Total" }],
      verdict: "warn",
    },
    "the bar of a selection mode covers the title": checks(
      [
        { text: "Inbox", at: [40, 160, 200, 80] },
        { kind: "group", id: "action_mode_bar", at: [0, 130, 1080, 150] },
      ],
      "element_visible --text Inbox",
      "TEST_FAILED",
    ),
    "a number picker reads its value, and not its neighbours": checks(
      [{
        className: "android.widget.NumberPicker",
        id: "guests",
        kind: "group",
        children: [{ text: "3" }, { className: "android.widget.EditText", text: "4" }, {
          text: "5",
        }],
      }],
      "element_text --id guests --expected 4",
      "pass",
    ),
    "the spinner of a pull to refresh is a bare picture": {
      app: afterSwipe((ms) => [
        { kind: "list", at: [0, 150, 1080, 1900], children: [{ text: "Order 1" }] },
        ...ms < 0
          ? []
          : ms < 1500
          ? [{ className: "android.widget.ImageView", at: [488, 200, 104, 104] }]
          : [{ text: "Could not refresh", at: [0, 2100, 1080, 100] }],
      ]),
      formats: ["maestro"],
      steps: [{ maestro: { swipe: { direction: "DOWN" } } }, { absent: "Could not refresh" }],
      verdict: "TEST_FAILED",
    },
    "a logo that was there before the swipe is none": {
      app: afterSwipe((ms) => [
        {
          kind: "list",
          at: [0, 150, 1080, 1900],
          children: [{ text: ms < 0 ? "Order 1" : "Paid" }],
        },
        { className: "android.widget.ImageView", at: [488, 200, 104, 104] },
      ]),
      formats: ["maestro"],
      steps: [{ maestro: { swipe: { direction: "DOWN" } } }, { absent: "Could not refresh" }],
      verdict: "pass",
    },
    "a pager that refuses a swipe shows the next page as it slides back": {
      app(phone) {
        let reads = 0;
        return () => {
          const shown = phone.touches.length > 0 && ++reads < 4 ? 600 - reads * 150 : 0;
          return [
            { text: "Welcome", at: [0, 900, 1080 - shown, 100] },
            ...shown ? [{ text: "Track orders", at: [1080 - shown, 900, shown, 100] }] : [],
          ];
        };
      },
      formats: ["plan"],
      steps: [{ mauto: "swipe --direction left --verify none" }, { see: "Track orders" }],
      verdict: "NODE_NOT_FOUND",
    },
    "the screen that a raw link is leaving is no evidence": {
      app(phone) {
        let reads = 0;
        phone.faults.onChange = (line) =>
          line.includes("shop://") &&
          phone.showScreen(() => [{ text: ++reads > 2 ? "Not found" : "Blue mug" }]);
        return [{ text: "Blue mug" }];
      },
      formats: ["argent"],
      steps: [
        { argent: { tool: "open-url", args: { url: "shop://cart" } } },
        { argent: { await: { visible: "Blue mug", timeout: 500 } } },
      ],
      flags: ["--strict"],
      verdict: "NODE_NOT_FOUND",
    },
    "a WebView's title is no text of its page": {
      app: () => [{ kind: "webview", text: "Checkout", children: [{ text: "Not found" }] }],
      steps: [{ see: "Checkout" }],
      verdict: "warn",
    },
    "its heading may come after that title": {
      app() {
        const clock = stopwatch();
        return () => {
          clock.start();
          return [{
            kind: "webview",
            text: "Checkout",
            children: [{ text: clock.ms > 800 ? "Checkout" : "Shop" }],
          }];
        };
      },
      steps: [{ see: "Checkout" }],
      verdict: "pass",
    },
    "the open tab is selected": checks(
      tabs(["Home", "Inbox"], "Inbox"),
      "element_state --text Inbox --expected selected",
      "pass",
    ),
    "a line names its row": checks(
      ORDERS,
      "element_not_exists --text Pay --within 'Order 12'",
      "TEST_FAILED",
    ),
    "and no other row": checks(ORDERS, "element_not_exists --text Pay --within 'Order 13'", "pass"),
    "nor in a short list": checks(
      [{ kind: "group", height: 400, children: ORDERS }],
      "element_not_exists --text Pay --within 'Order 13'",
      "pass",
    ),
    "a count of none doubts a line too": checks(
      ORDERS,
      "element_count --text Overdue --count 0",
      "warn",
    ),
    "Flutter's drawer hides a row": absenceBesidePanel(798, "warn"),
    "a list beside its empty details hides none": absenceBesidePanel(400, "pass"),
    "a dialog hides a row of which the words are a line": {
      app: (phone) => () =>
        phone.touches.length === 0 ? [row("Milk\n2 litres"), button("delete", "Delete")] : [
          { className: VIEW, desc: "Dismiss", at: [0, 0, 1080, 2400], onTap() {} },
          { desc: "Try later", at: [200, 1000, 680, 100] },
        ],
      steps: [{ tap: "Delete" }, { absent: "Milk" }],
      verdict: "warn",
    },
  }));
