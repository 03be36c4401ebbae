import assert from "node:assert/strict";
import { LIMITS } from "../../src/core/limits.ts";
import { Scripts } from "../../src/formats/maestro/script/scripts.ts";
import { wordsOf } from "../../src/image/bitmap.ts";
import { decodePng } from "../../src/image/png.ts";
import { phoneLab } from "../support/phone.ts";
import { replyOf, sandbox } from "../support/sandbox.ts";
import { servePages } from "../support/web.ts";
import { flowOf, flowsIn, reset } from "./flows.ts";

const SAME = `function same(a, b) { if (a !== b) throw new Error(a + " is not " + b); }\n`;

Deno.test("a flow's variables and scripts", async (t) => {
  await using lab = await phoneLab({ screen: "form" });
  const { phone, box } = lab;
  const { pass, fail } = flowsIn(box);
  const script = async (code) => `runScript: ${await box.write("script.js", SAME + code)}`;

  await t.step("later variables win, and a sub-flow's end with it", async () => {
    await box.write("sub.yaml", flowOf("inputText: ${A}${B}${C}${D}|", "env: {C: sub}\n"));
    await pass(
      `
      tapOn: Notes
      runFlow: {file: sub.yaml, env: {B: 007, C: call, D: "\${B}"}}
      inputText: \${B}\${D} \${MAESTRO_A} \${HOME} \${MAESTRO_FILENAME}\${MAESTRO_SHARD_ID} \${E}`,
      {
        header: `env: {B: head, E: '\${A || "none"}\${F || "!"}'}\n`,
        args: ["-e", "A=flag", "-e", "B=flag"],
        env: { MAESTRO_A: "shell" },
      },
    );
    assert.equal(
      phone.app.fields.notes,
      "flag007subhead|headundefined shell undefined flow1 flag!",
    );
  });

  await t.step("output lasts, declarations do not, and the host is out of reach", async () => {
    const run = await script(`
      const own = 1; var other = 2;
      output.twice = (n) => n * 2;
      output.runs = (output.runs ?? 0) + 1;
      same(relativePoint(0.13, 0.56), "13%,56%");
      same(json('{"a": [1]}').a[0], 1);
      same([Deno, process, require, fetch, setTimeout, std].join(""), "");
      same(/^\\w+ [1-8]$/.test(faker.name().firstName() + faker.expression(" #{number.numberBetween '1' '9'}")), true);`);
    await pass(`
      ${run}
      ${run}
      evalScript: \${output.n = output.twice(output.runs)}
      assertTrue: \${output.n === 4 && own === undefined && other === undefined}
      assertTrue: \${maestro.platform === "android"}`);
    await fail("evalScript: ${faker.pokemon().name()}", /faker has no pokemon\(\)/);
  });

  await t.step("neither optional nor retry catches an error, and the end hook runs", async () => {
    reset(phone, "home");
    const run = await script(`console.log("seen", {a: 1});\nnull.x;`);
    const { error } = await fail(
      `retry: {optional: true, commands: [{pressKey: Tab}, {${run}}]}`,
      /script.js:3 threw TypeError/,
      { header: "onFlowComplete: [{pressKey: Escape}]\n" },
    );
    assert.deepEqual(phone.keys, ["TAB", "ESCAPE"]);
    assert.deepEqual(error.details.log, ['seen {"a":1}']);
    await fail(await script("(function down() { down(); })()"), /stack/);
  });

  await t.step("an async function runs to its end, and what it throws fails", async () => {
    const check = (total) =>
      script(`(async () => { output.n = await ${total}; same(output.n, 5) })();`);
    await pass(`${await check(5)}\nassertTrue: \${output.n === 5}`);
    await fail(await check(4), /4 is not 5/);
  });

  await t.step("http reaches a server, and sends only the project's files", async () => {
    await using server = servePages({
      "/echo": async (request) =>
        new Response(`${request.method} ${request.headers.get("x-a")} ${await request.text()}`, {
          status: 201,
          headers: { "X-Reply": "yes" },
        }),
    });
    const args = ["-e", `URL=${server.url("/echo")}`];
    await box.write("note.txt", "東京");
    await pass(
      await script(`
      const reply = http.post(URL, { headers: { "X-A": "1" }, body: "Zoë" });
      same([reply.ok, reply.status, reply.body, reply.headers["X-Reply"]].join(), "true,201,POST 1 Zoë,yes");
      same(http.request(URL, { method: "patch" }).body, "PATCH null ");
      same(http.get(URL + "/absent").ok, false);
      const form = { a: "b", f: { filePath: "note.txt", mediaType: "text/plain" } };
      same(http.put(URL, { multipartForm: form }).body.includes("東京"), true);`),
      { args },
    );
    await Deno.writeTextFile(`${box.tmp}/outside.txt`, "private");
    await Deno.symlink(`${box.tmp}/outside.txt`, box.path("link.txt"));
    await fail(
      await script(`http.post(URL, { multipartForm: { f: { filePath: "link.txt" } } })`),
      /within the project/,
      { args },
    );
    await fail(await script(`http.get("file://${box.path("note.txt")}")`), /not an http/);
  });

  await t.step("a secret is in no output", async () => {
    reset(phone, "form");
    const { stdout, stderr, steps } = await fail(
      `
      tapOn: {id: name}
      inputText: \${API_TOKEN}
      evalScript: \${output.password = "hunter" + "-22"}
      inputText: \${output.password}
      takeScreenshot: {path: name, cropOn: {id: name}}
      assertVisible: \${API_TOKEN}`,
      /no visible element/,
      { args: ["-e", "API_TOKEN=s3cr3t-Zx9"] },
    );
    assert.equal(phone.app.fields.name, "s3cr3t-Zx9hunter-22");
    assert.doesNotMatch(stdout + stderr, /s3cr3t|hunter-22/);
    const picture = await decodePng(await Deno.readFile(box.path(steps[4].artifacts.screenshot)));
    assert.equal(new Set(wordsOf(picture)).size, 1);
  });

  await t.step("a script's memory is bounded", async () => {
    const hog = await script("const all = []; for (;;) all.push(new Array(100000).fill(1));");
    assert.equal((await fail(hog, /bytes of memory/)).error.code, "LIMIT_EXCEEDED");
  });

  await t.step("Ctrl-C ends a script that waits for a server", async () => {
    const [asked, over] = [Promise.withResolvers(), Promise.withResolvers()];
    await using server = servePages({ "/": () => (asked.resolve(), over.promise) });
    await box.write("flow.yaml", flowOf(await script(`http.get("${server.url()}"); for (;;);`)));
    const child = box.spawn(["run", "flow.yaml"]);
    await asked.promise;
    child.kill("SIGINT");
    const { error } = await replyOf(child);
    over.resolve("");
    assert.equal(error.code, "CANCELLED");
  });
});

Deno.test("an endless script is ended from outside its thread, and the next one runs", async () => {
  const context = { signal: new AbortController().signal, cwd: "/", workspace: { project: "/" } };
  const scripts = new Scripts(context, "android");
  const run = (code) => scripts.run({ code, file: "flow.yaml", variables: [] });
  const { max } = LIMITS.scriptMs;
  try {
    LIMITS.scriptMs.max = 200;
    await assert.rejects(run("for (;;);"), { code: "LIMIT_EXCEEDED", message: /of computing/ });
    LIMITS.scriptMs.max = max;
    assert.equal(await run("1 + 1"), "2");
  } finally {
    LIMITS.scriptMs.max = max;
    scripts.close();
  }
});

Deno.test("a flow with a url starts Chromium, and finds elements by CSS", async () => {
  const sent = [];
  await using server = servePages({
    "/":
      `<form action="/done"><input name="q" placeholder="Name"><button class="go">Send</button></form>
      <p class="note">Hello</p><div style="height: 3000px"></div><a href="#end">The end</a>`,
    "/done": (request) => (sent.push(new URL(request.url).search), "<h1>Thanks</h1>"),
  });
  await using box = await sandbox();
  const { pass, fail } = flowsIn(box);
  const header = `url: ${server.url()}\n`;
  const { data } = await pass(
    `
    launchApp
    assertVisible: {css: p.note, text: Hello, below: {css: .go}}
    scroll
    scrollUntilVisible: {element: The end}
    scrollUntilVisible: {element: {css: input}, direction: UP}
    tapOn: Name
    inputText: Zoë
    hideKeyboard
    tapOn: {css: form > .go}
    assertNotVisible: {css: form}
    assertVisible: Thanks`,
    { header },
  );
  assert.deepEqual([data.device, sent], ["chromium", ["?q=Zo%C3%AB"]]);
  await fail("launchApp\npressKey: Volume Up", /^flow.yaml:5:3: Cannot press VOLUME_UP/, {
    header,
  });
});
