/** Puts each situation to the verbs and to all four formats, each on a phone of its own. */
import assert from "node:assert/strict";
import { jsonlSession } from "../support/jsonl.ts";
import { phoneLab } from "../support/phone.ts";
import { FORMATS, runSteps } from "./formats.ts";

/** A time that starts at the first call, so that an app is slow by the clock and not by reads. */
export function stopwatch() {
  let began;
  return {
    start: () => void (began ??= performance.now()),
    /** Negative until it is started. */
    get ms() {
      return began === undefined ? -1 : performance.now() - began;
    },
  };
}

/** A row gives one value for all formats, or `{all, FORMAT: exception}`. */
function expectedIn(format, expected) {
  return expected?.all === undefined ? expected : expected[format] ?? expected.all;
}

/**
 * A row has `app(phone)`, which gives the views and may set faults, `steps`, the `verdict`, and
 * optionally the ids that are `touched`, `formats`, `waitMs`, `flags` and
 * `check(phone, replies, format, box)`.
 */
export async function checkSituations(t, rows) {
  const options = { serverInstalled: true, emulator: true, screen: "home" };
  await using lab = await phoneLab(FORMATS.map(() => options));
  await using sessions = new AsyncDisposableStack();
  const { box } = lab;
  await box.write("mobile-automator/config.json", { run: { screenshots: "checkpoints" } });
  await box.ok("session", "start");
  const clients = FORMATS.map(() => sessions.use(jsonlSession(box)));

  async function tryRow(row, format, at) {
    const phone = lab.phones[at];
    const { mauto } = clients[at];
    const device = ["--device", phone.serial];
    phone.faults = {};
    phone.bugs.clear();
    phone.open("home");
    // The launch also ends what the row before left unfinished.
    await mauto("launch", "com.example.shop", "--restart", ...device);
    phone.showScreen(row.app(phone));
    phone.touches.length = 0;
    const flags = [...device, ...format === "verb" ? [] : row.flags ?? []];
    const { verdict, replies } = await runSteps(mauto, box, format, format, row.steps, {
      waitMs: row.waitMs,
      flags,
    });
    const touched = phone.touches.map(({ id }) => id);
    assert.deepEqual(
      { format, verdict, touched },
      {
        format,
        verdict: expectedIn(format, row.verdict),
        touched: expectedIn(format, row.touched) ?? touched,
      },
      `${format}: ${verdict}, touched [${touched}]\n${JSON.stringify(replies.at(-1))}`,
    );
    await row.check?.(phone, replies, format, box);
  }

  for (const [name, row] of Object.entries(rows)) {
    await t.step(name, async () => {
      const tried = FORMATS.map((format, at) =>
        (row.formats ?? FORMATS).includes(format) ? tryRow(row, format, at) : undefined
      );
      const failed = (await Promise.allSettled(tried)).filter((it) => it.status === "rejected");
      assert.equal(failed.length, 0, failed.map(({ reason }) => reason.message).join("\n\n"));
    });
  }
}
