import assert from "node:assert/strict";
import { join } from "../../src/core/path.ts";
import { isProcessAlive } from "../../src/core/programs.ts";
import { SHOP } from "../../src/virtual/phone.ts";
import { openDriver } from "../android/open_driver.ts";
import { phoneLab } from "../support/phone.ts";
import { replyOf, REPO } from "../support/sandbox.ts";
import { standInProgram } from "../support/stand_in_program.ts";
import { until } from "../support/until.ts";

const STOCK = { MAUTO_ANDROID_SERVER: "off" };
const flow = (...steps) => `appId: ${SHOP}\n---\n${steps.map((it) => `- ${it}\n`).join("")}`;
const TOKYO = "emulate --clock 2030-12-31T23:30:00 --timezone Asia/Tokyo --locale ja-JP";

function worldOf(phone) {
  const { timezone, darkMode, airplane, wifi, location, animatorScale } = phone;
  return {
    ...{ timezone, darkMode, airplane, wifi, location, animatorScale },
    minutesAhead: Math.round(phone.wallAheadMs / 60_000) + 0,
    locales: phone.packages.get(SHOP).locales,
    settings: Object.fromEntries([...phone.settings].filter(([key]) => !/^appops/.test(key))),
  };
}

const savedFile = (phone) => phone.files.has("/data/local/tmp/mauto-settings.json");

Deno.test("emulate on Android", async (t) => {
  await using lab = await phoneLab({ screen: "home", serial: "emulator-5554" }, STOCK);
  const { phone, box } = lab;
  // A phone whose owner has set its clock by hand, and wrongly.
  phone.settings.set("global/auto_time", "0");
  phone.wallAheadMs = 7 * 60_000;
  const found = worldOf(phone);
  const isAsFound = () => assert.deepEqual([worldOf(phone), savedFile(phone)], [found, false]);
  const run = async (...steps) => await box.mauto("run", await box.write("t.yaml", flow(...steps)));

  // Never the real adb, which would dial the console port that the serial names.
  const adb = await standInProgram(join(box.tmp, "platform-tools"), "adb", ({ args }) => {
    assert.deepEqual(args.slice(0, 5), ["-s", "emulator-5554", "emu", "finger", "touch"]);
    phone.fingerprints.touch(Number(args[5]));
    return "OK\r\n";
  });
  using _adb = { [Symbol.dispose]: adb.close };
  box.env.ANDROID_HOME = box.tmp;

  await t.step("every flag is set and read back, and reset undoes them", async () => {
    const { clock, ...rest } = await box.ok(
      ...`emulate --clock 2030-12-31T23:30 --timezone asia/tokyo --locale ja_jp --app ${SHOP}`
        .split(" "),
      ..."--location -33.86,151.2 --dark --font-scale 1.3 --animations off --offline".split(" "),
    );
    assert.match(clock, /^2030-12-31T14:30:\d\dZ$/);
    assert.partialDeepStrictEqual(rest, {
      timezone: "Asia/Tokyo",
      locale: "ja-JP",
      status: "VERIFIED",
    });
    assert.match(new Date(phone.localTime).toISOString(), /^2030-12-31T23:30/);
    assert.partialDeepStrictEqual(worldOf(phone), {
      locales: "ja-JP",
      location: { latitude: -33.86, longitude: 151.2 },
      ...{ darkMode: true, airplane: true, wifi: false, animatorScale: 0 },
      settings: { "system/font_scale": "1.3" },
    });
    assert.equal((await box.ok("emulate", "reset")).restored.length, 8);
    isAsFound();
  });

  await t.step("the example of a date passes, and leaves nothing", async () => {
    await box.ok("run", join(REPO, "examples/world/new_years_eve.yaml"));
    isAsFound();
  });

  await t.step(
    "a failed test goes back to what the session had; Maestro's own setting stays",
    async () => {
      await box.ok("emulate", "--timezone", "Europe/Paris");
      const reply = await run(
        "setLocation: {latitude: 1, longitude: 2}",
        `mauto: ${TOKYO} --location 3,4`,
        "launchApp: {clearState: true}",
        "openLink: shop://today",
        "assertVisible: 2030年12月31日",
        "assertTrue: ${false}",
      );
      assert.equal(reply.exit, 6, reply.stdout);
      assert.match(reply.stdout, /t\.yaml:8/);
      assert.partialDeepStrictEqual(worldOf(phone), {
        ...{ timezone: "Europe/Paris", minutesAhead: 7, locales: undefined },
        location: { latitude: 1, longitude: 2 },
      });
      await box.ok("session", "end");
      isAsFound();
    },
  );

  await t.step("a paused plan keeps its settings, and is not resumed without them", async () => {
    const lines = ["emulate --timezone Asia/Tokyo", "wait --text Never --timeout-ms 1"];
    const plan = await box.write(
      "p.jsonl",
      lines.map((mauto, at) => JSON.stringify({ id: `s${at}`, mauto })).join("\n"),
    );
    await box.mauto("run", plan);
    assert.equal((await box.mauto("run", plan, "--resume")).error.code, "PLAN_PAUSED");
    assert.equal(phone.timezone, "Asia/Tokyo");
    await box.ok("emulate", "reset");
    isAsFound();
    assert.match(
      (await box.mauto("run", plan, "--resume")).error.message,
      /undone since \(the time zone\)/,
    );
  });

  await t.step("Ctrl-C undoes it", async () => {
    const file = await box.write(
      "t.yaml",
      flow(`mauto: ${TOKYO}`, "mauto: wait --text Never --timeout-ms 60000"),
    );
    const child = box.spawn(["run", file]);
    await until("the clock is set", () => phone.wallAheadMs > 1e9);
    child.kill("SIGINT");
    await replyOf(child);
    await until("all is restored", () => !savedFile(phone));
    isAsFound();
  });

  await t.step(
    "a flag that the device lacks is refused before the first step, in every format",
    async () => {
      phone.apiLevel = 32;
      const [first, line] = ["press home", "emulate --dark --locale fr"];
      const steps = [first, line].map((value, at) => ({
        id: `s${at}`,
        action: "mauto",
        value,
        description: value,
      }));
      const files = {
        "no/maestro.yaml": flow(`mauto: ${first}`, `mauto: ${line}`),
        "no/argent.yaml": `steps:\n  - mauto: ${first}\n  - mauto: ${line}\n`,
        "no/plan.jsonl": steps.map(({ id, value }) => JSON.stringify({ id, mauto: value })).join(
          "\n",
        ),
        "no/scenario.json": {
          ...JSON.parse(Deno.readTextFileSync(join(REPO, "examples/login.json"))),
          steps,
          assertions: [],
        },
      };
      for (const [name, content] of Object.entries(files)) await box.write(name, content);
      const sent = phone.changes.length;
      await box.mauto("run", "no", "--junit", "no.xml");
      const refusals = (await box.read("no.xml")).match(
        /message="[^"]*the locale on \S+ it needs Android 13/g,
      );
      assert.equal(refusals?.length, 4, await box.read("no.xml"));
      assert.equal(phone.changes.length, sent);
      phone.apiLevel = 34;
      assert.match(
        (await box.mauto("push", "no.xml")).error.message,
        /^Cannot push: .* does not support that/,
      );
    },
  );

  await t.step("bad values, and a setting that does not take, are errors", async () => {
    const bad = [
      "--clock 2030-02-30",
      "--timezone +09:00",
      "--locale japanese",
      "--location 91,0",
      "--timing",
    ];
    for (const flag of bad) {
      assert.equal(
        (await box.mauto("emulate", ...flag.split(" "))).error.code,
        "ACTION_REJECTED",
        flag,
      );
    }
    const missing = await box.mauto("emulate", "--locale", "fr", "--app", "com.example.none");
    assert.equal(missing.error.code, "APP_NOT_INSTALLED");
    phone.faults.onChange = () => phone.timezone = "GMT";
    const { error } = await box.mauto("emulate", "--timezone", "Asia/Tokyo");
    assert.match(error.message, /still has "GMT"/);
    phone.faults = {};
    await box.ok("emulate", "reset");
    isAsFound();
  });

  await t.step("disableAnimations holds for each test of the folder", async () => {
    await box.write("still/config.yaml", "platform:\n  android:\n    disableAnimations: true\n");
    await box.write("still/a.yaml", flow("pressKey: home"));
    const scales = [];
    phone.faults.onChange = (line) => line.startsWith("input") && scales.push(phone.animatorScale);
    await box.ok("run", "still");
    phone.faults = {};
    assert.deepEqual(scales, [0]);
    isAsFound();
  });

  await t.step("a finger waits for its prompt, and is counted", async () => {
    const { fingerprints } = phone;
    assert.match((await box.mauto("biometric", "match")).error.message, /Enroll finger 1/);
    fingerprints.enrolled.add(1);
    const seen = [];
    const asked = phone.commands.length;
    const failing = box.ok("biometric", "fail");
    await until(
      "it has looked",
      () => phone.commands.slice(asked).filter((it) => /fingerprint/.test(it)).length > 2,
    );
    fingerprints.listener = (matched) => seen.push(matched);
    await failing;
    assert.equal((await box.ok("biometric", "match")).status, "VERIFIED");
    assert.deepEqual([seen, adb.calls.length], [[false, true], 2]);
  });

  await t.step(
    "with the daemon killed after each change in turn, the next call restores the phone",
    async () => {
      const hints = [];
      for (let point = 1;; point++) {
        const { pid } = await box.ok("session", "status");
        let left = point;
        phone.faults.onChange = (line) => {
          if (/^(settings|cmd) /.test(line) && --left === 0) Deno.kill(pid, "SIGKILL");
        };
        await run("mauto: emulate --clock 2030-12-31T23:30Z --locale ja-JP");
        phone.faults = {};
        if (left > 0) break;
        await until("the daemon has ended", () => !isProcessAlive(pid));
        hints.push((await box.mauto("app", "current")).hint);
        isAsFound();
      }
      assert.equal(hints.length, 6);
      assert.match(hints[2], /Restored .*: the clock, the locale of/);
    },
  );
});

Deno.test("wherever a driver is cut off, the next one restores the clock, zone and locale", async () => {
  await using lab = await phoneLab({ screen: "home" });
  const { phone } = lab;
  const found = worldOf(phone);
  const changes = [
    { setting: "timezone", value: "Asia/Tokyo" },
    { setting: "locale", value: "ja-JP", app: SHOP },
    { setting: "clock", value: 1e11 },
  ];
  const receive = phone.receive.bind(phone);
  let cuts = 0;
  // After the cut nothing more of that driver arrives, which is all that a phone sees of a kill.
  for (let left, isWhole = false; !isWhole; cuts++) {
    left = cuts;
    phone.receive = (...command) => {
      if (left-- <= 0) phone.faults.drop = { command: true, when: "before" };
      return receive(...command);
    };
    const killed = await openDriver(lab, "off");
    isWhole = await Promise.try(async () => {
      const states = [];
      for (const change of changes) {
        states.unshift({ ...change, state: await killed.emulationState(change) });
        await killed.emulate(change);
      }
      assert.notDeepEqual(worldOf(phone), found);
      for (const state of states) await killed.restoreEmulation(state);
      return true;
    }).catch((error) => error.code === "TRANSPORT_DEGRADED" ? false : Promise.reject(error));
    left = Infinity;
    await using next = await openDriver(lab, "off");
    await next.properties();
    assert.deepEqual([worldOf(phone), savedFile(phone)], [found, false], `cut after ${cuts}`);
  }
  assert.ok(cuts > 20, `only ${cuts} points`);
});

Deno.test("with no daemon, a setting outlasts later calls until it is reset", async () => {
  await using lab = await phoneLab({ screen: "home" });
  const found = worldOf(lab.phone);
  const first = await openDriver(lab, "off");
  await first.emulate({ setting: "timezone", value: "Asia/Tokyo" });
  await first[Symbol.asyncDispose]({ keepSettings: true });
  await using next = await openDriver(lab, "off");
  assert.equal(await next.emulated({ setting: "timezone" }), "Asia/Tokyo");
  assert.deepEqual(await next.restoreKept(), ["the time zone"]);
  assert.deepEqual(worldOf(lab.phone), found);
});
