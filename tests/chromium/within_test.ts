/** What `--within` takes for a row on a page. */
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { browserLab, checkTwins } from "./table.ts";

const apart = (...parts) =>
  `<div style="display: flex; justify-content: space-between">${parts.join("")}</div>`;
const lines = (...texts) => `<div>${texts.map((it) => `<p>${it}</p>`).join("")}</div>`;

/** Order 11 is overdue, and order 12 only on the broken page. `row(title, state)` draws one. */
const orders = (row, top = "") => (isBroken) =>
  `${top}<div>${row("Order 11", "Overdue")}${row("Order 12", isBroken ? "Overdue" : "Paid")}</div>`;

const notOverdue = (html, verdict = "TEST_FAILED") => [
  html,
  [{ mauto: 'assert element_not_exists --text Overdue --within "Order 12"' }],
  verdict,
];

const card = (tag) => (title, state) =>
  `<div style="border: 1px solid"><div><${tag}>${title}</${tag}><button>Edit</button></div>
    ${lines("$25", state)}</div>`;
const columns = (title, state) => apart(lines(title, "Due on 3 May"), lines("$25", state));
const cells = (title, state) => apart(`<span>${title}</span>`, `<span>${state}</span>`);

const tall = (tag) => (isBroken) =>
  `<${tag} style="height: 100vh"><h2>Order 12</h2><p>${isBroken ? "Overdue" : "Paid"}</p></${tag}>`;

const CASES = {
  "a card has a heading in its header": notOverdue(orders(card("h3"))),
  "a card has a bold title in its header": notOverdue(orders(card("b"))),
  "a card has a title and a count in its header": notOverdue(
    orders((title, state) => `<div>${cells(title, 2)}${lines("$25", state)}</div>`),
  ),
  "a row has two columns of two lines": notOverdue(orders(columns), "warn"),
  "so has a list's item": notOverdue(orders((...row) => `<ul><li>${columns(...row)}</ul>`)),
  "a list's item has a button, and two lines of two texts": notOverdue(
    orders((title, state) =>
      `<li><div>${cells(title, "$25")}${cells("3 May", state)}</div><button>Pay</button></li>`
    ),
    "warn",
  ),
  "a card has a table in its body": notOverdue(
    orders((title, state) =>
      `<div><div><h5>${title}</h5></div><div><table><tr><td>Invoice<td>${state}</table></div></div>`
    ),
  ),
  "a section fills the screen": notOverdue(tall("section")),
  "so does a box, which may be the page": notOverdue(tall("div"), "warn"),
  "a card's price is a heading too": notOverdue(
    orders((title, state) =>
      `<div><h3>${title}</h3><p>Mug</p><h3>$25/mo</h3><p>${state}</p></div>`
    ),
  ),
  "a section has filters before its only card": [
    (isBroken) =>
      `<section style="height: 100vh"><div><button>Paid</button></div>
        <div><h3>Order 12</h3><p>${isBroken ? "Overdue" : "Paid"}</p></div></section>`,
    [{ mauto: 'assert element_exists --text Paid --within "Order 12"' }],
    "TEST_FAILED",
  ],
  "an article has its heading in a section": notOverdue(
    orders((title, state) =>
      `<article><section><h3>${title}</h3></section><section>${
        lines("$25", state)
      }</section></article>`
    ),
  ),
  "a table has a caption": notOverdue(
    orders((title, state) =>
      `<table><caption>${title}</caption><tr><td>Invoice<td>${state}</table>`
    ),
  ),
  "a table's bodies have a head each": notOverdue(orders(
    (title, state) => `<tbody><tr><th colspan="2">${title}<tr><td>Invoice<td>${state}</tbody>`,
    "<table>",
  )),
  "sections have only their headings": [
    (isBroken) =>
      `<div><h2>Order 12</h2><p>${
        isBroken ? "Overdue" : "Paid"
      }</p><h2>Order 13</h2><p>Paid</p></div>
      <div><h2>Notes</h2></div>`,
    [{ mauto: 'assert element_exists --text Paid --within "Order 12"' }],
    "TEST_FAILED",
  ],
  "each row is a disclosure": notOverdue(
    orders((title, state) => `<details open><summary>${title}</summary><p>${state}</p></details>`),
  ),
  "the page's header has the name too": notOverdue(
    orders(cells, "<header><span>Order 12</span> <button>Close</button></header>"),
  ),
  "an article has rows, and only another row has the button": [
    (isBroken) =>
      `<article><h2>Team</h2><div><span>Alice</span> ${
        isBroken ? "" : "<button>Remove</button>"
      }</div>
        <div><span>Bob</span> <button>Remove</button></div></article>`,
    [{ mauto: "assert element_exists --text Remove --within Alice" }],
    "TEST_FAILED",
  ],
  "an item has a comment and its reply, and only the reply has the button": [
    (isBroken) =>
      `<li><div><b>Alice</b><p>Nice</p>${isBroken ? "" : "<button>Remove</button>"}</div>
        <div><b>Bob</b><p>Thanks</p><button>Remove</button></div></li>`,
    [{ mauto: "assert element_exists --text Remove --within Alice" }],
    "TEST_FAILED",
  ],
  "a table's row has only its head left": [
    (isBroken) =>
      `<table><tr><th>Alice<td>${isBroken ? "" : "<button>Remove</button>"}
        <tr><th>Bob<td><button>Remove</button></table>`,
    [{ mauto: "assert element_exists --text Remove --within Alice" }],
    "TEST_FAILED",
  ],
  "the next tile has a price for its title": [
    (isBroken) =>
      apart(lines("Free", isBroken ? "Your current plan" : "Unlimited"), lines("$9", "Unlimited")),
    [{ mauto: "assert element_exists --text Unlimited --within Free" }],
    "TEST_FAILED",
  ],
  "a grid has rows of tiles, and only the next tile has the figure": [
    (isBroken) =>
      [[["Open", isBroken ? 3 : 7], ["Closed", 7]], [["New", 1], ["Old", 2]]].map((tiles) =>
        `<div style="display: grid; grid: auto / 2fr 1fr">${
          tiles.map((it) => lines(...it)).join("")
        }</div>`
      ).join(""),
    [{ mauto: "assert element_exists --text 7 --within Open" }],
    "TEST_FAILED",
  ],
};

Deno.test("a check keeps to its own row, and to all of it", async (t) => {
  await using site = servePages();
  await using lab = await browserLab(["maestro"]);
  await checkTwins(t, lab, "maestro", (html) => site.add(page(html)), CASES);
});
