import assert from "node:assert/strict";
import { flow, miss, see, tap } from "../suite/flows.ts";
import { phoneLab } from "../support/phone.ts";
import { startBrowser } from "../support/web.ts";

const HOSTILE = '</script><b>&"><img src=x onerror="document.title=1">';

async function writeReport({ box, phone }) {
  let wrong = false;
  phone.showScreen(() => [
    { id: "odd", text: HOSTILE },
    { id: "state", text: wrong ? "Switched over to the other state" : "Plain" },
    { kind: "button", id: "go", text: "Go", onTap: () => wrong = true },
    { kind: "button", id: "boom", text: "Boom", onTap: () => phone.crash("java") },
  ]);
  const snapshot = { snapshot: { name: "look", maxMismatch: 0 } };
  await box.write("suite/b_look.yaml", flow(snapshot));
  await box.ok("run", "suite", "--update-baselines");
  await box.write("suite/a_fine.yaml", flow(tap("go"), see("Switched")));
  await box.write(
    "suite/c_odd.yaml",
    `steps:\n  - tap:\n      id: go\n${flow(miss(`No ${HOSTILE}`)).slice(7)}`,
  );
  await box.write(
    "suite/d_crash.yaml",
    "appId: com.example.shop\n---\n- tapOn: Boom\n- extendedWaitUntil: { visible: Receipt, timeout: 1 }\n",
  );
  assert.equal((await box.mauto("run", "suite", "--html", "report.html")).exit, 6);
  await Deno.remove(box.path("mobile-automator/runs"), { recursive: true });
}

Deno.test("the HTML report works in Chromium, by itself", async (t) => {
  await using lab = await phoneLab({ serverInstalled: true });
  await writeReport(lab);
  await using browser = await startBrowser(`file://${lab.box.path("report.html")}`);
  const { evaluate, send } = browser;
  const each = (selector, value = "it.textContent") =>
    evaluate(`[...document.querySelectorAll(${JSON.stringify(selector)})].map((it) => ${value})`);
  const shownTests = () => each(".test:not([hidden]) > summary b");
  const press = async (key, windowsVirtualKeyCode, text = key) => {
    for (const type of ["keyDown", "keyUp"]) {
      await send("Input.dispatchKeyEvent", { type, key, windowsVirtualKeyCode, text });
    }
  };

  await t.step("failures come first, open at the step that failed", async () => {
    assert.deepEqual(await each("h1"), ["✗3 of 4 tests failed"]);
    assert.deepEqual(await shownTests(), ["b_look", "c_odd", "d_crash", "a_fine"]);
    assert.deepEqual(await each(".test", "it.open"), [true, true, true, false]);
    assert.deepEqual(
      await each("[open].test .step > [open] > summary .mark", "it.ariaLabel"),
      Array(3).fill("failed"),
    );
  });

  await t.step("a step has its source, wait log and outline, all as plain text", async () => {
    const facts = await each(
      "#test-2 section",
      "[it.firstChild.textContent, it.lastChild.textContent]",
    );
    const fact = Object.fromEntries(facts);
    assert.equal(fact["suite/c_odd.yaml:2"], "- tap:\n    id: go");
    assert.ok(fact["Wait log"].length > 0);
    assert.ok(fact["Outline"].includes("</script><b>&"));
    assert.deepEqual(await each("img:not([data-picture]), pre b"), []);
    assert.match((await each("#test-4 .changed, #test-4 .added")).join(), /Switched over/);
    assert.match((await each("#test-3 .problem pre"))[0], /at com\.example\.shop/);
  });

  await t.step("a snapshot shows three pictures, and each is in the file once", async () => {
    const loaded = "it.decode().then(() => [it.alt, it.naturalHeight])";
    const pictures = await evaluate(
      `Promise.all([...document.querySelectorAll("#test-1 img")].map((it) => ${loaded}))`,
    );
    assert.deepEqual(pictures, [["baseline", 1200], ["current", 1200], ["diff", 1200]]);
    const urls = (await lab.box.read("report.html")).match(/data:image[^"]+/g);
    assert.equal(new Set(urls).size, urls.length);
    assert.ok((await each("img")).length > urls.length);
  });

  await t.step("the mark on the screen before lies where the touch went", async () => {
    const [[x, y]] = await each("#test-4 circle", "[it.cx.baseVal.value, it.cy.baseVal.value]");
    assert.deepEqual({ x, y }, lab.phone.touches[0].point);
  });

  await t.step("the keyboard moves, opens, enlarges and searches", async () => {
    await press("j", 74);
    await press("Enter", 13, "\r");
    assert.equal((await each(".test", "it.open"))[0], false);
    await press("j", 74);
    assert.equal(await evaluate("document.activeElement.parentElement.id"), "test-2");
    await evaluate(`document.querySelector("#test-2 [open] .screen").focus()`);
    await press("Enter", 13, "\r");
    assert.equal((await each("dialog[open] img[src]")).length, 1);
    await press("Escape", 27, "");
    await press("/", 191);
    await send("Input.insertText", { text: "D_CRASH" });
    assert.deepEqual(await shownTests(), ["d_crash"]);
    await evaluate(`search.value = ""; document.querySelector("[data-show=passed]").click()`);
    assert.deepEqual(await shownTests(), ["a_fine"]);
    await evaluate(`document.querySelector("[data-show]").click()`);
  });

  await t.step("it follows the system's theme, and fits a phone's width", async () => {
    const grounds = [];
    for (const value of ["light", "dark"]) {
      await send("Emulation.setEmulatedMedia", {
        features: [{ name: "prefers-color-scheme", value }],
      });
      grounds.push(...await each("body", "getComputedStyle(it).backgroundColor"));
    }
    await evaluate("theme.click()");
    assert.notEqual(grounds[0], grounds[1]);
    assert.deepEqual(await each("body", "getComputedStyle(it).backgroundColor"), [grounds[0]]);

    await send("Emulation.setDeviceMetricsOverride", {
      width: 360,
      height: 740,
      deviceScaleFactor: 1,
      mobile: true,
    });
    await each("details", "it.open = true");
    const rights = await each("pre, figure, summary, nav > *", "it.getBoundingClientRect().right");
    assert.ok(Math.max(...rights) <= 360);
  });

  await t.step("its policy lets nothing out", async () => {
    let asked = 0;
    await using server = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      () => new Response(`${++asked}`),
    );
    const url = `http://127.0.0.1:${server.addr.port}/`;
    await evaluate(`fetch("${url}", { mode: "no-cors" }).catch(() => {})`);
    await evaluate(`Object.assign(new Image(), { src: "${url}" }).decode().catch(() => {})`);
    assert.equal(asked, 0);
  });
});
