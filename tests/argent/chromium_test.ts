import assert from "node:assert/strict";
import { join } from "../../src/core/path.ts";
import { findProgram } from "../../src/core/programs.ts";
import { decodePng } from "../../src/image/png.ts";
import { REPO, sandbox } from "../support/sandbox.ts";
import { SHARED, sharedTest } from "../support/shared_data.ts";
import { serveIonic, servePages, serveTodoMvc, startBrowser } from "../support/web.ts";
import { flowOf, flowsIn } from "./flows.ts";

sharedTest(
  "Argent's TodoMVC flow passes, and fails at the step whose text is changed",
  async () => {
    await using site = await serveTodoMvc();
    await using box = await sandbox();
    const on = ["--device", "chromium", "--viewport", "800x657", "--url", site.vanillajs];
    const path = join(SHARED, "flows/todomvc.yaml");
    const text = await Deno.readTextFile(path);
    assert.equal((await box.ok("run", path, ...on)).tests[0].steps.length, 16);

    await box.write("wrong.yaml", text.replace("Clear completed (1)", "Clear completed (2)"));
    const { exit, data, error } = await box.mauto("run", "wrong.yaml", "--timeout-ms", 1000, ...on);
    assert.equal(exit, 6);
    assert.match(error.message, /^wrong.yaml:11: step 7: .*its text is "Clear completed \(1\)"/);
    assert.deepEqual(
      data.tests[0].steps.slice(5, 8).map(({ status }) => status),
      ["passed", "failed", "skipped"],
    );
  },
);

Deno.test("flows drive third-party apps in Chromium", async (t) => {
  await using site = await serveTodoMvc();
  await using ionic = await serveIonic();
  await using browser = await startBrowser(site.vanillajs);
  await using box = await sandbox({ ARGENT_SECRET_PIN: "s3cr3t-Zx9" });
  const flows = flowsIn(box, "--device", browser.id);

  await t.step("the example passes", async () => {
    await box.ok("run", join(REPO, "examples/todomvc.yaml"), "--device", browser.id);
    assert.equal(await browser.evaluate(`document.querySelectorAll("#todo-list li").length`), 0);
  });

  for (const framework of ["vanillajs", "backbone"]) {
    await t.step(
      `every directive that a browser takes works on TodoMVC in ${framework}`,
      async () => {
        const chores = Array.from({ length: 14 }, (_, n) => `Chore ${n + 1}\\n`).join("");
        await box.write(
          ".argent/flows/add.yaml",
          flowOf("type: { into: new-todo, text: Zoë 東京 }"),
        );
        const report = await flows.passes([
          "echo: Start",
          `launch: { chromium: "${site[framework]}" }`,
          "run: add.yaml",
          "assert: { exists: { text: zoë } }",
          "tap: { on: { text: Zoë }, times: 2 }",
          'tool: keyboard\n    args: { text: "!", key: enter }',
          'await: { visible: { text: { matches: "^(!Zoë 東京|Zoë 東京!)$" }, role: label } }',
          "long-press: { on: { role: input, within: todo-list }, duration: 60 }",
          "await: { text: { in: clear-completed, contains: (1) } }",
          "swipe: { from: { role: h1 }, by: { x: 0.2 }, duration: 50 }",
          "when: { platform: ios }\n    steps: [tap: Nothing]",
          "when: { visible: clear-completed }\n    steps: [tap: clear-completed]",
          `type: { into: new-todo, text: "${chores}", submit: false }`,
          "assert: { hidden: Chore 14 }",
          "scroll-to: Chore 14",
          "assert: { visible: { any: true, after: Chore 13 } }",
          "scroll-to: { target: new-todo, direction: up }",
          "wait: 1",
          "await: { idle: true, stableFor: 50 }",
          "snapshot: { name: list, cropOn: todo-list }",
        ], "--update-baselines");
        assert.deepEqual([report.passed, report.skipped], [20, 2]);
        const labels = await browser.evaluate(
          `[...document.querySelectorAll("#todo-list label")].map((it) => it.textContent)`,
        );
        assert.deepEqual([labels.length, labels[0]], [14, "Chore 1"]);
      },
    );
  }

  await t.step("shadow DOM, a sliding item and nested scrollers work on Ionic", async () => {
    const says = (text) => `await: { text: { in: status, equals: ${text} } }`;
    const report = await flows.passes(
      [
        "await: { visible: Your name }",
        "await: { idle: true }",
        "type: { into: name, text: Ada, submit: false }",
        'type: { into: pin, text: "{{secret:PIN}}", submit: false }',
        'assert: { visible: { text: "[password]" } }',
        ...["tap: Save", says("Saved Ada")],
        ...["tap: notify", says("Alerts on")],
        ...["long-press: { on: hold, duration: 600 }", says("Held")],
        "swipe: { from: row-apples, by: { x: -0.3 }, momentum: false, duration: 150 }",
        ...["tap: delete-apples", says("Deleted Apples")],
        "scroll-to: { target: chip-18, direction: right, within: chips }",
        ...["tap: chip-18", says("Tag 18 chosen")],
        "scroll-to: { target: size-9, within: sizes }",
        ...["tap: size-9", says("Size 9 chosen")],
        "scroll-to: row-20",
        ...["tap: row-20", says("Row 20 chosen")],
        "tool: gesture-scroll\n    args: { x: 0.5, y: 0.5, deltaY: -5 }",
        "await: { visible: Your name }",
      ],
      "--url",
      ionic.url(),
    );
    assert.equal(await browser.evaluate(`byId("pin").value`), "s3cr3t-Zx9");
    assert.ok(!report.stdout.includes("s3cr3t"));
  });

  await t.step("a pinch is refused before the first step", async () => {
    const steps = ["tap: Save", "pinch: { scale: 2 }"];
    const report = await flows.stopsAt(1, "error", /trial.yaml:3:5: .*zoom the browser/, steps);
    assert.equal(report.steps[0].status, "skip");
  });

  const pages = {
    "/late": `<p id="state">Fine</p>
      <button onclick="setTimeout(() => state.textContent = 'Error', 20)">Send</button>
      <button id="off" disabled>Off</button><button id="under">Under</button>
      <div id="veil" style="position: fixed; top: 0; bottom: 0; left: 90px; right: 0"></div>`,
    "/slides":
      `<style>#slides { display: flex; width: 400px; overflow: auto; scroll-snap-type: x mandatory }
      p { flex: 0 0 100%; scroll-snap-align: center }</style>
      <div id="slides"><p>First</p><p>Second</p><p>Third</p></div>`,
    "/folded": "<details><summary>More</summary>Small print</details>",
    "/fields": `<input id="loud" oninput="this.value = this.value.toUpperCase()">
      <input id="short" maxlength="3"><input id="deaf" oninput="this.value = ''">`,
  };
  await using own = servePages(pages);

  await t.step("a check is not judged on the screen from before the tap", async () => {
    const steps = ["tap: Send", "assert: { hidden: Error }"];
    await flows.stopsAt(1, "fail", /"Error" #state is visible/, steps, "--url", own.url("/late"));
  });

  await t.step("a disabled or covered target is touched, with a warning", async () => {
    const { steps } = await flows.passes(["tap: { id: off }", "tap: under"]);
    assert.match(steps[0].warning, /is disabled/);
    assert.match(steps[1].warning, /covered by div#veil/);
  });

  await t.step("the text of a closed details element shows only once it is opened", async () => {
    const steps = [
      "assert: { hidden: Small print }",
      "tap: More",
      "assert: { visible: Small print }",
    ];
    await flows.passes(steps, "--url", own.url("/folded"));
  });

  await t.step("a search gets on in a scroller that snaps", async () => {
    const steps = ["scroll-to: { target: Third, direction: right, within: slides }"];
    await flows.passes(steps, "--url", own.url("/slides"));
    assert.equal(await browser.evaluate("slides.scrollLeft"), 800);
  });

  await t.step("a field may recase or shorten its text, but must take some", async () => {
    const steps = ["loud", "short", "deaf"].map((id) => `type: { into: ${id}, text: abcd }`);
    const report = await flows.stopsAt(2, "fail", /holds ""/, steps, "--url", own.url("/fields"));
    assert.equal(report.steps[0].warning, undefined);
    assert.match(report.steps[1].warning, /holds "abc", not "abcd"/);
  });

  await t.step("a one-word change fails its snapshot, and the diff shows where", async () => {
    const card = (word) =>
      `<div id="lines" style="margin: 100px; width: 600px; font: 40px sans-serif">
        Your order has <span id="word">${word}</span></div>`;
    const steps = [
      "snapshot: { name: whole, maxMismatch: 5 }",
      "snapshot: { name: card, cropOn: { id: lines } }",
    ];
    const on = ["--url", own.url("/card"), "--output", "out"];
    pages["/card"] = card("shipped");
    const first = await flows.stopsAt(0, "fail", /has no baseline/, steps, ...on);
    assert.deepEqual(Object.keys(first.steps[0].artifacts), ["current"]);

    const written = await flows.passes(steps, "--update-baselines", ...on);
    const size = await browser.evaluate("`${innerWidth}x${innerHeight}`");
    const hash = await crypto.subtle.digest(
      "SHA-256",
      new TextEncoder().encode('[null,null,"lines",null,false]'),
    );
    const key = `card__chromium-${size}-crop-${new Uint8Array(hash).toHex().slice(0, 8)}`;
    assert.deepEqual(written.steps.map(({ artifacts }) => artifacts.baseline), [
      box.path(`.argent/flows/__baselines__/trial/whole__chromium-${size}.png`),
      box.path(`.argent/flows/__baselines__/trial/${key}.png`),
    ]);
    assert.ok((await flows.passes(steps, ...on)).steps.every((step) => !step.artifacts));

    pages["/card"] = card("stalled");
    const { artifacts } = (await flows.stopsAt(1, "fail", /differs/, steps, ...on)).steps[1];
    assert.deepEqual(Object.keys(artifacts), ["baseline", "current", "diff"]);
    assert.equal(artifacts.diff, box.path(`out/trial/${key}-diff.png`));
    const { data, width } = await decodePng(await Deno.readFile(artifacts.diff));
    const red = [...Array(data.length / 4).keys()]
      .filter((at) => data[at * 4] === 255 && data[at * 4 + 1] + data[at * 4 + 2] === 0);
    const wordStart = await browser.evaluate("word.offsetLeft - lines.offsetLeft");
    assert.ok(red.length > 100 && red.every((at) => at % width >= wordStart));
  });

  await t.step("a flow starts its own desktop app, starts it again, and stops it", async () => {
    pages["/app"] = `<button onclick="this.textContent = 'Pressed'">Fresh</button>`;
    const chromium = findProgram("chromium", Deno.env.toObject());
    await box.write(
      "app.sh",
      `#!/bin/sh\necho $$ >> "${box.path("pids")}"\nexec "${chromium}" --headless ` +
        `--disable-background-networking --user-data-dir="${box.tmp}/app-$$" "$@"\n`,
    );
    await Deno.chmod(box.path("app.sh"), 0o755);
    const launch = `launch: { chromium: { path: ../../app.sh, args: ["${own.url("/app")}"] } }`;
    const report = await flowsIn(box).passes(
      [launch, "tap: Fresh", "assert: { visible: Pressed }", launch, "await: { visible: Fresh }"],
    );
    assert.match(report.device, /^chromium-cdp-\d+$/);
    const pids = (await box.read("pids")).trim().split("\n").map(Number);
    assert.equal(pids.length, 2);
    for (const pid of pids) assert.throws(() => Deno.kill(pid, 0));
  });
});
