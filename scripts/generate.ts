/** `./dev generate` rewrites the files that are made from others. A test fails when one is stale. */
import { join } from "../src/core/path.ts";
import { writeAtomic } from "../src/workspace/files.ts";
import { generatedValidators } from "./generate_validators.ts";
import { generatedReferences } from "./references.ts";
import { REPO } from "./shell.ts";

const files = { ...await generatedValidators(), ...await generatedReferences() };
for (const [path, content] of Object.entries(files)) await writeAtomic(join(REPO, path), content);
