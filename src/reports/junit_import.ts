/** Reading the JUnit of a shard back, for a CI that kept nothing else. */
import { CATALOG, type Code } from "../core/catalog.ts";
import { Failure } from "../core/failure.ts";
import { parseXml, type XmlElement } from "../drivers/xml.ts";
import { invalidFile } from "../parsing/position.ts";
import { statusOfSuite } from "../runner/result.ts";
import { ALL_SKIPPED, problemOf, testStatusOf } from "../runner/verdict.ts";
import type { Report, ReportTest } from "./report.ts";

export function parseJunit(text: string, file: string): Report {
  const suites = suitesIn(rootOf(text, file));
  if (suites.length === 0) throw invalidFile({ file }, "it has no JUnit <testsuite>");
  const stamp = Date.parse(`${suites[0].attributes.timestamp}Z`);
  const startedAt = new Date(Number.isNaN(stamp) ? Date.now() : stamp).toISOString();
  const groups = suites.map((suite) => {
    const device = suite.attributes.device ?? propertiesOf(suite).device;
    return childrenOf(suite, "testcase").map((it) => ({ ...testOf(it, startedAt), device }));
  });
  const tests = groups.flat();
  const lengths = groups.map((group) => group.reduce((sum, it) => sum + it.durationMs, 0));
  return {
    status: statusOfSuite(tests),
    startedAt,
    durationMs: Math.max(...lengths),
    shard: propertiesOf(suites[0]).shard,
    dealtFrom: propertiesOf(suites[0]).dealtFrom,
    tests,
    pictures: {},
  };
}

function rootOf(text: string, file: string): XmlElement {
  try {
    return parseXml(text);
  } catch {
    throw invalidFile({ file }, "the XML is cut off, malformed or too large");
  }
}

function suitesIn(element: XmlElement): XmlElement[] {
  const inner = childrenOf(element, "testsuite").flatMap(suitesIn);
  return element.name === "testsuite" ? [element, ...inner] : inner;
}

function childrenOf({ children }: XmlElement, name: string): XmlElement[] {
  return children.filter((child) => child.name === name);
}

function propertiesOf(element: XmlElement): Record<string, string | undefined> {
  const all = childrenOf(element, "properties").flatMap(({ children }) => children);
  return Object.fromEntries(all.map(({ attributes }) => [attributes.name, attributes.value]));
}

function testOf(element: XmlElement, startedAt: string): ReportTest {
  const { name = "", classname = name, file = classname, time } = element.attributes;
  const blank: ReportTest = {
    file,
    name,
    tags: [],
    properties: { junitClassname: classname },
    status: "passed",
    startedAt,
    durationMs: 0,
    steps: [],
    warnings: [],
  };
  const output = childrenOf(element, "system-out")[0]?.text ?? "";
  const earlier = [...output.matchAll(/^attempt \d+: (.*)$/gm)].map(([, message]): ReportTest => (
    { ...blank, status: "failed", problem: problemOf(new Failure("TEST_FAILED", message)) }
  ));
  return {
    ...blank,
    durationMs: Number.isFinite(Number(time)) ? Math.round(Number(time) * 1000) : 0,
    earlier: earlier.length > 0 ? earlier : undefined,
    warnings: [...output.matchAll(/^warning: (.*)$/gm)].map(([, text]) => text),
    ...verdictIn(element),
  };
}

const OUTCOMES = { failure: "TEST_FAILED", error: "INTERNAL", skipped: "PARTIAL_FAILURE" } as const;

function verdictIn(element: XmlElement): Partial<ReportTest> {
  for (const [tag, usual] of Object.entries(OUTCOMES)) {
    const [found] = childrenOf(element, tag);
    if (!found) continue;
    const { type = "", message = found.text.trim().split("\n")[0] || tag } = found.attributes;
    if (tag === "skipped" && message === ALL_SKIPPED) return { status: tag };
    const code = Object.hasOwn(CATALOG, type) ? type as Code : usual;
    const problem = problemOf(new Failure(code, message));
    const status = tag === "skipped" ? tag : testStatusOf(problem);
    return { status, problem, detail: found.text || undefined };
  }
  return {};
}
