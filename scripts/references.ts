/** The reference pages, made from the definitions that the program itself runs on. */
import { argumentRows, usageOf } from "../src/app/command_line/help.ts";
import { CHANGE_ARGS, DEVICE_ARGS, flagOf } from "../src/commands/arguments.ts";
import { VERIFY } from "../src/commands/device/act.ts";
import { SELECTOR_ARGS } from "../src/commands/device/selector.ts";
import { VERBS } from "../src/commands/registry.ts";
import { takesDevice, type Verb } from "../src/commands/verb.ts";
import { CATALOG, EXIT_CODES } from "../src/core/catalog.ts";
import { LIMITS } from "../src/core/limits.ts";

const NOTICE = "<!-- Made by `./dev generate`. Edit the definitions in src/, not this page. -->";

type Row = string[];

function table(head: Row, rows: Row[]): string {
  const line = (cells: Row) =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(head), line(head.map(() => "---")), ...rows.map(line)].join("\n");
}

function page(title: string, ...parts: string[]): string {
  return [`# ${title}`, NOTICE, ...parts].filter(Boolean).join("\n\n") + "\n";
}

function flagTable(rows: [string, string][]): string {
  const cells = rows.map(([name, meaning]) => [`\`${name}\``, meaning]);
  return rows.length > 0 ? table(["Argument", "Meaning"], cells) : "";
}

/** Flags that many verbs share are given once. */
const GROUPS = {
  "Device": DEVICE_ARGS,
  "Change": CHANGE_ARGS,
  "Query": SELECTOR_ARGS,
  "Verification": VERIFY,
};

function rowsIn(group: object, verb: Verb): [string, string][] {
  const flags = Object.keys(group).map(flagOf);
  return argumentRows(verb).filter(([name]) => flags.includes(name.split(/[ ,]/)[0]));
}

function verbSection(verb: Verb, model: Verb): string {
  const own = new Map(argumentRows(verb));
  const shared = Object.entries(GROUPS).filter(([, group]) =>
    takesDevice(verb) && rowsIn(group, model).every(([name, meaning]) => own.get(name) === meaning)
  );
  for (const [, group] of shared) rowsIn(group, model).forEach(([name]) => own.delete(name));
  const links = shared.map(([name]) => `[${name.toLowerCase()}](#${name.toLowerCase()}-flags)`);
  return [
    `### \`${usageOf(verb)}\``,
    `${verb.summary}.${links.length > 0 ? ` It takes the ${links.join(", ")} flags.` : ""}`,
    flagTable([...own]),
    ["```sh", ...verb.examples, "```"].join("\n"),
  ].filter(Boolean).join("\n\n");
}

async function verbsPage(): Promise<string> {
  const verbs = await Promise.all(Object.values(VERBS).map((load) => load()));
  const model = await VERBS.tap();
  return page(
    "Verbs",
    "Every verb takes `--help`, and `--human` for text in place of JSON. " +
      "[Driving a device](driving.md) explains queries and replies.",
    "## Shared flags",
    ...Object.entries(GROUPS).flatMap((
      [name, group],
    ) => [`### ${name} flags`, flagTable(rowsIn(group, model))]),
    "## The verbs",
    ...verbs.map((verb) => verbSection(verb, model)),
  );
}

function errorsPage(): string {
  const sections = Object.entries(EXIT_CODES).map(([kind, exit]) => {
    const rows = Object.entries(CATALOG).filter(([, entry]) => entry.kind === kind)
      .map(([code, { cause, recovery }]) => [
        `\`${code}\``,
        cause,
        recovery.map((step) => step.startsWith("mauto ") ? `\`${step}\`.` : step).join(" "),
      ]);
    return `## \`${kind}\`: exit ${exit}\n\n${table(["Code", "Cause", "Recovery"], rows)}`;
  });
  return page(
    "Errors",
    "A failure's `error` has `kind`, `code`, `message`, `recoverable` and `recovery`. It may also have " +
      "`user_action` and `details`. The reply's `hint` is the next step, and the exit status follows `kind`.",
    "Three codes can have another kind than the one below:",
    [
      "- `RESULT_UNKNOWN` is a `timeout` when the device never answered.",
      "- `NODE_NOT_FOUND` is a `device` error when no permission prompt shows.",
      "- `INVALID_FILE` is a `device` error when the file for `install` is missing.",
    ].join("\n"),
    ...sections,
  );
}

function limitsPage(): string {
  const rows = Object.entries(LIMITS).map(([name, { max, what }]) => [
    max % 2 ** 20 === 0 ? `${max / 2 ** 20} MiB` : max.toLocaleString("en-US"),
    what[0].toUpperCase() + what.slice(1),
    `\`${name}\``,
  ]);
  return page(
    "Limits",
    "Going past one of these gives `LIMIT_EXCEEDED` (exit 3). [The daemon](daemon.md#taking-turns) has the time limits.",
    table(["At most", "Of", "`details.limit`"], rows),
  );
}

export async function generatedReferences(): Promise<Record<string, string>> {
  return {
    "docs/reference/verbs.md": await verbsPage(),
    "docs/reference/errors.md": errorsPage(),
    "docs/reference/limits.md": limitsPage(),
  };
}
