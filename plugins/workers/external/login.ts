import { join } from "node:path";

/** Maps each name in the user's folder to the same name in `into`. */
export const mapFiles = (folder: string, names: readonly string[], into = ""): Record<string, string> =>
  Object.fromEntries(names.map((name) => [join(folder, name), join(into, name)]));
