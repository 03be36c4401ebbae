/** The tests that the usual run leaves out, since they need a real device or a peer from npm. */
import { runTests } from "./test.ts";

Deno.exit(await runTests(Deno.args) ? 0 : 1);
