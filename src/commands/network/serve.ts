/** `network serve`. */
import * as z from "zod";
import { defineVerb } from "../verb.ts";

function isBaseUrl(text: string): boolean {
  const url = URL.parse(text);
  return !!url && /^https?:$/.test(url.protocol) && !url.search && !url.username && !url.password;
}

export const networkServe = defineVerb({
  name: "network serve",
  summary: "Stand in for the app's server at an address on localhost, with no proxy or certificate",
  examples: ["mauto network serve --upstream https://api.example.com --port 8080"],
  args: z.strictObject({
    upstream: z.string().refine(isBaseUrl, "must be an http or https URL with no query or user")
      .describe("The real server, which gets the requests that no stub or replay answers"),
    port: z.int().min(1).max(65535).optional()
      .describe("The port that the app calls (default: a free one)"),
  }),
  effect: "change",
  outlastsCall: true,
  usesNetwork: () => ({ serves: true }),
  async run({ upstream, port: wanted }, context) {
    const { port } = await context.session.perform({
      kind: "serveNetwork",
      upstream: new URL(upstream),
      port: wanted,
      caller: context,
    });
    return { data: { url: `http://localhost:${port}`, port, upstream } };
  },
});
