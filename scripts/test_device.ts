/** `./dev test:device`: the shared driver tests, on whatever is plugged in. */
import { runTests } from "./test.ts";

Deno.exit(await runTests(["tests/device", ...Deno.args]) ? 0 : 1);
