/** `mauto:` steps: any verb, in every format. */
import assert from "node:assert/strict";
import { shellWord } from "../../src/core/shell.ts";
import { commandWords } from "../../src/formats/verb_step.ts";
import { exists } from "../../src/workspace/files.ts";
import { jsonlSession } from "../support/jsonl.ts";
import { phoneLab } from "../support/phone.ts";
import { AWKWARD, seeded } from "../support/random.ts";
import { FORMATS, writeTest } from "./formats.ts";

const NAME = `--submit O'Neil "x" $HOME`;

/** Each format's way to name a variable, and to give it. */
const VARIABLES = {
  maestro: ["${NAME}", { flags: ["-e", `NAME=${NAME}`] }],
  scenario: ["${NAME}", { flags: ["-e", `NAME=${NAME}`] }],
  argent: ["{{secret:NAME}}", { env: { ARGENT_SECRET_NAME: NAME } }],
};

Deno.test("any verb is a step in every format", async (t) => {
  await using lab = await phoneLab({ serverInstalled: true, emulator: true, screen: "home" });
  const { box, phone } = lab;

  async function run(format, lines, { flags = [], env } = {}) {
    phone.open("home");
    phone.app.fields.name = "";
    let saved = false;
    const save = { kind: "button", id: "save", text: "Save it", onTap: () => saved = true };
    phone.showScreen(
      () => [{ kind: "field", id: "name", hint: "Name" }, saved ? { text: "Saved" } : save],
    );
    phone.touches.length = 0;
    const file = await writeTest(box, format, `tests/${format}`, lines.map((mauto) => ({ mauto })));
    return await box.call(["run", file, ...flags], { env });
  }

  for (const format of FORMATS.filter((it) => it !== "verb")) {
    await t.step(`${format}: it acts, checks, and writes beside its file`, async () => {
      const lines = [
        'tap --text "Save it"',
        ["assert", "element_exists", "--text", "Saved"],
        `screenshot ${format}.png`,
      ];
      const reply = await run(format, lines);
      assert.equal(reply.exit, 0, reply.stdout);
      assert.deepEqual(phone.touches.map(({ id }) => id), ["save"]);
      assert.ok(exists(box.path(`tests/${format}.png`)));
    });

    await t.step(`${format}: a change with no effect to see is no doubt`, async () => {
      const lines = ["permission grant com.example.shop camera", "wait --text 'Save it'"];
      const reply = await run(format, lines, { flags: ["--strict"] });
      assert.equal(reply.exit, 0, reply.stdout);
      assert.ok(phone.permissions.has("android.permission.CAMERA"));
    });

    await t.step(`${format}: text_changed compares with nothing from an earlier test`, async () => {
      const changed = "assert text_changed --id name";
      for (
        const [line, exit] of [["type Ada --id name", 0], [
          "tap --id save",
          format === "plan" ? 7 : 6,
        ]]
      ) {
        const reply = await run(format, [line, changed]);
        assert.equal(reply.exit, exit, reply.stdout);
      }
    });

    await t.step(`${format}: a false assert stops the test`, async () => {
      const reply = await run(format, ["assert element_exists --text Saved", "tap --id save"]);
      assert.match(reply.error.message, /element_exists is false/);
      assert.deepEqual(phone.touches, []);
    });

    await t.step(`${format}: a wrong line is refused at its place`, async () => {
      const wrong = {
        "tpa --text Pay": /tpa/,
        "tap --txet Pay": /Did you mean --text/,
        "tap --text Save it": /"it" is an extra argument/,
        'tap --text "Pay': /quote/,
        "tap --text Pay --device other": /takes no --device/,
        "wait --text Pay --timeout-ms soon": /--timeout-ms/,
        "session end": /cannot be a step/,
        "mcp": /cannot be a step/,
      };
      await using session = jsonlSession(box);
      for (const [mauto, cause] of Object.entries(wrong)) {
        const file = await writeTest(box, format, "wrong", [{ mauto: "observe" }, { mauto }]);
        const { error } = await session.mauto("validate", file);
        assert.equal(error?.code, "INVALID_FILE", mauto);
        assert.match(error.message, cause);
        const line = Deno.readTextFileSync(box.path(file)).split("\n").findIndex((it) =>
          it.includes(JSON.stringify(mauto))
        );
        assert.match(error.message, new RegExp(`^${file}:${line + 1}:\\d+: `));
      }
    });
  }

  await t.step("in a scenario, a toggle that a verb does not flip fails", async () => {
    phone.showScreen(() => [{ kind: "switch", id: "alerts", text: "Alerts", onTap() {} }]);
    const mauto = "tap --id alerts --timeout-ms 100";
    const { error } = await box.mauto("run", await writeTest(box, "scenario", "flip", [{ mauto }]));
    assert.match(error.message, /Cannot flip .*: it stayed off/);
  });

  for (const [format, [variable, given]] of Object.entries(VARIABLES)) {
    await t.step(`${format}: a variable is one word, and never a flag`, async () => {
      const reply = await run(format, [`type --id name ${variable}`], given);
      assert.equal(reply.exit, 0, reply.stdout);
      assert.equal(phone.app.fields.name, NAME);
    });
  }

  await t.step(
    "an expression of Maestro's may hold spaces and quotes, and give a number",
    async () => {
      const reply = await run("maestro", [`tap --text \${"Save" + ' it'} --wait-ms \${2 * 500}`]);
      assert.equal(reply.exit, 0, reply.stdout);
      assert.deepEqual(phone.touches.map(({ id }) => id), ["save"]);
    },
  );
});

Deno.test("words that are quoted for a shell are read back as they were", () => {
  const random = seeded(12);
  for (let round = 0; round < 2000; round++) {
    const words = Array.from({ length: random.int(1, 5) }, () => random.text(`${AWKWARD}\n`, 8));
    assert.deepEqual(commandWords(words.map(shellWord).join(" "), { file: "f" }), words);
  }
});
