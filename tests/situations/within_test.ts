/** What belongs to a row or a tile, also after the rows have moved. */
import assert from "node:assert/strict";
import { phoneLab } from "../support/phone.ts";
import { checkSituations } from "./table.ts";

/** Side by side in one box, as React Native and Compose list them. */
function tiles(figures, hasBackground) {
  const children = Object.entries(figures).flatMap(([title, figure], column) => [
    ...hasBackground ? [{ kind: "group", at: [20 + column * 540, 0, 500, 280] }] : [],
    { text: title, at: [40 + column * 540, 20, 400, 70] },
    { text: figure, at: [40 + column * 540, 120, 400, hasBackground ? 70 : 100] },
  ]);
  return { kind: "group", height: 300, children };
}

function column(left, width, ...texts) {
  const children = texts.map((text, line) => ({ text, at: [20, 20 + line * 90, 300, 70] }));
  return { kind: "group", at: [left, 0, width, 200], children };
}

Deno.test("an action or a check keeps to its own row", (t) =>
  checkSituations(t, {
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

    "a row has two columns of two lines": {
      app: () => [{
        kind: "list",
        height: 900,
        children: [["Alice", "Paid"], ["Bob", "Overdue"]].map(([name, state]) => ({
          kind: "group",
          height: 200,
          children: [column(0, 700, name, "3 May"), column(700, 380, "$20", state)],
        })),
      }],
      formats: ["plan"],
      steps: [
        { mauto: "assert element_not_exists --text Overdue --within Alice" },
        { mauto: "assert element_exists --text Overdue --within Bob" },
      ],
      verdict: "pass",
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
