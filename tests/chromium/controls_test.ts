import assert from "node:assert/strict";
import { jsonlSession } from "../support/jsonl.ts";
import { sandbox } from "../support/sandbox.ts";
import { servePages } from "../support/web.ts";

const HEAD = `<meta name="viewport" content="width=device-width"><p id="said">Nothing yet</p>
  <script>const say = (text) => said.textContent = text</script>`;

const PAGES = {
  "/upload": `${HEAD}
    <script>var read = async ({ files }) =>
      say((await Promise.all([...files].map(async (it) => it.name + "=" + await it.text()))).join())
    </script>
    <label>Avatar <input type="file" onchange="read(this)"></label>
    <input id="many" type="file" multiple hidden onchange="read(this)">
    <button onclick="setTimeout(() => many.click(), 50)">Attach</button>
    <iframe src="/inner"></iframe>`,
  "/inner": `<input type="file" id="inner" onchange="parent.read(this)">`,

  "/values": `${HEAD}
    <label>Volume <input type="range" step="5" onchange="say('volume ' + value)"></label><br>
    <label>Stubborn <input type="range" oninput="setTimeout(() => value = 50)"></label><br>
    <span style="position: relative; display: inline-block; width: 20px; height: 20px; background: red">
      <input type="range" aria-label="Bass" onchange="say('bass ' + value)" style="position: absolute;
        width: 100%; height: 100%; margin: -1px; overflow: hidden; clip: rect(0 0 0 0)"></span>
    <div role="slider" aria-label="Speed" tabindex="0" aria-valuenow="10" style="width: 30px; height: 30px"
      onkeydown="ariaValueNow = +ariaValueNow + (event.key === 'ArrowUp' ? 2 : -2); say('speed ' + ariaValueNow)"></div>
    <div role="slider" aria-label="Pan" tabindex="0" aria-valuenow="10" style="width: 30px; height: 30px"
      onkeydown="if (event.key === 'ArrowRight') say('pan ' + ++ariaValueNow)"></div>
    <div role="slider" aria-label="Zoom" tabindex="0" aria-valuenow="10"
      onkeydown="say('zoom ' + ++ariaValueNow); textContent = ariaValueNow + '%'">10%</div>
    <label>Country <select onchange="say('country ' + value)">
      <option>Chile</option><option>France</option></select></label><p>France</p>
    <label>Born <input type="date" onchange="say('born ' + value)"></label>
    <label>Tint <input type="color" onchange="say('tint ' + value)"></label>
    <button onclick="sheet.showModal()">Help</button><dialog id="sheet">Nothing to see</dialog>`,

  "/fickle": `${HEAD}
    <script>const save = () => fetch("/slow", { method: "POST" }).then(() => say("Not saved"))</script>
    <label>Limit <input type="range" onchange="save()"></label><br>
    <label>Late <input type="range" onchange="setTimeout(() => value = 50, 300)"></label><br>
    <label>Version <select><option>1.1</option><option>1.10</option></select></label><br>
    <label>Size <select size="3"><option>S</option><option>M</option></select></label><br>
    <label><input type="checkbox" id="all" checked> All</label><script>all.indeterminate = true</script>
    <div role="checkbox" aria-checked="mixed" onclick="ariaChecked = 'false'">Some</div>
    <div role="checkbox" aria-checked="mixed"><label><input type="checkbox"> Wrapped</label></div>
    <button onmouseenter="say('Looking'); save()">Peek</button>
    <a href="#">Dead</a> <a href="#part">Alive</a>`,
  "/slow": () => new Promise((done) => setTimeout(done, 1500, "late")),

  "/drag": `${HEAD}
    <div draggable="true" ondragstart="event.dataTransfer.setData('text/plain', 'mug')">Blue mug</div>
    <div style="height: 150px; margin-top: 90px" ondragover="event.preventDefault()"
      ondrop="say('dropped ' + event.dataTransfer.getData('text/plain'))">Basket</div>
    <p>Shelf</p>
    <ul id="list" style="line-height: 50px"><li>One</li><li>Two</li><li>Three</li></ul>
    <script>
      let held, timer;
      list.ontouchstart = ({ target }) => timer = setTimeout(() => held = target, 400);
      list.addEventListener("touchmove", (event) => held ? event.preventDefault() : clearTimeout(timer));
      list.ontouchend = ({ changedTouches: [{ clientX, clientY }] }) => {
        if (held) document.elementFromPoint(clientX, clientY).after(held);
        say([...list.children].map((it) => it.textContent).join());
      };
    </script>`,

  "/orders/42": `${HEAD}
    <style>nav a { display: none } nav:hover a { display: block }</style>
    <nav>Account <a href="#out">Sign out</a></nav>
    <label><input type="checkbox" checked> Gift</label> <button aria-selected="true">Details</button>
    <button disabled style="pointer-events: none">Refund</button>
    <span style="position: relative"><button disabled>Cancel</button>
      <b style="position: absolute; inset: -5px; background: red"></b></span>
    <div style="height: 2500px"></div>
    <label>Note <input></label><div style="height: 2500px"></div>
    <button onclick="this.textContent = 'Sent'">Send</button>`,
};

Deno.test("the verbs for a page's controls", async (t) => {
  await using site = servePages(PAGES);
  await using box = await sandbox();
  await box.ok("session", "start");
  await using session = jsonlSession(box);
  const mauto = (...args) => session.mauto(...args, "--device", "chromium");
  async function ok(...args) {
    const reply = await mauto(...args);
    assert.ok(reply.ok, JSON.stringify(reply));
    return reply.data;
  }
  const refused = async (...args) => (await mauto(...args)).error?.message ?? "it passed";
  const said = async () => (await ok("find", "--id", "said")).matches[0].text;
  const holds = async (...args) => (await ok("assert", ...args)).pass;

  await t.step("upload gives the files to an input, its opener or a frame's input", async () => {
    await box.write("a b.txt", "one");
    await box.write("ü.txt", "two");
    await ok("open-url", site.url("/upload"));
    assert.equal((await ok("upload", "a b.txt", "--text", "Avatar")).status, "VERIFIED");
    assert.equal(await said(), "a b.txt=one");
    await ok(
      "upload",
      "a b.txt",
      "ü.txt",
      "--text",
      "Attach",
      "--expect-text",
      "a b.txt=one,ü.txt=two",
    );
    await ok("upload", "ü.txt", "--id", "inner", "--expect-text", "ü.txt=two");

    assert.match(await refused("upload", "gone.txt", "--text", "Attach"), /no file at .*gone.txt/);
    assert.match(await refused("upload", "a b.txt", "ü.txt", "--text", "Avatar"), /only one file/);
    assert.equal(await said(), "ü.txt=two");
  });

  await t.step("set-value sets each kind of control, as the page hears", async () => {
    await ok("open-url", site.url("/values"));
    for (
      const [name, value] of [
        ["Volume", "35"],
        ["Bass", "80"],
        ["Speed", "24"],
        ["Speed", "4"],
        ["Pan", "13"],
        ["Zoom", "12"],
        ["Country", "France"],
        ["Born", "2027-03-14"],
        ["Tint", "#ff8800"],
      ]
    ) {
      assert.equal((await ok("set-value", value, "--text", name)).held, value);
      assert.equal(await said(), `${name.toLowerCase()} ${value}`);
    }
    assert.match((await ok("observe")).outline, /slider "Speed" value="4"/);
  });

  await t.step("set-value fails on a value that the control does not keep", async () => {
    assert.match(await refused("set-value", "12", "--text", "Volume"), /the value is "10"/);
    assert.match(await refused("set-value", "70", "--text", "Stubborn"), /the value is "50"/);
    assert.match(await refused("set-value", "soon", "--text", "Born"), /takes no such value/);
    assert.match(await refused("set-value", "1", "--text", "Help"), /not a slider or picker/);
    await ok("tap", "--text", "Help");
    assert.match(await refused("set-value", "90", "--text", "Volume"), /covered/);
    assert.equal(await said(), "volume 10");
  });

  await t.step("an absence waits for the request that set-value or hover has started", async () => {
    for (const action of [["set-value", "20", "--text", "Limit"], ["hover", "--text", "Peek"]]) {
      await ok("open-url", site.url("/fickle"));
      await ok(...action);
      assert.equal(
        await holds("element_not_exists", "--text", "Not saved", "--wait-ms", "0"),
        false,
      );
    }
    assert.match(await refused("set-value", "70", "--text", "Late"), /the value is "50"/);
  });

  await t.step(
    "set-value takes an entry as a text, and only a chosen one as the value",
    async () => {
      assert.equal((await ok("set-value", "1.10", "--text", "Version")).held, "1.10");
      for (const size of ["S", "M"]) {
        await ok("set-value", size, "--text", "Size");
        assert.equal(
          (await ok("find", "--label", "Size", "--role", "select")).matches[0].text,
          size,
        );
      }
    },
  );

  await t.step("a mixed box is neither checked nor not, and a tap flips it", async () => {
    const is = (text, state) =>
      holds("element_state", "--text", text, "--expected", state, "--wait-ms", "0");
    assert.deepEqual([await is("All", "checked"), await is("Some", "not_checked")], [false, false]);
    assert.equal(await is("Wrapped", "not_checked"), false);
    assert.equal((await ok("tap", "--text", "Some")).status, "VERIFIED");
    assert.equal(await is("Some", "not_checked"), true);
  });

  await t.step("a link to # has no effect, and one to a part of the page has", async () => {
    assert.equal((await ok("tap", "--text", "Dead", "--timeout-ms", "100")).status, "NO_EFFECT");
    assert.equal((await ok("tap", "--text", "Alive")).status, "VERIFIED");
  });

  await t.step("drag makes an HTML drop, and reorders a list that must be held", async () => {
    await ok("open-url", site.url("/drag"));
    const missed = await ok("drag", "--text", "Blue mug", "--onto", "Shelf", "--timeout-ms", "100");
    assert.equal(missed.status, "NO_EFFECT");
    await ok("drag", "--text", "Blue mug", "--onto", "Basket", "--expect-text", "dropped mug");
    await ok("drag", "--text", "One", "--onto", "Three", "--expect-text", "Two,Three,One");
  });

  await t.step("a new page does not have the mouse where the last one did", async () => {
    const url = site.url("/orders/42");
    await ok("open-url", url);
    for (const opening of [["launch", url, "--restart"], ["open-url", url]]) {
      await ok("hover", "--text", "Account", "--expect-text", "Sign out");
      await ok(...opening);
      assert.match(await refused("wait", "--text", "Sign out", "--timeout-ms", "500"), /Sign out/);
    }
  });

  await t.step("hover opens a menu that a tap can then use", async () => {
    await ok("open-url", site.url("/orders/42?tab=1"));
    await ok("hover", "--text", "Account", "--expect-text", "Sign out");
    await ok("tap", "--text", "Sign out");
    assert.equal(await holds("url", "--expected", "/orders/42#out"), true);
  });

  await t.step("assert url compares the whole path", async () => {
    const verdicts = {
      "/orders/42": true,
      "/orders/*": true,
      "/**?tab=1": true,
      [site.url("/orders/42")]: true,
      "/orders/42*": true,
      "/orders/42?tab=*": true,
      "/orders/4": false,
      "/orders": false,
      "/*": false,
      "/orders/42?tab=2": false,
      "https://example.com/orders/42": false,
    };
    for (const [expected, pass] of Object.entries(verdicts)) {
      assert.equal(await holds("url", "--expected", expected), pass, expected);
    }
  });

  await t.step("a star is no missing id", async () => {
    await ok("open-url", site.url("/"));
    assert.equal(await holds("url", "--expected", site.url("/*")), true);
    await ok("open-url", site.url("/orders/42?id=&tab=1#/items/"));
    assert.equal(await holds("url", "--expected", "/orders/*#/items/**"), true);
    for (const expected of ["/orders/42#/items/*", "/orders/42?id=*&tab=1", "/orders/42?id=*"]) {
      assert.equal(await holds("url", "--expected", expected), false, expected);
    }
  });

  await t.step("only a toggle is checked", async () => {
    assert.equal(await holds("element_state", "--text", "Gift", "--expected", "checked"), true);
    assert.equal(
      await holds("element_state", "--text", "Gift", "--expected", "not_checked"),
      false,
    );
    assert.equal(await holds("element_state", "--text", "Details", "--expected", "checked"), null);
  });

  await t.step("a disabled button is called covered only if something lies over it", async () => {
    const { outline } = await ok("observe");
    assert.match(outline, /"Refund" disabled$/m);
    assert.match(outline, /"Cancel" disabled covered$/m);
    await box.write("refund.yaml", "steps:\n  - tap: Refund\n");
    const { tests: [{ steps }] } = await ok("run", "refund.yaml");
    assert.deepEqual(steps[0].warnings.filter((it) => /disabled|covered/.test(it)), [
      'button "Refund" is disabled',
    ]);
  });

  await t.step("--scroll finds a target below, and one above", async () => {
    const { error, hint } = await mauto("tap", "--text", "Send", "--wait-ms", "0");
    assert.match(error.message, /not visible: it is scrolled out of view$/);
    assert.equal(hint, "Scroll to it first: mauto find --text Send --scroll");
    await ok("tap", "--text", "Send", "--scroll", "--expect-text", "Sent");
    await ok("type", "Thanks", "--text", "Note", "--scroll");
    assert.equal((await ok("find", "--role", "textfield")).matches[0].text, "Thanks");
  });
});
