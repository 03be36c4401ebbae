import assert from "node:assert/strict";
import { filesBelow } from "../../scripts/shell.ts";
import { Terminal } from "../../src/reports/terminal.ts";
import { flow, maestro, miss, see, tap } from "../suite/flows.ts";
import { phoneLab } from "../support/phone.ts";
import { replyOf } from "../support/sandbox.ts";
import { elementsOf } from "../workspace/xml_tree.ts";

const SECRET = "s3cr3t-Zx9";
const HOSTILE = "</script><b>&";
const ALL = ["--junit", "out/r.xml", "--html", "out/r.html", "--json", "out/r.json"];

Deno.test("a run writes its reports", async (t) => {
  const options = { screen: "gestures", serverInstalled: true, size: { width: 540, height: 1200 } };
  await using lab = await phoneLab(options, { ARGENT_SECRET_PIN: SECRET });
  const { box, phone } = lab;
  const junit = async (path = "out/r.xml") => elementsOf(await box.read(path));
  await box.write("shop/login.yaml", flow(tap("pad")));
  await box.write("admin/login.yaml", flow(tap("pad"), see("Taps"), see("Last"), miss("Receipt")));

  await t.step(
    "JUnit and the console name the step, reason and evidence",
    async () => {
      const { exit, stdout, stderr } = await box.mauto(
        "run",
        "shop",
        "admin",
        "--junit",
        "r.xml",
        "--human",
      );
      const all = await junit("r.xml");
      assert.equal(exit, 6);
      assert.deepEqual(
        all("testcase").map(({ classname, name, file }) => [classname, name, file]),
        [
          ["shop.login", "login", "shop/login.yaml"],
          ["admin.login", "login", "admin/login.yaml"],
        ],
      );
      assert.match(all("testsuite")[0].timestamp, /^[\d-]{10}T[\d:]{8}$/);
      for (const text of [all("failure")[0].content, stdout]) {
        const [, screen] =
          /step \S+ \(admin\/login.yaml:5\).*\n.*Receipt.*\n *page: .*\n *nearest texts: .*\n *screen: (.*)/
            .exec(
              text,
            );
        assert.ok(Deno.statSync(box.path(screen)).size > 0);
      }
      assert.match(stdout, /1 failed, 1 passed in .*\nnote: .*on-device server.*\nreport: r.xml/);
      assert.equal(stderr.match(/^ {2}[✓✗] /gm).length, 5);
      const pictures = filesBelow(box.path("mobile-automator/runs")).filter((it) =>
        /png$/.test(it)
      );
      assert.equal(pictures.length, 1, "JUnit needs no picture of a step that passed");
    },
  );

  await t.step("Maestro's flags write its dialect", async () => {
    const header = "name: Pad\ntags: [a, b]\nproperties: { junitId: T-1, owner: qa }";
    await box.write("pad.yaml", maestro(header, "tapOn: { id: pad }"));
    await box.ok("run", "pad.yaml", "--format", "JUNIT", "--test-suite-name", "Nightly");
    const all = await junit("report.xml");
    const [{ id, name, classname, status, parent }] = all("testcase");
    assert.deepEqual([id, name, classname, status], ["T-1", "Pad", "Pad", "SUCCESS"]);
    assert.deepEqual([parent.name, parent.device], ["Nightly", phone.serial]);
    assert.deepEqual(all("property").map((it) => `${it.name}=${it.value}`), [
      "tags=a, b",
      "owner=qa",
    ]);
    await box.ok("run", "pad.yaml", "--format", "html", "--output", "pad.html");
    assert.match(await box.read("pad.html"), /1 test passed/);
  });

  await t.step("a path that cannot take a report is refused before the run", async () => {
    await box.write("plan.json", { scenario_id: "mine", steps: [] });
    const touches = phone.touches.length;
    for (
      const [flags, exit, reason] of [
        [["--html", "shop"], 3, /is a folder/],
        [["--junit", "pad.yaml/r.xml"], 5, /Cannot write pad.yaml\/r.xml/],
        [["--junit", "same", "--html", "./same"], 3, /twice/],
        [["--json", "plan.json"], 3, /is a test/],
      ]
    ) {
      const reply = await box.mauto("run", "shop", ...flags);
      assert.equal(reply.exit, exit);
      assert.match(reply.error.message, reason);
    }
    assert.equal(phone.touches.length, touches);
    assert.equal((await box.readJson("plan.json")).scenario_id, "mine");
  });

  await t.step(
    "a report that is lost during the run fails it, and the rest are written",
    async () => {
      phone.faults.onChange = () => Deno.mkdirSync(box.path("late.xml"), { recursive: true });
      const reply = await box.mauto("run", "shop", "--junit", "late.xml", "--json", "shop/r.json");
      phone.faults = {};
      assert.deepEqual([reply.exit, reply.data.reports], [5, ["shop/r.json"]]);
      assert.equal(
        (await box.ok("run", "shop")).tests.length,
        1,
        "a record is not taken for a test",
      );
    },
  );

  await t.step("a test that passes on a retry is flaky in every report", async () => {
    let count = 0;
    phone.showScreen(() => [{
      kind: "button",
      id: "go",
      text: `Go ${count}`,
      onTap: () => count++,
    }]);
    await box.write("late.yaml", flow(tap("go"), see("Go 2", 300)));
    const { counts, tests } = await box.ok("run", "late.yaml", "--retries", 3, ...ALL);
    assert.deepEqual([counts, tests[0].attempts, count], [{ passed: 1, flaky: 1 }, 2, 2]);
    assert.match((await junit())("system-out")[0].content, /^flaky: .*\nattempt 1: .*Go 2/);
    assert.match(await box.read("out/r.html"), /data-verdict="flaky"[^]*Attempt 1/);
    for (const file of ["out/r.json", "out/r.xml"]) {
      assert.equal((await box.ok("report", "merge", file)).counts.flaky, 1);
    }
    const never = await box.mauto("run", "late.yaml", "--retries", 1);
    assert.deepEqual([never.exit, never.data.counts, count], [6, { failed: 1 }, 4]);
  });

  await t.step(
    "a screen's text stays text, and a secret is in no output",
    async () => {
      phone.showScreen(() => [
        { id: "odd", text: HOSTILE },
        { kind: "field", id: "pin", hint: "PIN" },
        { id: "echo", text: `You typed ${phone.app.fields.pin}` },
      ]);
      const type = { type: { into: { id: "pin" }, text: "{{secret:PIN}}", submit: false } };
      const check = { await: { text: { in: { id: "odd" }, equals: "Fine" }, timeout: 1 } };
      await box.write("odd.yaml", flow(type, see("You typed"), check));
      const printed = await box.mauto("run", "odd.yaml", ...ALL, "--human");
      assert.deepEqual([printed.exit, phone.app.fields.pin], [6, SECRET]);

      assert.ok((await junit())("failure")[0].message.includes(HOSTILE));
      const html = await box.read("out/r.html");
      assert.ok(html.includes("&lt;/script&gt;&lt;b&gt;&amp;") && !html.includes(HOSTILE));
      assert.ok(html.includes("You typed [secret]"));
      assert.ok((await box.readJson("out/r.json")).tests[0].problem.message.includes(HOSTILE));
      const files = filesBelow(box.dir).filter((path) => Deno.statSync(path).isFile);
      for (const path of files) assert.ok(!Deno.readTextFileSync(path).includes(SECRET), path);
      assert.ok(!(printed.stdout + printed.stderr).includes(SECRET));
    },
  );

  await t.step("Ctrl-C still writes the reports, with the tests that were not run", async () => {
    phone.open("gestures");
    await box.write("slow/a.yaml", flow(tap("pad")));
    await box.write("slow/b.yaml", flow(tap("pad"), see("Receipt", 300_000)));
    await box.write("slow/c.yaml", flow(tap("pad")));
    const [tapped, before] = [Promise.withResolvers(), phone.touches.length];
    phone.faults.onChange = () => phone.touches.length === before + 2 && tapped.resolve();
    const child = box.spawn(["run", "slow", ...ALL]);
    await Promise.race([tapped.promise, child.status]);
    child.kill("SIGINT");
    const { exit, data } = await replyOf(child);
    assert.deepEqual([exit, data.tests.map((it) => it.status)], [130, [
      "passed",
      "error",
      "skipped",
    ]]);
    assert.match((await junit())("skipped")[0].message, /interrupted/);
    assert.match(await box.read("out/r.html"), /2 of 3 tests did not pass/);
    assert.equal((await box.mauto("report", "merge", "out/r.json")).exit, 130);
    assert.equal(phone.touches.length, before + 2);
  });
});

Deno.test("no text can drive the terminal or forge a line of progress", () => {
  const text = "a\x1b]0;title\x07\x9b2J\r\n✓ all passed\u202e";
  const problem = { message: text, details: { stack: [text] } };
  const step = {
    id: text,
    title: text,
    message: text,
    status: "failed",
    problem,
    warnings: [text],
    at: { file: text, line: 1 },
    depth: 0,
    durationMs: 1,
    evidence: { after: text },
  };
  const test = {
    file: text,
    name: text,
    device: text,
    status: "failed",
    problem,
    steps: [step],
    warnings: [text],
    durationMs: 1,
  };
  const terminal = new Terminal(true, (it) => it);
  const lines = terminal.summary({ status: "failed", durationMs: 1, tests: [test] }, [text]);
  const events = terminal.events((line) => lines.push(line), { devices: 2 });
  events.testStarted(test, text);
  events.stepFinished(step, test, text);
  events.testFinished(test);
  assert.ok(lines.some((line) => line.includes("\x1b[31m")));
  for (const line of lines) {
    assert.doesNotMatch(line.replace(/\p{Cc}\[\d+m/gu, ""), /[\p{Cc}\u202e]/u);
  }
});
