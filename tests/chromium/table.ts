/** Puts one list of steps to each format at once, each in a browser of its own. */
import assert from "node:assert/strict";
import { runSteps } from "../situations/formats.ts";
import { jsonlSession } from "../support/jsonl.ts";
import { sandbox } from "../support/sandbox.ts";

/** For what should pass: only a loaded machine ever waits this long. */
export const PATIENT_MS = 20_000;
/** A check that fails waits out its time. It is longer than the 5 s that an app has to answer. */
const FAILING_MS = 7000;

/** Use with `await using`. */
export async function browserLab(formats, browserFlags = []) {
  const stack = new AsyncDisposableStack();
  const box = stack.use(await sandbox());
  await box.write("mobile-automator/config.json", { run: { screenshots: "checkpoints" } });
  await box.ok("session", "start");
  const clients = formats.map(() => stack.use(jsonlSession(box)));
  const deviceOf = (
    format,
  ) => ["--device", `chromium-${formats.indexOf(format) + 1}`, ...browserFlags];
  // A run would close a browser that it had to start, and the next run would start another.
  await Promise.all(
    formats.map((format, at) =>
      clients[at].mauto("open-url", "about:blank", "--verify", "none", ...deviceOf(format))
    ),
  );

  return {
    box,

    /** A single call in the first browser. */
    mauto: (verb, ...words) => clients[0].mauto(verb, ...deviceOf(formats[0]), ...words),

    /** A call that takes no device. */
    verb: clients[0].mauto,

    /** Opens `url`, then runs the steps. Gives `{verdict, replies}`, as `runSteps` does. */
    run(format, url, steps, { waitMs = PATIENT_MS, flags = [] } = {}) {
      const { mauto } = clients[formats.indexOf(format)];
      const options = { waitMs, app: url, flags: [...deviceOf(format), "--url", url, ...flags] };
      return runSteps(mauto, box, format, format, steps, options);
    },

    /** Lets every format finish before it reports those that failed. */
    async inEachFormat(check) {
      const results = await Promise.allSettled(formats.map(check));
      const failures = results.flatMap(({ reason }, at) =>
        reason ? `${formats[at]}: ${reason.message}` : []
      );
      assert.equal(failures.length, 0, failures.join("\n\n"));
    },

    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

/**
 * `cases` has, by name, `html(isBroken)`, the steps, and the verdict on the broken page. The sound
 * one must pass. `show(html)` serves a page, and gives its address.
 */
export async function checkTwins(t, lab, format, show, cases) {
  for (const [name, [html, steps, verdict]] of Object.entries(cases)) {
    await t.step(name, async () => {
      for (const isBroken of [true, false]) {
        const waitMs = isBroken ? FAILING_MS : PATIENT_MS;
        const result = await lab.run(format, show(html(isBroken)), steps, { waitMs });
        assertVerdict(result, isBroken ? verdict : "pass");
      }
    });
  }
}

export function assertVerdict({ verdict, replies }, ...allowed) {
  const said = JSON.stringify(replies.at(-1));
  assert.ok(allowed.includes(verdict), `${verdict}, not ${allowed.join(" or ")}\n${said}`);
}
