/** Compiles schemas/ to plain JavaScript, since loading ajv would cost every call some 60 ms. */
import { Ajv } from "ajv";
import standalone from "ajv/dist/standalone/index.js";
import { readSchema, SCHEMA_NAMES, type SchemaName } from "../src/workspace/schemas.ts";

/** The content of each file, by its path in the repository. */
export function generatedValidators(): Promise<Record<string, string>> {
  const files = SCHEMA_NAMES.map((name) => [`src/workspace/generated/${name}.js`, moduleFor(name)]);
  return Promise.resolve(Object.fromEntries(files));
}

function moduleFor(name: SchemaName): string {
  const ajv = new Ajv({
    allErrors: true,
    allowUnionTypes: true,
    validateFormats: false,
    // Counting code points would need ajv at run time, and the only bounded texts are ASCII.
    unicode: false,
    logger: false,
    inlineRefs: false,
    code: { source: true, esm: true },
  });
  const code = standalone.default(ajv, ajv.compile(JSON.parse(readSchema(name), withoutProse)));
  if (code.includes("require(")) throw new Error(`The ${name} validator needs ajv at run time`);
  return [
    `// Generated from schemas/${name}.schema.json by \`./dev generate\`. Do not edit.`,
    "// deno-fmt-ignore-file",
    "// deno-lint-ignore-file",
    // Ajv copies the list of errors for each step that has one, which takes quadratic time.
    code.replace(/vErrors\.concat\(([\w.]+)\)/g, "($1.forEach((e) => vErrors.push(e)), vErrors)"),
    "",
  ].join("\n");
}

/** The generated code would carry every description along, several times over. */
function withoutProse(key: string, value: unknown): unknown {
  return key === "description" && typeof value === "string" ? undefined : value;
}
