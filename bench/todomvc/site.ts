/** TodoMVC on a loopback port. */
import { extname, isInside, join } from "../../src/core/path.ts";

export interface TodoSite extends AsyncDisposable {
  url: string;
  /** How often the page has been asked for. */
  readonly loads: number;
}

const PAGE = "/examples/vanillajs/index.html";
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
};

export function serveTodoMvc(folder: string): TodoSite {
  let loads = 0;
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname } = new URL(request.url);
    if (pathname === PAGE) loads++;
    const file = join(folder, pathname);
    const body = isInside(folder, file) ? await Deno.readFile(file).catch(() => null) : null;
    const headers = { "content-type": TYPES[extname(file)] ?? "application/octet-stream" };
    return new Response(body, { status: body ? 200 : 404, headers });
  });
  return {
    url: `http://127.0.0.1:${server.addr.port}${PAGE}`,
    get loads() {
      return loads;
    },
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}
