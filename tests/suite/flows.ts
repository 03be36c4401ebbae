/** Small test files for the tests of suites and reports. */

/** An Argent flow. JSON is YAML too. */
export function flow(...steps) {
  return `steps:\n${steps.map((step) => `  - ${JSON.stringify(step)}\n`).join("")}`;
}

export function maestro(header, ...commands) {
  const lines = commands.map((command) => `- ${command}\n`).join("");
  return `appId: com.example.shop\n${header}\n---\n${lines}`;
}

export const tap = (id) => ({ tap: { id } });
export const see = (text, timeout = 20_000) => ({ await: { visible: { text }, timeout } });
export const miss = (text) => see(text, 1);

/** Writes `count` copies of a flow into `folder`, and gives their paths. */
export function writeMany(box, folder, count, text) {
  const names = Array.from({ length: count }, (_, at) => `${folder}/t${at + 1}.yaml`);
  return Promise.all(names.map((name) => box.write(name, text)));
}

export function statusesOf({ data }) {
  return Object.fromEntries(data.tests.map(({ file, status }) => [file, status]));
}
