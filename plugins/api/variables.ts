import type { Environment } from "forge-agent";

/** Returns the variables with these names. A name that ends in `*` matches any ending. */
export const pickVariables = (env: Environment, names: readonly string[]): Environment =>
  Object.fromEntries(
    Object.entries(env).filter(
      ([name, value]) =>
        value && names.some((one) => (one.endsWith("*") ? name.startsWith(one.slice(0, -1)) : name === one)),
    ),
  );
