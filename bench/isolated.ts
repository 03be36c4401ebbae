/** Runs a part of the benchmark in a network that has only loopback, for peers that phone home. */
import { capture } from "../scripts/shell.ts";
import { check, type Row } from "./measure.ts";

const WITH_LOOPBACK = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"];

/** The arguments with which `unshare` works here: the second form needs no root. */
async function isolation(): Promise<string[] | undefined> {
  for (const flags of ["-n", "-rn"]) {
    const args = [flags, ...WITH_LOOPBACK];
    if ((await capture("unshare", [...args, "true"])).success) return args;
  }
}

export const NO_ISOLATION = "`unshare` and `ip` cannot make a network namespace here";

export async function canIsolate(): Promise<boolean> {
  return await isolation() !== undefined;
}

/** The script takes `input` as JSON in its one argument, and prints its rows as JSON. */
export async function rowsInIsolation(script: string, input: object): Promise<Row[]> {
  const args = await isolation();
  check(args, NO_ISOLATION);
  const inside = [Deno.execPath(), "run", "-q", "-A", script, JSON.stringify(input)];
  const { success, output } = await capture("unshare", [...args, ...inside]);
  check(success, output);
  return JSON.parse(output);
}
