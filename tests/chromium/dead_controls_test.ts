/** Dead controls, at which the browser or the page's style still changes something. */
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { browserLab, checkTwins } from "./table.ts";

/** By name: the page, broken or sound, the steps, and the verdict on the broken one. */
const CASES = {
  "a button's border widens as it takes the focus": [
    (isBroken) =>
      `<style>button { border: 1px solid } button:focus { border-width: 2px }</style>
      <button onclick="dataset.pressed = 1; ${isBroken} || say('Paid')">Pay</button><p>Terms</p>`,
    [{ tap: "Pay" }],
    "warn",
  ],
  "a card lifts under the mouse": [
    (isBroken) =>
      `<style>div:hover { translate: 0 -4px }</style>
      <div><h2>Mug</h2><button onclick="${isBroken} || say('Paid')">Pay</button></div>`,
    [{ tap: "Pay" }],
    "warn",
  ],
  "a field formats its text as a button takes the focus": [
    (isBroken) =>
      `<input id="sum" onblur="value = '$' + value + '.00'">
      <button onclick="${isBroken} || (sum.value = '')">Pay</button>`,
    [{ type: "25", into: "sum" }, { tap: "Pay" }],
    "warn",
  ],
  "a button disables the field that it has made format its text": [
    (isBroken) =>
      `<input id="sum" onblur="value = '$' + value">
      <button onclick="sum.disabled = ${!isBroken}">Pay</button>`,
    [{ type: "25", into: "sum" }, { tap: "Pay" }],
    "warn",
  ],
  "a picture grows under the mouse, or a button moves it with no change of the DOM": [
    (isBroken) =>
      `<style>div:hover svg { scale: 1.1 }</style><div><button onclick="${isBroken} ||
        map.animate({ translate: '0 200px' }, { fill: 'forwards' })">Move</button>
      <p style="margin-top: 40px"><svg id="map" width="360" height="360"></svg></div>`,
    [{ tap: "Move" }],
    "warn",
  ],
  "a button outside a menu closes it, with no change of the DOM": [
    (isBroken) =>
      `<style>:not(:checked) + nav { display: none }</style>
      <button onclick="isOpen.checked = ${isBroken}">Close</button>
      <input type="checkbox" id="isOpen" checked hidden>
      <nav><a href="#a">Cart</a><br><a href="#b">Orders</a></nav>`,
    [{ tap: "Close" }],
    "warn",
  ],
  "a select takes its choice back at once": [
    (isBroken) =>
      `<select onchange="${!isBroken} || (selectedIndex = 0)"><option>9:00<option>9:30</select>`,
    [{ tap: "9:00" }, { tap: "9:30" }],
    "warn",
  ],
  "a select is a menu, and goes back to its prompt": [
    (isBroken) =>
      `<select onchange="${isBroken} || say('Sent'); selectedIndex = 0"><option>Do<option>Send</select>`,
    [{ tap: "Do" }, { tap: "Send" }],
    "warn",
  ],
  "the option that a select has is chosen again": [
    (isBroken) =>
      `<select id="size" onchange="selectedIndex = 0"><option>S<option>L</select>
      <script>size.selectedIndex = ${isBroken ? 0 : 1}</script>`,
    [{ maestro: { tapOn: { id: "size" } } }, { tap: "L" }],
    "warn",
  ],
  "a label's radio button is chosen already, or cannot be": [
    (isBroken) =>
      `<label><input type="radio" ${isBroken ? 'onclick="return false"' : "checked"}>Card</label>`,
    [{ tap: "Card" }],
    "warn",
  ],
  "such a label has other words that act as a link": [
    (isBroken) =>
      `<label style="cursor: pointer"><input type="radio" checked><span>Visa</span>
      <span id="edit">Edit</span></label><script>edit.onclick = () => ${isBroken} || say('Card')</script>`,
    [{ tap: "Edit" }],
    "warn",
  ],
  "a row shows its other buttons under the mouse": [
    (isBroken) =>
      `<style>p:not(:hover) .more { visibility: hidden }</style><p><button
        onclick="${isBroken} || this.nextSibling.append(' again')">Pay</button><button class="more">Edit</button>`,
    [{ tap: "Pay" }],
    "warn",
  ],
  "the mouse leaves a row with such buttons, or opens a menu": [
    (isBroken) =>
      `<style>p:not(:hover) .more { display: none }</style>
      <p><label><input type="checkbox">Invoice</label><button class="more">Edit</button></p>
      <p><button>Pay</button><br>${isBroken ? "" : '<button class="more">By card</button>'}`,
    [{ tap: "Invoice" }, { tap: "Pay" }],
    "warn",
  ],
  "a button closes the panel that holds it, with no change of the DOM": [
    (isBroken) =>
      `<style>:not(:checked) + div { display: none }</style><h1>Shop</h1>
      <input type="checkbox" id="isOpen" checked hidden>
      <div><button onclick="isOpen.checked = ${isBroken}">Close</button><a href="#a">Cart</a></div>`,
    [{ tap: "Close" }],
    "warn",
  ],
  "a link's address is a placeholder": [
    (isBroken) => `<a href="#!" onclick="${isBroken} || say('Paid')">Pay</a>`,
    [{ tap: "Pay" }],
    "warn",
  ],
};

Deno.test("what the pointer alone changes is no effect of a tap", async (t) => {
  await using site = servePages({});
  await using lab = await browserLab(["maestro"]);
  await checkTwins(t, lab, "maestro", (html) => site.add(page(html)), CASES);
});
