/** Which element a caption or a row's title means, where the tree does not say. */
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
    "the right-hand caption names the right-hand field": {
      ...check(names, 'type Lovelace --text "Last name"', "pass"),
      touched: ["last"],
    },
    "the left-hand caption names the left-hand field": {
      ...check(names, 'type Lovelace --text "First name"', "pass"),
      touched: ["first"],
    },
    "a floating button lies over a text": check(
      total(900),
      "assert element_fully_visible --id total",
      "TEST_FAILED",
    ),
    "it lies beside it": check(total(40), "assert element_fully_visible --id total", "pass"),
    "a row's star is ticked": check(plan("Favourite"), IS_SELECTED, "TEST_FAILED"),
    "its own box is ticked": check(plan("Select Pro"), IS_SELECTED, "pass"),
  }));
