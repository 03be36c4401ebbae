import assert from "node:assert/strict";
import { join } from "../../src/core/path.ts";
import { SHOP } from "../../src/virtual/phone.ts";
import { phoneLab } from "../support/phone.ts";
import { REPO, sandbox } from "../support/sandbox.ts";
import { servePages } from "../support/web.ts";

const EXAMPLE = join(REPO, "examples/world/chat.yaml");
const LOGIN = JSON.parse(Deno.readTextFileSync(join(REPO, "examples/login.json")));
const flow = (...steps) => `appId: ${SHOP}\n---\n${steps.map((it) => `- ${it}\n`).join("")}`;
const plan = (...lines) =>
  lines.map((line, at) => JSON.stringify({ id: `s${at}`, ...line.find ? line : { mauto: line } }))
    .join("\n");

const CHAT_PAGE = `<input id="message"><button id="send">Send</button><div id="said"></div><script>
  send.onclick = () => fetch("/said", { method: "POST", body: message.value }).then(() => message.value = "");
  setInterval(async () => {
    const all = await (await fetch("/said")).json();
    for (const text of all.slice(said.children.length)) said.appendChild(document.createElement("p")).textContent = text;
  }, 100);
</script>`;

Deno.test("a test with roles", async (t) => {
  const chat = [];
  const options = { screen: "chat", chat };
  await using lab = await phoneLab([options, options], { MAUTO_ANDROID_SERVER: "off" });
  const { box, phones: [first, second] } = lab;
  await using site = servePages({
    "/chat": CHAT_PAGE,
    "/said": async (request) => {
      if (request.method === "POST") chat.push(await request.text());
      return Response.json(chat);
    },
  });
  const typed = () => lab.phones.map(({ app }) => app.fields.message ?? "");
  const reset = () => lab.phones.forEach((phone) => (phone.stop(SHOP), phone.open("chat")));

  await t.step("the chat example takes two free phones, and says who did each step", async () => {
    const [{ roles, steps }] = (await box.ok("run", EXAMPLE)).tests;
    assert.deepEqual(roles, { alice: "phone", bob: "phone-2" });
    assert.equal(steps.map(({ role }) => role[0]).join(""), "aaabbaaabbbbaa");
    assert.deepEqual(steps.at(-3).device, "phone-2");
    assert.deepEqual(chat.splice(0).map((it) => it.split(" ")[0]), ["Order", "Shipped"]);
    const sent = ({ changes }, word) => changes.some((it) => it.includes(word));
    assert.deepEqual([sent(first, "Order"), sent(second, "Order"), sent(first, "Shipped")], [
      true,
      false,
      false,
    ]);
  });

  await t.step("a retry starts again in the role in which it began", async () => {
    reset();
    const commands = [{ mauto: "type x --id message" }, { mauto: "as bob" }, { assertTrue: false }];
    const retry = JSON.stringify({ retry: { maxRetries: 1, commands } });
    const reply = await box.mauto("run", await box.write("r.yaml", flow("mauto: as alice", retry)));
    assert.deepEqual([reply.exit, typed()], [6, ["xx", ""]]);
  });

  await t.step("it runs in two browsers of their own", async () => {
    const data = await box.ok(
      "run",
      EXAMPLE,
      "--device",
      "chromium",
      "-e",
      `CHAT=${site.url("/chat")}`,
    );
    assert.deepEqual(data.tests[0].roles, { alice: "chromium", bob: "chromium-2" });
    assert.equal(chat.splice(0).length, 2);
    assert.deepEqual(
      (await box.ok("devices")).devices?.filter((it) => it.platform === "chromium") ?? [],
      [],
    );
  });

  await t.step("a phone and a browser mix, and a failure shows both screens", async () => {
    reset();
    const file = await box.write(
      "mixed.yaml",
      flow(
        "mauto: as customer",
        "mauto: emulate --timezone Asia/Tokyo",
        "mauto: type ${maestro.platform} --id message",
        "tapOn: Send",
        "mauto: as Admin",
        "assertVisible: android",
        "assertTrue: ${maestro.platform == 'web'}",
        "assertTrue: ${false}",
      ),
    );
    const reply = await box.mauto(
      "run",
      file,
      "--role",
      "customer=phone-2",
      "--url",
      site.url("/chat"),
      "--html",
      "r.html",
    );
    assert.equal(reply.exit, 6, reply.stdout);
    const { role, device, artifacts, status } = reply.data.tests[0].steps.at(-1);
    assert.deepEqual([role, device, status], ["admin", "chromium", "failed"]);
    const widths = Object.entries(artifacts).map((
      [name, path],
    ) => [name, new DataView(Deno.readFileSync(box.path(path)).buffer).getUint32(16)]);
    assert.deepEqual(widths, [["screen of customer", 1080], ["screen of admin", 780]]);
    assert.match(await box.read("r.html"), /customer on phone-2[^]*screen of customer/);
    assert.equal(second.timezone, "GMT");
  });

  await t.step(
    "every format has it, and steps before the first belong to the first role",
    async () => {
      const lines = ["type 1 --id message", "as a", "as b", "type 2 --id message"];
      const steps = lines.map((value, at) => ({
        id: `s${at}`,
        action: "mauto",
        value,
        description: value,
      }));
      const files = {
        "argent.yaml": `steps:\n${lines.map((it) => `  - mauto: ${it}\n`).join("")}`,
        "plan.jsonl": plan(...lines),
        "scenario.json": { ...LOGIN, preconditions: undefined, steps, assertions: [] },
      };
      for (const [name, content] of Object.entries(files)) {
        reset();
        await box.ok("run", await box.write(name, content), "--role", "a=phone-2");
        assert.deepEqual(typed(), ["2", "1"], name);
      }
    },
  );

  await t.step(
    "a plan shares what it finds, and is resumed in the role where it stopped",
    async () => {
      reset();
      first.open("home");
      const file = await box.write(
        "resume.jsonl",
        plan(
          "as a",
          { find: { query: { resourceId: "title" } } },
          "as b",
          "wait --text Later --timeout-ms 1",
          "type $s1.text --id message",
        ),
      );
      assert.notEqual((await box.mauto("run", file)).exit, 0);
      chat.push("Later");
      await box.ok("run", file, "--resume");
      assert.deepEqual(typed(), ["", "Welcome, Demo"]);
    },
  );

  await t.step(
    "an included test has roles too; its turn ends with it, and its settings do not",
    async () => {
      reset();
      await box.write(
        "inner.yaml",
        flow("mauto: type 1 --id message", "mauto: as b", "mauto: emulate --timezone Asia/Tokyo"),
      );
      const file = await box.write(
        "outer.yaml",
        flow("mauto: as a", "mauto: run inner.yaml", "mauto: type 2 --id message"),
      );
      const zones = [];
      first.faults.onChange = (line) =>
        line.startsWith("input text") && zones.push(second.timezone);
      await box.ok("run", file);
      first.faults = {};
      assert.deepEqual([typed(), zones, second.timezone], [
        ["12", ""],
        ["GMT", "Asia/Tokyo"],
        "GMT",
      ]);
    },
  );

  await t.step("an absence waits for what another role has sent, even after a tap", async () => {
    reset();
    first.app.chat = [];
    first.faults.onChange = () =>
      first.app.chat.length > 0 && second.clock.after(2000, () => chat.push("Secret"));
    const file = await box.write(
      "late.yaml",
      flow(
        "mauto: as a",
        "mauto: type Secret --id message",
        "tapOn: Send",
        "mauto: as b",
        "tapOn: {id: message}",
        "mauto: wait --text Secret --gone --timeout-ms 100",
      ),
    );
    const reply = await box.mauto("run", file);
    first.faults = {};
    assert.equal(reply.data.tests[0].steps.at(-1).status, "failed", reply.stdout);
  });

  await t.step("nor does it miss a text that comes and goes in that time", async () => {
    reset();
    first.app.chat = [];
    first.faults.onChange = () => {
      if (first.app.chat.length === 0) return;
      chat.push("New message");
      second.clock.after(3500, () => chat.length = 0);
    };
    const sending = ["mauto: as a", "mauto: type Hi --id message", "tapOn: Send", "mauto: as b"];
    const file = await box.write("muted.yaml", flow(...sending, "assertNotVisible: New message"));
    const reply = await box.mauto("run", file, "--strict");
    first.faults = {};
    assert.match(reply.error.message, /"New message" showed after the last action/);
  });

  await t.step("another role's message is no effect of a dead button", async () => {
    reset();
    first.showScreen(() => [{ kind: "button", text: "Like" }, ...chat.map((text) => ({ text }))]);
    const answer = ["mauto: as b", "mauto: type Nice --id message", "tapOn: Send", "mauto: as a"];
    const steps = ["mauto: as a", "tapOn: Like", ...answer, "assertVisible: Nice"];
    const [test] = (await box.ok("run", await box.write("dead.yaml", flow(...steps)))).tests;
    assert.match(test.steps[1].warnings[0], /no effect was seen/);
  });

  await t.step("a plan is told that a test has used its second device", async () => {
    reset();
    const waits = "wait --text Later --timeout-ms 100";
    const file = await box.write("waits.jsonl", plan("as a", "as b", waits));
    assert.equal((await box.mauto("run", file)).exit, 7);
    chat.push("Later");
    const other = await box.write("other.yaml", flow("assertVisible: Later"));
    await box.ok("run", other, "--device", second.serial);
    const [test] = (await box.ok("run", file, "--resume")).tests;
    assert.match(test.warnings[0], /other\.yaml used the device/);
  });

  await t.step("a scenario does not go on once a test has used its second device", async () => {
    reset();
    const steps = ["as a", "as b", "type Late --id message"]
      .map((value, at) => ({ id: `s${at}`, action: "mauto", value, description: value }));
    const looks = { id: "looks", type: "visual_state", expected_visual_state: "loaded" };
    const assertions = [{ ...looks, after_step: "s1", description: "It has loaded" }];
    const scenario = { ...LOGIN, preconditions: undefined, steps, assertions };
    const file = await box.write("judged.json", scenario);
    assert.equal((await box.mauto("run", file)).error.code, "NEEDS_AGENT");
    const other = await box.write("other.yaml", flow("assertVisible: Send"));
    await box.ok("run", other, "--device", second.serial);
    await box.mauto("judge", file, "looks", "--pass", "true", "--reason", "Seen");
    const { error } = await box.mauto("run", file, "--resume");
    assert.match(error.message, /other\.yaml has used the device/);
    assert.deepEqual(typed(), ["", ""]);
  });

  await t.step("what cannot work is refused before anything is sent", async () => {
    const sent = lab.phones.map(({ changes }) => changes.length);
    const three = await box.write(
      "three.yaml",
      flow("back", "mauto: as a", "mauto: as b", "mauto: as c"),
    );
    const refusals = [
      [["run", three], /roles a, b, c need a device each/],
      [["run", EXAMPLE, "--device", "phone"], /it has only phone\b/],
      [
        ["run", EXAMPLE, "--role", "alice=phone", "--role", "bob=phone"],
        /two roles are given phone/,
      ],
      [["run", EXAMPLE, "--role", "bbo=phone"], /The roles are alice, bob/],
      [["validate", await box.write("v.yaml", flow("mauto: as ${WHO}"))], /no variable/],
      [["as", "alice"], /works only as a step in a test/],
    ];
    for (const [words, reason] of refusals) {
      assert.match((await box.call(words)).error.message, reason);
    }
    assert.deepEqual(lab.phones.map(({ changes }) => changes.length), sent);
  });

  await t.step(
    "two workspaces that want the same phones in opposite roles both finish",
    async () => {
      await using other = await sandbox({ ...box.env });
      const file = box.path(
        await box.write(
          "both.yaml",
          flow("mauto: as a", "mauto: observe", "mauto: as b", "mauto: observe"),
        ),
      );
      await Promise.all([
        box.ok("run", file, "--role", "a=phone", "--role", "b=phone-2", "--repeat-each", 5),
        other.ok("run", file, "--role", "a=phone-2", "--role", "b=phone", "--repeat-each", 5),
      ]);
    },
  );
});
