import * as z from "zod";
import { addFact, FACT_KINDS, forgetFacts } from "../../agent/memory/facts.ts";
import { MEMORY_KINDS } from "../../agent/memory/memory_file.ts";
import { showMemory } from "../../agent/memory/show.ts";
import { definePlainVerb } from "../verb.ts";
import { setAsideHint } from "./set_aside.ts";

const kind = z.enum(FACT_KINDS).describe("Which file; the run history is written only by runs");

export const memoryShow = definePlainVerb({
  name: "memory show",
  summary: "Print what earlier sessions learnt: run history, app knowledge and preferences",
  examples: ["mauto memory show", "mauto memory show --kind run-history --scenario login"],
  args: z.strictObject({
    kind: z.enum(MEMORY_KINDS).optional().describe("Only this file"),
    scenario: z.string().optional().describe("Only this scenario's run history"),
  }),
  effect: "none",
  run: (only, { workspace }) => ({ raw: showMemory(workspace, only) }),
});

export const memoryAdd = definePlainVerb({
  name: "memory add",
  summary: "Remember a fact for later sessions",
  examples: ['mauto memory add "The cart badge lags by a second" --kind app-knowledge'],
  args: z.strictObject({ text: z.string().describe("One fact, of at most 500 characters"), kind }),
  positionals: ["text"],
  effect: "writes",
  async run({ text, kind }, { workspace }) {
    const { added, setAsideAs } = await addFact(workspace, kind, text);
    return { data: { kind, added, deduped: !added }, hint: setAsideHint(setAsideAs) };
  },
});

export const memoryForget = definePlainVerb({
  name: "memory forget",
  summary: "Remove the facts that contain a text",
  examples: ['mauto memory forget --kind app-knowledge --match "cart badge"'],
  args: z.strictObject({
    kind,
    match: z.string().regex(/\S/, "must not be blank").describe("Part of a fact, in the same case"),
  }),
  effect: "writes",
  destructive: true,
  async run({ kind, match }, { workspace }) {
    const { removed, setAsideAs } = await forgetFacts(workspace, kind, match);
    return { data: { kind, removed }, hint: setAsideHint(setAsideAs) };
  },
});
