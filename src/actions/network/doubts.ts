/** What the rules have to say when they end: that one never applied, and why. */
import { Failure } from "../../core/failure.ts";
import { LIMITS } from "../../core/limits.ts";
import { nameOf } from "../../network/log.ts";
import { Recording } from "../../network/recording.ts";
import { Replay } from "../../network/replay.ts";
import type { Rule } from "../../network/rule.ts";
import type { Traffic } from "../../network/traffic.ts";
import { listed, type Watch } from "../../network/watch.ts";

const MOST_LACKING = 10;

export const NOT_REACHED =
  "no request from the app has reached mauto; the app may ignore the proxy, " +
  "as Flutter does, or call another address";

function unused(rule: Rule): string {
  if (rule instanceof Recording) return `${rule.title} matched no request, and wrote nothing`;
  return `${rule.title} ${rule instanceof Replay ? "answered no request" : "was never hit"}`;
}

export function lackingIn({ lacking }: Watch): string[] {
  const more = lacking.size - MOST_LACKING;
  return [
    ...[...lacking.keys()].slice(0, MOST_LACKING).map((it) => `${it}, so that request failed`),
    ...more > 0 ? [`The replay lacks ${more} more requests`] : [],
  ];
}

export function doubtsOf(traffic: Traffic, watch: Watch): string[] {
  const ofRule = (rule: Rule): string[] => {
    const { glob } = rule;
    if (rule instanceof Recording && rule.leftOut) {
      const { name, count } = rule.leftOut;
      const names = count > 1 ? `${name} and ${count - 1} more` : name;
      return [
        `${rule.title} left out ${names}: a body broke off, was a stream, ` +
        `or exceeded the limit of ${LIMITS.httpBodyBytes.max} bytes (${LIMITS.recordedBytes.max} in all)`,
      ];
    }
    const reply = rule instanceof Replay && rule.replyToUnsentWrite;
    if (reply) {
      const [read, write] = [reply.read, reply.write].map((it) => nameOf(it, watch.redactor));
      return [
        `${rule.title} gave ${read} the reply that follows ${write}, but the app did not send that`,
      ];
    }
    if (rule.hits > 0) return [];
    const isReached = traffic.isReached(watch, glob);
    const why = traffic.whyUnseen(watch, glob) ?? (isReached ? undefined : NOT_REACHED);
    return [why ? `${unused(rule)}: ${why}` : unused(rule)];
  };
  // What could not be read has reached its server, though a replay was to answer for all.
  const escaped = traffic.rules.filter((it) => it instanceof Replay).flatMap(({ title, glob }) => {
    const origins = watch.origins(glob, "unread");
    return origins.length > 0 ? [`${title} could not read HTTPS to ${listed(origins)}`] : [];
  });
  return [...watch.rules.flatMap(ofRule), ...escaped, ...lackingIn(watch)];
}

/** Why the test's steps, passed or failed, did not meet the network that its rules describe. */
export function problemIn(traffic: Traffic, watch: Watch): Failure | undefined {
  return refusalIn(traffic, watch) ?? departureIn(watch);
}

/**
 * An app may show success without waiting for the answer. A server that the file does not know
 * may be another app's, or an advertiser's, so that is only a warning.
 */
function departureIn({ lacking }: Watch): Failure | undefined {
  const sentences = [...lacking].filter(([, it]) => it.isKnownServer).map(([sentence]) => sentence);
  if (sentences.length === 0) return;
  const message = `The app sent requests that are not in the recording: ${listed(sentences, "; ")}`;
  return new Failure("TEST_FAILED", message, {
    hint: "If they are expected, record the file again, stub them, or narrow the replay's --url.",
  });
}

/** An app that refuses us shows an error, which a test of an error reply would take for its own. */
function refusalIn(traffic: Traffic, watch: Watch): Failure | undefined {
  return traffic.rules.filter(({ hits, glob }) => hits === 0 || glob.namesHost)
    .map(({ glob, title }) => watch.refusal(glob, `${title} could not apply`)).find(Boolean);
}
