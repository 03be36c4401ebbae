/** One small test in each format. Each taps the button that `showButton` puts on a phone. */
export const LABEL = "Zoë 東京 Купить";

export function showButton(phone) {
  let taps = 0;
  const show = () =>
    phone.showScreen(() => [
      { id: "count", text: `Taps ${taps}` },
      { kind: "button", id: "buy", text: LABEL, onTap: () => taps++ },
    ]);
  // A suite restarts the app between scenarios.
  phone.faults.onChange = (command) => command.startsWith("am start") && show();
  show();
}

export function scenarioOf(steps, more = {}) {
  return {
    $schema_version: "2.1",
    scenario_id: "sample",
    name: "Sample",
    description: "A sample",
    platform: "android",
    app_package: "com.example.shop",
    metadata: { app_version: "1", environment: "test" },
    steps: steps.map((step, at) => ({ id: `s${at}`, description: "A step", ...step })),
    assertions: [{
      id: "there",
      after_step: "s0",
      type: "element_exists",
      element_description: LABEL,
      description: "The button is there",
    }],
    ...more,
  };
}

export const MAESTRO_HEAD = "appId: com.example.shop\n---\n";

export const SAMPLES = {
  "scenario.json": JSON.stringify(scenarioOf([{ action: "tap", target: LABEL }]), null, 2) + "\n",
  "argent.yaml": `steps:\n  - tap: ${LABEL}\n`,
  "maestro.yml": `${MAESTRO_HEAD}- tapOn: ${LABEL}\n`,
  "plan.jsonl": `{"id":"see","find":{"query":{"text":"${LABEL}"}}}\n{"id":"buy","tap":"$see"}\n`,
};

export function statusesOf({ data }) {
  return Object.fromEntries(data.tests.map(({ file, status }) => [file, status]));
}

export function filesBelow(folder) {
  return [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }) =>
    isDirectory ? filesBelow(`${folder}/${name}`).map((inner) => `${name}/${inner}`) : [name]
  ).sort();
}

export async function succeeds(command, ...args) {
  const output = await new Deno.Command(command, { args }).output();
  return output.success;
}
