import { shortScenario } from "../../bench/scenarios.ts";
import { differentialTest, ERROR_KEYS } from "./compare.ts";

const RUN = "--run-id run_20260103_141500";
const STEP = `result add-step ${RUN} --scenario-id login --step-id`;
const ASSERTION = `result add-assertion ${RUN} --scenario-id login --step-id pay`;
const RESULT = "mobile-automator/results/run_20260103_141500.json";
const CONFIG = "mobile-automator/config.json";
const HISTORY = "mobile-automator/memory/run-history.md";
const RULE = ".cursor/rules/mobile-automator.mdc";
const valid = shortScenario("short");

const ADDED = [
  ...ERROR_KEYS,
  ...["data.format", "data.steps", "data.warnings"],
  ...["step_id", "type"].flatMap((key) => [
    `data.assertion.${key}`,
    `data.assertion_results.*.${key}`,
    `files.${RESULT}.assertion_results.*.${key}`,
  ]),
  ...["debugging", "loop", "plans", "tokens", "vision"]
    .map((topic) => `files.*/skills/mobile-automator-${topic}/SKILL.md`),
  ...["data.approved_in", "data.agents.*.approved_in", "files..claude/settings.local.json"],
  ...["files..codex/config.toml", "files..gemini/settings.json", "files..vscode/mcp.json"],
  ...["allowed_apps", "android", "run", "strict", "warnings", "webdriver"].map((key) =>
    `schema.names.${key}`
  ),
];

const merged = (file) => [[], [`PROJECT/${file}`]];
/** How `init --agent all` differs. */
const ALL_HOSTS = {
  "data.agents.2.merged": merged(".gemini/settings.json"),
  "data.agents.3.merged": merged(".vscode/mcp.json"),
  "data.agents.4.merged": merged(".codex/config.toml"),
  "data.agents.2.written": [/\.gemini\/skills/, /\.agents\/skills/],
  ...Object.fromEntries(["generate", "execute", "setup"].map((topic) => [
    `files..gemini/skills/mobile-automator-${topic}/SKILL.md`,
    [/name/, undefined],
  ])),
};

const SAME = {
  "usage": {
    calls: [
      ...["--version", "-V", "--help", "help tap", "result --help", "bootstrap"],
      ...["fly", "setup --wings", "config get", "config get a b", "--human config get a"],
      ...["config get --human a", "--human fly", "config set -- a -1"],
    ],
  },
  "setup": {
    calls: [
      "setup",
      "setup",
      "setup --mode=agnostic",
      "setup --mode platform-aware",
      "setup --mode x",
    ],
  },
  "config": {
    calls: [
      ...["config get mode", "config set project_name 42", "config set project_name null"],
      ...["config set environments 'a, b,,c'", `config set environments '["x","y"]'`],
      ...[
        "config set knowledge.protected_directories src,lib",
        "config set app.android_package a.b",
      ],
      ...[`config set own '{"a":[1,true]}'`, "config set own.b.c text", "config get own.a"],
      ...["config set mode fast", "config set mode platform-agnostic", "config set platform null"],
      ...[
        "config set app 3",
        "config set environments [1]",
        "config get app",
        "config get no.such",
      ],
    ],
  },
  "a list stored as a text": {
    files: { [CONFIG]: { environments: "a, b" } },
    calls: ["config get environments"],
  },
  "a malformed config": {
    files: { [CONFIG]: "{ nope" },
    calls: ["config get mode", "config set a b", "setup", "guide setup"],
  },
  "guides and schemas": {
    calls: [
      ...["guide generate", "guide execute", "guide setup", "guide cooking"],
      ...["schema scenario", "schema result", "schema config", "schema cake"],
    ],
  },
  "validate": {
    files: {
      "valid.json": valid,
      "loose.json": { ...valid, extra: 1, steps: [valid.steps[0], valid.steps[0]] },
      "invalid.json": { ...valid, name: undefined, platform: "tv", steps: [{ id: "A" }] },
      "list.json": [],
      "broken.json": "{",
    },
    calls: ["valid", "loose", "invalid", "list", "broken", "absent"]
      .map((name) => `validate ${name}.json`),
  },
  "a passed run": {
    calls: [
      `${STEP} open --status pass --screenshot a.png --capture total=a=b --capture empty=`,
      `${STEP} pay --status passed --attempts 3 --observation 'state_context: Wi-Fi: off'`,
      `${STEP} tip --status skip --error-message 'not shown'`,
      `${STEP} x --status pass --observation rumour:x`,
      `${STEP} x --status pass --capture =x`,
      `${ASSERTION} --type element_text --pass true --expected a --actual a --message Fine`,
      `${ASSERTION} --type element_text --pass maybe`,
      `${ASSERTION} --type tasty --pass true`,
      `result finalize ${RUN} --duration 4.5 --app-version 1 --device-model M --api-level 34 ` +
      "--environment staging",
      "memory show --scenario login",
      "result finalize",
    ],
  },
  "a failed run": {
    calls: [
      `${STEP} pay --status fail`,
      `${ASSERTION} --type element_exists --pass false --assertion-id receipt`,
      `result finalize ${RUN}`,
    ],
  },
  "a stated status": {
    calls: [`${STEP} pay --status error`, `result finalize ${RUN} --status error --summary Lost`],
  },
  "a damaged result": { files: { [RESULT]: "{" }, calls: [`${STEP} pay --status pass`] },
  "memory": {
    calls: [
      "memory show",
      "memory add ' The  badge lags ' --kind app-knowledge",
      "memory add 'The badge lags' --kind app-knowledge",
      "memory add 'Use staging' --kind preferences",
      ...["memory add x --kind run-history", "memory add '{{x}}' --kind preferences"],
      ...[`memory add ${"x".repeat(501)} --kind preferences`, "memory show --kind gossip"],
      "memory forget --kind app-knowledge --match BADGE",
      "memory forget --kind app-knowledge --match badge",
      "memory forget --kind preferences --match ' '",
    ],
  },
  "init": {
    files: { ".mcp.json": { mcpServers: { other: { command: "other" } }, kept: true } },
    calls: ["init --agent claude", "init --agent cursor", "init --agent vi"],
  },
  "init with a malformed MCP file": {
    files: { ".cursor/mcp.json": "{", [RULE]: "description: Mine\nalwaysApply: true" },
    calls: ["init --agent cursor"],
  },
  "no device": {
    calls: [
      ...["session status", "session end", "devices", "devices use nothing", "elements"],
      ...["tap --at 1,2", "tap --at 1,", "assert tasty", "assert element_exists --target A"],
      ...["session start --idle -1", "session end"],
    ],
  },
};

const DIFFERENT = {
  "fault: --human shows only key names": {
    files: { [CONFIG]: { project_name: "Shop" } },
    calls: [["--human config get project_name", { text: [/^(?!.*Shop)/, /Shop/] }]],
  },
  "fault: a bare command prints nothing": {
    calls: [["", { exit: [1, 0], text: ["", /tap/] }], ["result", { exit: [1, 3] }]],
  },
  "fault: a plain setup resets the mode": {
    calls: ["setup --mode agnostic", ["setup", {
      "data.mode": ["platform-aware", "platform-agnostic"],
      [`files.${CONFIG}.mode`]: ["platform-aware", "platform-agnostic"],
    }]],
  },
  "fault: a run with a failed step passes": {
    calls: [`${STEP} pay --status fail`, [`result finalize ${RUN} --summary Done`, {
      "data.status": ["passed", "failed"],
      [`files.${RESULT}.status`]: ["passed", "failed"],
      [`files.${HISTORY}`]: [/runs: P\)/, /runs: F\)/],
    }]],
  },
  "fault: an empty run passes": {
    calls: [[`result finalize ${RUN} --scenario-id login --summary Done`, {
      "data.status": ["passed", "error"],
      [`files.${RESULT}.status`]: ["passed", "error"],
      [`files.${HISTORY}`]: [/runs: P\)/, /runs: F\)/],
    }]],
  },
  "fault: ids, statuses and numbers are not checked": {
    calls: [
      ["result add-step --run-id ../x --step-id a --status pass", { exit: [0, 3] }],
      [`${STEP} a --status splendid`, { exit: [0, 3] }],
      [`${STEP} a --status pass --attempts many`, { exit: [0, 3] }],
      [`result finalize ${RUN} --duration long`, { exit: [0, 3] }],
    ],
  },
  "fault: a scenario id may be null": {
    calls: [[`result add-step ${RUN} --step-id a --status pass`, {
      [`files.${RESULT}.scenario_id`]: [null, "unknown"],
    }]],
  },
  "fault: a repeated finalize counts as a run": {
    calls: [`${STEP} pay --status pass`, `result finalize ${RUN}`, [`result finalize ${RUN}`, {
      [`files.${HISTORY}`]: [/runs: P P\)/, /runs: P\)/],
    }]],
  },
  "setup leaves a list stored as a text alone": {
    files: { [CONFIG]: { environments: "a, b" } },
    calls: [["setup --mode aware", { [`files.${CONFIG}.environments`]: [["a", "b"], "a, b"] }]],
  },
  "init registers the server with every host, and gives Gemini each skill once": {
    calls: [["init --agent all", ALL_HOSTS]],
  },
  "so it does when one host fails": {
    files: { ".cursor/mcp.json": "{", [RULE]: "description: Mine\nalwaysApply: true" },
    calls: [["init --agent all", ALL_HOSTS]],
  },
  "a host with a malformed MCP file gets no files": {
    files: { ".cursor/mcp.json": "{" },
    calls: [["init --agent cursor", {
      [`files.${RULE}`]: [/alwaysApply/, undefined],
    }]],
  },
  "a config key with an empty part is refused": {
    calls: [["config set a..b 1", { exit: [0, 3] }]],
  },
  "an MCP file that is not an object is refused": {
    files: { ".mcp.json": [] },
    calls: [["init --agent claude", { exit: [0, 3] }]],
  },
};

differentialTest(
  "with no device, mauto differs from mobile-automator only as stated",
  { phones: 0, added: ADDED },
  { ...SAME, ...DIFFERENT },
);
