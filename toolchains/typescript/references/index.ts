import type { ReferenceRules } from "#kit";
import { exportsOf } from "./exports.js";
import { referencesIn } from "./imports.js";
import { createResolver } from "./resolve.js";

export default { exportsOf, referencesIn, createResolver } satisfies ReferenceRules;
