import assert from "node:assert/strict";
import { VERBS } from "../../src/commands/registry.ts";
import { emptyBitmap, scaleBitmap } from "../../src/image/bitmap.ts";
import { decodeImage, encodeImage } from "../../src/image/codec.ts";
import { showScreenshot } from "../../src/mcp/images.ts";
import { phoneLab } from "../support/phone.ts";
import { seeded } from "../support/random.ts";
import { sandbox } from "../support/sandbox.ts";
import { servePages, serveTodoMvc } from "../support/web.ts";
import { connect } from "./client.ts";

const flow = (...steps) =>
  `appId: com.example.shop\n---\n${steps.map((it) => `- ${it}\n`).join("")}`;

async function sizeOf(bytes) {
  const { width, height } = await decodeImage(bytes);
  return [width, height];
}

Deno.test("the official client drives phones over MCP", async (t) => {
  await using lab = await phoneLab([
    { serial: "emulator-5554", serverInstalled: true },
    { serial: "emulator-5556", serverInstalled: true, size: { width: 1440, height: 3120 } },
  ]);
  const { box, phones: [phone, large], serials: [device, other] } = lab;
  await using mcp = await connect(box, { SHOP_PASSWORD: "demo1234" });
  const { client, call, ok } = mcp;

  await t.step("the prompts are the three workflow guides", async () => {
    assert.equal(client.getServerVersion().name, "mauto");
    assert.match(client.getInstructions(), /secret_env/);
    const { prompts } = await client.listPrompts();
    assert.deepEqual(prompts.map(({ name }) => name), ["generate", "execute", "setup"]);
    const { messages } = await client.getPrompt({ name: "execute" });
    const text = (await box.mauto("guide", "execute")).stdout;
    assert.deepEqual(messages, [{ role: "user", content: { type: "text", text } }]);
    await assert.rejects(client.getPrompt({ name: "constructor" }), /no prompt/);
  });

  await t.step("the tool list is under 12 KB and says what each tool may do", async () => {
    const list = await client.listTools();
    assert.ok(JSON.stringify(list).length < 11_500);
    const tools = Object.fromEntries(list.tools.map((tool) => [tool.name, tool]));
    assert.deepEqual(tools.observe.annotations, { readOnlyHint: true });
    assert.equal(tools.find.annotations.readOnlyHint, false, "it may scroll");
    assert.equal(tools.tap.annotations.readOnlyHint, false);
    assert.equal(tools.mauto.annotations.destructiveHint, true);
    assert.deepEqual(tools.launch.inputSchema.required, ["app"]);
    assert.equal(tools.screenshot.inputSchema.required, undefined);
    assert.doesNotMatch(JSON.stringify(list), /--[a-z]/);
  });

  await t.step("a login takes four calls, and the last shows the new screen", async () => {
    await ok("launch", { app: "com.example.shop", device });
    await ok("type", { id: "email", value: "demo@example.com", text: null, device });
    const typed = await call("type", { id: "password", secret_env: "SHOP_PASSWORD", device });
    const { status, changed } = await ok("tap", { text: "Log in", device });
    assert.doesNotMatch(JSON.stringify(typed), /demo1234/);
    assert.equal(status, "VERIFIED");
    assert.match(JSON.stringify(changed), /Welcome, Demo/);
    assert.equal(phone.app.screen, "home");
  });

  await t.step("a task begun over MCP is finished in the shell by ref", async () => {
    const seen = JSON.stringify(await ok("observe", { device }));
    const [, ref] = /(e\d+) \w+ \\"Edit profile/.exec(seen);
    await box.ok("tap", "--ref", ref, "--device", device);
    assert.equal(phone.app.screen, "form");
  });

  await t.step("a failure is an error result with its code and hint", async () => {
    const touches = phone.touches.length;
    for (
      const [tool, args, code, hint] of [
        ["tap", { text: "Nowhere", wait_ms: 0, device }, "NODE_NOT_FOUND", /./],
        ["tap", { txet: "Save", device }, "ACTION_REJECTED", /mauto tap/],
        ["tap", { text: "Save", device: "emulator-9" }, "DEVICE_NOT_FOUND", /device/],
        ["type", { id: "name", secret: true, device }, "ACTION_REJECTED", /secret_env/],
        ["mauto", { args: ["type", "--secret"] }, "ACTION_REJECTED", /secret_env/],
        ["mauto", { args: "tap --text Save" }, "ACTION_REJECTED", /help/],
        ["mauto", { args: ["mcp"] }, "ACTION_REJECTED", /shell/],
        ["mauto", { args: ["tpa"] }, "METHOD_NOT_FOUND", /help/],
      ]
    ) {
      const { isError, structuredContent } = await call(tool, args);
      assert.deepEqual([isError, structuredContent.error.code], [true, code]);
      assert.match(structuredContent.hint, hint);
    }
    await assert.rejects(call("toString"), /no tool/);
    assert.equal(phone.touches.length, touches);
  });

  await t.step("the general tool reaches every verb and its help", async () => {
    for (const verb of Object.keys(VERBS)) {
      const { content } = await call("mauto", { args: ["help", ...verb.split(" ")] });
      assert.ok(content[0].text.startsWith(`Usage: mauto ${verb}`), content[0].text);
    }
    await ok("mauto", { args: ["mauto", "network", "wifi", "off", "--device", device] });
    assert.equal(phone.wifi, false);
  });

  await t.step("calls reach the device that they name, side by side", async () => {
    for (const each of [phone, large]) each.open("home");
    const [held, release] = [Promise.withResolvers(), Promise.withResolvers()];
    large.faults.onChange = () => (held.resolve(), release.promise);
    const slow = ok("tap", { text: "Gestures", device: other });
    await Promise.race([held.promise, slow]);
    assert.equal((await ok("tap", { text: "Edit profile", device })).device, device);
    release.resolve();
    assert.equal((await slow).device, other);
    assert.deepEqual([phone.app.screen, large.app.screen], ["form", "gestures"]);
  });

  await t.step(
    "a screenshot is a small image whose pixels can be tapped",
    async () => {
      large.open("canvas");
      for (const path of [undefined, "full.png"]) {
        const result = await call("screenshot", { path, device: other });
        const { data } = result.structuredContent;
        const image = result.content.find(({ type }) => type === "image");
        assert.ok(JSON.stringify(result).length < 1_000_000);
        assert.deepEqual(await sizeOf(Uint8Array.fromBase64(image.data)), data.size);
        assert.deepEqual([data.size, data.device_size, data.path], [
          [591, 1280],
          [1440, 3120],
          path,
        ]);
        await ok("tap", { at: "295,640", capture: data.capture_id, device: other });
      }
      assert.equal(large.app.session.score, 2);
      assert.deepEqual(await sizeOf(await Deno.readFile(box.path("full.png"))), [1440, 3120]);
      assert.deepEqual([...Deno.readDirSync(box.tmp)].filter((it) => /mcp/.test(it.name)), []);
    },
  );

  await t.step("a run reports progress, and a cancelled one stops on the device", async () => {
    phone.open("gestures");
    const wait = "extendedWaitUntil: { visible: Go on, timeout: 600000 }";
    await box.write("long.yaml", flow("tapOn: { id: .*pad }", wait, "tapOn: Go on"));
    const [cancel, heard] = [new AbortController(), []];
    const onprogress = ({ progress, message }) => {
      heard.push(progress);
      if (message.includes("pad")) cancel.abort();
    };
    const args = { paths: ["long.yaml"], device };
    await assert.rejects(call("run", args, { signal: cancel.signal, onprogress }));
    assert.deepEqual(heard, [1, 2]);

    // This waits in the device's queue for as long as the run holds it.
    await ok("press", { button: "HOME", device });
    assert.equal(phone.touches.at(-1).id, "pad");
  });

  await t.step("nothing but protocol was printed", () => {
    assert.deepEqual(mcp.faults.filter((fault) => !/unknown token/.test(fault)), []);
  });
});

Deno.test("calls that are sent together reach their device in that order", async () => {
  await using lab = await phoneLab({ screen: "home", serverInstalled: true });
  await using mcp = await connect(lab.box);
  // The later calls' verbs are loaded by then, and the first's is not.
  await mcp.ok("observe");
  await mcp.ok("find", { text: "Edit profile" });
  const [, , refused, { outline }, , , { path }] = await Promise.all([
    mcp.ok("mauto", { args: ["record", "start", "name", "--prerequisite", "Home shows"] }),
    mcp.ok("mauto", { args: ["tap", "--text", "Edit profile"] }),
    mcp.call("mauto", { args: ["tpa"] }),
    mcp.ok("observe"),
    mcp.ok("type", { value: "Ada", id: "name" }),
    mcp.ok("mauto", {
      args: ["assert", "element_text", "--id", "name", "--expected", "Ada", "--strict"],
    }),
    mcp.ok("mauto", { args: ["record", "finish"] }),
  ]);
  assert.match(await lab.box.read(path), /Edit profile[^]*Ada/);
  assert.equal(refused.isError, true);
  assert.match(outline, /#name/);
  assert.doesNotMatch(outline, /"Ada"/);
  assert.equal(lab.phone.app.screen, "form");
});

Deno.test("requests keep their order, and overtake a wait for their result", async () => {
  await using lab = await phoneLab({ screen: "home", serverInstalled: true });
  await using mcp = await connect(lab.box);
  const done = [];
  const route = (name, ms) => async () => {
    await new Promise((resolve) => setTimeout(resolve, ms));
    done.push(name);
    return new Response("");
  };
  await using site = servePages({ "/clear": route("clear", 300), "/add": route("add", 0) });
  lab.phone.showScreen(() => [{ text: `Orders ${done.length}` }]);
  await Promise.all([
    mcp.ok("wait", { text: "Orders 2", timeout_ms: 20_000 }),
    ...["/clear", "/add"].map((path) =>
      mcp.ok("mauto", { args: ["request", "POST", site.url(path)] })
    ),
  ]);
  assert.deepEqual(done, ["clear", "add"]);
});

Deno.test("the official client does a task on TodoMVC in Chromium", async () => {
  await using site = await serveTodoMvc();
  await using box = await sandbox();
  await using mcp = await connect(box);
  const device = "chromium";
  await mcp.ok("open_url", { url: site.vanillajs, device });
  for (const value of ["Buy milk", "Walk the dog"]) {
    await mcp.ok("type", { id: "new-todo", value, submit: true, device });
  }
  await mcp.ok("tap", { role: "checkbox", within: "Buy milk", device });
  await mcp.ok("tap", { text: "Active", expect_gone: "Buy milk", device });
  const screen = JSON.stringify(await mcp.ok("observe", { device }));
  assert.match(screen, /Walk the dog/);
  assert.doesNotMatch(screen, /Buy milk/);
});

Deno.test("piped requests are all answered before the server ends with its input", async () => {
  await using box = await sandbox();
  const request = (id, method, params) => JSON.stringify({ jsonrpc: "2.0", id, method, params });
  const clientInfo = { name: "pipe", version: "1" };
  const input = [
    request(1, "initialize", { protocolVersion: "2024-11-05", capabilities: {}, clientInfo }),
    "not JSON",
    request(2, "tools/list"),
    request(3, "tools/call", { name: "devices" }),
    request(4, "prompts/get", { name: "setup" }),
  ].join("\r\n") + "\n";
  const { exit, stdout } = await box.call(["mcp"], { input });
  const replies = stdout.trimEnd().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(replies.filter((it) => it.result).map(({ id }) => id).sort(), [1, 2, 3, 4]);
  assert.equal(exit, 0);
});

Deno.test("a screen that will not compress is taken smaller until it fits", async () => {
  const noise = emptyBitmap(1280, 1280);
  const random = seeded(21);
  noise.data.forEach((_, at) => noise.data[at] = at % 4 === 3 || random.chance(0.5) ? 255 : 0);
  const { outcome, image } = await showScreenshot({}, async ({ path, max_side }) => {
    const bitmap = scaleBitmap(noise, { width: max_side, height: max_side });
    await Deno.writeFile(path, await encodeImage(bitmap, path.endsWith("png") ? "png" : "jpeg"));
    return { envelope: { ok: true, data: { size: [max_side, max_side] } }, exit: 0, image: path };
  });
  assert.ok(image.bytes.toBase64().length < 900_000);
  assert.equal(image.mimeType, "image/jpeg");
  assert.deepEqual(await sizeOf(image.bytes), outcome.envelope.data.size);
});
