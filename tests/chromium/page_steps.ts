/** What every browser driver must make of the same pages. */
import assert from "node:assert/strict";
import { AWKWARD, seeded } from "../support/random.ts";

const PATIENCE_MS = 30_000;

/** A driver's methods without their signal, and ways to wait for what the page shows. */
export function drive(driver) {
  const call = (method, input) => driver[method](input, AbortSignal.timeout(PATIENCE_MS));
  const named = (screen, name) =>
    screen.nodes.findLast(({ id, text }) => id === name || text === name);

  async function until(holds) {
    const deadline = Date.now() + PATIENCE_MS / 2;
    while (true) {
      const screen = await call("readScreen");
      if (holds(screen, (name) => named(screen, name))) return screen;
      const texts = screen.nodes.map(({ text }) => text).filter(Boolean).slice(0, 30);
      assert.ok(
        Date.now() < deadline,
        `never held: ${holds}\n${screen.partial} ${texts.join("|")}`,
      );
      await call("nextChange", { timeoutMs: 500 });
    }
  }

  const node = async (name) =>
    named(await until((screen, find) => screen.atRest && find(name)), name);

  async function tap(name, count = 1) {
    const { hit } = await node(name);
    assert.ok(hit?.x >= 0, `${name} cannot be touched: ${JSON.stringify(hit)}`);
    await call("tap", { at: hit, count });
  }

  const says = (text) => until((_, find) => find("out")?.text === text);
  const type = (text) => call("typeText", { text, secret: false });
  return { call, until, node, tap, says, type, named };
}

function has(node, expected) {
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((k) => [k, node[k]])), expected);
}

/** The name, the page to open first, and the check. */
const STEPS = [
  ["a blank page is one root", "about:blank", async (it) => {
    const { nodes, size, app, keyboard, partial } = await it.call("readScreen");
    assert.deepEqual([nodes.length, app, keyboard, partial], [1, "about:blank", null, undefined]);
    assert.deepEqual(nodes[0].bounds, { left: 0, top: 0, right: size.width, bottom: size.height });
    assert.deepEqual(await it.call("screenSize"), size);
  }],

  ["elements have their text, names and state", "/facts", async (it) => {
    const screen = await it.call("readScreen");
    const find = (name) => it.named(screen, name);
    has(find("Free\u00a0trial"), { role: "heading", type: "h1" });
    has(find("greeting"), { text: "Hello world" });
    has(find("greeting").native, { ownText: "Hello" });
    has(find("beside"), { text: "Hi Zoë" });
    has(find("Go"), { role: "button" });
    has(find("email"), { role: "textfield", text: "a@b", label: "Email", hint: "you@x" });
    has(find("email").native, { "data-testid": "email-field", name: "you@x", interactive: "true" });
    has(find("secret"), { text: "•••••••", label: "Password", password: true });
    assert.ok(!screen.nodes.some((n) => JSON.stringify([n.text, n.native]).includes("hunter2")));
    has(find("size"), { role: "select", text: "Large", children: [] });
    has(find("plain"), { checked: true, text: "" });
    has(find("plain").native, { name: "on", interactive: "true" });
    has(find("off"), { role: "button", text: "Pay now", enabled: false });
    assert.deepEqual([find("card").clickable, find("inner").clickable], [true, false]);
    has(find("tab"), { role: "tab", selected: true });
    has(find("logo"), { role: "image", label: "Logo" });
    has(find("Faded"), { visible: null, native: { ownText: "Faded", concealed: "true" } });
    assert.deepEqual([find("veiled").hidden, find("Shown").hidden], [true, false]);
    assert.ok(!screen.nodes.some(({ text, visible }) => visible && /Gone|Folded/.test(text)));
    assert.deepEqual(await it.call("cssMatches", { selector: "p > b:only-child" }), [
      find("Faded").bounds,
      find("Shown").bounds,
    ]);
    await assert.rejects(it.call("cssMatches", { selector: "p >>" }), { code: "ACTION_REJECTED" });
  }],

  ["what CSS clips exists and is not visible", "/clips", async (it) => {
    const screen = await it.call("readScreen");
    const names = ["Size 2", "Size 4", "Cut off", "Fixed", "Absolute", "Row 60"];
    const visible = names.filter((name) => it.named(screen, name).visible);
    assert.deepEqual(visible, ["Size 2", "Fixed", "Absolute"]);
    assert.deepEqual(screen.nodes.filter((n) => n.scrollable).map((n) => n.type), ["html", "div"]);
  }],

  ["a cover is named, and a half-covered button is hit where it is free", "/clips", async (it) => {
    assert.deepEqual((await it.node("Under")).hit, { cover: `div#veil "Cookies"` });
    await it.tap("Half");
    await it.says("half");
  }],

  ["the wheel scrolls what lies under it by just that much", "/clips", async (it) => {
    await it.call("wheel", { at: { x: 50, y: 50 }, dx: 0, dy: 130 });
    assert.equal(it.named(await it.call("readScreen"), "Size 4").bounds.top, 20);
    await it.call("wheel", { at: { x: 50, y: 400 }, dx: 0, dy: 300 });
    assert.equal(it.named(await it.call("readScreen"), "box").bounds.top, -300);
  }],

  ["checkboxes that are styled away can be ticked", "/toggles", async (it) => {
    for (const id of ["clear", "none", "tiny"]) {
      await it.tap(id);
      await it.until((_, find) => find(id).checked && find(id).visible);
    }
  }],

  ["a select shows its options when tapped, and one is chosen by a tap", "/select", async (it) => {
    await it.tap("size");
    assert.equal((await it.node("Small")).enabled, false);
    await it.tap("Medium");
    await it.says("Medium");
    await it.until((_, find) => !find("Tiny"));
    await it.tap("size");
    await it.tap("Tiny");
    await it.says("Tiny");
  }],

  ["shadow roots and frames are read and tapped in place", "/nested", async (it, _, lacks) => {
    const buttons = {
      "Slotted open": "open",
      ...!lacks.closedRoots && { "Slotted closed root": "closed" },
      "Same site": "Same",
      "Cross site": "Cross",
    };
    for (const [text, said] of Object.entries(buttons)) {
      assert.equal((await it.node(text)).type, "button");
      await it.tap(text);
      await it.says(said);
    }
    assert.deepEqual((await it.node("Covered site")).hit, { cover: "div#glass" });
    const { partial = "whole" } = await it.call("readScreen");
    assert.match(partial, lacks.closedRoots ? /closed shadow root of div#b/ : /^whole$/);
  }],

  ["a page with no viewport tag is tapped where it is read", "/no-meta", async (it) => {
    await it.tap("Far");
    await it.says("hit");
    const before = (await it.node("Far")).bounds.top;
    await it.call("wheel", { at: { x: 50, y: 300 }, dx: 0, dy: 200 });
    assert.ok(Math.abs(before - (await it.node("Far")).bounds.top - 200) <= 3);
    await it.call("screenshot");
  }],

  ["typing fires key events, and a newline commits", "/typing", async (it) => {
    await it.tap("field");
    await it.type("aB\n");
    await it.says("keypress97,keydown66,keypress66,keydown13,keypress13,change");
    await it.call("pressKey", { key: "BACKSPACE", times: 1 });
    has(await it.node("field"), { text: "a", focused: true });
  }],

  ["any text arrives exactly, and is cleared whole", "/typing", async (it) => {
    const random = seeded(7);
    await it.tap("notes");
    for (let round = 0; round < 4; round++) {
      const text = `Zoë👩‍👧\n${random.text(AWKWARD.replace("\t", ""), 40)}`;
      await it.type(text);
      assert.equal((await it.node("notes")).text, text);
      await it.call("pressKey", { key: "DPAD_LEFT", times: 2 });
      await it.call("clearText", { length: text.length });
      assert.equal((await it.node("notes")).text, "");
    }
  }],

  ["two taps are two clicks, and a multi-tap is a double click", "/pointer", async (it) => {
    await it.tap("pad");
    await it.tap("pad");
    await it.says("2 0 0 0");
    await it.tap("pad", 2);
    await it.says("4 1 0 0");
  }],

  ["a long press opens no menu, and drags end where they should", "/pointer", async (it) => {
    const [from, to] = [{ x: 40, y: 100 }, { x: 240, y: 100 }];
    const ends = (text) =>
      it.until((_, find) => new RegExp(` 0 0 ${text}$`).test(find("out").text));
    await it.call("longPress", { at: from, durationMs: 1100 });
    await ends("0 held");
    await it.call("swipe", { from, to, durationMs: 100, momentum: true });
    await ends("200( held)?");
    await it.call("touchPath", { events: [{ type: "down", at: to, delayMs: 0 }] });
    await it.call("touchPath", { events: [{ type: "up", at: from, delayMs: 0 }] });
    await ends("-200( held)?");
    // The fling that this has begun does not swallow the next tap.
    const clicks = parseInt((await it.node("out")).text);
    await it.tap("pad");
    await it.until((_, find) => parseInt(find("out").text) === clicks + 1);
  }],

  ["a dialog is a screen, and a tap answers it", "/dialogs", async (it, site) => {
    for (const [button, said] of [["Cancel", "confirmed false"], ["OK", "confirmed true"]]) {
      await it.tap("Delete");
      assert.equal((await it.node("Delete it?")).parent.role, "dialog");
      await assert.rejects(it.call("screenshot"), { code: "DEVICE_REFUSED" });
      await it.tap(button);
      await it.says(said);
    }
    await it.tap("Name");
    await it.node("Your name?");
    await it.type("Zoë\n");
    await it.says("named Zoë");
    await it.tap("Delete");
    await it.call("openUrl", { url: site.url("/facts") });
    await it.node("greeting");
  }],

  ["a new tab and a link are followed, and back returns", "/links", async (it, site) => {
    for (
      const [link, id, way] of [["New tab", "email", "tab:close"], ["Next", "tiny", "history:back"]]
    ) {
      await it.tap(link);
      await it.node(id);
      assert.equal(await it.call("back"), way);
      await it.node(link);
      assert.equal(await it.call("foregroundApp"), site.url("/links"));
    }
  }],

  [
    "launch keeps a shown page, terminate its data, and clear neither",
    "/storage",
    async (it, site, lacks) => {
      const app = site.url("/storage");
      await it.call("launch", { app });
      await it.says("visit 1");
      await it.call("terminate", { app });
      assert.equal(await it.call("foregroundApp"), "about:blank");
      await it.call("launch", { app });
      await it.says("visit 2 seen=1");
      const clearing = it.call("clearData", { app });
      if (lacks.clearData) return await assert.rejects(clearing, { code: "ACTION_UNSUPPORTED" });
      await clearing;
      await it.call("launch", { app });
      await it.says("visit 1");
    },
  ],

  [
    "an address that cannot be opened is refused, and shows nothing absent",
    "about:blank",
    async (it, site) => {
      const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
      const url = `http://127.0.0.1:${listener.addr.port}/`;
      listener.close();
      const showsError = () => it.until(({ partial }) => partial?.includes("did not load"));
      // A browser will not even try port 1, and WebKit then leaves the page empty.
      for (const app of [url, url, "http://127.0.0.1:1/"]) {
        await assert.rejects(it.call("launch", { app }), { code: "DEVICE_REFUSED" });
        await showsError();
      }
      await it.call("openUrl", { url: site.url(`/link-to?${url}`) });
      await it.until(({ partial }) => partial === undefined);
      await it.tap("Away");
      await showsError();
      for (const app of ["com.example.shop", "localhost:3000", "javascript:1"]) {
        await assert.rejects(it.call("launch", { app }), { code: "ACTION_REJECTED" });
      }
    },
  ],

  ["an animation is not rest, and a change ends the wait", "/moving", async (it) => {
    const { hit: at } = await it.node("Stop");
    await it.tap("Start");
    await it.until((screen) => !screen.atRest);
    assert.equal((await it.call("readScreen")).atRest, false);
    await it.call("tap", { at, count: 1 });
    while (it.named(await it.call("readScreen"), "out").text !== "later") {
      await it.call("nextChange", { timeoutMs: 10 * PATIENCE_MS });
    }
    await it.until((screen) => screen.atRest);
  }],

  ["no two reads agree on what a timer moves", "/stepping", async (it) => {
    let tops = [];
    await it.until((screen, find) => {
      const { top } = find("ball").bounds;
      tops = screen.atRest || tops.includes(top) ? [] : [...tops, top];
      return tops.length === 3;
    });
  }],

  ["nothing is proven absent between two renders", "/rendering", async (it) => {
    for (const way of ["Timer", "Fetch", "Request"]) {
      const { hit: at } = await it.node(way);
      const followedUntil = Date.now() + 900;
      await it.call("tap", { at, count: 1 });
      await it.until((screen, find) => {
        const doubted = screen.partial && !screen.atRest;
        assert.ok(find("Milk") || doubted || Date.now() > followedUntil, way);
        return find("out").text === way;
      });
    }
  }],

  ["the words of what takes no touch do not lead to the card behind", "/dead", async (it) => {
    const screen = await it.call("readScreen");
    const covered = (name) => "cover" in it.named(screen, name).hit;
    assert.deepEqual(["Through", "Inert", "Icon"].map(covered), [true, true, false]);
    const seen = (name) => [covered(name), it.named(screen, name).native.showsThrough];
    assert.deepEqual([seen("Clear"), seen("Solid")], [[true, "true"], [true, undefined]]);
  }],

  [
    "a date is entered, text is added at the end, and an editor keeps spaces",
    "/fields",
    async (it) => {
      const entries = [
        ["long", "!", "A text that is far wider than its field!"],
        ["mail", "m", "somebody.with.a.long.name@example.com"],
        ["rich", "a  b ", "a  b "],
        ["framed", "09:30", "09:30"],
        ["day", "2024-03-05", "2024-03-05"],
      ];
      for (const [id, text, value] of entries) {
        await it.tap(id);
        await it.until((_, find) => find(id).focused);
        await it.type(text);
        assert.equal((await it.node(id)).text, value);
      }
      await it.says("2024-03-05");
    },
  ],
];

/**
 * `paths` keeps to the steps on those pages, where the rest would only run the same code again.
 * `lacks` has `closedRoots` or `clearData` for a browser that must own up to not doing that.
 */
export async function pageSteps(t, driver, site, paths, lacks = {}) {
  const it = drive(driver);
  for (const [name, path, check] of STEPS) {
    if (paths && !paths.includes(path)) continue;
    await t.step(name, async () => {
      await it.call("openUrl", { url: site.url(path) });
      await check(it, site, lacks);
    });
  }
}
