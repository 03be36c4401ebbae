/** Checks that hold on a page, though it may not have done its work. */
import assert from "node:assert/strict";
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { assertVerdict, browserLab, checkTwins } from "./table.ts";

const card = (title, state) =>
  `<div style="border: 1px solid"><div>${title}<button>Edit</button></div>
    <div><p>$25</p><p>${state}</p></div></div>`;
const cards = (tag) => (isBroken) =>
  card(`<${tag}>Order 11</${tag}>`, "Overdue") +
  card(`<${tag}>Order 12</${tag}>`, isBroken ? "Overdue" : "Paid");
const notOverdue = [{ mauto: 'assert element_not_exists --text Overdue --within "Order 12"' }];

const cell = (day) =>
  `<span style="width: 40px">${day}<i style="display: block; height: 4px"></i></span>`;

const search = (debounceMs) => [
  (isBroken) =>
    `<input id="query" oninput="clearTimeout(window.timer); timer = setTimeout(() =>
      mugs.innerHTML = '<li>${isBroken ? "No results" : "Blue mug"}', ${debounceMs})">
    <ul id="mugs"><li>Blue mug<li>Red mug</ul>`,
  [{ type: "blue", into: "query" }, { mauto: 'assert element_exists --text "Blue mug"' }],
  "TEST_FAILED",
];

const fadingRow = (opacity) => [
  (isBroken) =>
    `<button id="drop">Delete</button><p id="mug">Mug</p><p id="cup">Cup</p><script>drop.onclick = () => {
      const row = ${isBroken ? "cup" : "mug"};
      say("Deleted");
      row.animate({ opacity: ${opacity} }, 400).onfinish = () => row.remove();
    }</script>`,
  [{ tap: "Delete" }, { mauto: "wait --text Cup --timeout-ms 800" }],
  "NODE_NOT_FOUND",
];

const soon = (visible) => ({ visible, timeout: 1500 });

/** By name: the page, broken or sound, the steps, and the verdict on the broken one. */
const CASES = {
  "a search leaves its old list up until a long debounce ends": search(900),
  "a search leaves its old list up until a short debounce ends": search(450),
  "a short debounce spoils a total that was right before the typing": [
    (isBroken) =>
      `<p id="total">Total 10</p><input id="code" oninput="clearTimeout(window.timer);
        timer = setTimeout(() => total.textContent = 'Total ${isBroken ? 0 : 10}', 450)">`,
    [{ type: "SALE", into: "code" }, { maestro: { extendedWaitUntil: soon("Total 10") } }],
    "NODE_NOT_FOUND",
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
  "the first save's toast still shows after the second": [
    (isBroken) =>
      `<div id="toasts" style="position: fixed; top: 200px"></div>
      <script>const toast = () => toasts.insertAdjacentHTML("beforeend", "<p role=alert>Saved")</script>
      <button onclick="toast()">Save name</button>
      <button onclick="say('Edited'); ${isBroken ? "" : "toast()"}">Save email</button>`,
    [{ tap: "Save name" }, { see: "Saved" }, { tap: "Save email" }, { see: "Saved" }],
    "warn",
  ],
  "a card has a heading in its header": [cards("h3"), notOverdue, "TEST_FAILED"],
  "a card has a bold title in its header": [cards("b"), notOverdue, "TEST_FAILED"],
  "an article has rows, and only another row has the button": [
    (isBroken) =>
      `<article><h2>Team</h2><div><span>Alice</span> ${
        isBroken ? "" : "<button>Remove</button>"
      }</div>
        <div><span>Bob</span> <button>Remove</button></div></article>`,
    [{ mauto: "assert element_exists --text Remove --within Alice" }],
    "TEST_FAILED",
  ],
  "a count in a fixed bar is no toast": [
    (isBroken) =>
      `<div style="position: fixed; top: 200px"><span id="count" role="status">1 item</span></div>
      <button onclick="say('Sorted'); ${isBroken ? "count.remove()" : ""}">Sort</button>`,
    [{ tap: "Sort" }, { mauto: 'assert element_exists --text "1 item"' }],
    "TEST_FAILED",
  ],
  "a spinner has a title, and an ornament pulses": [
    (isBroken) =>
      `<style>@keyframes turn { to { opacity: 0.5 } } [class] { animation: turn 1s infinite }</style>
      <button onclick="busy.hidden = false">Pay</button><div id="busy" hidden>${
        isBroken
          ? '<svg class="spin" width="20" height="20"><title>Spinner</title></svg>'
          : '<p>Paid<div class="animate-pulse" style="filter: blur(9px); height: 99px"></div>'
      }</div>`,
    [{ tap: "Pay" }, { absent: "Payment failed" }],
    "warn",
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
  "an error comes and goes while another request is open": [
    (isBroken) =>
      `<button id="save">Save</button><script>save.onclick = async () => {
        say("Saving");
        await fetch("/slow", { method: "POST" }).then(() => fetch("/slow?again"));
        say("${isBroken ? "Could not save" : "Saved"}");
        await fetch("/slow?list").then(() => fetch("/slow?more"));
        say("");
      }</script>`,
    [{ tap: "Save" }, { absent: "Could not save" }],
    "warn",
  ],
  "a toast goes during a request, or with its own before the next one": [
    (isBroken) =>
      `<button id="save">Save</button><script>save.onclick = async () => {
        const toast = document.body.appendChild(document.createElement("p"));
        Object.assign(toast, { role: "alert", style: "position: fixed", textContent: "Not saved" });
        if (${isBroken}) setTimeout(() => toast.remove(), 2200);
        await fetch("/slower", { method: "POST" });
        toast.remove();
        await fetch("/slow");
      }</script>`,
    [{ tap: "Save" }, { absent: "Not saved" }],
    "warn",
  ],
  "a choice is only in a dropdown that was opened by the box around it": [
    (isBroken) =>
      `<div id="country" onclick="choice.hidden = false"><div id="shown" role="combobox">France</div></div>
      <p id="choice" hidden onclick="shown.textContent = 'Germany'; hidden = true">Germany</p>
      <button onclick="say('${isBroken ? "Error" : "Germany"}')">Save</button>`,
    [{ mauto: "tap --id country" }, { tap: "Germany" }, { tap: "Save" }, { see: "Germany" }],
    "warn",
  ],
  "a menu is opened before the page has heard what it may hold": [
    (isBroken) =>
      `<button onclick="menu.hidden = false">Menu</button><div id="menu" hidden>Profile</div>
      <script>fetch("/slowish")
        .then(() => menu.insertAdjacentHTML("beforeend", "<p>${
        isBroken ? "Admin" : "Help"
      }"))</script>`,
    [{ tap: "Menu" }, { mauto: "wait --gone --text Admin --timeout-ms 0" }],
    "VERIFY_TIMEOUT",
  ],
  "a toggle is off only until its setting has loaded": [
    (isBroken) =>
      `<button onclick="news.hidden = false; fetch('/slow').then(() => news.checked = ${isBroken})">
      Settings</button><input type="checkbox" id="news" hidden>`,
    [{ tap: "Settings" }, { maestro: { extendedWaitUntil: soon({ id: "news", checked: false }) } }],
    "NODE_NOT_FOUND",
  ],
  "a button is disabled only until the typed name has been checked": [
    (isBroken) =>
      `<input id="user" oninput="clearTimeout(window.timer); timer = setTimeout(() =>
        fetch('/slow').then(() => join.disabled = ${!isBroken}), 300)">
      <button id="join" disabled>Join</button>`,
    [
      { type: "admin", into: "user" },
      { maestro: { extendedWaitUntil: soon({ id: "join", enabled: false }) } },
    ],
    "NODE_NOT_FOUND",
  ],
  "a late reply raises a count a second time": [
    (isBroken) =>
      `<p id="cart">Cart (0)</p><button id="add">Add</button><script>let count = 0;
      add.onclick = () => fetch("/slow", { method: "POST" }).then(() => {
        cart.textContent = "Cart (" + (${isBroken} ? 1 : ++count) + ")";
        say("Added");
      })</script>`,
    [{ tap: "Add" }, { see: "Added" }, { tap: "Add" }],
    "warn",
  ],
  "a bar with a value is no spinner, unless it moves": [
    (isBroken) =>
      `<button id="save">Save</button><progress id="bar" value="2" max="20" hidden></progress>
      <script>save.onclick = () => {
        bar.hidden = false;
        if (${isBroken}) setInterval(() => ++bar.value === 20 && say("Error"), 100);
      }</script>`,
    [{ tap: "Save" }, { mauto: "wait --gone --text Error --timeout-ms 0" }],
    "VERIFY_TIMEOUT",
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
  "a menu fades out with the option that was tapped": [
    (isBroken) =>
      `<p id="menu" style="transition: opacity 400ms"><button id="peru">Peru</button></p><script>
      peru.onclick = () => (menu.style.opacity = 0, say("${
        isBroken ? "Norway" : "Peru"
      }"))</script>`,
    [{ tap: "Peru" }, { mauto: "wait --text Peru --timeout-ms 800" }],
    "NODE_NOT_FOUND",
  ],
  "a counter rolls past a digit": [
    (isBroken) =>
      `<button id="add">Add</button><div style="height: 20px; line-height: 20px; overflow: hidden">
      <div id="reel" style="transition: margin 600ms linear"><div>1</div><div>2</div><div>3</div></div></div>
      <script>add.onclick = () => reel.style.marginTop = "${isBroken ? -40 : -20}px"</script>`,
    [{ tap: "Add" }, { mauto: "wait --text 2 --timeout-ms 1000" }],
    "NODE_NOT_FOUND",
  ],
  "an error is revealed a few frames after a reply": [
    (isBroken) =>
      `<button id="save">Save</button><script>
      const frames = (left) => left ? requestAnimationFrame(() => frames(left - 1)) : say("${
        isBroken ? "Error" : "Saved"
      }");
      save.onclick = () => (say("Sent"), fetch("/slow", { method: "POST" }).then(() => frames(5)))</script>`,
    [{ tap: "Save" }, { mauto: "wait --gone --text Error --timeout-ms 0" }],
    "VERIFY_TIMEOUT",
  ],
  "a switch is drawn beside the input that it hides": [
    (isBroken) =>
      `<input id="news" type="checkbox" role="switch" aria-checked="false" style="all: unset; position: absolute">
      <span style="cursor: pointer; padding: 9px 20px" onclick="news.ariaChecked = ${!isBroken}"></span>`,
    [{ tapId: "news" }, { mauto: "assert element_state --id news --expected checked" }],
    "TEST_FAILED",
  ],
  "a page draws in a loop of frames and timers": [
    (isBroken) =>
      `<button id="play">Play</button><script>const draw = () => setTimeout(requestAnimationFrame, 0, draw);
      play.onclick = () => (draw(), say("${isBroken ? "Error" : "Playing"}"))</script>`,
    [{ tap: "Play" }, { mauto: "wait --gone --text Error --timeout-ms 0" }],
    "VERIFY_TIMEOUT",
  ],
  "the wrong row fades out": fadingRow("[1, 0]"),
  "the wrong row fades out by one keyframe": fadingRow("0"),
  "a button is pressed": [
    (isBroken) => `<button aria-pressed="${isBroken}">Grid</button>`,
    [{ maestro: { assertVisible: { text: "Grid", selected: false } } }],
    "warn",
  ],
  "a page holds back what its first reply has brought": [
    (isBroken) =>
      `<h1>Shop</h1><script>fetch("/slow").then(() => setTimeout(say, 280, "${
        isBroken ? "Admin" : "Guest"
      }"))</script>`,
    [{ mauto: "wait --gone --text Admin --timeout-ms 3000" }],
    "VERIFY_TIMEOUT",
  ],
  "a page pauses before it asks for its first data": [
    (isBroken) =>
      `<h1>Shop</h1><script>setTimeout(() => fetch("/slow").then(() => say("${
        isBroken ? "Admin" : "Guest"
      }")), 280)</script>`,
    [{ mauto: "wait --gone --text Admin --timeout-ms 3000" }],
    "VERIFY_TIMEOUT",
  ],
};

Deno.test("a broken page does not pass on what was there anyway", async (t) => {
  const after = (ms) => () => new Promise((done) => setTimeout(done, ms, new Response("")));
  const pages = { "/slow": after(600), "/slowish": after(1500), "/slower": after(3000) };
  await using site = servePages(pages);
  await using lab = await browserLab(["maestro"]);
  let shown = 0;
  function show(html) {
    pages[`/${++shown}`] = page(html);
    return site.url(`/${shown}`);
  }
  await checkTwins(t, lab, "maestro", show, CASES);

  await t.step("a dialog that shows nothing is no alert", async () => {
    for (const [content, pass] of [["", null], ["Sure?", true], ["<button>OK</button>", true]]) {
      pages[`/${++shown}`] = page(
        `<div role="dialog" style="position: fixed; inset: 0; background: #0008">${content}</div>`,
      );
      await lab.mauto("open-url", site.url(`/${shown}`));
      const reply = await lab.mauto("assert", "alert_present", "--wait-ms", "0");
      assert.equal(reply.data.pass, pass, JSON.stringify(reply));
    }
  });

  await t.step("a strict run does not pass on what a page had cached", async () => {
    for (const [saved, verdict] of [["0 items", "NODE_NOT_FOUND"], ["2 items", "pass"]]) {
      pages[`/${++shown}`] = page(`<h1 id="cart">2 items</h1><script>
        fetch("/slow").then(() => cart.textContent = "${saved}")</script>`);
      const options = { flags: ["--strict"], waitMs: 3000 };
      const steps = [{ see: "2 items" }];
      assertVerdict(await lab.run("maestro", site.url(`/${shown}`), steps, options), verdict);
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
