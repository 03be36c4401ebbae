import { Failure } from "./failure.ts";

const MIB = 1024 * 1024;

/** Each is well above real use. docs/reference/limits.md is generated from this table. */
export const LIMITS = {
  fileBytes: { max: 16 * MIB, what: "bytes in a test, config or result file" },
  nesting: { max: 100, what: "levels of nesting in a file" },
  yamlAliases: { max: 1000, what: "YAML alias expansions in a file" },
  yamlTokens: { max: 1_000_000, what: "tokens in a YAML file" },
  steps: { max: 10_000, what: "steps in a test, with all that it includes" },
  treeBytes: { max: 32 * MIB, what: "bytes in a screen dump" },
  treeNodes: { max: 50_000, what: "elements on a screen" },
  treeDepth: { max: 1000, what: "levels of nesting on a screen" },
  imagePixels: { max: 64_000_000, what: "pixels in an image" },
  replyBytes: { max: 128 * MIB, what: "bytes in one reply from a device" },
  requestBytes: { max: 8 * MIB, what: "bytes in one request to the daemon" },
  loggedRequests: { max: 2000, what: "requests in the network log; older ones are dropped" },
  loggedBodyBytes: { max: MIB / 4, what: "bytes of one body in the network log" },
  logBytes: {
    max: 16 * MIB,
    what: "bytes of all bodies in the network log; older ones are dropped",
  },
  httpBodyBytes: { max: 16 * MIB, what: "bytes in a stub's body, or in one that is recorded" },
  recordedBytes: { max: 32 * MIB, what: "bytes of requests and responses in one recording" },
  harBytes: { max: 96 * MIB, what: "bytes in a HAR file" },
  regexMs: { max: 500, what: "milliseconds for a regular expression on one text" },
  scriptMs: { max: 10_000, what: "milliseconds of computing in a flow script" },
  scriptBytes: { max: 64 * MIB, what: "bytes of memory in a flow's scripts" },
} as const;

export type Limit = keyof typeof LIMITS;

/** `subject` names the input, such as a file's path. */
export function limitExceeded(limit: Limit, subject: string): Failure {
  const { max, what } = LIMITS[limit];
  return new Failure("LIMIT_EXCEEDED", `${subject} exceeds the limit of ${max} ${what}`, {
    details: { limit, max },
  });
}

export function checkLimit(limit: Limit, amount: number, subject: string): void {
  if (amount > LIMITS[limit].max) throw limitExceeded(limit, subject);
}
