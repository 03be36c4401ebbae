/** Which element a caption or a row's title means, where the tree does not say. */
import assert from "node:assert/strict";
import { checkSituations } from "./table.ts";

const ROW = "android.view.ViewGroup";
const check = (app, line, verdict) => ({
  app: () => app,
  formats: ["plan"],
  steps: [{ mauto: line }],
  verdict,
});

/** As React Native lists a list of Pressables: in a plain box, and not straight in the scroller. */
const members = () => [{
  kind: "group",
  height: 400,
  children: [["Ada", "Member"], ["Bob", "Admin"]].map(([name, role], row) => ({
    kind: "group",
    className: ROW,
    at: [0, row * 200, 1080, 200],
    onTap() {},
    children: [{ text: name, at: [40, 20, 400, 70] }, { text: role, at: [40, 110, 400, 60] }],
  })),
}];

function names() {
  return [{
    kind: "group",
    height: 300,
    children: [
      { text: "First name", at: [40, 0, 400, 60] },
      { text: "Last name", at: [580, 0, 400, 60] },
      { kind: "field", id: "first", at: [40, 70, 460, 120] },
      { kind: "field", id: "last", at: [580, 70, 460, 120] },
    ],
  }];
}

/** One line of texts, and of fields, which begin with `#`. A number is a gap. */
const line = (...cells) => () => {
  let left = 20;
  const children = cells.flatMap((cell) => {
    if (typeof cell === "number") return (left += cell, []);
    const x = (left += 170) - 160;
    return cell.startsWith("#")
      ? { kind: "field", id: cell.slice(1), at: [x, 0, 160, 120] }
      : { text: cell, at: [x, 30, 160, 60] };
  });
  return [{ kind: "group", height: 130, children }, { kind: "field", id: "notes" }];
};

const units = [
  [["#h", "hours", "#m", "minutes"], "hours", "h"],
  [["#h", "hours", "#m", "minutes"], "minutes", "m"],
  [["#product", 150, "Weight", "#weight", "kg"], "Weight", undefined],
  [["#h", 150, "hours", "#m", "minutes"], "hours", undefined],
  [["Min", "#min", "Max", "#max", "km"], "Max", "max"],
  [["Min", "#min", "Max", 90, "#max", "km"], "Max", "max"],
  [["Min", "#min", "Max", "#max"], "Max", "max"],
  [["#from", "to", "#until"], "to", "until"],
].map(([cells, caption, id]) => [`${caption} in ${cells.join(" ")}`, {
  ...check(line(...cells), `type 2 --text ${caption}`, id ? "pass" : "VERIFY_TIMEOUT"),
  check: ({ app }) => assert.deepEqual(typedInto(app), id ? [id] : []),
}]);

/** It empties them for the next row. */
function typedInto(app) {
  const ids = Object.keys(app.fields).filter((id) => app.fields[id] === "2");
  for (const id of ids) app.fields[id] = "";
  return ids;
}

const total = (left) => () => [
  { text: "Cart" },
  { id: "total", text: "$40", at: [left, 2000, 110, 56] },
  { kind: "button", text: "Checkout", at: [660, 1950, 380, 147], onTap() {} },
];

const plan = (desc) => () => [{
  kind: "group",
  height: 160,
  onTap() {},
  children: [
    { text: "Pro", at: [40, 40, 400, 70] },
    { kind: "checkbox", checked: true, desc, at: [900, 40, 90, 90] },
  ],
}];
const titleBar = () => [{
  kind: "group",
  height: 150,
  children: [
    { id: "title", text: "Settings", at: [0, 0, 1080, 150] },
    { kind: "button", text: "Done", at: [880, 0, 200, 150], onTap() {} },
  ],
}];

const order = () => [{
  kind: "group",
  height: 400,
  children: [
    { kind: "group", at: [0, 0, 1080, 200], onTap() {}, children: [{ text: "Order 12" }] },
    {
      kind: "group",
      at: [0, 220, 1080, 150],
      onTap() {},
      children: [
        { kind: "image", desc: "Truck", at: [40, 30, 80, 80] },
        { text: "Track", at: [160, 40, 500, 70] },
      ],
    },
  ],
}];

/** A tick removes its row. */
function tasks() {
  const left = new Set(["Milk", "Eggs"]);
  return () =>
    [...left].map((text) => ({
      kind: "group",
      height: 150,
      children: [
        {
          kind: "checkbox",
          id: "done",
          text,
          checked: false,
          at: [20, 20, 700, 110],
          onTap: () => left.delete(text),
        },
        { kind: "button", text: "Delete", at: [800, 20, 240, 110], onTap() {} },
      ],
    }));
}

/** Invoices whose texts are all siblings: on a background each, as in React Native, or on none. */
const invoices = ({ backgrounds, height }) => () => [{
  kind: "list",
  at: [0, 100, 1080, height],
  children: ["Paid", "Overdue", ...Array(6).fill("Paid")].flatMap((state, row) => [
    ...backgrounds ? [{ kind: "group", className: ROW, at: [20, row * 320, 1040, 300] }] : [],
    { text: `Invoice ${row + 1}`, at: [40, row * 320 + 20, 400, 60] },
    { text: state, at: [40, row * 320 + 90, 400, 60] },
    {
      kind: "button",
      id: `open_${row + 1}`,
      text: "Open",
      at: [40, row * 320 + 160, 200, 110],
      onTap() {},
    },
  ]),
}];

const flatLists = [true, false].flatMap((backgrounds) =>
  [1200, 2000].flatMap((height) => {
    const [app, name] = [
      invoices({ backgrounds, height }),
      `${height} px, backgrounds ${backgrounds}`,
    ];
    const line = (words) => `${words} --within "Invoice 2"`;
    return [
      [
        `${name}: its second line`,
        check(app, line("assert element_not_exists --text Overdue"), "TEST_FAILED"),
      ],
      [
        `${name}: not another row's`,
        check(app, line("assert element_exists --text Paid"), "TEST_FAILED"),
      ],
    ];
  })
);

const products = () => [{
  kind: "list",
  at: [0, 100, 1080, 1500],
  children: ["Mug", "Cup", "Pot", "Pan", "Jug", "Jar", "Tin", "Box"].flatMap((text, at) => {
    const [left, top] = [40 + at % 2 * 540, Math.floor(at / 2) * 500];
    return [
      { text, at: [left, top + 320, 400, 60] },
      { text: at === 0 ? "Sold out" : "In stock", at: [left, top + 390, 400, 60] },
    ];
  }),
}];

const flatList = (children) => () => [{ kind: "list", at: [0, 100, 1080, 2000], children }];

const totals = flatList([
  { text: "Your order", at: [40, 20, 400, 80] },
  ...[["Subtotal", "$120.00"], ["Shipping", "$5.00"], ["Total", "Free"]].flatMap(
    ([text, amount], row) => [
      { text, at: [40, 300 + row * 76, 200, 55] },
      { text: amount, at: [880, 300 + row * 76, 160, 55] },
    ],
  ),
]);

/** Each status hangs under its amount, and the first row lies close under a heading. */
const transactions = flatList([
  { text: "December", at: [40, 0, 300, 40] },
  ...["Overdue", "Paid", "Paid"].flatMap((status, row) => [
    { text: `Invoice ${row + 1}`, at: [40, 50 + row * 220, 300, 60] },
    { text: "$20", at: [800, 50 + row * 220, 240, 60] },
    { text: "12 May", at: [40, 118 + row * 220, 200, 45] },
    { text: status, at: [800, 118 + row * 220, 240, 45] },
  ]),
]);

const IS_SELECTED = "assert element_state --text Pro --expected selected";

Deno.test("a row, a caption and a cover mean what a person sees", (t) =>
  checkSituations(t, {
    "a row that takes taps has its own text": check(
      members,
      "assert element_exists --text Admin --within Bob",
      "pass",
    ),
    "it does not have the next row's": check(
      members,
      "assert element_exists --text Admin --within Ada",
      "TEST_FAILED",
    ),
    ...Object.fromEntries(flatLists),
    "a row on a background has its own button": {
      ...check(
        invoices({ backgrounds: true, height: 1200 }),
        'tap --text Open --within "Invoice 2" --verify none',
        "warn",
      ),
      touched: ["open_2"],
    },
    "a tight list's next line is another row": check(
      totals,
      "assert element_exists --text Free --within Shipping",
      "TEST_FAILED",
    ),
    "a row has the status under its amount": check(
      transactions,
      'assert element_exists --text Overdue --within "Invoice 1"',
      "pass",
    ),
    "a list's only row has its second line": check(
      flatList([
        { text: "Invoice 1", at: [40, 20, 300, 60] },
        { text: "Overdue", at: [40, 90, 300, 60] },
      ]),
      'assert element_exists --text Overdue --within "Invoice 1"',
      "pass",
    ),
    "a tile with a number for a title does not have its neighbour's text": check(
      flatList([["101", "Free"], ["102", "Occupied"]].flatMap(([text, state], column) => [
        { text, at: [40 + column * 540, 20, 400, 60] },
        { text: state, at: [40 + column * 540, 90, 400, 45] },
      ])),
      "assert element_exists --text Occupied --within 101",
      "TEST_FAILED",
    ),
    "a tile has its own text": check(
      products,
      'assert element_exists --text "In stock" --within Cup',
      "pass",
    ),
    "it does not have its neighbour's": check(
      products,
      'assert element_exists --text "In stock" --within Mug',
      "TEST_FAILED",
    ),
    "the right-hand caption names the right-hand field": {
      ...check(names, 'type Lovelace --text "Last name"', "pass"),
      touched: ["last"],
    },
    "the left-hand caption names the left-hand field": {
      ...check(names, 'type Lovelace --text "First name"', "pass"),
      touched: ["first"],
    },
    ...Object.fromEntries(units),
    "a floating button lies over a text": check(
      total(900),
      "assert element_fully_visible --id total",
      "TEST_FAILED",
    ),
    "it lies beside it": check(total(40), "assert element_fully_visible --id total", "pass"),
    "a bar's title runs under its button": check(
      titleBar,
      "assert element_fully_visible --id title",
      "pass",
    ),
    "a card's button has an icon": check(
      order,
      'assert element_exists --text Track --within "Order 12"',
      "pass",
    ),
    "a ticked task goes, and every row has the same button": {
      app: tasks,
      steps: [{ tap: "Milk" }],
      verdict: "pass",
      touched: ["done"],
    },
    "a row's star is ticked": check(plan("Favourite"), IS_SELECTED, "VISION_REQUIRED"),
    "its box does not name it": check(
      plan("Select row"),
      IS_SELECTED.replace("selected", "not_selected"),
      "VISION_REQUIRED",
    ),
    "its own box is ticked": check(plan("Select Pro"), IS_SELECTED, "pass"),
  }));
