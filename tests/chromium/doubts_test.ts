/** Checks that a broken page could satisfy by its layout or its markup. */
import assert from "node:assert/strict";
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { assertVerdict, browserLab, checkTwins } from "./table.ts";

const cell = (day) =>
  `<span style="width: 40px">${day}<i style="display: block; height: 4px"></i></span>`;

/** By name: the page, broken or sound, the steps, and the verdict on the broken one. */
const CASES = {
  "a tab that was left lies behind the open one, or shows through it": [
    (isBroken) =>
      `<div style="position: absolute; inset: 0; z-index: -1"><p aria-hidden="true">Welcome</p></div>
      <div style="position: absolute; inset: 0; background: ${
        isBroken ? "none" : "white"
      }">Cart</div>`,
    [{ mauto: "assert element_not_exists --text Welcome --wait-ms 0" }],
    "TEST_FAILED",
  ],
  "a positioned box lies over a part of a button": [
    (isBroken) =>
      `<div style="position: relative"><button style="width: 300px; height: 48px">Pay</button>
      <i style="position: absolute; top: 0; left: 270px; height: 24px; background: red;
        width: ${isBroken ? 90 : 24}px"></i></div>`,
    [{ mauto: "assert element_fully_visible --text Pay --wait-ms 0" }],
    "TEST_FAILED",
  ],
  "a ribbon lies over a title's words, or beside them": [
    (isBroken) =>
      `<div style="position: relative"><h2>Blue mug</h2><i style="position: absolute; top: 0;
        left: ${isBroken ? 60 : 200}px; width: 90px; height: 24px; background: red"></i></div>`,
    [{ mauto: 'assert element_fully_visible --text "Blue mug" --wait-ms 0' }],
    "TEST_FAILED",
  ],
  "a sidebar has a heading before the page's": [
    (isBroken) =>
      `<div style="display: flex"><aside><h1>Settings</h1></aside><nav><h2>Acme</h2></nav>
        <main><h1>${isBroken ? "Not found" : "Settings"}</h1></main></div>`,
    [{ mauto: "assert screen_title --expected Settings" }],
    "TEST_FAILED",
  ],
  "a drawer is still open over the page's heading": [
    (isBroken) =>
      `<h1>Shop</h1><aside role="dialog" ${isBroken ? "" : "hidden"}
        style="position: fixed; inset: 0; background: white"><h2>Cart</h2></aside>`,
    [{ mauto: "assert screen_title --expected Shop" }],
    "TEST_FAILED",
  ],
  "a list has a blank row, and not only a divider": [
    (isBroken) => `<ul id="tasks"><li>Milk<li style="height: ${isBroken ? 40 : 1}px"></ul>`,
    [{ mauto: "assert list_item_count --id tasks --count 1" }],
    "VISION_REQUIRED",
  ],
  "only a radio button's value has the words": [
    (isBroken) =>
      `<label><input type="radio" value="cancelled">Cancel it</label>
      <p>${isBroken ? "Open" : "Cancelled"}</p>`,
    [{ see: "Cancelled" }],
    "warn",
  ],
  "only a radio button's value fits the pattern": [
    (isBroken) =>
      `<label><input type="radio" value="cancelled">Stop it</label>
      <p>${isBroken ? "Not cancelled" : "Cancelled today"}</p>`,
    [{ see: "Cancel.*" }],
    "warn",
  ],
  "a pattern fits a value that its label shows too": [
    (isBroken) =>
      `<label><input type="radio" value="express">${
        isBroken ? "Fast" : "Express"
      } delivery</label>`,
    [{ see: "(Express|Standard)" }],
    "warn",
  ],
  "a word with soft hyphens is not absent": [
    (isBroken) => `<p>${isBroken ? "Netz&shy;werk&shy;fehler" : "Fertig"}</p>`,
    [{ absent: "Netzwerkfehler" }],
    "TEST_FAILED",
  ],
  "a box has only its picture's label": [
    (isBroken) =>
      `<div id="user"><img alt="Avatar" width="30" height="30"><p>${
        isBroken ? "" : "Ada"
      }</p></div>`,
    [{ mauto: "assert text_not_empty --id user" }],
    "VISION_REQUIRED",
  ],
  "a bar floats over the lower part of a button": [
    (isBroken) =>
      `<button id="pay" style="position: fixed; bottom: ${
        isBroken ? 35 : 60
      }px; height: 50px">Pay</button>
      <div style="position: fixed; inset: auto 0 0; height: 52px; background: #333">Cookies</div>`,
    [{ mauto: "assert element_fully_visible --id pay" }],
    "TEST_FAILED",
  ],
  "a choice is only in a dropdown that was opened by the box around it": [
    (isBroken) =>
      `<div id="country" onclick="choice.hidden = false"><div id="shown" role="combobox">France</div></div>
      <p id="choice" hidden onclick="shown.textContent = 'Germany'; hidden = true">Germany</p>
      <button onclick="say('${isBroken ? "Error" : "Germany"}')">Save</button>`,
    [{ mauto: "tap --id country" }, { tap: "Germany" }, { tap: "Save" }, { see: "Germany" }],
    "warn",
  ],
  "a badge floats along with its button, and a bar does not": [
    (isBroken) =>
      `<header style="position: sticky; top: 0"><button id="cart" style="height: 44px">Cart</button>
      <b style="position: absolute; left: 30px; background: red">2</b></header>${
        isBroken
          ? '<div style="position: fixed; inset: 0 0 auto; height: 20px; background: #333"></div>'
          : ""
      }`,
    [{ mauto: "assert element_fully_visible --id cart" }],
    "TEST_FAILED",
  ],
  "a list of options still shows its prompt": [
    (isBroken) =>
      `<select id="size"><option value="">Choose<option ${
        isBroken ? "" : "selected"
      }>Large</select>`,
    [{ mauto: "assert text_not_empty --id size" }],
    "TEST_FAILED",
  ],
  "the browser shows a field's error": [
    (isBroken) =>
      `<input id="code"><button id="save">Save</button><script>save.onclick = () => {
        say("Checked");
        code.setCustomValidity("Wrong code");
        code.${isBroken ? "reportValidity" : "checkValidity"}();
      }</script>`,
    [{ tap: "Save" }, { absent: "Wrong code" }],
    "warn",
  ],
  "a box has its state on the input of its label": [
    (isBroken) =>
      `<input id="news" type="checkbox" ${
        isBroken ? "checked" : ""
      }><label for="news">News</label>`,
    [{ maestro: { assertVisible: { text: "News", checked: false } } }],
    "warn",
  ],
  "a field's wrapper has its label": [
    (isBroken) =>
      `<div id="email"><label for="own">Email</label>
        <div><input id="own" value="${isBroken ? "" : "a@b.co"}"></div></div>`,
    [{ mauto: "assert text_not_empty --id email" }],
    "TEST_FAILED",
  ],
  "a value has only its label": [
    (isBroken) =>
      `<div id="total" aria-label="Total" style="height: 20px">${isBroken ? "" : "$5"}</div>`,
    [{ mauto: "assert text_not_empty --id total" }],
    "TEST_FAILED",
  ],
  "a field's test id is on the box around it": [
    (isBroken) =>
      `<div data-testid="coupon"><label for="code">Coupon</label><input id="code" ${
        isBroken ? "disabled" : ""
      }></div>`,
    [{ maestro: { assertVisible: { id: "coupon", enabled: true } } }],
    "warn",
  ],
  "a switch asks before it flips": [
    (isBroken) =>
      `<label><input id="lock" type="checkbox" onclick="${
        isBroken ? "say('No')" : "ask.showModal()"
      }; return false">Lock</label>
      <dialog id="ask">Enter a PIN</dialog>`,
    [{ tapId: "lock" }],
    "warn",
  ],
  "a badge gives each digit an element": [
    (isBroken) =>
      `<p style="display: flex"><span>1</span>${isBroken ? "<span>1</span>" : ""}</p>
      <p style="display: flex; gap: 8px"><span>2</span><span>3</span></p>
      <p style="display: flex">${cell(15)}${cell(16)}</p>`,
    [{ see: "1" }, { see: "2" }, { see: "15" }],
    "warn",
  ],
  "a price gives its decimals an element": [
    (isBroken) =>
      `<p style="display: flex"><span>25</span><span>${isBroken ? ".99" : ".00"}</span></p>`,
    [{ see: "25" }],
    "warn",
  ],
  "only a sheet's padding is in view": [
    (isBroken) =>
      `<p style="position: fixed; inset: auto 0 0; margin: 0; padding: 24px;
        translate: 0 calc(100% - ${isBroken ? 14 : 50}px)">Changes saved</p>`,
    [{ mauto: 'wait --text "Changes saved"' }],
    "warn",
  ],
  "a switch is drawn beside the input that it hides": [
    (isBroken) =>
      `<input id="news" type="checkbox" role="switch" aria-checked="false" style="all: unset; position: absolute">
      <span style="cursor: pointer; padding: 9px 20px" onclick="news.ariaChecked = ${!isBroken}"></span>`,
    [{ tapId: "news" }, { mauto: "assert element_state --id news --expected checked" }],
    "TEST_FAILED",
  ],
  "only the file input has the name of an upload": [
    (isBroken) =>
      `<input type="file" id="file"><p id="list"></p>
      <button onclick="list.textContent = ${isBroken} ? 'Failed' : file.files[0].name">Send</button>`,
    // The flow uploads its own file.
    [{ mauto: "upload maestro.yaml --id file" }, { tap: "Send" }, { see: "maestro.yaml" }],
    "warn",
  ],
  "only the search field of the results has the query": [
    (isBroken) =>
      `<input id="first" aria-label="Search"><button onclick="document.body.innerHTML =
        '<input type=search aria-label=Refine value=Mug><p>${
        isBroken ? "None" : "<a href=/><img>Mug</a>"
      }'">Go</button>`,
    [{ type: "Mug", into: "first" }, { tap: "Go" }, { see: "Mug" }],
    "warn",
  ],
  "a button is pressed": [
    (isBroken) => `<button aria-pressed="${isBroken}">Grid</button>`,
    [{ maestro: { assertVisible: { text: "Grid", selected: false } } }],
    "warn",
  ],
};

Deno.test("a broken page does not pass on what was there anyway", async (t) => {
  await using site = servePages();
  await using lab = await browserLab(["maestro"]);
  const show = (html) => site.add(page(html));
  await checkTwins(t, lab, "maestro", show, CASES);

  await t.step("a dialog that shows nothing is no alert", async () => {
    for (const [content, pass] of [["", null], ["Sure?", true], ["<button>OK</button>", true]]) {
      const url = show(
        `<div role="dialog" style="position: fixed; inset: 0; background: #0008">${content}</div>`,
      );
      await lab.mauto("open-url", url);
      const reply = await lab.mauto("assert", "alert_present", "--wait-ms", "0");
      assert.equal(reply.data.pass, pass, JSON.stringify(reply));
    }
  });
});

Deno.test("an element with a generated id is known by its test id and its label", async () => {
  await using site = servePages({
    "/": page(`<p id="r1" data-testid="name-error">Too short</p>
      <label for="r2">Name</label><p><input id="r2" autofocus oninput="say(value)">`),
  });
  await using lab = await browserLab(["scenario", "argent"]);
  const run = (format, ...steps) => lab.run(format, site.url("/"), steps, { waitMs: 500 });
  assertVerdict(await run("scenario", { absent: "name-error" }), "VERIFY_TIMEOUT");
  assertVerdict(
    await run("argent", { argent: { assert: { hidden: { id: "name-error" } } } }),
    "TEST_FAILED",
  );
  const typing = { argent: { type: { into: "Name", text: "Ada", submit: false } } };
  assertVerdict(
    await run("argent", typing, { mauto: "assert element_text --id r2 --expected Ada" }),
    "pass",
  );
});
