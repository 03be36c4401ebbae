/** JUnit XML that strict importers take, and the variant that Maestro writes. */

export interface JunitCase {
  name: string;
  classname: string;
  /** Relative to the project. */
  file?: string;
  /** Written only in Maestro's dialect, where it defaults to the name. */
  id?: string;
  seconds: number;
  status: "passed" | "failed" | "error" | "skipped";
  /** Why it did not pass, in a line. */
  message?: string;
  /** The kind of failure, such as an error code. */
  type?: string;
  /** The step, the reason and the evidence. */
  detail?: string;
  output?: string;
  properties?: Record<string, string>;
}

export interface JunitSuite {
  name: string;
  device?: string;
  timestamp: Date;
  properties?: Record<string, string>;
  cases: JunitCase[];
}

export type JunitDialect = "plain" | "maestro";

export function junitXml(suites: JunitSuite[], dialect: JunitDialect = "plain"): string {
  const cases = suites.flatMap((suite) => suite.cases);
  const { skipped: _, ...totals } = totalsOf(cases);
  const root = dialect === "plain"
    ? element("testsuites", totals, suites.flatMap(plainSuite))
    : element("testsuites", {}, suites.flatMap(maestroSuite));
  return ['<?xml version="1.0" encoding="UTF-8"?>', ...root, ""].join("\n");
}

function plainSuite({ name, device, timestamp, properties, cases }: JunitSuite): string[] {
  return element("testsuite", { name, ...totalsOf(cases), timestamp: formatTime(timestamp) }, [
    ...propertiesOf({ ...(device === undefined ? {} : { device }), ...properties }),
    ...withDistinctNames(cases).flatMap(plainCase),
  ]);
}

function plainCase(test: JunitCase): string[] {
  const { name, classname, file, status, message, type = status, detail = message } = test;
  const outcome = {
    passed: [],
    skipped: element("skipped", { message }),
    failed: textElement("failure", { message, type }, detail),
    error: textElement("error", { message, type }, detail),
  }[status];
  const time = formatSeconds(test.seconds);
  return element("testcase", { name, classname, file, time }, childrenOf(test, outcome));
}

function maestroSuite({ name, device, timestamp, properties = {}, cases }: JunitSuite): string[] {
  const { tests, failures, errors, time } = totalsOf(cases);
  let start = timestamp.getTime();
  const children = withDistinctNames(cases).flatMap((test) => {
    const lines = maestroCase(test, new Date(start));
    start += secondsOf(test.seconds) * 1000;
    return lines;
  });
  const counts = { tests, failures: failures + errors, time, timestamp: formatTime(timestamp) };
  return element("testsuite", { name, device, ...counts }, [
    ...propertiesOf(properties),
    ...children,
  ]);
}

function maestroCase(test: JunitCase, start: Date): string[] {
  const { name, id = name, classname, file, status, message, detail } = test;
  const text = message && !detail?.includes(message) ? [message, detail] : [detail];
  const failure = textElement("failure", {}, text.filter(Boolean).join("\n"));
  const outcome = status === "skipped" ? element("skipped", { message }) : failure;
  return element("testcase", {
    id,
    name,
    classname,
    file,
    time: formatSeconds(test.seconds),
    timestamp: formatTime(start),
    status: status === "passed" ? "SUCCESS" : "ERROR",
  }, childrenOf(test, status === "passed" ? [] : outcome));
}

function childrenOf({ properties = {}, output }: JunitCase, outcome: string[]): string[] {
  const log = output ? textElement("system-out", {}, output) : [];
  return [...propertiesOf(properties), ...outcome, ...log];
}

function propertiesOf(properties: Record<string, string>): string[] {
  const lines = Object.entries(properties)
    .flatMap(([name, value]) => element("property", { name, value }));
  return lines.length > 0 ? element("properties", {}, lines) : [];
}

/** Importers merge cases of one class and name, and a pass could then hide a failure. */
function withDistinctNames(cases: JunitCase[]): JunitCase[] {
  const seen = new Map<string, number>();
  return cases.map((test) => {
    let name = test.name;
    for (;;) {
      const key = JSON.stringify([test.classname, name]);
      const count = (seen.get(key) ?? 0) + 1;
      seen.set(key, count);
      if (count === 1) return { ...test, name };
      name = `${name} (${count})`;
    }
  });
}

function totalsOf(cases: JunitCase[]) {
  const count = (wanted: string) => cases.filter(({ status }) => status === wanted).length;
  return {
    tests: cases.length,
    failures: count("failed"),
    errors: count("error"),
    skipped: count("skipped"),
    time: formatSeconds(cases.reduce((sum, { seconds }) => sum + secondsOf(seconds), 0)),
  };
}

function secondsOf(seconds: number): number {
  return Number.isFinite(seconds) ? Math.max(seconds, 0) : 0;
}

function formatSeconds(seconds: number): string {
  return secondsOf(seconds).toFixed(3);
}

/** In UTC. The JUnit schema allows neither a fraction nor a zone. */
function formatTime(time: Date): string {
  return time.toISOString().slice(0, 19);
}

type Attributes = Record<string, string | number | undefined>;

function element(name: string, attributes: Attributes, children: string[] = []): string[] {
  const start = startOf(name, attributes);
  if (children.length === 0) return [`${start}/>`];
  return [`${start}>`, ...children.map((line) => `  ${line}`), `</${name}>`];
}

function textElement(name: string, attributes: Attributes, text = ""): string[] {
  return [`${startOf(name, attributes)}>${escapeXml(text, /[&<>\r]/g)}</${name}>`];
}

function startOf(name: string, attributes: Attributes): string {
  const pairs = Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ` ${key}="${escapeXml(String(value), /[&<>"\t\n\r]/g)}"`);
  return `<${name}${pairs.join("")}`;
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** XML 1.0 has no way at all to write these, so they are spelt out as in JSON. */
const FORBIDDEN = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

function escapeXml(text: string, special: RegExp): string {
  return text
    .replace(FORBIDDEN, (bad) => `\\u${bad.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .replace(special, (mark) => ENTITIES[mark] ?? `&#${mark.charCodeAt(0)};`);
}
