/** The web app that docs/web.md practises on: a sign-in form before the shop's orders page. */
import { shopBackEnd } from "../network/server.ts";

const ACCOUNT = { email: "demo@example.com", password: "demo1234" };
const COOKIE = "user=demo";

function signInPage(error = ""): Response {
  const page = `<!doctype html>
<meta name="viewport" content="width=device-width">
<link rel="icon" href="data:,">
<h1>Sign in</h1>
<form method="post" action="/login">
  <p><label for="email">Email</label> <input id="email" name="email">
  <p><label for="password">Password</label> <input id="password" name="password" type="password">
  <p><button>Log in</button>
  <p role="alert">${error}
</form>`;
  return new Response(page, { headers: { "Content-Type": "text/html; charset=utf-8" } });
}

async function signIn(request: Request): Promise<Response> {
  const form = await request.formData();
  if (form.get("email") !== ACCOUNT.email || form.get("password") !== ACCOUNT.password) {
    return signInPage("Wrong email or password");
  }
  return new Response(null, { status: 303, headers: { Location: "/", "Set-Cookie": COOKIE } });
}

export function webShop(): (request: Request) => Promise<Response> | Response {
  const orders = shopBackEnd();
  return (request) => {
    if (request.method === "POST" && new URL(request.url).pathname === "/login") {
      return signIn(request);
    }
    return request.headers.get("Cookie")?.includes(COOKIE) ? orders(request) : signInPage();
  };
}

if (import.meta.main) {
  const port = Number(Deno.args[0] ?? 3000);
  const onListen = () => console.log(`The shop is at http://localhost:${port}. Ctrl-C stops it.`);
  Deno.serve({ hostname: "127.0.0.1", port, onListen }, webShop());
}
