/** What passing through `mauto` costs a request, and what the network verbs cost a run without them. */
import { REPO } from "../../scripts/shell.ts";
import { sleep } from "../../src/core/clock.ts";
import { join } from "../../src/core/path.ts";
import { VirtualPhone } from "../../src/virtual/phone.ts";
import { baselineBuild } from "../baseline.ts";
import { type Bench, check, inTurn, median, type Row, type Subject, timeOf } from "../measure.ts";
import { behindBuiltInAdb, behindRealAdb } from "../phones.ts";
import { Project } from "../project.ts";
import { canReadMemory, peakMegabytes } from "./memory.ts";

const SERVER_MS = 10;
const TIMES = { rounds: 201, warmUp: 50 };
/** The log is full after the first of these. */
const [FILLING, MANY, AT_ONCE] = [5000, 10_000, 8];
const BODY = JSON.stringify({ text: "x".repeat(2000) });
const IN_PAGE = `<script>(async () => {
  const times = [];
  for (let round = 0; round < 40; round++) {
    const began = performance.now();
    await (await fetch("/slow")).text();
    times.push(performance.now() - began);
  }
  await fetch("/times", { method: "POST", body: JSON.stringify(times) });
})()</script>`;

function startServer() {
  let times = Promise.withResolvers<number[]>();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname } = new URL(request.url);
    if (pathname === "/") {
      return new Response(IN_PAGE, { headers: { "content-type": "text/html" } });
    }
    if (pathname === "/times") times.resolve(await request.json());
    if (pathname === "/slow") await sleep(SERVER_MS);
    return new Response(BODY);
  });
  return {
    origin: `http://127.0.0.1:${server.addr.port}`,
    nextTimes: () => (times = Promise.withResolvers()).promise,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

type Server = ReturnType<typeof startServer>;

async function get(url: string, client?: Deno.HttpClient): Promise<void> {
  check(await (await fetch(url, { client })).text() === BODY, `${url} gave another body`);
}

function costRow(way: string, ours: number, other: number): Row {
  const work = `A request to a ${SERVER_MS} ms server, ${way}`;
  return { work, unit: "ms", ours, other, against: "direct", target: { atMost: 1.5 } };
}

async function onPhone(bench: Bench, { origin }: Server): Promise<Row[]> {
  const phone = new VirtualPhone({ screen: "home" });
  await using adb = await behindRealAdb(phone);
  await using project = new Project(bench.mauto, adb.env);
  await project.succeed(["network", "stub", "**/api/orders", "--status", "500"]);
  const served = JSON.parse(
    (await project.succeed(["network", "serve", "--upstream", origin])).stdout,
  );
  const onDevice = (port = 0) => `http://127.0.0.1:${phone.network.realPort(port)}`;
  // Deno would go past the proxy for a host that these name.
  for (const name of ["NO_PROXY", "no_proxy"]) Deno.env.delete(name);
  using client = Deno.createHttpClient({ proxy: { url: onDevice(phone.network.proxy?.port) } });
  const [direct, proxied, viaAddress] = await inTurn(
    TIMES,
    () => timeOf(() => get(`${origin}/slow`)),
    () => timeOf(() => get(`${origin}/slow`, client)),
    () => timeOf(() => get(`${onDevice(served.data.port)}/slow`)),
  );
  const heard = 2 * (TIMES.rounds + TIMES.warmUp);
  await project.succeed(["network", "log", "--last", "1"], `"earlier":${heard - 1}`);
  const rows = [
    costRow("through real adb and the proxy", proxied, direct),
    costRow("through real adb and `network serve`", viaAddress, direct),
  ];
  if (!canReadMemory()) return rows;

  async function peakAfter(count: number): Promise<number> {
    await Promise.all(Array.from({ length: AT_ONCE }, async () => {
      for (let sent = 0; sent < count / AT_ONCE; sent++) await get(`${origin}/at-once`, client);
    }));
    return peakMegabytes(project.daemonPid());
  }
  const [other, ours] = [await peakAfter(FILLING), await peakAfter(MANY)];
  const work = "Peak memory after 10,000 more proxied requests";
  return [...rows, {
    work,
    unit: "MB",
    ours,
    other,
    against: "after 5,000",
    target: { atMost: 1.1 },
  }];
}

async function inChromium({ mauto }: Bench, server: Server): Promise<Row> {
  await using project = new Project(mauto);
  const call = (...args: string[]) => project.succeed([...args, "--device", "chromium"]);
  async function timeAfter(...verb: string[]): Promise<number> {
    await call("network", ...verb);
    const times = server.nextTimes();
    await call("open-url", `${server.origin}/`);
    return median(await times);
  }
  const [direct, heard] = await inTurn(
    { rounds: 5, warmUp: 1 },
    () => timeAfter("clear", "--stop"),
    () => timeAfter("stub", "**/api/orders", "--status", "500"),
  );
  return costRow("in Chromium with a stub set", heard, direct);
}

async function unused(bench: Bench): Promise<Row[]> {
  const baseline = baselineBuild();
  if (!baseline) {
    bench.note("A run without network verbs is compared only if `MAUTO_BASELINE` names a build.");
    return [];
  }
  await using stack = new AsyncDisposableStack();
  const programs = [bench.mauto, baseline];
  const runs = programs.map((program) => {
    const adb = stack.use(behindBuiltInAdb([new VirtualPhone({ serial: "phone" })]));
    const project = stack.use(new Project(program, adb.env));
    return async () => (await project.succeed(["run", join(REPO, "examples/login.json")])).ms;
  });
  const [ours, other] = await inTurn({ rounds: 21, warmUp: 3 }, ...runs);
  const work = "A run without network verbs";
  return [{
    work,
    unit: "ms",
    ours,
    other,
    against: "the baseline build",
    target: { atMost: 1.05 },
  }];
}

export const network: Subject = async (bench) => {
  await using server = startServer();
  return [...await onPhone(bench, server), await inChromium(bench, server), ...await unused(bench)];
};
