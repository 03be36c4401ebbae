import assert from "node:assert/strict";
import { rectOf } from "../../src/core/geometry.ts";
import { parseAndroidTree } from "../../src/drivers/android/tree.ts";
import { bindingFor, findBound } from "../../src/formats/scenario/locators.ts";
import { choose, proseSubject } from "../../src/formats/scenario/targets.ts";
import { buildScreen } from "../../src/screen/build.ts";
import { outlineOf } from "../../src/screen/outline.ts";
import { AWKWARD, seeded } from "../support/random.ts";
import { sharedFiles, sharedTest } from "../support/shared_data.ts";

const size = { width: 1440, height: 3200 };
const row = rectOf(0, 0, 1440, 200);
const text = (text, id) => ({ role: "text", text, id });
const button = (text, id) => ({ role: "button", text, id, clickable: true });

/** A box as large as the screen that takes taps. */
function tappable(...views) {
  const children = views.map((view, at) => ({ ...view, bounds: rectOf(0, at * 100, 900, 90) }));
  return { role: "button", clickable: true, bounds: rectOf(0, 0, 1440, 3200), children };
}

function screenOf(...views) {
  const roots = views.map((view, at) => ({
    type: view.role,
    bounds: rectOf(0, at * 100, 900, 90),
    ...view,
  }));
  return buildScreen({ platform: "android", app: "app", size, windows: [{ kind: "app", roots }] });
}

Deno.test("a description finds its element by the first rule that fits, and no look-alike", () => {
  const cases: [string, object[], string][] = [
    ["Login", [button("Login help"), button("Login")], "text 1"],
    ["Login", [text("Login"), button("Login")], "text 1"],
    ["Login", [button("Login help"), { ...button("Login"), hidden: true }], "none"],
    ["Login button", [button("Login help"), text("Login")], "none"],
    ["Login button", [button("Sign in", "btn_login")], "id_words 0"],
    ["products", [button("Products"), { role: "list", id: "app:id/products" }], "id 1"],
    ["email input field", [text("Email"), { role: "textfield" }], "text_and_role 1"],
    ["Login button", [button("Log in")], "text_and_role 0"],
    ["Log in button", [tappable(text("Log in"), { role: "textfield" }, button("Help"))], "none"],
    ["Log in button", [{ ...tappable(text("Log in")), enabled: false }], "text_and_role 1"],
    ["Log in button", [tappable(text("Log in"), text("Welcome back"))], "none"],
    ["Wi-Fi title", [{ ...tappable(text("Wi-Fi"), button("Edit")), bounds: row }], "none"],
    ["Home Tab", [text("Home"), { ...text("Home"), selected: true }], "text_and_role 1"],
    ["cart button", [button("Add to cart"), button("Empty cart")], "none"],
    ["camera button", [button("Scan a code", "open_camera")], "paraphrase 0"],
    ["create note button", [button("Create a new note")], "paraphrase 0"],
    ["password field", [{ role: "textfield", hint: "Confirm password" }], "none"],
    ["Show menu button", [button("Show"), button("Show menu")], "text_and_role 1"],
    ["Blue mug row", [text("Blue")], "none"],
    ["More", [button("More\nTab 3 of 3"), text("No more news")], "clause 0"],
    ["Welcome", [text("Welcome back")], "only a part: 0"],
    ["Active", [text("Inactive"), text("Not active")], "only a part: 1"],
    ["Bezahlt", [text("Nicht bezahlt")], "only a part: 0"],
    ["Paid", [text("Order 17: Paid")], "clause 0"],
    ["支払済み", [text("注文：支払済み")], "clause 0"],
    ["$5.00", [text("-$5.00"), text("Refund: −$5.00")], "none"],
    ["5", [text("5,50"), text("12:5"), text("-5")], "only a part: 1"],
    ["1 item", [text("11 items"), text("21 item")], "none"],
    ["$4.5", [text("$4.50"), text("$4x5")], "none"],
    ["設定", [text("詳細設定を開く")], "only a part: 0"],
    ["Add", [button("Add"), button("Add")], "text 0 1"],
  ];
  for (const [words, views, expected] of cases) {
    const subject = proseSubject({ text: words, matched: new Map() });
    const { rule, nodes, partial } = choose(screenOf(...views), subject, "touch");
    assert.equal(
      [partial ? "only a part:" : rule, ...nodes.map(({ index }) => index)].join(" "),
      expected,
      words,
    );
  }
});

Deno.test("a value's binding survives a renamed id, but not its element going", () => {
  const among = (...views) => screenOf(text("Mug", "name"), ...views, text("2 left", "stock"));
  const screen = among(text("$4.50", "price"));
  const binding = bindingFor(screen, screen.nodes[1], { read: true });
  const found = (screen) => findBound(screen, binding).nodes.map((node) => node.text);
  assert.deepEqual(found(among(text("$1,024.00", "cost"))), ["$1,024.00"]);
  assert.deepEqual(found(among()), []);
  assert.deepEqual(found(among(text("Sold out", "notice"))), []);
});

Deno.test("any text finds the element that shows just that", () => {
  const random = seeded(4);
  for (let round = 0; round < 500; round++) {
    const words = `X${random.text(AWKWARD, 12)}${random.pick(["", " button", " row"])}`;
    const screen = screenOf(text(`${random.text(AWKWARD, 9)}${words}y`), text(words));
    const { nodes } = proseSubject({ text: words, matched: new Map() }).find(screen);
    assert.deepEqual(nodes.map(({ index }) => index), [1], words);
  }
});

sharedTest("on real screens a binding leads back to its own element, without drift", () => {
  let [elements, bound] = [0, 0];
  for (const file of sharedFiles("screens/android", ".xml")) {
    const { windows } = parseAndroidTree(Deno.readTextFileSync(file));
    const screen = buildScreen({ platform: "android", app: "app", size, windows });
    for (const [at, { node, line }] of outlineOf(screen).entries()) {
      const binding = bindingFor(screen, node, { read: at % 2 === 0 });
      elements++;
      if (!binding) continue;
      bound++;
      const { nodes, drift, ambiguity } = findBound(screen, binding);
      assert.deepEqual([nodes.map((it) => it.index), drift, ambiguity], [
        [node.index],
        undefined,
        undefined,
      ], `${file} ${line}`);
    }
  }
  assert.ok(bound > elements * 0.9, `${bound} of ${elements}`);
});

Deno.test("a caption means the checkbox on its own line, on either side", () => {
  const line = (view, row, x) => ({ ...view, bounds: rectOf(x, row * 100, 200, 90) });
  const box = { role: "checkbox", checkable: true };
  const screen = screenOf(
    ...[line(box, 0, 0), line(text("Milk"), 0, 200), line(box, 1, 0), line(text("Eggs"), 1, 200)],
    ...[line(text("Tea"), 2, 0), line(box, 2, 200)],
  );
  const found = ["Milk", "Eggs", "Tea"].map((name) =>
    proseSubject({ text: `${name} checkbox`, matched: new Map() }).find(screen).nodes[0].index
  );
  assert.deepEqual(found, [0, 2, 5]);
});

Deno.test("a bound text that says something else is not taken for it", () => {
  const saying = (words) => screenOf(text("Profile", "title"), text(words, "status"));
  const screen = saying("Saved 1 note");
  const binding = bindingFor(screen, screen.nodes[1]);
  assert.equal(findBound(saying("Saved 2 note"), binding).ambiguity, undefined);
  assert.match(findBound(saying("Something went wrong"), binding).ambiguity, /when it was bound/);
});
