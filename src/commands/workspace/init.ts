import * as z from "zod";
import { type Agent, AGENTS } from "../../agent/hosts/hosts.ts";
import { type Installation, installFor } from "../../agent/hosts/install.ts";
import { secretsNamedIn, VARIABLE_NAME } from "../../agent/hosts/variables.ts";
import { Failure } from "../../core/failure.ts";
import { definePlainVerb, type Reply } from "../verb.ts";

const ALIASES = { codex: "agents", vscode: "copilot" } as const;

const VARIABLE = z.string().regex(VARIABLE_NAME, "must be a variable's name, without a value");

export const init = definePlainVerb({
  name: "init",
  summary: "Set up a coding agent: its skills, commands and MCP server",
  examples: [
    "mauto init --agent claude",
    "mauto init --agent codex --env SHOP_PASSWORD",
    "mauto init --agent all",
  ],
  args: z.strictObject({
    agent: z.enum([...AGENTS, "codex", "vscode", "all"])
      .describe("The agent (codex is the same as agents, and vscode as copilot)"),
    env: z.array(VARIABLE).default([])
      .describe("An environment variable for the agent to pass to the MCP server"),
  }),
  effect: "writes",
  step: false,
  async run({ agent, env }, { workspace }) {
    const secrets = [...new Set([...env, ...secretsNamedIn(workspace)])];
    const install = (host: Agent) => installFor(host, workspace.project, secrets);
    if (agent === "codex" || agent === "vscode") return replyForOne(await install(ALIASES[agent]));
    if (agent !== "all") return replyForOne(await install(agent));

    // The shared skills go in first, so that the hosts that read them get no copies.
    const shared = await install("agents");
    const agents: Installation[] = [];
    for (const host of AGENTS) agents.push(host === "agents" ? shared : await install(host));
    const failed = agents.filter(({ ok }) => !ok).map(({ agent }) => agent);
    if (failed.length === 0) return { data: { agents } };
    throw new Failure("PARTIAL_FAILURE", `Cannot install for ${failed.join(", ")}`, {
      data: { agents },
      hint: "`data.agents` gives each cause. Correct it and repeat the call.",
    });
  },
});

function replyForOne(outcome: Installation): Reply {
  if (outcome.ok) {
    const { ok: _, ...data } = outcome;
    return { data };
  }
  const message = `Cannot install for ${outcome.agent}: ${outcome.message}`;
  const data = { agents: [outcome] };
  if (outcome.error === "corrupt_mcp_config") {
    const hint = "The file was left as it is. Correct it and repeat the call.";
    throw new Failure("INVALID_FILE", message, { data, hint });
  }
  const code = outcome.error === "internal" ? "INTERNAL" : "FILE_SYSTEM";
  throw new Failure(code, message, { data, kind: "internal" });
}
