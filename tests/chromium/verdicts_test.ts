import assert from "node:assert/strict";
import { until } from "../support/until.ts";
import { servePages } from "../support/web.ts";
import { MASKED_PAGE, MASKS } from "./masks.ts";
import { page } from "./pages.ts";
import { eventStream, unanswered } from "./shop.ts";
import { assertVerdict, browserLab, PATIENT_MS } from "./table.ts";

const HELD = "GET /held has had no reply";

/** What a tap runs, what the page runs as it loads, and the request that is then awaited. */
const REQUESTS = {
  "a fetch, named without its token": {
    onTap: `fetch("/held/Zx81k2?key=hunter2", { method: "POST" })`,
    pending: "POST /held/* has had no reply",
  },
  "an XMLHttpRequest after another": {
    onTap: `xhr("/quick", () => xhr("/held"))`,
    pending: HELD,
  },
  "a debounced request": { onTap: `setTimeout(() => fetch("/held"), 1000)`, pending: HELD },
  "a retry": {
    onTap: `fetch("/second-held").then(() => fetch("/second-held"))`,
    firstStatus: 503,
    pending: "GET /second-held has had no reply",
  },
  "a body that has not ended": {
    onTap: `fetch("/stream").then((reply) => [reply.json(), mark()])`,
    pending: "GET /stream has had no reply",
  },
  "a stream of events": {
    onTap: `fetch("/stream").then((reply) => reply.body.getReader().read()).then(mark)`,
  },
  "analytics": { onTap: `mark()` },
  "polling by an interval": {
    onTap: `const id = setInterval(() => clearInterval(id, fetch("/held")))`,
  },
  "the second round of a poll": {
    onTap: `const ask = (n) => fetch("/second-held?n=" + n).then(() => ask(n + 1)); ask(1)`,
  },
  "a long poll from the load": { onLoad: `fetch("/held")` },
  "a long poll in a frame": { html: `<iframe srcdoc="<script>fetch('/held')</script>"></iframe>` },
};

const requesting = ({ onTap = "", onLoad = "", html = "" }) =>
  page(`<button id="go">Go</button>${html}<script>
    const mark = () => fetch("/held", { mode: "no-cors" });
    function xhr(path, onload) {
      const request = Object.assign(new XMLHttpRequest(), { onload });
      request.open("GET", path);
      request.send();
    }
    go.onclick = () => { say("Tapped"); ${onTap} };
    ${onLoad}</script>`);

const longList = (rows, last) =>
  page(`<ul id="list">${"<li>Row".repeat(rows - 1)}<li>${last}</ul>`);

const PAGES = {
  "/masks": MASKED_PAGE,

  "/controls": page(`<style>button:hover { scale: 1.2 }</style><button>Pay</button>
    <form onsubmit="say('Sent'); return false"><p style="height: 50px">
      <input id="email" type="email" required><p style="height: 50px"><button>Join</button></form>
    <label>Volume <input id="volume" type="range" value="10"></label>
    <input id="photo" type="file" onclick="say('Chooser')">`),

  "/tabs": page(`<style>section { position: absolute; inset: 0; background: #fff }</style>
    <main style="position: relative; height: 300px">
      <section style="z-index: 1"><p>Open tab</section>
      <section><ul><li>Old order</ul><button>Refund</button></section></main>
    <div style="position: relative"><button>Buy</button><p>Terms</p>
      <div style="position: absolute; inset: -9px; background: #ccc">Cookies</div></div>`),

  "/sticky": page(
    `<style>nav { position: fixed; width: 100%; height: 35%; background: #ccc }</style>
    <nav style="top: 0"></nav><nav style="bottom: 0"></nav>
    <button style="margin: 600px 0 2000px" onclick="say('Reached')">Target</button>`,
  ),

  "/sealed": page(`<div id="host">Basket</div><button id="go">Go</button><script>
    go.onclick = () => {
      let host = document.getElementById("host");
      for (let depth = 0; depth < 5; depth++) {
        const root = host.attachShadow({ mode: "closed" });
        host = root.appendChild(document.createElement("div"));
      }
      host.textContent = "Payment failed";
    }</script>`),

  "/long": longList(4001, "Payment failed"),
  "/endless": page(`<iframe src="/endless-frame"></iframe>`),
  "/endless-frame": longList(5200, "Payment failed") + `<p style="position: fixed; top: 0">Banner`,
  "/link": page(`<a href="/half">Orders</a>`),
  "/half": () => {
    const half = new TextEncoder().encode(
      page(`<h1>First half</h1><ul id="list"><li>A<li>B</ul>${" ".repeat(2000)}`),
    );
    const body = new ReadableStream({ start: (stream) => stream.enqueue(half) });
    return new Response(body, { headers: { "content-type": "text/html" } });
  },
  "/broken": () => new Response("Sorry", { status: 500 }),
  "/empty": () => new Response(null, { status: 503 }),
  "/quick": "",
  "/stream": eventStream,
};

Deno.test("a verdict on a web page rests on evidence", async (t) => {
  const pages = { ...PAGES };
  await using site = servePages(pages);
  await using lab = await browserLab(["plan"]);
  const { mauto } = lab;

  async function ok(...words) {
    const reply = await mauto(...words);
    assert.ok(reply.ok, `${words.join(" ")}\n${JSON.stringify(reply)}`);
    return reply.data;
  }
  const open = (path) => ok("open-url", site.url(path), "--verify", "none");
  const outline = async () => (await ok("observe")).outline;
  const gone = (text, waitMs) => mauto("wait", "--gone", "--text", text, "--timeout-ms", waitMs);

  for (const [name, row] of Object.entries(REQUESTS)) {
    await t.step(`${row.pending ? "awaited" : "not awaited"}: ${name}`, async () => {
      let [isHeld, asked] = [false, 0];
      const hold = (request) => (isHeld = true, unanswered(request));
      Object.assign(pages, {
        "/request": requesting(row),
        "/held": hold,
        "/held/Zx81k2": hold,
        "/second-held": (request) =>
          asked++ > 0 ? hold(request) : new Response("", { status: row.firstStatus }),
      });
      await open("/request");
      await ok("tap", "--id", "go", "--verify", "none", "--wait-ms", PATIENT_MS);
      await until("the request reached the server", () => isHeld);
      const seen = await ok("observe");
      assert.match(seen.outline, /Tapped/);
      assert.equal(seen.pending, row.pending);
    });
  }

  await t.step("text below 4,000 rows is there, and is counted", async () => {
    await open("/long");
    assert.match((await gone("Payment failed", 0)).error.message, /is still there/);
    assert.ok((await gone("Refunded", PATIENT_MS)).ok);
    const { pass } = await ok("assert", "list_item_count", "--id", "list", "--count", 4001);
    assert.equal(pass, true);
  });

  await t.step("past a frame's cap on elements off screen, only what shows is proven", async () => {
    await open("/endless");
    assert.match((await gone("Payment failed", 0)).error.message, /could not tell/);
    const counting = ["assert", "list_item_count", "--id", "list", "--count"];
    assert.equal(
      (await ok(...counting, 100, "--operator", ">", "--wait-ms", PATIENT_MS)).pass,
      true,
    );
    assert.equal((await ok(...counting, 5100, "--operator", "<", "--wait-ms", 0)).pass, null);
    assert.match(await outline(), /"Banner"/);
  });

  await t.step("closed shadow roots are read, also late and deep ones", async () => {
    await open("/sealed");
    await ok("tap", "--id", "go");
    assert.match((await gone("Payment failed", 0)).error.message, /is still there/);
  });

  await t.step("neither the focus nor a hover style is an effect", async () => {
    await open("/controls");
    assert.equal((await ok("tap", "--text", "Pay", "--timeout-ms", 300)).status, "NO_EFFECT");
  });

  await t.step("a refused form shows its invalid field, until that is corrected", async () => {
    assert.doesNotMatch(await outline(), /invalid/);
    await ok("type", "--id", "email", "nope");
    await ok("tap", "--text", "Join", "--timeout-ms", 300);
    assert.match(await outline(), /"nope" #email focused invalid="[^"]*@/);
    await ok("type", "--id", "email", "@example.com", "--submit");
    assert.doesNotMatch(await outline(), /invalid/);
  });

  await t.step("a slider and a file input take no text, and are not touched", async () => {
    const before = await outline();
    const rows = [
      ["--id", "volume", /mauto set-value/],
      ["--text", "Volume", /mauto set-value/],
      ["--id", "photo", /mauto upload/],
    ];
    for (const [flag, name, instead] of rows) {
      const { error } = await mauto("type", flag, name, "70");
      assert.equal(error.code, "ACTION_UNSUPPORTED");
      assert.match(error.message, instead);
    }
    assert.equal(await outline(), before);
    for (let tabs = 0; tabs < 2; tabs++) await ok("press", "TAB");
    assert.match(await outline(), /#volume focused/);
    assert.equal((await mauto("type", "70")).error.code, "ACTION_UNSUPPORTED");
  });

  await t.step("an inactive tab is left out, and what a banner covers is not", async () => {
    await open("/tabs");
    const lines = await outline();
    assert.doesNotMatch(lines, /Old order|Refund|list/);
    assert.match(lines, /"Open tab"[^]*button "Buy" covered/);
  });

  await t.step("a search ends clear of a sticky header and footer", async () => {
    await open("/sticky");
    const { matches } = await ok("find", "--text", "Target", "--scroll");
    assert.equal(matches[0].covered_by, undefined);
    await ok("tap", "--text", "Target", "--expect-text", "Reached");
  });

  await t.step("a tap that opens half a page says so", async () => {
    await open("/link");
    const { partial } = await ok("tap", "--text", "Orders");
    assert.match(partial, /\/half is still loading/);
    const counting = ["assert", "list_item_count", "--id", "list", "--operator", ">", "--count"];
    assert.equal((await ok(...counting, 1)).pass, true);
    assert.equal((await ok(...counting, 5, "--wait-ms", 0)).pass, null);
    const exists = await ok("assert", "element_exists", "--text", "Still to come", "--wait-ms", 0);
    assert.equal(exists.pass, null);
  });

  await t.step("the server's status is in the reply", async () => {
    assert.equal((await ok("open-url", site.url("/broken"))).http_status, 500);
    assert.equal((await ok("launch", site.url("/link"))).http_status, 200);
    assert.match((await mauto("open-url", site.url("/empty"))).error.message, /status 503/);
    assertVerdict(
      await lab.run("plan", site.url("/link"), [{ launch: site.url("/broken") }]),
      "warn",
    );
  });

  await t.step("a field may format what is typed, and may not change it", async () => {
    await open("/masks");
    for (const [id, [, typed, held]] of Object.entries(MASKS)) {
      const { status, held: said } = await ok("type", "--id", id, typed);
      assert.deepEqual([status, said], ["VERIFIED", held]);
    }
    assert.equal((await ok("type", "--id", "box1", "1234")).status, "VERIFIED");
    assert.match(await outline(), /"1" #box1\s.*"2" #box2\s.*"3" #box3\s.*"4" #box4/s);
    assert.match((await ok("type", "--id", "short", "1000")).warnings[0], /at most 2/);
    assert.match((await mauto("type", "--id", "cutting", "1000")).error.message, /holds "10"/);
  });
});

Deno.test("a failure names its page without the token that the app has put there", async () => {
  await using site = servePages({
    "/": page(`<button onclick="history.pushState(null, '', '?token=' + 'zq81' + 'Kd93');
      say('Expired')">Reset</button>`),
  });
  await using lab = await browserLab(["maestro"]);
  const steps = [{ tap: "Reset" }, { see: "Done" }];
  const said = JSON.stringify(await lab.run("maestro", site.url("/"), steps, { waitMs: 500 }));
  assert.match(said, /\?token=\[secret\]/);
  assert.doesNotMatch(said, /zq81Kd93/);
});
