/** Adding a stub, a replay or a recording; reading the log; and dropping them all. */
import { Failure } from "../../core/failure.ts";
import type { UrlGlob } from "../../network/glob.ts";
import type { LogEntry } from "../../network/log.ts";
import { Recording } from "../../network/recording.ts";
import type { Redactor } from "../../network/redact.ts";
import type { Rule } from "../../network/rule.ts";
import type { ActionContext } from "../context.ts";
import { settleInput } from "../settle.ts";
import { doubtsOf, lackingIn, problemIn } from "./doubts.ts";
import {
  awaitRecordings,
  type Caller,
  currentWatch,
  listen,
  saveRecordings,
  stopListening,
} from "./listen.ts";

export async function addNetworkRule(
  context: ActionContext,
  { rule, caller }: { rule: Rule; caller: Caller },
): Promise<{ via: "browser" | "proxy" | "serve" }> {
  // The last step's request belongs to the rules that held when that step was made.
  await settleInput(context);
  const { traffic, watch } = await listen(context, caller);
  const isUnreadable = traffic.route === "proxy" && !traffic.signer && traffic.served.size === 0;
  if (isUnreadable && rule.needsCertificate) {
    const message =
      `${rule.title} needs to read HTTPS, and the workspace has no certificate for that`;
    throw new Failure("CERTIFICATE_REFUSED", message);
  }
  if (rule instanceof Recording) {
    const isSameFile = (other: Rule) => other instanceof Recording && other.path === rule.path;
    if (traffic.rules.some(isSameFile)) {
      throw new Failure("ACTION_REJECTED", `${rule.title} is already running`, {
        hint: "End it with `mauto network clear`, or name another file.",
      });
    }
  }
  traffic.addRule(watch, rule);
  return { via: traffic.route ?? "serve" };
}

export async function readRequests(
  context: ActionContext,
  { glob, caller }: { glob?: UrlGlob; caller: Caller },
): Promise<{ entries: LogEntry[]; dropped: number; redactor: Redactor }> {
  await settleInput(context);
  const { traffic } = await listen(context, caller);
  const watch = traffic.watches.at(-1)!;
  if (glob) traffic.addGlob(watch, glob);
  if (!context.inTest) context.report.warnings.push(...lackingIn(watch));
  const entries = watch.log.entries.filter((it) =>
    !glob || (it.method === "CONNECT" ? glob.mayCover(it) : glob.matches(it))
  );
  return { entries, dropped: watch.log.dropped, redactor: watch.redactor };
}

/** In a test, only the test's own rules go. */
export async function clearNetwork(
  context: ActionContext,
  { stop }: { stop?: boolean },
): Promise<{ rules: Rule[] }> {
  const { device, report, inTest } = context;
  await settleInput(context);
  const { traffic, watch } = currentWatch(context);
  await awaitRecordings(device, watch);
  const { rules } = watch;
  const problem = inTest ? problemIn(traffic, watch) : undefined;
  report.warnings.push(...doubtsOf(traffic, watch));
  try {
    await saveRecordings(watch);
  } finally {
    watch.clear();
    if (stop) await stopListening(device);
  }
  if (problem) throw problem;
  return { rules };
}
