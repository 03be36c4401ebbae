/** Writing flows into a sandbox and running them as a user does. */
import assert from "node:assert/strict";

/** Each step is one line of YAML. */
export function flowOf(...steps) {
  return `steps:\n${steps.flat().map((step) => `  - ${step}\n`).join("")}`;
}

/** `flags` go with every run. Each function gives Argent's JSON report, with `exit`. */
export function flowsIn(box, ...flags) {
  async function run(steps, ...more) {
    await box.write(".argent/flows/trial.yaml", flowOf(steps));
    return await box.mauto("flow", "run", "trial", "--json", ...flags, ...more);
  }
  return {
    run,

    async passes(steps, ...more) {
      const report = await run(steps, ...more);
      assert.equal(
        report.exit,
        0,
        JSON.stringify(culpritOf(report)) ?? report.stdout + report.stderr,
      );
      return report;
    },

    /** The step at `index` must be the one that stops the run. */
    async stopsAt(index, status, reason, steps, ...more) {
      const report = await run(steps, ...more);
      const step = culpritOf(report);
      assert.deepEqual([report.exit, step?.index, step?.status], [1, index, status], report.stdout);
      assert.match(step.reason, reason);
      return report;
    },
  };
}

function culpritOf({ steps }) {
  return steps?.find(({ status }) => status === "fail" || status === "error");
}
