/** Pages that are built as libraries build them, where the state lies beside the named element. */
import assert from "node:assert/strict";
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { browserLab, checkTwins } from "./table.ts";

const ENABLED = [{ mauto: "assert element_state --id pay --expected enabled --wait-ms 0" }];
const countIs = (
  count,
) => [{ mauto: `assert list_item_count --id orders --count ${count} --wait-ms 0` }];
const webComponent = (isBroken) =>
  `<x-button id="pay" style="cursor: pointer"><template shadowrootmode="open">
    <button ${isBroken ? "disabled" : ""}><slot></slot></button></template>Pay</x-button>`;

/** By name: the page, broken or sound, the steps, and the verdict on the broken one. */
const CASES = {
  "a web component's own button is disabled": [webComponent, ENABLED, "TEST_FAILED"],
  "Maestro reads only the component's attribute": [
    webComponent,
    [{ maestro: { assertVisible: { id: "pay", enabled: true } } }],
    "warn",
  ],
  "a box holds only a disabled button, or words beside it too": [
    (isBroken) => `<div id="pay">${isBroken ? "" : "Order 12"} <button disabled>Pay</button></div>`,
    ENABLED,
    "TEST_FAILED",
  ],
  "a table lies in a box with its pager": [
    (isBroken) =>
      `<div id="orders"><div><table><tr><td>Milk${isBroken ? "<tr><td>Tea" : ""}</table>
        <ul><li>1<li>2<li>3</ul></div></div>`,
    countIs(1),
    "TEST_FAILED",
  ],
  "a list lies in a box with its heading": [
    (isBroken) =>
      `<section id="orders"><h2>Orders</h2><a href="#all">See all</a><ul>${
        isBroken ? "" : "<li>Milk"
      }</ul></section>`,
    countIs(1),
    "TEST_FAILED",
  ],
  "a list's only card has a list of tags": [
    (isBroken) =>
      `<div id="orders"><div><h2>Milk</h2><ul><li>New<li>Cold</ul></div>${
        isBroken ? "<p>Tea" : ""
      }</div>`,
    countIs(1),
    "TEST_FAILED",
  ],
  "one of two cards has a table": [
    (isBroken) =>
      `<div id="orders"><div><h2>Milk</h2><table><tr><td>$4</table></div>${isBroken ? "<p>Tea" : ""}
        <div><h2>Jam</h2></div></div>`,
    countIs(2),
    "TEST_FAILED",
  ],
  "Maestro's below taps the next card's button": [
    (isBroken) =>
      `<article><h3>Mug</h3><p onclick="say('Added')">${isBroken ? "Sold out" : "Buy"}</p></article>
      <article><h3>Kettle</h3><p onclick="say('Added')">Buy</p></article>`,
    [{ maestro: { tapOn: { text: "Buy", below: "Mug" } } }],
    "warn",
  ],
  "an escaped pattern's words are a part of a line": [
    (isBroken) => `<button onclick="say('Total $${isBroken ? "" : 1}0.00')">Add</button>`,
    [{ tap: "Add" }, { maestro: { assertNotVisible: "\\$0\\.00" } }],
    "warn",
  ],
  "a box lies around all the rows": [
    (isBroken) => `<div id="orders"><div>${"<div>Milk</div>".repeat(isBroken ? 3 : 1)}</div></div>`,
    countIs(1),
    "VISION_REQUIRED",
  ],
  "a padded box lies around the rows, or a card has three lines": [
    (isBroken) =>
      `<div id="orders"><div style="padding: 8px">${
        (isBroken ? "<p>Milk <button>Remove</button></p>" : "<p><b>Name:</b> Milk</p>").repeat(3)
      }</div></div>`,
    countIs(1),
    "VISION_REQUIRED",
  ],
  "links are the rows, beside a pager with no numbers": [
    (isBroken) =>
      `<div id="orders">${'<div><a href="#">Milk</a></div>'.repeat(isBroken ? 4 : 2)}
        ${isBroken ? "<ul><li>Previous<li>Next</ul>" : ""}</div>`,
    countIs(2),
    "VISION_REQUIRED",
  ],
  "links are the pager of a list": [
    (isBroken) =>
      `<div id="orders"><ul>${"<li>Milk".repeat(isBroken ? 0 : 3)}</ul>
        <a href="#">Previous</a> <a href="#">Next</a></div>`,
    countIs(3),
    "TEST_FAILED",
  ],
  "cards stand side by side, or the cells of one row do": [
    (isBroken) =>
      `<div id="orders"><div style="display: flex">${
        (isBroken ? "<div><div><p>Milk<p>$4</div></div>" : "<div>Milk</div>").repeat(3)
      }</div></div>`,
    countIs(1),
    "VISION_REQUIRED",
  ],
  "a sideways list draws only its first cards": [
    (isBroken) =>
      `<div id="orders" style="width: 100px; overflow: auto">
        <div style="display: flex; width: ${isBroken ? 9000 : 120}px">
        ${'<div style="width: 60px">Milk</div>'.repeat(2)}</div></div>`,
    countIs(2),
    "VISION_REQUIRED",
  ],
  "a long list draws only its first rows": [
    (isBroken) =>
      `<div id="orders" style="height: 100px; overflow: auto"><div style="height: ${
        isBroken ? 9000 : 120
      }px">
        ${'<div style="height: 60px">Milk</div>'.repeat(2)}</div></div>`,
    countIs(2),
    "VISION_REQUIRED",
  ],
  "dots bounce in a spinner's box, or are hidden": [
    (isBroken) =>
      `<style>@keyframes bounce { to { scale: 0.5 } }</style><h1>Orders</h1><div class="page-loading">
        <p style="height: 9px; background: red; animation: bounce 1s infinite;
          visibility: ${isBroken ? "visible" : "hidden"}"></p></div>`,
    [{ mauto: "assert element_not_exists --role progress --wait-ms 0" }],
    "TEST_FAILED",
  ],
  "a block's words run out of the card that clips them": [
    (isBroken) =>
      `<div style="width: ${isBroken ? 90 : 300}px; overflow: hidden">
        <p id="total" style="width: 80px; white-space: nowrap">Total: 1,234,567.89 EUR</p></div>`,
    [{ mauto: "assert element_fully_visible --id total --wait-ms 0" }],
    "TEST_FAILED",
  ],
  "a logo moves its words out of sight, or a title runs off the page": [
    (isBroken) =>
      `<h1 id="name" style="width: 100px; height: 24px; text-indent: ${isBroken ? -40 : -9999}px;
        white-space: nowrap; background: red">Acme Corporation</h1>`,
    [{ mauto: "assert element_fully_visible --id name --wait-ms 0" }],
    "TEST_FAILED",
  ],
  "an error follows a status with a placeholder's words": [
    (isBroken) => {
      const words = "Enregistrement en cours, veuillez patienter…";
      return `<input placeholder="${words}"><p id="note" role="status"></p>
        <button onclick="note.textContent = '${words}'; doneAt = Date.now() + 900">Pay</button>
        <script>let doneAt = Infinity; setInterval(() => {
          if (Date.now() > doneAt) note.textContent = '${isBroken ? "Refused" : "Paid"}';
        }, 600)</script>`;
    },
    [{ tap: "Pay" }, { absent: "Refused" }],
    "TEST_FAILED",
  ],
  "a sheet's clear wrapper stays while its panel is off the screen": [
    (isBroken) =>
      `<h1>Shop</h1><div role="dialog" aria-label="Filters"
        style="position: fixed; inset: 0; pointer-events: none"><div style="position: absolute;
        inset: auto 0 0; background: #eee; translate: 0 ${
        isBroken ? 100 : 0
      }%"><p>Price</div></div>`,
    [{ mauto: "assert alert_present --wait-ms 0" }],
    "TEST_FAILED",
  ],
  "a pattern is written as in a shell, or is a required field's label": [
    (isBroken) => `<p>Email me if required</p><p>${isBroken ? "Error 500 again" : "Saved"}</p>`,
    ["Email*", "*Required", "*Error*"].map((it) => ({ maestro: { assertNotVisible: it } })),
    "warn",
  ],
  "a pattern lacks an escape": [
    (isBroken) => `<p>Late fee: $${isBroken ? "" : 1}4.50 today</p>`,
    [{ maestro: { assertNotVisible: ".*$4.50.*" } }],
    "warn",
  ],
  "only a margin sets a message's title apart": [
    (isBroken) =>
      `<button onclick="note.hidden = false">Pay</button><p id="note" hidden><b
        style="margin-right: 8px">Note</b>Card <b>4242</b> was ${
        isBroken ? "declined" : "charged"
      }`,
    [{ tap: "Pay" }, { absent: "Card 4242 was declined" }],
    "warn",
  ],
  "a code editor keeps the words that were not sent": [
    (isBroken) =>
      `<div id="note" class="CodeMirror" onclick="keys.focus()"><pre id="line">Type here</pre>
        <div style="height: 0; overflow: hidden">
          <textarea id="keys" oninput="line.textContent = value"></textarea></div></div>
      <button onclick="say(${isBroken} ? 'Try later' : keys.value)">Send</button>`,
    [{ type: "Hello team", into: "note" }, { tap: "Send" }, { see: "Hello team" }],
    "warn",
  ],
  "a code editor that had no keys only shows its code": [
    (isBroken) =>
      `<div class="CodeMirror"><pre>${isBroken ? "undefined" : "npm install"}</pre></div>
      <button onclick="say('Copied')">Copy</button>`,
    [{ tap: "Copy" }, { mauto: 'wait --text "npm install" --timeout-ms 300' }],
    "NODE_NOT_FOUND",
  ],
};

const IN_ARGENT = {
  "a translation is missing": [
    (isBroken) => `<h1>${isBroken ? "checkout.title" : "Checkout"}</h1>`,
    [{ see: "Checkout" }],
    "warn",
  ],
  "only a canvas's fallback has the words": [
    (isBroken) => isBroken ? "<canvas>Paid</canvas>" : "<p>Paid</p>",
    [{ argent: { assert: { visible: { text: "Paid" } } } }],
    "NODE_NOT_FOUND",
  ],
  "a socket that the tap opens fails to connect": [
    (isBroken) =>
      `<button onclick="say('One moment'); new WebSocket('ws://' + location.host + '/slow')
        .onerror = () => say('${isBroken ? "Could not load" : "Offline mode"}')">Connect</button>`,
    [{ tap: "Connect" }, { argent: { assert: { hidden: { text: "Could not load" } } } }],
    "TEST_FAILED",
  ],
  "a section fails to load once it has come into view": [
    (isBroken) =>
      `<button onclick="section.hidden = false">Invoices</button><p id="section" hidden>Yours</p>
      <script>new IntersectionObserver(([{ isIntersecting }]) => isIntersecting &&
        fetch("/slow").then(() => say("${isBroken ? "Could not load" : "3 invoices"}"))
      ).observe(section)</script>`,
    [{ tap: "Invoices" }, { argent: { assert: { hidden: { text: "Could not load" } } } }],
    "TEST_FAILED",
  ],
};

Deno.test("a library's widget does not hide a broken page", async (t) => {
  const pages = { "/slow": () => new Promise((done) => setTimeout(done, 300, "")) };
  await using site = servePages(pages);
  await using lab = await browserLab(["maestro", "argent"]);
  const show = (html) => site.add(page(html));
  await checkTwins(t, lab, "maestro", show, CASES);
  await checkTwins(t, lab, "argent", show, IN_ARGENT);

  await t.step("a dimmed page may have a dialog, though nothing is marked as one", async () => {
    const styles = {
      "background: #0008": null,
      "background: linear-gradient(#0004, #0008)": null,
      "backdrop-filter: blur(4px)": null,
      "background: linear-gradient(#fff, #eee)": false,
      "background: #fff": false,
    };
    for (const [style, pass] of Object.entries(styles)) {
      await lab.mauto(
        "open-url",
        show(`<div style="position: fixed; inset: 0; ${style}"><p>Error</div>`),
      );
      const reply = await lab.mauto("assert", "alert_present", "--wait-ms", "0");
      assert.equal(reply.data.pass, pass);
    }
  });
});
