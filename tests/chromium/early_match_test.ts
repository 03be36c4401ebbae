/** Checks that hold on a page for a moment, while it has not finished its work. */
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { assertVerdict, browserLab, checkTwins } from "./table.ts";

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
  "the first save's toast still shows after the second": [
    (isBroken) =>
      `<div id="toasts" style="position: fixed; top: 200px"></div>
      <script>const toast = () => toasts.insertAdjacentHTML("beforeend", "<p role=alert>Saved")</script>
      <button onclick="toast()">Save name</button>
      <button onclick="say('Edited'); ${isBroken ? "" : "toast()"}">Save email</button>`,
    [{ tap: "Save name" }, { see: "Saved" }, { tap: "Save email" }, { see: "Saved" }],
    "warn",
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
  "a page draws in a loop of frames and timers": [
    (isBroken) =>
      `<button id="play">Play</button><script>const draw = () => setTimeout(requestAnimationFrame, 0, draw);
      play.onclick = () => (draw(), say("${isBroken ? "Error" : "Playing"}"))</script>`,
    [{ tap: "Play" }, { mauto: "wait --gone --text Error --timeout-ms 0" }],
    "VERIFY_TIMEOUT",
  ],
  "the wrong row fades out": fadingRow("[1, 0]"),
  "the wrong row fades out by one keyframe": fadingRow("0"),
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
  "a form fades out after a slow reply, and then the error shows": [
    (isBroken) =>
      `<h1>Shop</h1><button style="transition: opacity 1.2s" onclick="disabled = true;
        fetch('/slower', { method: 'POST' }).then(() => style.opacity = 0)"
        ontransitionend="say('${isBroken ? "Refused" : "Paid"}')">Pay</button>`,
    [{ tap: "Pay" }, { absent: "Refused" }],
    "TEST_FAILED",
  ],
};

Deno.test("a broken page does not pass on what it shows only for a moment", async (t) => {
  const after = (ms) => () => new Promise((done) => setTimeout(done, ms, new Response("")));
  await using site = servePages({
    "/slow": after(600),
    "/slowish": after(1500),
    "/slower": after(3000),
  });
  await using lab = await browserLab(["maestro", "argent"]);
  const show = (html) => site.add(page(html));
  await checkTwins(t, lab, "maestro", show, CASES);

  await t.step("a strict run does not pass on an old text beside a busy button", async () => {
    const cases = [
      ["setTimeout(() => heading.remove(), 900)", [], "NODE_NOT_FOUND"],
      ["setTimeout(() => disabled = false, 900)", [], "pass"],
      [
        "textContent = 'Sent'; setTimeout(() => textContent = 'Go', 2500)",
        [{ see: "Sent" }],
        "pass",
      ],
    ];
    for (const [script, more, verdict] of cases) {
      const url = site.add(page(
        `<h1 id="heading">Sign in</h1><p>More to come…</p>
          <button onclick="disabled = true; ${script}">Go</button>`,
      ));
      const steps = [{ tap: "Go" }, { see: "Sign in" }, ...more];
      const options = { flags: ["--strict"], waitMs: 3000 };
      assertVerdict(await lab.run("maestro", url, steps, options), verdict);
    }
  });

  await t.step("a strict run does not pass on what a page had cached", async () => {
    for (const [saved, verdict] of [["0 items", "NODE_NOT_FOUND"], ["2 items", "pass"]]) {
      const url = show(`<h1 id="cart">2 items</h1><script>
        fetch("/slow").then(() => cart.textContent = "${saved}")</script>`);
      const options = { flags: ["--strict"], waitMs: 3000 };
      const steps = [{ see: "2 items" }];
      assertVerdict(await lab.run("maestro", url, steps, options), verdict);
    }
  });

  await t.step("a scroll that reaches the end waits for a list that is reloading", async () => {
    for (const [row, verdict] of [["Jam", "pass"], ["Tea", "NODE_NOT_FOUND"]]) {
      const url = show(`<button onclick="say('Refreshed');
        fetch('/slower').then(() => last.textContent = '${row}')">Refresh</button>
        <ul><li style="height: 1000px">Milk<li id="last">Eggs</ul>`);
      assertVerdict(
        await lab.run("argent", url, [{ tap: "Refresh" }, { scrollTo: "Jam" }]),
        verdict,
      );
    }
  });
});
