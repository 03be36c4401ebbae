/** TodoMVC open in a Chromium to attach to, watched so that a run is known to have used it. */
import { Connection } from "../../src/drivers/chromium/connection.ts";
import { launchChromium } from "../../src/drivers/chromium/launch.ts";
import { check } from "../measure.ts";
import { serveTodoMvc } from "./site.ts";

export interface TodoPage extends AsyncDisposable {
  port: number;
  /** Throws unless todos were added and all removed again since the last call. */
  checkUsed(): Promise<void>;
}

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

export async function openTodoMvc(site: string): Promise<TodoPage> {
  await using stack = new AsyncDisposableStack();
  const { url } = stack.use(serveTodoMvc(site));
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

  await connection.send("Page.navigate", { url }, sessionId);
  check(await holds(WATCH), "TodoMVC did not load");
  const owned = stack.move();
  return {
    port: Number(new URL(browser.endpoint).port),
    checkUsed: async () => check(await holds("wasUsed()"), "todos were not added and cleared"),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
