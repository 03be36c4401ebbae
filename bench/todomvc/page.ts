/** TodoMVC open in a Chromium to attach to, watched so that a run is known to have used it. */
import { extname, isInside, join } from "../../src/core/path.ts";
import { Connection } from "../../src/drivers/chromium/connection.ts";
import { launchChromium } from "../../src/drivers/chromium/launch.ts";
import { check } from "../measure.ts";

export interface TodoPage extends AsyncDisposable {
  port: number;
  /** Throws unless todos were added and all removed again since the last call. */
  checkUsed(): Promise<void>;
}

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
};

const WATCH = `(async () => {
  if (document.readyState !== "complete") await new Promise((done) => addEventListener("load", done));
  const list = document.querySelector("#todo-list");
  let most = 0;
  new MutationObserver(() => most = Math.max(most, list.children.length))
    .observe(list, { childList: true });
  globalThis.wasUsed = () => {
    const used = most >= 2 && list.children.length === 0;
    most = 0;
    return used;
  };
  return true;
})()`;

function serve(site: string): Deno.HttpServer<Deno.NetAddr> {
  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const file = join(site, new URL(request.url).pathname);
    const body = isInside(site, file) ? await Deno.readFile(file).catch(() => null) : null;
    const headers = { "content-type": TYPES[extname(file)] ?? "application/octet-stream" };
    return new Response(body, { status: body ? 200 : 404, headers });
  });
}

export async function openTodoMvc(site: string): Promise<TodoPage> {
  await using stack = new AsyncDisposableStack();
  const { addr } = stack.use(serve(site));
  const signal = AbortSignal.timeout(60_000);
  const window = { width: 800, height: 800 };
  const browser = await launchChromium({ env: Deno.env.toObject(), cwd: "/", window }, signal);
  stack.defer(() => browser.stop());
  const connection = await Connection.to(browser.endpoint, signal);
  stack.defer(() => connection.close());

  const targetId = await new Promise<string>((resolve) => {
    connection.on<{ targetInfo: { type: string; targetId: string } }>(
      "Target.targetCreated",
      ({ targetInfo }) => targetInfo.type === "page" && resolve(targetInfo.targetId),
    );
    connection.send("Target.setDiscoverTargets", { discover: true });
  });
  const { sessionId } = await connection.send<{ sessionId: string }>(
    "Target.attachToTarget",
    { targetId, flatten: true },
  );
  async function holds(expression: string): Promise<boolean> {
    const { result } = await connection.send<{ result: { value?: unknown } }>(
      "Runtime.evaluate",
      { expression, awaitPromise: true },
      sessionId,
    );
    return result.value === true;
  }

  const url = `http://127.0.0.1:${addr.port}/examples/vanillajs/index.html`;
  await connection.send("Page.navigate", { url }, sessionId);
  check(await holds(WATCH), "TodoMVC did not load");
  const owned = stack.move();
  return {
    port: Number(new URL(browser.endpoint).port),
    checkUsed: async () => check(await holds("wasUsed()"), "todos were not added and cleared"),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
