import assert from "node:assert/strict";
import { LIMITS } from "../../src/core/limits.ts";
import { jsonlSession } from "../support/jsonl.ts";
import { phoneLab } from "../support/phone.ts";
import { assertCode } from "../support/until.ts";
import {
  LABEL,
  MAESTRO_HEAD,
  SAMPLES,
  scenarioOf,
  showButton,
  statusesOf,
  succeeds,
} from "./samples.ts";

const crlf = (text) => text.replaceAll("\n", "\r\n");

function utf16(text, littleEndian) {
  const view = new DataView(new ArrayBuffer(text.length * 2));
  for (let at = 0; at < text.length; at++) {
    view.setUint16(at * 2, text.charCodeAt(at), littleEndian);
  }
  return new Uint8Array(view.buffer);
}

const SAVED = {
  notepad: (text) => `\ufeff${crlf(text.trimEnd())}`,
  powershell: (text) => utf16(`\ufeff${crlf(text)}`, true),
  "big endian": (text) => utf16(`\ufeff${text}`, false),
  // Only JSON may be indented with tabs.
  tabs: (text) =>
    `\n${text[0] === "{" ? text.replaceAll("  ", "\t") : text.replace(/$/gm, "\t")}\n`,
};

Deno.test("files as people save, misplace and damage them", async (t) => {
  await using lab = await phoneLab({ screen: "home", serverInstalled: true });
  const { box, phone } = lab;
  await using session = jsonlSession(box);
  const { mauto } = session;
  showButton(phone);

  await t.step("any encoding, line end and name runs like a clean file", async () => {
    const config = '{\n  "run": { "screenshots": "checkpoints" }\n}\n';
    await box.write("mobile-automator/config.json", SAVED.powershell(config));
    const files = [];
    for (const [how, save] of Object.entries(SAVED)) {
      for (const [name, text] of Object.entries(SAMPLES)) {
        files.push(await box.write(`Mes tésts 試験/${how} ${name.toUpperCase()}`, save(text)));
        const { data } = await mauto("validate", files.at(-1));
        assert.equal(data?.format, name.split(".")[0], files.at(-1));
      }
    }
    const reply = await mauto("run", "Mes tésts 試験");
    assert.equal(reply.error?.message, undefined);
    assert.deepEqual(statusesOf(reply), Object.fromEntries(files.map((it) => [it, "passed"])));
    assert.equal(phone.touches.length, files.length);
    assert.equal((await mauto("config", "get", "run.screenshots")).data.value, "checkpoints");
  });

  await t.step("what cannot be read is named with its cause and place", async () => {
    await succeeds("mkfifo", box.path("pipe.yaml"));
    const latin1 = Uint8Array.from("steps:\n  - tap: Zoë\n", (it) => it.charCodeAt(0));
    const cases = [
      ["absent.yaml", undefined, /no such file/],
      ["pipe.yaml", undefined, /not a regular file/],
      ["empty.json", "", /empty/],
      ["empty.yaml", "", /^empty\.yaml.*(empty|steps)/],
      ["empty.jsonl", "\n", /no step/],
      ["comma.json", '{\n  "steps": [],\n}', /^comma\.json:2:14: .*trailing comma/],
      ["cut.jsonl", '{"id":"a","key":"BACK"}\n{"id":', /^cut\.jsonl:2:7: .*ends too early/],
      ["tab.yaml", "steps:\n\t- tap: Buy\n", /^tab\.yaml:2:\d+: .*tab/],
      ["quote.yaml", `${MAESTRO_HEAD}- tapOn: a: b\n`, /^quote\.yaml:3:10: /],
      ["latin.yaml", latin1, /^latin\.yaml: .*not UTF-8/],
      ["fence.yaml", "```yaml\nsteps: []\n```\n", /^fence\.yaml:1:1: .*code fence/],
      [
        "pasted.yaml",
        `${MAESTRO_HEAD}- assertNotVisible:\n    text:\u00a0Error\n`,
        /^pasted\.yaml:4:5: .*no-break space/,
      ],
      ["list.jsonl", '[\n{"id":"a","key":"BACK"}\n]', /^list\.jsonl:1:1: .*on one line/],
      ["notes.txt", "Tap the button", /not a scenario/],
    ];
    for (const [name, content, cause] of cases) {
      if (content !== undefined) await box.write(name, content);
      for (const verb of ["validate", "run"]) {
        const reply = await mauto(verb, name);
        assertCode(reply, "INVALID_FILE", 3);
        assert.match(reply.error.message, cause);
      }
    }
    assertCode(await mauto("validate", "."), "INVALID_FILE", 3);
  });

  await t.step("a broken test in a folder is never left out of a pass", async () => {
    const broken = {
      "blank.yaml": "# To be written\n",
      "commented.json": `// Checkout\n${SAMPLES["scenario.json"]}`,
      "cut.json": '{\n  "name": "Checkout",\n  "ste',
      "empty.json": "",
      "headless.yaml": "- back\n",
      "log.jsonl": "Buy\n",
      "misspelt.yaml": "Step:\n  - tap: Buy\n",
      "quoted.yaml": "steps:\n  - echo: '\"steps_executed\": 1'\n  - tpa: Buy\n",
      "shop/config.yaml": "steps:\n  - tpa: Buy\n",
    };
    const others = { "users.json": "[1]", "tsconfig.json": "{} // JSONC", "x.yaml": "a: 1\n" };
    const good = { "good.yaml": "steps:\n  - echo: fine\n" };
    for (const [name, text] of Object.entries({ ...broken, ...others, ...good })) {
      await box.write(`mixed/${name}`, text);
    }
    await box.write("elsewhere/bad.yaml", "steps: 1\n");
    await Deno.symlink("../elsewhere", box.path("mixed/linked"));
    await Deno.symlink("..", box.path("mixed/up"));
    const reply = await mauto("run", "mixed", "--recursive");
    assertCode(reply, "INVALID_FILE", 3);
    const refused = [...Object.keys(broken), "linked/bad.yaml"];
    assert.deepEqual(statusesOf(reply), {
      ...Object.fromEntries(refused.map((name) => [`mixed/${name}`, "error"])),
      "mixed/good.yaml": "passed",
    });

    for (const name of [...Object.keys(broken), "linked"]) {
      await Deno.remove(box.path(`mixed/${name}`));
    }
    const passed = await mauto("run", "mixed");
    assert.equal(passed.exit, 0);
    assert.deepEqual(passed.data.ignored, Object.keys(others).sort().map((it) => `mixed/${it}`));
    assert.match(passed.hint, /Ignored, since they are not tests.*mixed\/users\.json/);
    const hollow = await mauto("run", "mixed", "mixed/shop");
    assert.equal(hollow.error.message, "There is no test to run in mixed/shop");
  });

  await t.step("past a limit comes LIMIT_EXCEEDED", async () => {
    const past = async (limit, ...args) => {
      const reply = await mauto(...args);
      assertCode(reply, "LIMIT_EXCEEDED", 3);
      assert.equal(reply.error.details.limit, limit);
    };
    const over = (limit) => LIMITS[limit].max + 1;
    await Deno.truncate(box.path(await box.write("huge.json", "{")), over("fileBytes"));
    await past("fileBytes", "run", "huge.json");
    const deep = "[".repeat(over("nesting")) + "]".repeat(over("nesting"));
    await past("nesting", "run", await box.write("deep.json", `{"steps":${deep}}`));
    await past("nesting", "run", await box.write("deep.yaml", `steps: ${deep}`));
    const aliases = `steps:\n  - &a {echo: a}\n${"  - *a\n".repeat(over("yamlAliases"))}`;
    await past("yamlAliases", "run", await box.write("aliases.yaml", aliases));
    await past("yamlTokens", "run", await box.write("words.yaml", "- a\n".repeat(300_000)));
    const long = {
      "long.json": scenarioOf(Array(over("steps")).fill({ action: "tap", target: LABEL })),
      "long.jsonl": '{"id":"a","key":"BACK"}\n'.repeat(over("steps")),
      "long.yml": MAESTRO_HEAD + "- runFlow: part.yml\n".repeat(101),
    };
    await box.write("part.yml", MAESTRO_HEAD + "- back\n".repeat(100));
    for (const [name, content] of Object.entries(long)) {
      await past("steps", "run", await box.write(name, content));
    }
    const secret = await box.call(["type", "--secret"], {
      input: "a".repeat(over("requestBytes")),
    });
    assertCode(secret, "LIMIT_EXCEEDED", 3);
    const nested = (depth) => "<node bounds='[0,0][9,9]'>".repeat(depth) + "</node>".repeat(depth);
    phone.showDump(`<hierarchy rotation="0">${nested(over("treeDepth"))}</hierarchy>`);
    await past("treeDepth", "observe");
    phone.showDump(`<hierarchy rotation="0">${nested(1).repeat(over("treeNodes"))}</hierarchy>`);
    await past("treeNodes", "observe");
  });

  await t.step("a pipe in the config's place blocks nothing", async () => {
    await Deno.remove(box.path("mobile-automator/config.json"));
    await succeeds("mkfifo", box.path("mobile-automator/config.json"));
    assertCode(await mauto("config", "get", "mode"), "FILE_SYSTEM", 5);
  });
});
