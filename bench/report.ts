/** The results as a Markdown table, for the terminal and for docs/performance.md. */
import { capture, mustRun, REPO, stop } from "../scripts/shell.ts";
import { join } from "../src/core/path.ts";
import { VERSION } from "../src/core/self.ts";
import { writeAtomic } from "../src/workspace/files.ts";
import type { Row } from "./measure.ts";
import { PEERS } from "./peers.ts";

const PAGE = join(REPO, "docs/performance.md");
const [START, END] = ["<!-- results:start -->", "<!-- results:end -->"];

function amount(value: number, unit: Row["unit"]): string {
  const digits = value < 100 && unit !== "" ? 1 : 0;
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return `${value.toLocaleString("en-US", options)} ${unit}`.trim();
}

function verdictOf({ ours, other, target }: Row): [ratio: string, target?: string, met?: boolean] {
  if (!target || "faster" in target) {
    const ratio = other / ours;
    const shown = `${ratio.toFixed(2)}x as fast`;
    return target ? [shown, `${target.faster}x`, ratio >= target.faster] : [shown];
  }
  const ratio = ours / other;
  const shown = (bound: number) => Number(bound.toFixed(3));
  return "atMost" in target
    ? [ratio.toFixed(3), `at most ${shown(target.atMost)}`, ratio <= target.atMost]
    : [ratio.toFixed(3), `at least ${shown(target.atLeast)}`, ratio >= target.atLeast];
}

/** Targets are for those who work on the code, and stay out of the manual. */
export function tableOf(rows: Row[], { targets }: { targets: boolean }): string {
  const head = ["Work", "mauto", "Against", "Ratio", ...targets ? ["Target", "Result"] : []];
  const body = rows.map((row) => {
    const { work, ours, other, against, unit } = row;
    const [ratio, target, met] = verdictOf(row);
    const result = target ? [target, met ? "met" : "missed"] : ["", ""];
    return [
      work,
      amount(ours, unit),
      `${amount(other, unit)} ${against}`,
      ratio,
      ...targets ? result : [],
    ];
  });
  const widths = head.map((_, at) => Math.max(...[head, ...body].map((row) => row[at].length)));
  return [head, widths.map((width) => "-".repeat(width)), ...body]
    .map((cells) => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(" | ")} |`)
    .join("\n");
}

async function versionOf(program: string): Promise<string> {
  const { output } = await capture(program, ["--version"]);
  return output.match(/^Version (\d+\.\d+\.\d+)/m)?.[1] ?? output.match(/\d+(\.\d+)+/)?.[0] ??
    "(absent)";
}

/** Call it before measuring, while the load is not the benchmark's own. */
export async function describeMachine(): Promise<string> {
  const load = Deno.loadavg()[0].toFixed(1);
  const { cpus } = await import("node:os");
  const memory = Math.round(Deno.systemMemoryInfo().total / 2 ** 30);
  const [node, adb, chromium] = await Promise.all(["node", "adb", "chromium"].map(versionOf));
  const peers = Object.entries(PEERS).map((peer) => peer.join(" ")).join(", ");
  return `Measured on ${new Date().toISOString().slice(0, 10)}: ${cpus()[0].model}, ` +
    `${navigator.hardwareConcurrency} cores, ${memory} GB, ${Deno.build.os} ${Deno.build.arch}, ` +
    `load average ${load} at the start. mauto ${VERSION} on Deno ${Deno.version.deno}; ` +
    `Node ${node}, adb ${adb}, Chromium ${chromium}; ${peers}.`;
}

export async function writeResults(results: string): Promise<void> {
  const page = await Deno.readTextFile(PAGE);
  const [start, end] = [page.indexOf(START), page.indexOf(END)];
  if (start < 0 || end < start) stop(`Cannot write the results: ${PAGE} lacks ${START} or ${END}`);
  await writeAtomic(PAGE, `${page.slice(0, start)}${START}\n\n${results}\n\n${page.slice(end)}`);
  await mustRun(Deno.execPath(), ["fmt", "-q", PAGE]);
}
