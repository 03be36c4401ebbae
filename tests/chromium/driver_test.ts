import assert from "node:assert/strict";
import { createChromiumProvider } from "../../src/drivers/chromium/provider.ts";
import { pngSize } from "../../src/image/png.ts";
import { serveIonic, servePages, serveTodoMvc, startBrowser } from "../support/web.ts";
import { drive, pageSteps } from "./page_steps.ts";
import { page, PAGES } from "./pages.ts";

const SETTINGS = { env: { ...Deno.env.toObject(), MAUTO_CDP_PORTS: "" }, config: {}, cwd: "/" };

async function open(id, more = {}) {
  const settings = { ...SETTINGS, ...more };
  const driver = await createChromiumProvider().open({ id }, settings, AbortSignal.timeout(90_000));
  return { ...driver, [Symbol.asyncDispose]: driver.close };
}

const MORE_PAGES = {
  "/settings": page(`<button onclick="navigator.geolocation.getCurrentPosition(
    ({ coords }) => say(coords.latitude + ',' + coords.longitude), () => say('denied'))">Locate</button>
    <p><button onclick="fetch('/settings').then(() => say('online'), () => say('offline'))">Fetch</button>
    <script>console.warn("low", 3); missing()</script>`),
  "/restless": page(`<script>
    const hop = Number(location.search.slice(1));
    if (hop < 5) setTimeout(() => location.search = hop + 1, 30); else say("arrived")</script>`),
  "/nagging": page(`<script>onbeforeunload = (e) => e.preventDefault(); alert("Welcome")</script>`),
  "/endless": page(`<button onclick="setInterval(() => { for (;;); })"
    >Hang</button>`),
  "/swapping": page(
    `<button onclick="setTimeout(() => outerHTML = '<button onclick=say(1)>Pay</button>', 300)"
    >Next</button>`,
  ),
};

Deno.test("a launched Chromium is a phone", async (t) => {
  await using site = servePages({ ...PAGES, ...MORE_PAGES });
  await using driver = await open("chromium");
  const it = drive(driver);
  const visit = (path) => it.call("openUrl", { url: site.url(path) });
  await pageSteps(t, driver, site);

  await t.step("a swipe without momentum does not fling", async () => {
    await visit("/clips");
    const [from, to] = [{ x: 300, y: 700 }, { x: 300, y: 400 }];
    await it.call("swipe", { from, to, durationMs: 150, momentum: false });
    const moved = -(await it.node("box")).bounds.top;
    assert.ok(moved > 270 && moved <= 300, `it moved by ${moved}`);
  });

  await t.step("after a turn all reads use the new space", async () => {
    await it.call("setOrientation", { orientation: "landscape" });
    assert.deepEqual((await it.call("readScreen")).size, { width: 844, height: 390 });
    assert.deepEqual(pngSize(await it.call("screenshot")), { width: 1688, height: 780 });
    await it.call("setOrientation", { orientation: "portrait" });
    assert.deepEqual(await it.call("screenSize"), { width: 390, height: 844 });
  });

  await t.step("settings reach the page, and its console is kept", async () => {
    await visit("/settings");
    const [warning, error] = await it.call("logs", { lines: 2 });
    assert.match(warning, /warning low 3$/);
    assert.match(error, /error Uncaught ReferenceError: missing/);
    assert.ok((await it.call("performance", { app: site.url() })).dom_nodes > 0);
    await it.call("setLocation", { latitude: 48.5, longitude: 2.25 });
    for (const [on, state, place] of [[true, "deny", "denied"], [false, "allow", "48.5,2.25"]]) {
      await it.call("setDarkMode", { on });
      await it.call("setAirplaneMode", { on });
      assert.deepEqual([await it.call("darkMode"), await it.call("airplaneMode")], [on, on]);
      await it.tap("Fetch");
      await it.says(on ? "offline" : "online");
      await it.call("setPermission", { app: site.url(), name: "location", state });
      await it.tap("Locate");
      await it.says(place);
    }
    await it.call("setPermission", { app: site.url(), name: "all", state: "unset" });
    const sms = it.call("setPermission", { app: site.url(), name: "sms", state: "allow" });
    await assert.rejects(sms, { code: "ACTION_UNSUPPORTED" });
  });

  await t.step("reads survive navigations", async () => {
    await visit("/restless");
    await it.until((screen, find) => {
      assert.ok(screen.partial || find("out"), "a whole page, or marked as partial");
      return find("arrived");
    });
  });

  await t.step("a dialog at load or at unload hangs nothing", async () => {
    await visit("/nagging");
    await it.node("Welcome");
    await it.tap("OK");
    await it.tap("out");
    await visit("/links");
    await it.node("Next");
  });

  await t.step("a page that hangs again and again is left for the next", async () => {
    await visit("/endless");
    await it.tap("Hang");
    await assert.rejects(async () => {
      while (true) await driver.readScreen(undefined, AbortSignal.timeout(300));
    }, { name: "TimeoutError" });
    await visit("/storage");
    await it.until((_, find) => /^visit/.test(find("out")?.text));
  });

  await t.step("a second tap does not land on what has taken the place meanwhile", async () => {
    // A busy machine may miss the short wait between two taps, so it gets several tries.
    let refusal;
    for (let tries = 0; !refusal && tries < 20; tries++) {
      await visit("/swapping");
      const { hit: at } = await it.node("Next");
      await it.call("tap", { at, count: 1 }).catch(() => {});
      refusal = await it.call("tap", { at, count: 1 }).catch((error) => error);
    }
    assert.deepEqual([refusal?.code, refusal?.options.unsent], ["TARGET_MOVING", true]);
    await it.says("Ready");
  });

  await t.step("Ionic's inputs, toggles and sliding items work", async () => {
    await using ionic = await serveIonic();
    await it.call("openUrl", { url: ionic.url() });
    await it.until((screen) =>
      screen.nodes.some(({ role, visible }) => role === "switch" && visible)
    );
    assert.equal((await it.node("save")).text, "Save");
    await it.tap("name");
    await it.type("Ann");
    for (
      const [name, said] of [["Save", "Saved Ann"], ["notify", "Alerts on"], ["terms", "Agreed"]]
    ) {
      await it.tap(name);
      await it.node(said);
    }
    const { hit: { y } } = await it.node("Apples");
    const swipe = { from: { x: 330, y }, to: { x: 150, y }, durationMs: 200, momentum: false };
    await it.call("swipe", swipe);
    await it.tap("delete-apples");
    await it.node("Deleted Apples");
    assert.equal((await it.node("size-10")).visible, null);
  });
});

Deno.test("a running Chromium is attached to and left as it is", async (t) => {
  await using site = servePages(PAGES);
  await using todos = await serveTodoMvc();
  await using browser = await startBrowser();
  await using driver = await open(browser.id);
  const it = drive(driver);
  await pageSteps(t, driver, site, ["/clips", "/select", "/nested", "/pointer", "/fields"]);

  await t.step("a viewport of its size gives the same screen", async () => {
    await it.call("openUrl", { url: site.url("/clips") });
    const viewport = await it.call("screenSize");
    assert.deepEqual(
      viewport,
      await browser.evaluate("({width: innerWidth, height: innerHeight})"),
    );
    await using launched = await open("chromium-2", { viewport });
    await drive(launched).call("openUrl", { url: site.url("/clips") });
    const layout = async (it) => (await it.call("readScreen")).nodes.map(({ bounds }) => bounds);
    assert.deepEqual(await layout(drive(launched)), await layout(it));
  });

  await t.step("TodoMVC takes a todo in two frameworks", async () => {
    for (const url of [todos.vanillajs, todos.backbone]) {
      await it.call("openUrl", { url });
      await it.tap("new-todo");
      await it.type("Buy milk\n");
      await it.node("1 item left");
    }
  });

  await t.step("a crashed page is reported, proves nothing, and can be reopened", async () => {
    browser.send("Page.crash").catch(() => {});
    await it.until((screen) => screen.partial === "the page crashed");
    assert.deepEqual((await it.call("crashes", {})).map(({ app }) => app), [todos.backbone]);
    await it.call("terminate", { app: todos.backbone });
    await it.call("launch", { app: site.url("/facts") });
    await it.node("greeting");
  });

  await t.step("it is listed, and outlives the driver", async () => {
    await driver.close();
    const env = { MAUTO_CDP_PORTS: "", ARGENT_CHROMIUM_PORTS: `x, ${browser.port}` };
    const signal = AbortSignal.timeout(30_000);
    const listed = await createChromiumProvider().list({ ...SETTINGS, env }, signal);
    assert.deepEqual(listed.map(({ id }) => id), [browser.id]);
    assert.equal(await browser.evaluate("location.pathname"), "/facts");
  });
});
