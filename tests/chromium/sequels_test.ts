/** What a page does a while after an action, by other ways than the reply to a request. */
import assert from "node:assert/strict";
import { servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { assertVerdict, browserLab } from "./table.ts";

/** Longer than any wait that does not know what the page is doing. */
const LATE_MS = 1300;

const asking = (path) => `fetch("${path}").then((reply) => reply.text())`;
const posting = (path) => `fetch("${path}", { method: "POST" })`;
const chain = (path) =>
  `function ask() { ${asking(path)}.then((it) => it ? finish() : setTimeout(ask, 200)) }`;

/** What the tap runs. Each ends in `finish()`. */
const LATE = {
  "a WebSocket": `socket.send("pay")`,
  "a worker": `worker.postMessage("pay")`,
  "a timer": `setTimeout(finish, ${LATE_MS})`,
  "a job with an id": `${posting("/start")}.then(${chain("/jobs/17")})`,
  "a job that was accepted, polled by an interval": `${posting("/accept")}.then(() => {
    const id = setInterval(() => ${
    asking("/state")
  }.then((it) => it && finish(clearInterval(id))), 200)
  })`,
};

/** These never end, or not soon, and no absence waits for them. */
const ENDLESS = {
  "a toast's timer": `setTimeout(finish, 4000)`,
  "a timer that was cleared": `clearTimeout(setTimeout(finish, 2900))`,
  "polling after a login": `${posting("/start")}.then(${chain("/news")})`,
  "a heartbeat": `setInterval(() => socket.send("ping"), 100)`,
};

const paying = (onTap, outcome) =>
  page(`<button id="pay" hidden>Pay</button><script>
    const finish = () => say("${outcome}");
    const socket = new WebSocket("ws://" + location.host + "/socket");
    const worker = new Worker("/worker.js");
    socket.onmessage = worker.onmessage = finish;
    socket.onopen = () => pay.hidden = false;
    pay.onclick = () => { say("One moment"); ${onTap} };</script>`);

/** The field is rewritten a moment after its last key, and then the button gets its id. */
const rewriting = (value, more = "") =>
  page(`<input id="field"><button id="early" onclick="say('Sent')">Next</button>
    <script>let timer;
    field.oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(() => { field.value = "${value}"; early.id = "next"; ${more} }, 1000);
    };</script>`);

const FORMATS = ["plan", "maestro"];

Deno.test("words that never showed give no warning after a slow reply and a timer", async () => {
  await using site = servePages({
    "/slow": () => new Promise((done) => setTimeout(done, 1500, "")),
    "/": page(`<button id="pay">Pay</button><script>pay.onclick = () => {
      say("One moment");
      ${posting("/slow")}.then(() => setTimeout(say, 500, "Thanks"));
    }</script>`),
  });
  await using lab = await browserLab(["argent"]);
  const steps = [{ tap: "Pay" }, { argent: { assert: { hidden: { text: "Payment failed" } } } }];
  assertVerdict(await lab.run("argent", site.url("/"), steps), "pass");
});

Deno.test("what follows an action on a page counts", async (t) => {
  let startedAt = 0;
  const start = (status) => () => (startedAt = Date.now(), new Response("", { status }));
  const state = () => Date.now() - startedAt > LATE_MS ? "done" : "";
  const pages = {
    "/start": start(200),
    "/accept": start(202),
    "/jobs/17": state,
    "/state": state,
    "/news": "",
    "/worker.js": `onmessage = () => setTimeout(() => postMessage(""), ${LATE_MS})`,
    "/socket"(request) {
      const { socket, response } = Deno.upgradeWebSocket(request);
      let timer;
      socket.onmessage = ({ data }) => {
        if (data === "pay") timer = setTimeout(() => socket.send(""), LATE_MS);
      };
      socket.onclose = () => clearTimeout(timer);
      return response;
    },
    "/links": page(`<a href="/broken">Orders</a> <a href="/fine">Help</a>
      <form method="post" action="/broken"><button>Pay</button></form>`),
    "/fine": page("<h1>Done</h1>"),
    "/broken": () =>
      new Response(page(`<button onclick="say('Noted')">Report</button>`), {
        status: 500,
        headers: { "content-type": "text/html" },
      }),
    "/amounts": page(`<p>-<b>$5.00</b></p><p>Mug - <b>$4.20</b></p><p>10-<b>20</b></p>`),
  };
  await using site = servePages(pages);
  await using lab = await browserLab(FORMATS);
  const show = site.add;
  const payWithoutError = [{ tap: "Pay" }, { absent: "Payment failed" }];

  for (const [name, onTap] of Object.entries(LATE)) {
    await t.step(`an absence waits for ${name}`, async () => {
      await lab.mauto("open-url", show(paying(onTap, "Payment failed")));
      await lab.mauto("tap", "--text", "Pay", "--verify", "none", "--wait-ms", 20_000);
      const { error } = await lab.mauto(
        "wait",
        "--gone",
        "--text",
        "Payment failed",
        "--timeout-ms",
        0,
      );
      assert.match(error?.message ?? "It passed", /is still there/);
      assertVerdict(await lab.run("maestro", show(paying(onTap, "Paid")), payWithoutError), "pass");
    });
  }

  for (const [name, onTap] of Object.entries(ENDLESS)) {
    await t.step(`an absence does not wait for ${name}`, async () => {
      await lab.mauto("open-url", show(paying(onTap, "Paid")));
      await lab.mauto("tap", "--text", "Pay", "--wait-ms", 20_000);
      const { data } = await lab.mauto("wait", "--gone", "--text", "Payment failed");
      assert.equal(data.warnings, undefined);
      const trace = await lab.verb("trace", data.trace_id);
      assert.ok(trace.ok);
      assert.doesNotMatch(JSON.stringify(trace), /is running|being polled|has not answered/);
    });
  }

  await t.step("an absence waits for the request that a frame's late token leads to", async () => {
    pages["/slow"] = () => new Promise((done) => setTimeout(done, LATE_MS, ""));
    pages["/card"] = `<script>onmessage = () =>
      ${posting("/slow")}.then(() => parent.postMessage("token", "*"))</script>`;
    const checkout = (outcome) =>
      page(`<iframe src="/card" onload="pay.hidden = false"></iframe>
        <button id="pay" hidden onclick="say('One moment'); frames[0].postMessage('', '*')">Pay</button>
        <script>onmessage = () => ${posting("/slow")}.then(() => say("${outcome}"))</script>`);
    await lab.inEachFormat(async (format, at) => {
      const [outcome, verdict] = [["Paid", "pass"], ["Payment failed", "TEST_FAILED"]][at];
      const url = show(checkout(outcome));
      assertVerdict(await lab.run(format, url, payWithoutError, { waitMs: 4000 }), verdict);
    });
  });

  await t.step("a tap that opens an error page warns, once", async () => {
    await lab.inEachFormat(async (format) => {
      const run = (...taps) => lab.run(format, show(pages["/links"]), taps.map((tap) => ({ tap })));
      assertVerdict(await run("Help"), "pass");
      assertVerdict(await run("Pay"), "warn");
      const { replies: [{ data }] } = await run("Orders", "Report");
      assert.equal(data.counts.warnings, 1);
    });
    await lab.mauto("open-url", site.url("/links"));
    const { data } = await lab.mauto("tap", "--text", "Orders");
    assert.deepEqual(data.warnings, [`${site.url("/broken")} answered with status 500`]);
  });

  await t.step("a field that changes its text after the read-back warns", async () => {
    const rows = [
      ["alice", rewriting(""), "warn"],
      ["31.25", rewriting("3.125"), "warn"],
      ["1234.5", rewriting("1,234.50"), "pass"],
      ["Lis", rewriting("Lisbon"), "pass"],
      ["1234", rewriting("", `say("Wrong code")`), "pass"],
    ];
    await lab.inEachFormat(async (format, at) => {
      for (const [type, html, verdict] of rows.filter((_, row) => row % FORMATS.length === at)) {
        const steps = [{ type, into: "field" }, { tapId: "next" }];
        assertVerdict(await lab.run(format, show(html), steps), verdict);
      }
    });
  });

  await t.step(
    "an amount whose minus stands outside its element warns",
    () =>
      lab.inEachFormat(async (format) => {
        const run = (...texts) =>
          lab.run(format, site.url("/amounts"), texts.map((see) => ({ see })));
        assertVerdict(await run("$5.00"), "warn");
        assertVerdict(await run("$4.20", "20"), "pass");
      }),
  );

  await t.step("a secret that is cut short in the name of a cover is masked", async () => {
    const url = show(page(`<input id="code" oninput="cover.lastChild.textContent = value">
      <div style="position: relative"><button id="buy">Buy</button>
      <div id="cover" style="position: absolute; inset: -4px; background: #ccc"
        ><p>We have sent you this new key: </p><p></p></div></div>`));
    const steps = [{ type: "${TOKEN}", into: "code" }, { mauto: "tap --id buy --wait-ms 0" }];
    const flags = ["-e", "TOKEN=Zq9xWv7uTs5rPn3mLk1j"];
    const { verdict, replies } = await lab.run("maestro", url, steps, { flags });
    assert.equal(verdict, "TARGET_COVERED");
    assert.match(replies[0].error.message, /new key: \[secret\]/);
    assert.doesNotMatch(JSON.stringify(replies), /Zq9x/);
  });
});
