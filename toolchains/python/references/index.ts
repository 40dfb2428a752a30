import type { ReferenceRules } from "#kit";
import { exportsOf, referencesIn } from "./names.js";
import { createResolver } from "./resolve.js";

export default {
  exportsOf,
  referencesIn,
  createResolver,
  submodule: (module, name) => (module.endsWith(".") ? module + name : `${module}.${name}`),
} satisfies ReferenceRules;
