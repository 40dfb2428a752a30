import { join } from "node:path";
import type { Environment } from "forge-agent";

/** The variables of these names that are set. A name may end in `*`. */
export const pick = (env: Environment, names: readonly string[]): Environment =>
  Object.fromEntries(
    Object.entries(env).filter(
      ([name, value]) =>
        value && names.some((one) => (one.endsWith("*") ? name.startsWith(one.slice(0, -1)) : name === one)),
    ),
  );

/** Maps each name in the user's folder to the same name in `into`. */
export const filesOf = (folder: string, names: readonly string[], into = ""): Record<string, string> =>
  Object.fromEntries(names.map((name) => [join(folder, name), join(into, name)]));
