import type { Environment } from "forge-agent";

/** The variables of these names that are set. A name may end in `*`. */
export const pickVariables = (env: Environment, names: readonly string[]): Environment =>
  Object.fromEntries(
    Object.entries(env).filter(
      ([name, value]) =>
        value && names.some((one) => (one.endsWith("*") ? name.startsWith(one.slice(0, -1)) : name === one)),
    ),
  );
