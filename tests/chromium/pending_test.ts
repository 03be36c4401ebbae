/** A page with nothing pending is judged at once, and one with anything pending is waited for. */
import assert from "node:assert/strict";
import { sleep } from "../../src/core/clock.ts";
import { respond, servePages } from "../support/web.ts";
import { page } from "./pages.ts";
import { assertVerdict, browserLab } from "./table.ts";

/** Longer than a read takes, and shorter than the time for which Maestro wants an absence to hold. */
const LATE_MS = 200;

const until = (again) =>
  `const end = performance.now() + ${LATE_MS};
  const step = () => performance.now() < end ? ${again} : finish();
  step()`;

/** What a tap runs that shows nothing at first. Each ends in `finish()`. */
const LATE = {
  "a timer of the page's own": `paid = performance.now()`,
  "frames": until("requestAnimationFrame(step)"),
  "messages": `const { port1, port2 } = new MessageChannel();
    port2.onmessage = () => step(); ${until("port1.postMessage(0)")}`,
  "messages to the window": `onmessage = () => step(); ${until(`postMessage(0, "*")`)}`,
  "a timeout signal": `AbortSignal.timeout(${LATE_MS}).onabort = finish`,
  "a canvas": until(`document.createElement("canvas").toBlob(step)`),
  "a promise that zone.js has replaced": `globalThis.Promise = class {};
    ${until(`new Response("a").text().then(step)`)}`,
  "a digest": until(`crypto.subtle.digest("SHA-256", new Uint8Array(9999)).then(step)`),
  "a database": `indexedDB.open("shop").onsuccess = () => {
    ${until(`indexedDB.open("shop").onsuccess = step`)} }`,
  "a file": until(`Object.assign(new FileReader(), { onload: step }).readAsText(new Blob(["a"]))`),
  "a body that begins with one space": `fetch("/drip").then((it) => it.json()).then(finish)`,
  "an image": `Object.assign(new Image(), { onerror: finish }).src = "/slow"`,
  "a fading colour": `pay.ontransitionend = finish;
    pay.style.transition = "color ${LATE_MS}ms"; pay.style.color = "red"`,
};

const ASK = `fetch("/slow").then(finish)`;
/** What a tap runs that ends in an error by several steps, each of which hands on to the next. */
const CHAINS = {
  "a retry a second after a failure": `fetch("/missing").then(() => setTimeout(() =>
    cookieStore.get("token").then(() => ${ASK}), 1000))`,
  "a timer that is set again, as lodash's is":
    `setTimeout(() => setTimeout(() => ${ASK}, 600), 600)`,
  "the end of an animation": `pay.animate({ opacity: [0.9, 1] }, 600).finished.then(() => ${ASK})`,
  "a reply that is rendered later, as by Suspense": `const { port1, port2 } = new MessageChannel();
    port2.onmessage = () => setTimeout(finish, 450);
    fetch("/pay", { method: "POST" }).then(() => port1.postMessage(0))`,
  "writes that differ only in a number": `(async () => {
    for (const body of "123456") await fetch("/pay", { method: "POST", body });
    finish() })()`,
  "the pages of a list": `(async () => {
    for (const page of "12345") await fetch("/pay?page=" + page);
    finish() })()`,
  "a view transition":
    `document.startViewTransition(() => say("Paying")).finished.then(() => ${ASK})`,
  "a lock":
    `navigator.locks.request("auth", () => fetch("/slow", { mode: "no-cors" })).then(() => ${ASK})`,
  "an idle moment": `requestIdleCallback(() => ${ASK})`,
  "a form that posts into a frame": `out.insertAdjacentHTML("afterend",
    '<iframe name="w"></iframe><form method="post" action="/charge" target="w"></form>');
    document.forms[0].submit(); document.querySelector("iframe").onload = finish`,
  "a frame that is asked to pay": `frames[0].postMessage("pay", "*"); onmessage = finish`,
  "a module": `import("/fail.js")`,
  "a module's styles": `document.head.append(Object.assign(document.createElement("link"),
    { rel: "stylesheet", href: "/late.css", onload: finish }))`,
  "a script, and its request":
    `document.head.append(Object.assign(document.createElement("script"), { src: "/ask.js" }))`,
};

const paying = (onTap, script = "") =>
  page(`<button id="pay">Pay</button><script>
    const finish = () => say("Payment failed");
    pay.onclick = () => { ${onTap} }; ${script}</script>`);
const WATCHER =
  `let paid; setInterval(() => performance.now() - paid > ${LATE_MS} && finish(), 100)`;

const CARD = page(`<style>
    #card { position: relative; height: 60px; transform-style: preserve-3d }
    #card div { position: absolute; inset: 0; backface-visibility: hidden }
  </style><button id="turn" onclick="card.style.rotate = 'y 180deg'">Turn</button>
  <div id="card"><div>Question</div><div style="transform: rotateY(180deg)">Answer</div></div>
  <div style="transform-style: preserve-3d; overflow: hidden; rotate: y 180deg">
    <p style="backface-visibility: hidden; rotate: y 180deg">Flattened</p></div>
  <p style="backface-visibility: hidden; transform: scaleX(-1)">Mirrored</p>`);

async function* drip() {
  yield " ";
  await sleep(LATE_MS);
  yield "{}";
}

Deno.test("a page is judged by what it has pending", async (t) => {
  const pages = {
    "/slow": () => sleep(LATE_MS).then(() => undefined),
    "/pay": () => sleep(LATE_MS).then(() => "Declined"),
    "/charge": () => sleep(1200).then(() => "Declined"),
    "/card": `<script>onmessage = () =>
      fetch("/charge", { method: "POST" }).then(() => parent.postMessage("failed", "*"))</script>`,
    "/drip": () => new Response(ReadableStream.from(drip()).pipeThrough(new TextEncoderStream())),
    "/callback": page(`<script>opener.postMessage("code", "*"); close()</script>`),
    "/fail.js": () => sleep(1000).then(() => respond("finish()", "fail.js")),
    "/late.css": () => sleep(1000).then(() => respond("p {}", "late.css")),
    "/ask.js": () => sleep(1000).then(() => respond(`fetch("/slow").then(finish)`, "ask.js")),
  };
  await using site = servePages(pages);
  await using lab = await browserLab(["maestro"]);
  const show = site.add;
  const run = (html, ...steps) =>
    lab.run("maestro", show(html), steps, { waitMs: 1000, flags: ["--strict"] });

  async function deadTapLog(html, ...flags) {
    await lab.mauto("open-url", show(html));
    const { data } = await lab.mauto("tap", "--text", "Pay", ...flags);
    assert.equal(data.status, "NO_EFFECT");
    return JSON.stringify(await lab.verb("trace", data.trace_id));
  }

  await t.step("a dead tap is decided without waiting, if the caller names no time", async () => {
    assert.match(await deadTapLog(paying("")), /nothing pending/);
    assert.match(await deadTapLog(paying("", "setTimeout(finish, 50000)")), /nothing pending/);
    assert.doesNotMatch(await deadTapLog(paying(""), "--timeout-ms", 300), /nothing pending/);
  });

  await t.step("a page that may get a message is given its time", async () => {
    const listeners = [
      `new BroadcastChannel("shop").onmessage = finish`,
      `out.attachShadow({ mode: "closed" }).innerHTML = "<iframe hidden></iframe>"`,
      `pay.insertAdjacentHTML("afterend", "<svg><set attributeName=x to=1 begin=99s /></svg>")`,
    ];
    for (const script of listeners) {
      assert.doesNotMatch(await deadTapLog(paying("", script)), /nothing pending/, script);
    }
  });

  await t.step("a message names the window that has sent it", async () => {
    const html = paying(
      `popup = open("/callback")`,
      `let popup; onmessage = ({ source }) => say(source === self ? "Forged" : "Signed in")`,
    );
    assertVerdict(await run(html, { tap: "Pay" }, { see: "Signed in" }), "pass");
  });

  async function assertErrorIsSeen(html, ...action) {
    await lab.mauto("open-url", show(html));
    await lab.mauto(...action);
    const gone = await lab.mauto("wait", "--gone", "--text", "Payment failed", "--timeout-ms", 0);
    assert.match(gone.error?.message ?? "It passed", /is still there/);
  }

  for (const [name, onTap] of Object.entries(CHAINS)) {
    await t.step(`an absence waits for ${name}`, async () => {
      const html = paying(`say("One moment"); ${onTap}`, `var URL = "a name of the page's own"`);
      const frame = onTap.startsWith("frames") ? `<iframe hidden src="/card"></iframe>` : "";
      await assertErrorIsSeen(html + frame, "tap", "--text", "Pay");
    });
  }

  await t.step(
    "an absence waits for a debounce that the first of several keys has set",
    async () => {
      const timers = [
        `setTimeout(() => ${ASK}, 700)`,
        `setInterval(() => (clearInterval(timer), ${ASK}), 950)`,
      ];
      for (const timer of timers) {
        const html = paying("", `let timer; code.oninput = () => timer ??= ${timer}`);
        await assertErrorIsSeen(`<input id="code">${html}`, "type", "--id", "code", "ada");
      }
    },
  );

  await t.step("a field's border that thins as it loses the focus is no effect", async () => {
    const field = `<style>input { border: 1px solid } input:focus { border-width: 3px }</style>
      <input id="name">`;
    await lab.mauto("open-url", show(paying("") + field));
    await lab.mauto("type", "--id", "name", "Ada");
    assert.equal((await lab.mauto("tap", "--text", "Pay")).data.status, "NO_EFFECT");
    await lab.mauto("open-url", show(paying(`out.style.right = "99px"`) + field));
    await lab.mauto("type", "--id", "name", "Ada");
    assert.equal((await lab.mauto("tap", "--text", "Pay")).data.status, "VERIFIED");
  });

  await t.step(
    "a word that is set apart is neither left out nor joined to its neighbour",
    async () => {
      const html = page(
        `<p>Your order was <b>not</b> placed</p><p>Milk<small>Not synced</small></p>`,
      );
      assertVerdict(
        await lab.run("maestro", show(html), [{ see: "Your order was placed" }]),
        "warn",
      );
      const gone = await lab.mauto("wait", "--gone", "--text", "Milk", "--timeout-ms", 0);
      assert.match(gone.error?.message ?? "It passed", /is still there/);
    },
  );

  await t.step("a download is an effect", async () => {
    const html = page(`<a href="data:text/csv,a" download="orders.csv">Export</a>`);
    assertVerdict(await run(html, { tap: "Export" }), "pass");
  });

  await t.step(
    "one that the server refuses is a warning, which fails this strict run",
    async () => {
      const html = page(`<a href="/missing.csv" download>Export</a>`);
      assertVerdict(await run(html, { tap: "Export" }), "TEST_FAILED");
    },
  );

  await t.step(
    "a card's stretched link takes the taps on its title, and a shield does not",
    async () => {
      const card = (position) =>
        page(`<style>a::after { content: ""; position: absolute; inset: 0 }</style>
      <div style="position: ${position}"><h2>Blue mug</h2><a href="#" onclick="say('Opened')">View</a></div>`);
      assertVerdict(await run(card("relative"), { tap: "Blue mug" }, { see: "Opened" }), "pass");
      await lab.mauto("open-url", show(`<h1>Orders</h1>${card("static")}`));
      const { error } = await lab.mauto("tap", "--text", "Orders", "--wait-ms", 0);
      assert.equal(error?.code, "TARGET_COVERED");
    },
  );

  for (const [name, onTap] of Object.entries(LATE)) {
    await t.step(`an effect that comes by ${name} is seen`, async () => {
      const html = paying(onTap, onTap.startsWith("paid") ? WATCHER : "");
      assertVerdict(await run(html, { tap: "Pay" }), "pass");
    });
  }

  await t.step("an absence does not end before a timer that the page set earlier", async () => {
    const html = paying(`say("One moment"); paid = performance.now()`, WATCHER);
    assertVerdict(await run(html, { tap: "Pay" }, { absent: "Payment failed" }), "TEST_FAILED");
  });

  await t.step("a number that runs by itself is no effect, and one that is tapped is", async () => {
    // The tap lets the next tick through, so that it is sure to come right after it.
    const running = `let n = 100, isOn; setInterval(() => isOn && say(n++), 120); say(99)`;
    await deadTapLog(paying("isOn = true", running));
    const polling = `let n = 1; say(n); setInterval(() => {}, 120)`;
    assertVerdict(await run(paying("say(++n)", polling), { tap: "Pay" }, { tap: "Pay" }), "pass");
  });

  await t.step("a banner that turns by itself is no effect, and a poll's news is one", async () => {
    const banner = `let n = 0; setInterval(() => say(["Sale", "Free returns"][n++ % 2]), 2000)`;
    assertVerdict(await run(paying("", banner), { tap: "Pay" }), "TEST_FAILED");
    const named = await lab.mauto("tap", "--text", "Pay", "--timeout-ms", 5000);
    assert.equal(named.data.status, "VERIFIED");
    const polling = `let isPaid; setInterval(() => isPaid && say("Paid"), 1500)`;
    const asking = `fetch("/card").then(() => isPaid = true)`;
    assertVerdict(await run(paying(asking, polling), { tap: "Pay" }), "pass");
  });

  await t.step("a tap whose effect an older timer draws is not sent again", async () => {
    const html = `<input id="box" type="checkbox">` +
      paying(
        "fetch.taps = (fetch.taps ?? 0) + 1",
        `setInterval(() => box.checked = fetch.taps === 1, 1200)`,
      );
    await lab.box.write(
      "again.yaml",
      `url: ${show(html)}\n---\n- launchApp\n- tapOn: {text: Pay, retryTapIfNoChange: true}`,
    );
    const { data } = await lab.mauto("run", "again.yaml");
    assert.doesNotMatch(JSON.stringify(data), /tapped again/);
    const state = await lab.mauto(
      "assert",
      "element_state",
      "--id",
      "box",
      "--expected",
      "checked",
    );
    assert.equal(state.data.pass, true);
  });

  await t.step("an absence waits for a lazy route's request, and for a redirect", async () => {
    pages["/route.js"] = () => sleep(1300).then(() => respond(ASK, "route.js"));
    const refresh = `<meta http-equiv="refresh" content="1;url=${
      show(page("<p>Payment failed"))
    }">`;
    for (const html of [paying("", `import("/route.js")`), page(`${refresh}<p>One moment`)]) {
      assertVerdict(await run(html, { absent: "Payment failed" }), "TEST_FAILED");
    }
  });

  await t.step("a message that stays in a rich-text editor is a doubt", async () => {
    const html = `${paying("finish()")}<div id="draft" contenteditable><p><br></p></div>`;
    const steps = [{ type: "Hello", into: "draft" }, { tap: "Pay" }, { see: "Hello" }];
    assertVerdict(await lab.run("maestro", show(html), steps), "warn");
  });

  await t.step("a box that is called a spinner, and turns, is one", async () => {
    const box = (name) => `<div class="spinner ${name}" id="${name}" style="height: 9px"></div>`;
    const style =
      `<style>.on { animation: turn 1s infinite } @keyframes turn { to { rotate: 1turn } }</style>`;
    await lab.mauto(
      "open-url",
      show(page(`${style}<p>Orders</p>${box("on")}${box("off")}`)),
      "--verify",
      "none",
    );
    const { matches } = (await lab.mauto("find", "--role", "progress")).data;
    assert.deepEqual(matches.map(({ id }) => id), ["on"]);
  });

  await t.step("an address does not count while the page may yet leave it", async () => {
    const visit = `history.pushState(0, "", "/account"); say("Account");`;
    const bounce = `fetch("/slow").then(() => history.replaceState(0, "", "/login"))`;
    const steps = [{ tap: "Pay" }, { mauto: "assert url --expected /account" }];
    assertVerdict(await run(paying(visit + bounce), ...steps), "TEST_FAILED");
    assertVerdict(await run(paying(`${visit} fetch("/slow")`), ...steps), "pass");
  });

  await t.step("only the face of a card that is turned to the user shows", async () => {
    const before = [
      { see: "Question" },
      { see: "Mirrored" },
      ...["Answer", "Flattened"].map((absent) => ({ absent })),
    ];
    const after = [{ see: "Answer" }, { absent: "Question" }];
    assertVerdict(await run(CARD, ...before, { tap: "Turn" }, ...after), "pass");
  });
});
