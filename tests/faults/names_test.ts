import assert from "node:assert/strict";
import { dirname, join } from "../../src/core/path.ts";
import { jsonlSession } from "../support/jsonl.ts";
import { phoneLab } from "../support/phone.ts";
import { assertCode } from "../support/until.ts";
import { filesBelow, LABEL, MAESTRO_HEAD, scenarioOf, showButton } from "./samples.ts";

const TAP = { action: "tap", target: LABEL, checkpoint: true };

function referring(reference_screenshot) {
  const assertion = { id: "look", after_step: "s0", type: "screenshot_match", description: "Look" };
  const assertions = [{ ...assertion, reference_screenshot }];
  return scenarioOf([{ ...TAP, checkpoint: false }], { assertions });
}

Deno.test("no name leads outside the project", async (t) => {
  await using lab = await phoneLab({ screen: "home", serverInstalled: true, serial: "../../out" });
  const { box, phone } = lab;
  await using session = jsonlSession(box);
  const { mauto } = session;
  showButton(phone);
  const top = dirname(box.dir);
  const outside = join(top, "outside");
  await Deno.mkdir(outside);
  const VICTIMS = { "victim.json": "{}", "victim.png": "theirs" };
  for (const [name, text] of Object.entries(VICTIMS)) await box.write(`../outside/${name}`, text);

  const assertUntouched = (what) => {
    const found = filesBelow(top).filter((name) => !name.startsWith("p/"));
    assert.deepEqual(found, Object.keys(VICTIMS).map((name) => `outside/${name}`), what);
    for (const [name, text] of Object.entries(VICTIMS)) {
      assert.equal(Deno.readTextFileSync(join(outside, name)), text, what);
    }
  };
  const renew = async (name, content, ...flags) => {
    const reply = await mauto(
      "run",
      await box.write(name, content),
      "--update-references",
      ...flags,
    );
    assert.notEqual(reply.error?.code, "INTERNAL", reply.error?.message);
    assertUntouched(name);
    return reply;
  };
  const link = async (name, target) => {
    await Deno.mkdir(dirname(box.path(name)), { recursive: true });
    await Deno.symlink(target, box.path(name));
  };

  await t.step("an id or a name with a path in it is refused, or made harmless", async () => {
    const away = `${"../".repeat(12)}${outside}/victim`;
    await renew("id.json", scenarioOf([TAP], { scenario_id: away }));
    await renew("step.json", scenarioOf([TAP, { ...TAP, id: `/${away}` }]));
    await renew("reference.json", referring(`${away}.png`));
    await renew("snapshot.yaml", `steps:\n  - snapshot: ${away}\n`);
    await renew("shot.yml", `${MAESTRO_HEAD}- takeScreenshot: ${away}\n`);
    await renew("baseline.yml", `${MAESTRO_HEAD}- assertScreenshot: ${away}.png\n`);
    const named = `name: ${away}\n${MAESTRO_HEAD}- takeScreenshot: a\n`;
    assert.equal((await renew("named.yml", named)).exit, 0);
    const plan = JSON.stringify({ id: "shot", capture: {} });
    assert.equal((await renew("plan.jsonl", plan, "--workflow-id", away)).exit, 0);
    assertCode(await renew("run.json", scenarioOf([TAP]), "--run-id", away), "ACTION_REJECTED");
    assert.equal((await mauto("tap", "--id", "buy", "--operation-id", away)).exit, 0);
    assertCode(await mauto("scenario", "delete", away), "ACTION_REJECTED");
    assertUntouched();
  });

  await t.step("a link in the workspace is not written through", async () => {
    await link("mobile-automator/results/linked.json", `${outside}/victim.json`);
    const step = ["--run-id", "linked", "--step-id", "a", "--status", "pass"];
    assertCode(await mauto("result", "add-step", ...step), "ACTION_REJECTED");
    await link("shots", outside);
    assertCode(await renew("linked.json", referring("shots/victim.png")), "ACTION_REJECTED");
  });

  await t.step("nor is one in the place of a reference or a baseline", async () => {
    await link("mobile-automator/screenshots/sample/step_s0.png", `${outside}/victim.png`);
    await renew("checkpoint.json", scenarioOf([TAP]));
    await link("__baselines__", outside);
    await renew("look.yaml", "steps:\n  - snapshot: home\n");
    await renew("look.yml", `${MAESTRO_HEAD}- assertScreenshot: shots/victim.png\n`);
  });
});
