/** What one role's action brings to the screen of another. */
import assert from "node:assert/strict";
import { maestro } from "../suite/flows.ts";
import { phoneLab } from "../support/phone.ts";

Deno.test("a check of another role's message needs a new one", async (t) => {
  const options = { screen: "home", serverInstalled: true, emulator: true };
  await using lab = await phoneLab([options, options]);
  const { box, phones: [sender, receiver] } = lab;
  let unread = 0;
  receiver.showScreen(() => [{ id: "unread", text: `Unread: ${unread}` }]);

  /** Each tap on Send changes the sender's screen, and only so many reach the receiver. */
  async function run(arriving, arrive, check) {
    let sent = 0;
    const onTap = () => ++sent <= arriving && arrive();
    sender.showScreen(() => [{ kind: "button", text: "Send", onTap }, { text: "|".repeat(sent) }]);
    const send = ["mauto: as a", "tapOn: Send", "mauto: as b", check];
    const steps = ["mauto: as a", "mauto: as b", "assertVisible: Unread.*", ...send, ...send];
    return await box.mauto("run", await box.write("send.yaml", maestro("", ...steps)));
  }

  await t.step("text_changed compares with the screen before it", async () => {
    const check = "mauto: assert text_changed --id unread --wait-ms 1500";
    for (const [arriving, exit] of [[2, 0], [1, 6], [0, 6]]) {
      const reply = await run(arriving, () => unread++, check);
      assert.equal(reply.exit, exit, reply.stdout);
    }
  });

  await t.step("the toast of an earlier one is no evidence", async () => {
    const reply = await run(1, () => receiver.showToast("New"), "assertVisible: New");
    assert.match(reply.data.tests[0].steps.at(-1).warnings[0], /showed before the last action too/);
  });
});
