/** Writing plans in tests. */
export const SHOP = "com.example.shop";

export function jsonl(steps) {
  return steps.map((step) => JSON.stringify(step)).join("\n") + "\n";
}

export function sees(id, query, timeoutMs = 4000) {
  return { id, wait: { condition: { nodeExists: query }, timeoutMs } };
}

export function statusesOf({ data }) {
  return Object.fromEntries(data.tests[0].steps.map(({ id, status }) => [id, status]));
}

export async function daemonPid(box) {
  return (await box.ok("session", "status")).pid;
}
